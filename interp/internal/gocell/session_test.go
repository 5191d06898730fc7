package gocell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/runnel/runnel/internal/diag"
)

// Each file is one session. A "cell" shows what it printed, its values, its
// notes and its error; "complete" and "describe" put the cursor at a ‸.
func TestSessions(t *testing.T) {
	datadriven.Walk(t, "testdata/session", func(t *testing.T, path string) {
		s := newSession(Options{Stdin: strings.NewReader("12 apples\nrest\n")})
		defer s.Close()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			before, after, _ := strings.Cut(d.Input, "‸")
			switch d.Cmd {
			case "complete":
				start, completions := s.Complete(before+after, len(before))
				lines := []string{fmt.Sprintf("replaces %q", before[start:])}
				for _, c := range completions {
					lines = append(lines, strings.TrimSpace(c.Text+" "+c.Kind+" "+c.Detail))
				}
				return strings.Join(lines, "\n") + "\n"
			case "describe":
				text, _ := s.Describe(before+after, len(before))
				return text
			case "variables":
				var lines []string
				for _, v := range s.Variables() {
					lines = append(lines, fmt.Sprint(v.Name, " ", v.Type, " = ", v.Value))
				}
				return strings.Join(lines, "\n")
			}
			return s.transcript(t, d.Input)
		})
	})
}

func (s *session) transcript(t *testing.T, code string) string {
	result, err := s.run(t.Context(), code)
	lines := []string{s.printed()}
	for _, v := range result.Values {
		lines = append(lines, fmt.Sprintf("=> %v (%s)", v.Value, v.Type))
	}
	for _, note := range result.Notes {
		lines = append(lines, "note: "+note)
	}
	if err != nil {
		known, ok := err.(*diag.Error) //nolint:errorlint // it must not be wrapped
		if !ok {
			t.Fatalf("%T is not a positioned error: %v", err, err)
		}
		_, within, _ := known.Span.Excerpt()
		lines = append(lines, fmt.Sprintf("%s error at `%s`: %v", known.Code, within, known))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func TestIncomplete(t *testing.T) {
	for code, want := range map[string]bool{
		"x := 1": false, "": false, "f(1,": true, "if x {": true, "x := 1 +": true, "words.": true, "s := `a": true,
		"/* note": true, "x // (": false, `s := "{"`: false, "}": false, `s := "a`: false, "i++": false, "func f() {\n}": false,
	} {
		if got := Incomplete(code); got != want {
			t.Errorf("Incomplete(%q) = %v", code, got)
		}
	}
}

func TestErrorsPointIntoTheWholeSource(t *testing.T) {
	source := &diag.Source{Name: "script", Text: "SELECT 1;\nfunc f(s []int) int {\n\treturn s[1]\n}\n%vars\nf(nil)\n"}
	first, second := strings.Index(source.Text, "func"), strings.Index(source.Text, "f(nil)")
	in := New(Options{})
	if _, err := in.Run(t.Context(), source.Whole().Slice(first, strings.Index(source.Text, "%"))); err != nil {
		t.Fatal(err)
	}
	_, err := in.Run(t.Context(), source.Whole().Slice(second, len(source.Text)))
	if want := "script:3:9: panic: runtime error: index out of range [1] with length 0"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestVariablesFromOutside(t *testing.T) {
	type unnameable struct{ N int }
	s := newSession(Options{
		Variables: []Variable{{"out", new(strings.Builder)}, {"limits", map[string][]int{"a": {4}}}, {"odd", unnameable{1}}},
		Overrides: map[string]any{"os.Getenv": func(key string) string { return "value of " + key }},
	})
	if err := s.Define("double", func(n int) int { return 2 * n }); err != nil {
		t.Fatal(err)
	}
	if err := s.Define("func", 1); err == nil {
		t.Error("a keyword became a variable")
	}
	s.must(t, "const k = 2.5\n"+`fmt.Fprint(out, double(limits["a"][0]), odd, os.Getenv("K")); text := out.String()`)
	if text, _ := s.Variable("text"); text != "8 {1}value of K" {
		t.Errorf("text is %q", text)
	}
	if k, _ := s.Variable("k"); k != 2.5 {
		t.Errorf("k is %v", k)
	}
	if _, ok := s.Variable("absent"); ok {
		t.Error("an undeclared variable has a value")
	}
}
