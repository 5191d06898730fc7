package render_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/interp"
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

func ExampleHTML() {
	session, _ := interp.New(interp.Options{Display: page{}})
	defer session.Close()
	for range session.Run(context.Background(), interp.Cell{Text: "CREATE VIEW `<b>` AS SELECT 1 AS n;\n%tables"}) {
	}
	// Output: true false
}

// page is a front end that shows nothing but outputs.
type page struct{ interp.Display }

func (page) Show(output render.Output) {
	if html, ok := render.HTML(output); ok && strings.Contains(html, "<table") {
		fmt.Println(strings.Contains(html, "&lt;b&gt;"), strings.Contains(html, "<b>"))
	}
}
