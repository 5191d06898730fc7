package render_test

import (
	"context"
	"fmt"
	"os"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/render"
)

func ExampleWrite() {
	words := table.NewEnvironment(stream.NewEnvironment()).SQLQuery("SELECT * FROM (VALUES ('to', 2), ('be, or', 1)) AS t(word, n)")
	fmt.Println(render.Write(context.Background(), os.Stdout, render.QueryOf(words), render.CSV))
	fmt.Println(render.Write(context.Background(), os.Stdout, render.QueryOf(words), "xml"))
	// Output:
	// word,n
	// to,2
	// "be, or",1
	// <nil>
	// the format must be one of [table csv jsonl markdown transcript], not "xml"
}
