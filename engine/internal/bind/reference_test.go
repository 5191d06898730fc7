package bind

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/fn"
)

var rewrite = flag.Bool("rewrite", false, "write docs/functions.md anew")

const (
	referencePath = "../../../docs/functions.md"
	rewriteLine   = "go test ./engine/internal/bind -run TestReference -rewrite"
)

func TestReferenceIsCurrent(t *testing.T) {
	want := reference()
	if *rewrite {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePath); err != nil || string(got) != want {
		t.Errorf("docs/functions.md is out of date (%v); run: %s", err, rewriteLine)
	}
}

func reference() string {
	sections := map[string][]Function{}
	named := New(catalog.New(), config.Settings{}, nil).Functions()
	for _, f := range named {
		section := "Scalar functions"
		if _, ok := agg.Lookup(f.Name); ok {
			section = "Aggregate functions"
		} else if strings.Contains(f.Example.SQL, " OVER ") || strings.Contains(f.Example.SQL, "GROUP BY") {
			section = "Functions of OVER and of grouping sets"
		} else if scalar, ok := fn.Lookup(f.Name); ok && scalar.Name != f.Name {
			f.Doc, f.Usage, f.Example = "Is another name of "+scalar.Name+".", f.Name, fn.Example{}
		}
		sections[section] = append(sections[section], f)
	}
	for _, f := range fn.All() {
		if !slices.ContainsFunc(named, func(n Function) bool { return n.Name == f.Name }) {
			sections["Operators"] = append(sections["Operators"], Function{Usage: f.Usage, Doc: f.Doc, Example: f.Example})
		}
	}
	var page strings.Builder
	fmt.Fprintf(&page, "# Functions\n\nA function is NULL if an argument is, unless it says otherwise. Most aggregates skip NULLs. "+
		"For functions in Go, see [tables.md](tables.md#functions-in-go).\n\nThis page is generated from the functions' entries by `%s`.\n", rewriteLine)
	for _, title := range []string{"Operators", "Scalar functions", "Aggregate functions", "Functions of OVER and of grouping sets"} {
		fmt.Fprintf(&page, "\n## %s\n\n| written | meaning | after `SELECT` | gives |\n| --- | --- | --- | --- |\n", title)
		for _, f := range sections[title] {
			doc := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "<", `\<`, "$", `\$`).Replace(f.Doc)
			fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", code(f.Usage), doc, code(f.Example.SQL), code(f.Example.Want))
		}
	}
	return page.String()
}

func code(text string) string {
	switch text = strings.ReplaceAll(text, "|", `\|`); {
	case text == "":
		return ""
	case strings.Contains(text, "`"):
		return "`` " + text + " ``"
	default:
		return "`" + text + "`"
	}
}
