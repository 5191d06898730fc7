package interp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/diag"
)

func TestFirstWordsDecideTheLanguage(t *testing.T) {
	for _, code := range []string{
		"select {\n}", "set := 1", "reset()", "delete(m, k)", "table.NewEnvironment(env)", "values = append(values, 1)", "values",
		"show[0]++", "(a + b) * 2", "describe <- 1", "var set int", "type Table struct{}", "update * 2", "end:\nfor {}",
	} {
		if looksLikeSQL(code) {
			t.Errorf("%q is Go", code)
		}
	}
	for _, sql := range []string{
		"select 1", "SELECT\n1", "select (1)", "select * from t", "values (1)", "VALUES(1)", "SET", "set;", "set 'a' = 'b'",
		"((SELECT 1)) UNION SELECT 2", "with\nt AS (SELECT 1) TABLE t", "show tables", "SELCT a FROM t", "selct * from t", "describe 'a.csv'",
	} {
		if !looksLikeSQL(sql) {
			t.Errorf("%q is SQL", sql)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"a := 1\n\nb := 2\nSELECT ';' -- ;\n;x++":                   "go[a := 1 b := 2] sql[SELECT ';' -- ; ;] go[x++]",
		"s := `\nSELECT 1;\n%help\n`\n%vars\nf()":                   "go[s := ` SELECT 1; %help `] command[%vars] go[f()]",
		"a := 1; SELECT 1; b := 2\n%%\nc := 3\n-- note\nSELECT 2":   "go[a := 1;] sql[SELECT 1;] go[b := 2] go[c := 3] sql[SELECT 2]",
		"func f() {\nselect\n{}\n}\nSELECT 7\n% 2;":                 "go[func f() { select {} }] sql[SELECT 7 % 2;]",
		"EXECUTE STATEMENT SET BEGIN\nINSERT a; INSERT b;\nEND;f()": "sql[EXECUTE STATEMENT SET BEGIN INSERT a; INSERT b; END;] go[f()]",
		"\u00a0\n\f\n\u3000SELECT 1;\v":                             "sql[SELECT 1;]",
		"%%go\nSELECT 1\n%%sql\nf()":                                "go[SELECT 1] sql[f()]",
		"%explain SELECT 1\nFROM t\n\nf()\n%explain s.\nMap(f)\ng":  "command[%explain SELECT 1 FROM t] go[f()] command[%explain s. Map(f)] go[g]",
	} {
		statements, _ := split(&diag.Source{Text: text}, false)
		var got []string
		for _, s := range statements {
			got = append(got, fmt.Sprint([]string{"go", "sql", "command"}[s.language], strings.Fields(s.span.Text())))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q\ngot  %s\nwant %s", text, strings.Join(got, " "), want)
		}
	}
}

func TestNeedsMore(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "SELECT 1": true, "SELECT 1; -- done": false, "SELECT ';": true, "f(": true, "s.": true, "x := 1": false,
		"%%sql top": true, "%%bg": true, "%help": false, "%explain s.Map(": true, "%explain SELECT 1": false,
		"%plot bar SELECT a,": true, "%plot bar SELECT * FROM (SELECT 1": true, "%explain SELECT a FROM": true, "exit": false, "?": false,
	} {
		if got := NeedsMore(text, false); got != want {
			t.Errorf("NeedsMore(%q) = %t", text, got)
		}
	}
}

func TestHighlight(t *testing.T) {
	text := "-- a\nSELECT date, MAX(1.5), '--', ${x} FROM t;\n%%go\nvar n int = f(\"s\") // b\n%plot bar SELECT 1"
	var got []string
	for _, token := range Highlight(text, false) {
		got = append(got, token.Class[:3]+":"+text[token.Start:token.End])
	}
	want := `com:-- a key:SELECT fun:MAX num:1 num:5 str:'--' par:${x} key:FROM com:%%go key:var typ:int fun:f str:"s" com:// b com:%plot key:SELECT num:1`
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

// The prompt calls these on every key, so no text may make them panic.
func FuzzUnfinishedInput(f *testing.F) {
	for _, seed := range []string{"SELECT a.b FROM (t JOIN 'x", "%plot bar s.Map(`", "%%sql a\nWITH t AS (", "tenv.SQLQuery(\"SELECT ${", "%explain\n", "%", "help ?\n? a?", "\f\n\u00a0\n1"} {
		f.Add(seed)
	}
	session, err := New(Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(session.Close)
	f.Fuzz(func(t *testing.T, text string) {
		for end := range min(len(text), 60) + 1 {
			done := 0
			for _, token := range Highlight(text[:end], false) {
				if token.Start < done || token.End > end {
					t.Fatalf("token %v is out of place in %q", token, text[:end])
				}
				done = token.End
			}
			if start, _ := session.Complete(text, end, false); start < 0 || start > end {
				t.Fatalf("completion at %d starts at %d", end, start)
			}
			session.Inspect(text, end, false)
		}
	})
}
