//go:build integration

package gocell

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// randomPrelude declares what random bodies use. Its function log shows the
// order of calls, and keeps the compiler from folding constants.
const randomPrelude = `
type Point struct {
	X int
	Y float64
	tags [2]string
}
func (p Point) String() string { return fmt.Sprint("P", p.X, p.Y, p.tags) }
func (p Point) Moved(by int) Point { p.X += by; return p }
func (p *Point) Grow() { p.X++ }
var calls uint64
func log[T any](n uint64, v T) T { calls = calls*31 + n; return v }
func swap[A, B any](a A, b B) (B, A) { return b, a }
func index(n, size int) int { return int(uint(n) % uint(size)) }
`

// grammar maps a symbol to the texts that it can become. The first two of each
// are the ones that end. No expression changes a variable, since Go leaves it
// open whether another operand would see that.
var grammar = map[string][]string{
	"int": {"i", "j", "log(#, #)", "(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)", "(<int> / (<int> | 1))", "(<int> % (<int> | 1))",
		"(<int> &^ <int>)", "(<int> >> (<byte> % 70))", "(-<int>)", "int(<byte>)", "int(<short>)", "len(<string>)", "<slice>[index(<int>, 3)]",
		"m[<string>]", "<point>.X", "ptr.X", "min(<int>, <int>)", "log(#, <int>)", "f(<int>)", "strings.Count(<string>, <string>)", "len(m)"},
	"byte":  {"b", "log(#, uint8(#))", "(<byte> + <byte>)", "(<byte> * <byte>)", "(<byte> << (<byte> % 9))", "(^<byte>)", "uint8(<int>)", "(<byte> / (<byte> | 1))"},
	"short": {"h", "log(#, int16(-#))", "(<short> * <short>)", "(<short> - <short>)", "int16(<int>)", "int16(<byte>)", "(<short> >> 3)", "(<short> << 9)"},
	"float": {"x", "log(#, #.25)", "(<float> + <float>)", "(<float> - <float>)", "float64(<float> * <float>)", "(<float> / <float>)", "float64(<int>)",
		"float64(float32(<float>) / 3)", "math.Abs(<float>)", "<point>.Y", "max(<float>, <float>)", "float64(uint64(<int>))"},
	"string": {"s", `log(#, "é#")`, "(<string> + <string>)", "strconv.Itoa(<int>)", "strings.ToUpper(<string>)", "<point>.tags[index(<int>, 2)]",
		`fmt.Sprintf("%.5v", <any>)`, "string(rune(<byte>))", `(<string> + "ab")[1:2]`},
	"bool": {"ok", "log(#, true)", "(<int> < <int>)", "(<byte> >= <byte>)", "(<float> <= <float>)", "(<float> != <float>)", "(<float> > <float>)", "(<string> > <string>)",
		"(<string> == <string>)", "(<bool> && <bool>)", "(<bool> || <bool>)", "!<bool>", "(<point> == <point>)", "(any(<int>) == v)", "(<int> != <int>)"},
	"point": {"p", "(*ptr)", "(Point{X: <int>, Y: <float>})", "<point>.Moved(<int>)", "(Point{<int>, 1, [2]string{1: <string>}})", "log(#, <point>)"},
	"slice": {"xs", "ys", "[]int{<int>, <int>, <int>}", "slices.Clone(<slice>)", "append([]int{<int>}, <slice>...)[:3]"},
	"any":   {"v", "any(nil)", "any(<int>)", "any(<string>)", "any(<point>)", "any(<short>)", "any(<bool>)"},
	"block": {"<statement>", "<statement>\n<statement>", "<statement>\n<statement>\n<statement>"},
	"statement": {"i++", "ptr.Grow()", "i = <int>", "j -= <int>", "b = <byte>", "h += <short>", "x = <float>", "ok = <bool>", "v = <any>", "v = <int>",
		`s = fmt.Sprintf("%.9s", <string>)`, "p = <point>", "*ptr = <point>", "ptr = &p", "ptr = &Point{X: <int>}", "p.tags[index(<int>, 2)] = s", "ys = <slice>",
		"i, j = <int>, <int>", "i, s = swap(s, <int>)", "i, xs[index(i, 3)] = <int>, <int>", "xs[0], ys[1] = ys[1], xs[0]", "m[<string>] += <int>", "delete(m, <string>)",
		"j, ok = m[<string>]", "i, ok = v.(int)", "p, ok = <any>.(Point)", "j, _ = strconv.Atoi(<string>)", "fmt.Println(<any>, <float>, <bool>, <slice>)",
		"{\nk := <int>\nf = func(n int) int { return n + k }\n}", "f = func(n int) int { return n ^ j }", "func() {\ndefer func(n int) { j += n }(<int>)\n<block>\n}()",
		"if <bool> {\n<block>\n}", "if i := <int>; <bool> {\nj = i\n<block>\n} else if <bool> {\n<block>\n} else {\n<block>\n}",
		"for n := range index(<int>, 4) {\nif <bool> {\ncontinue\n}\nj += n\n<block>\n}", "for n, e := range <slice> {\n<block>\ni += n * e\nif <bool> {\nbreak\n}\n}",
		"for n := 0; n < 3; n++ {\nif <bool> {\nf = func(int) int { return n }\n}\n<block>\n}",
		"switch index(<int>, 4) {\ndefault:\n<block>\ncase 1, index(<int>, 4):\n<block>\nfallthrough\ncase 2:\n<block>\n}",
		"switch w := <any>.(type) {\ncase int:\ni += w\ncase nil, bool:\nv = w\ncase fmt.Stringer:\ns = w.String()\n}"},
}

func randomBody(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	body := `calls = 0
i, j, b, h, x, s, ok := 3, -7, uint8(200), int16(-300), 1.5, "go", false
p, ptr, xs, m := Point{}, &Point{X: 1}, []int{1, 2, 3}, map[string]int{"go": 1}
ys := xs
var v any
f := func(n int) int { return n }
`
	parts := []string{body}
	for range 12 {
		parts = append(parts, expand(r, "<statement>\n", 5), "fmt.Println(calls, i, j, b, h, x, s, ok, p, ptr, xs, ys, m, v, f(1))\n")
	}
	return strings.Join(parts, "")
}

// expand replaces each <symbol> in text, and each # with a small number.
func expand(r *rand.Rand, text string, depth int) string {
	var out strings.Builder
	for text != "" {
		symbol, rest, _ := strings.Cut(text[1:], ">")
		switch choices := grammar[symbol]; {
		case text[0] == '#':
			fmt.Fprint(&out, r.IntN(100))
			text = text[1:]
		case text[0] == '<' && choices != nil:
			if depth <= 0 {
				choices = choices[:2]
			}
			out.WriteString(expand(r, choices[r.IntN(len(choices))], depth-1))
			text = rest
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return out.String()
}
