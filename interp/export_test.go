package interp

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/testkit/exported"
)

// exportCases are sessions, with a line of %% between cells. The program that is
// exported of each must print what follows the arrow, and have no word "junk".
var exportCases = map[string]string{
	"foreign_variable": `usual := path.ErrBadPattern
path.ErrBadPattern = errors.New("fifth")
%%
h := len(path.ErrBadPattern.Error())
path.ErrBadPattern = usual
%%
SELECT ${h} AS h;
→ h
5`,
	"redefined": `type T struct{ N int }
limit := 10
func large(t T) bool { return t.N > limit }
old := env.FromElements(T{5}, T{15}).Filter(large).Map(func(t T) int { return t.N })
%%
type T struct{ Name string; N int }
limit := 100
junk := limit * 2
%%
old.Map(func(n int) T { return T{"x", n + limit} })
→ Name	N
x	115`,

	"changed": `rates := map[string]int{"a": 1}
alias := rates
var total int
func add(n int) { total += n }
%%
alias["b"] = 2
for i := range 3 { add(i) }
fmt.Println("junk", rates["a"], len(rates))
%%
junk := rates["b"]
%%
env.FromElements("a", "b").Map(func(k string) int { return rates[k] + total })
→ value
4
5`,

	"methods": `type Base struct{ N int }
func (b Base) Twice() int { return len("junk") }
%%
func (b Base) Twice() int { return 2 * b.N }
type Outer struct{ Base }
o := Outer{Base: Base{4}}
%%
type Base string
%%
env.FromElements(o.Base.Twice(), len(Base("abc")))
→ value
8
3`,

	"loose": `import str "strings"
import . "strconv"
table, len, must := "t", 3, 1
a, err := Atoi("7")
var unread, read = 1, 2
func f(v any) int {
	spare := 1
	switch x := v.(type) { case int: return a + read }
	for i, c := range "ab" { _ = c }
	if n, ok := v.(string); ok { return 0 }
	return 0
}
%%
b, err := Atoi("8")
env.FromElements(str.Repeat(table, len) + Itoa(f(must)+b))
→ value
ttt17`,

	"sinks": `env.FromElements("junk").Print()
env.Execute("junk")
%%
env.SetParallelism(1)
numbers := env.FromElements(1, 2)
numbers.Map(func(n int) string { return "junk" })
%%
numbers.Print()
%%
sink := numbers.Print()
%%
sink.Name("out")
env.Execute("job")
→ 1
2`,

	"mixed": `CREATE TABLE junk (a INT) WITH ('connector' = 'datagen');
type Word struct{ Text string }
tenv.RegisterDataStream("words", env.FromElements(Word{"a"}, Word{"b"}))
tenv.RegisterFunction("shout", func(s string) string { return "junk" })
tenv.RegisterFunction("other", func(s string) string { return "junk" })
%%
tenv.RegisterFunction("shout", strings.ToUpper)
skipped := "b"
%%sql loud
SELECT shout(text) AS ` + "`value`" + ` FROM words WHERE text <> ${skipped};
skipped := "junk"
%%
rows, err := loud.Where("${least} < 3").Collect()
%%
fmt.Println(len(rows), rows[0].Text(0))
→ 1 A`,

	"program": `package main
import "fmt"
var greeting = "hello"
func init() { greeting += "!" }
func main() {
	own := dataset.NewEnvironment()
	words, _ := own.FromElements(greeting).Collect()
	fmt.Println(words)
}
→ [hello!]`,

	"files": `os.WriteFile("in.txt", []byte("x\n"), 0o644)
%%
benv.FromElements("junk").WriteAsCSV("elsewhere")
benv.Execute("junk")
%%
benv.ReadTextFile("in.txt").WriteAsCSV("out")
benv.Execute("copy")
%%
CREATE TABLE printed (text STRING) WITH ('connector' = 'print');
%%bg
INSERT INTO printed SELECT * FROM read_csv('out', header => FALSE);
→ +I[x]`,
}

func TestExportedProgramsRun(t *testing.T) {
	programs, wants := map[string]string{}, map[string]string{}
	for name, text := range exportCases {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			session, _ := newSession(t)
			cells, want, _ := strings.Cut(text, "\n→ ")
			for cell := range strings.SplitSeq(cells+"\n%%\n%export main.go", "\n%%\n") {
				for err := range session.Run(t.Context(), Cell{Text: cell}) {
					if err != nil {
						t.Fatal(err)
					}
				}
			}
			program, err := os.ReadFile("main.go")
			if err != nil || bytes.Contains(program, []byte("junk")) {
				t.Errorf("the program has more than it needs: %v\n%s", err, program)
			}
			programs[name], wants[name] = string(program), want+"\n"
		})
	}
	for name, run := range exported.Build(t, programs) {
		if got := run(t, t.TempDir()); got != wants[name] {
			t.Errorf("%s printed\n%swant\n%s\n%s", name, got, wants[name], programs[name])
		}
	}
}

func TestExportTellsOfDroppedSinks(t *testing.T) {
	t.Chdir(t.TempDir())
	session, output := newSession(t)
	for _, cell := range []Cell{
		{ID: "a", Text: `env.FromElements("old").Print()`}, {ID: "a", Text: `env.FromElements("new").Print()`},
		{ID: "b", Text: `env.Execute("once")`}, {ID: "a", Text: `1`}, {Text: "%export session.ipynb"},
	} {
		for err := range session.Run(t.Context(), cell) {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	if text := output.text.String(); !strings.Contains(text, "cell 1 added a sink") || strings.Count(text, "added a sink") != 1 {
		t.Errorf("got\n%s", text)
	}
}
