package interp_test

import (
	"context"
	"fmt"

	"github.com/runnel/runnel/interp"
)

func ExampleSession() {
	session, err := interp.New(interp.Options{})
	if err != nil {
		panic(err)
	}
	defer session.Close()
	for err := range session.Run(context.Background(), interp.Cell{Text: "n := 20\nSELECT ${n} + 1 AS m;\nSELECT m;"}) {
		if err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// ┌─────┐
	// │   m │
	// │ INT │
	// ├─────┤
	// │  21 │
	// └─────┘
	// cell 1:3:8: no column "m"
}
