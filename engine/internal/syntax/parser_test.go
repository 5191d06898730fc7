package syntax

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/runnel/runnel/internal/diag"
)

// embed puts text in the middle of a source, between quotes that would ruin a
// parse that strayed outside its span.
func embed(text string) diag.Span {
	source := &diag.Source{Text: "'" + text + "'"}
	return source.Whole().Slice(1, 1+len(text))
}

// TestParse runs the files in testdata. Each line of input is a case, in which
// ⏎ stands for a line break.
func TestParse(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var out strings.Builder
			for line := range strings.SplitSeq(d.Input, "\n") {
				fmt.Fprintln(&out, runCase(t, d.Cmd, embed(strings.ReplaceAll(line, "⏎", "\n"))))
			}
			return out.String()
		})
	})
}

func runCase(t *testing.T, command string, text diag.Span) string {
	var node Node
	var err error
	switch command {
	case "statement":
		node, err = Parse(text)
	case "expr":
		node, err = ParseExpr(text)
	case "type":
		node, err = ParseType(text)
	default:
		t.Fatalf("unknown command %q", command)
	}
	if err == nil {
		checkPlaces(t, reflect.ValueOf(node), text)
		return printTree(node)
	}
	mistake, ok := errors.AsType[*diag.Error](err)
	if !ok || !contains(text, mistake.Span) {
		t.Fatalf("%q: the error has no place in the text: %v", text.Text(), err)
	}
	return fmt.Sprintf("%s at «%s»: %s", mistake.Code, mistake.Span.Text(), joinFilled([]string{mistake.Message, bracket(mistake.Hint)}))
}

func bracket(hint string) string {
	if hint == "" {
		return ""
	}
	return "[" + hint + "]"
}

func contains(outer, inner diag.Span) bool {
	return inner.Source == outer.Source && outer.Start <= inner.Start && inner.Start <= inner.End && inner.End <= outer.End
}

// checkPlaces checks that every node lies within the text.
func checkPlaces(t *testing.T, v reflect.Value, text diag.Span) {
	if !v.IsValid() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		checkPlaces(t, v.Elem(), text)
	case reflect.Slice:
		for i := range v.Len() {
			checkPlaces(t, v.Index(i), text)
		}
	case reflect.Struct:
		if node, ok := reflect.TypeAssert[Node](v); ok && !contains(text, node.Span()) {
			t.Fatalf("%q: a %T has no place in the text", text.Text(), node)
		}
		for _, field := range v.Fields() {
			checkPlaces(t, field, text)
		}
	}
}

func TestLongAndDeep(t *testing.T) {
	repeat := strings.Repeat
	for _, c := range []struct{ sql, want string }{
		{"SELECT a" + repeat(" OR a = 1", 30_000), ""},
		{"SELECT 1" + repeat(" UNION ALL SELECT 1 + 1", 30_000), ""},
		{"SELECT 1" + repeat(" + 1", 5000), ""},
		{"SELECT " + repeat("(", 200) + "1" + repeat(")", 200), ""},
		{"SELECT 1" + repeat(" + 1", 30_000), "chains more than"},
		{"SELECT " + repeat("(", 5000), "nested more than"},
		{"SELECT " + repeat("NOT ", 5000), "nested more than"},
		{"SELECT * FROM " + repeat("f(TABLE ", 5000), "nested more than"},
		{"SELECT CAST(1 AS " + repeat("ARRAY<", 5000), "nested more than"},
		{repeat("(", 5000), "nested more than"},
	} {
		_, err := Parse(embed(c.sql))
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.40s: got %v, want %q", c.sql, err, c.want)
		}
	}
}

func TestWalkMeetsSpansInOrder(t *testing.T) {
	e, err := ParseExpr(embed("(a + -1) * SUM(b) OVER (ORDER BY c) IN (SELECT d)"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	Walk(e, func(e Expr) bool {
		got = append(got, e.Span().Text())
		return true
	})
	want := "(a + -1) * SUM(b) OVER (ORDER BY c)|a + -1|a|-1|SUM(b) OVER (ORDER BY c)|b|c"
	if got := strings.Join(got[1:], "|"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		cases, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(cases)) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, command := range []string{"statement", "expr", "type"} {
			runCase(t, command, embed(text))
		}
		var covered strings.Builder
		for _, token := range Tokenize(embed(text)) {
			covered.WriteString(token.Text())
		}
		if withoutSpace(covered.String()) != withoutSpace(text) && strings.ToValidUTF8(text, "") == text {
			t.Errorf("the tokens of %q make %q", text, covered.String())
		}
		if e, err := ParseExpr(embed(QuoteString(text))); err != nil || e.(*Literal).Text != text {
			t.Errorf("the string %q does not survive quoting: %v", text, err)
		}
		if e, err := ParseExpr(embed(QuoteName("n" + text))); err != nil || e.(*Name).String() != "n"+text {
			t.Errorf("the name %q does not survive quoting: %v", "n"+text, err)
		}
	})
}

func withoutSpace(s string) string { return strings.Join(strings.FieldsFunc(s, isSpace), "") }
