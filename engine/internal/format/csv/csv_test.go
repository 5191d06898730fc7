package csv

import (
	stdcsv "encoding/csv"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

func declare(t testing.TB, columns []types.Type, options ...string) *Format {
	t.Helper()
	table := formattest.Table(columns, options...)
	o := connector.ReadOptions(table)
	f, err := Declared(table, o)
	if err != nil || o.Err() != nil {
		t.Fatal(err, o.Err())
	}
	return f
}

func texts(n int) []types.Type { return slices.Repeat([]types.Type{types.String}, n) }

// check reads any text in several dialects, where only the sizes of blocks are
// compared, and compares the plain reading with that of encoding/csv.
func check(t *testing.T, data string) {
	for _, options := range [][]string{nil, {"csv.escape-character", `\`}, {"csv.allow-comments", "true"}, {"csv.ignore-first-line", "true"}, {"csv.disable-quote-character", "true"}} {
		formattest.Read(t, declare(t, texts(2), append(options, "csv.ignore-parse-errors", "true")...), texts(2), data)
	}
	mixed := []types.Type{types.Int, types.Array(types.String)}
	formattest.Read(t, declare(t, mixed), mixed, data)
	guessed := declare(t, texts(2))
	guessed.guessed = true
	formattest.Read(t, guessed, texts(2), data)

	// encoding/csv skips blank lines, keeps a lone CR and drops a quoted one.
	lines := "\n" + strings.ReplaceAll(data, "\r\n", "\n")
	want, err := stdcsv.NewReader(strings.NewReader(data)).ReadAll()
	if err != nil || len(want) == 0 || strings.Contains(lines, "\n\n") || strings.Contains(lines, "\r") || !utf8.ValidString(data) || strings.HasPrefix(data, "\ufeff") {
		return
	}
	got := formattest.Read(t, declare(t, texts(len(want[0]))), texts(len(want[0])), data)
	for _, row := range got.Rows {
		for c := range row {
			row[c] = strings.ReplaceAll(row[c], "\r\n", "\n")
		}
	}
	if !reflect.DeepEqual(got, formattest.Result{Rows: want}) {
		t.Fatalf("%q:\n got %#v\nwant %q", data, got, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2", "\"a\"\"\",\"b\nc\"\r\n,\r\n", "a\"b,\"c\" \r\"d\"e,f\n", "#x\n\\,,\\\n1;2\n", "\"", "1,\xff\n"} {
		f.Add(seed)
	}
	f.Fuzz(check)
}

func randomText(random *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range random.IntN(most) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		check(t, randomText(random, []string{"a", "1", ",", ",", `"`, `""`, "\n", "\n", "\r", "\r\n", " ", `\`, "#", strings.Repeat("x", 29)}, 30))
	}
}

// TestRoundTrip writes awkward values, enough of them to fill many bitmaps.
func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "é", "😀", "some words", ",", `"`, "\n", "\r\n", `\`, "#", " ", "\r"}
	for round := range 48 {
		b := batch.New(texts(3))
		b.Reset(random.IntN(700))
		for _, v := range b.Columns {
			for i := range v.Strings {
				v.Strings[i] = randomText(random, pieces[:1+round%len(pieces)], 5)
			}
		}
		f := declare(t, texts(3), [][]string{nil, {"csv.escape-character", `\`}, {"csv.ignore-first-line", "true"}, {"csv.field-delimiter", `\t`}}[round/len(pieces)]...)
		data, _ := f.Append(f.Header(), b)
		if got := formattest.Read(t, f, texts(3), string(data)); !reflect.DeepEqual(got, formattest.Result{Rows: formattest.Rows(b)}) {
			t.Fatalf("round %d: read back %d of %d rows, or other values", round, len(got.Rows), b.Size)
		}
	}
}

// TestIndexTakesOrdinaryFiles guards the speed of the forms that files usually have.
func TestIndexTakesOrdinaryFiles(t *testing.T) {
	for _, line := range []string{"1,a\n", "1,a\r\n", "\"1\",\"a\"\r\n", "1,\"a,\"\"b\"\"\nc\"\n", ",\"\"\n"} {
		var x index
		if !x.build(&dialect{delimiter: ',', quote: '"'}, []byte(strings.Repeat(line, 5000))) || x.rows != 5000 || x.width != 2 {
			t.Errorf("lines of %q: indexed %d rows of %d fields", line, x.rows, x.width)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name, layout := range map[string]string{"bare": "%d,%d,%s,%s,%s\n", "quoted": `"%d","%d","%s","%s","%s"` + "\r\n"} {
		columns, data := formattest.Events(layout, 200_000)
		b.Run(name+"/integers", func(b *testing.B) { formattest.Benchmark(b, declare(b, columns), columns, batch.All(2), data) })
		b.Run(name+"/all", func(b *testing.B) { formattest.Benchmark(b, declare(b, columns), columns, batch.All(5), data) })
	}
}
