package json

import (
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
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

var nested = []types.Type{types.BigInt, types.Array(types.Row(types.Field{Name: "a", Type: types.String})), types.Map(types.String, types.Double)}

// check reads any text as a file, where only the sizes of blocks are compared, and
// as a value, which is compared with the reading of encoding/json.
func check(t *testing.T, data string) {
	formattest.Read(t, declare(t, nested), nested, data)
	formattest.Read(t, declare(t, nested, "json.ignore-parse-errors", "true"), nested, data)

	hasControl := strings.ContainsFunc(data, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' })
	if hasControl || !utf8.ValidString(data) || len(data) > maxDepth {
		return
	}
	s := scanner{data: []byte(data)}
	s.skipValue()
	valid := s.flaw == "" && s.peek() == 0
	if valid != stdjson.Valid([]byte(data)) {
		t.Fatalf("%q: valid is %v (%s), unlike for encoding/json", data, valid, s.flaw)
	}
	var want, got any
	if stdjson.Unmarshal([]byte(data), &want) != nil {
		return
	}
	column := []types.Type{types.String}
	text := formattest.Read(t, declare(t, column), column, `{"a":`+data+"}").Rows[0][0]
	if _, isString := want.(string); isString {
		got = text
	} else if want != nil && stdjson.Unmarshal([]byte(text), &got) != nil {
		t.Fatalf("%q was read as %q, which is not JSON", data, text)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%q was read as %#v, want %#v", data, got, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"a":1,"b":[{"a":"x"},null],"c":{"k":1e3,"k":2}}`, "[{\"a\":1},\n{}]", "{}\nx\n{\n\"a\":1}", `"\ud83d\ude00\ud83d\n"`, `[-0.50,1E+2]`} {
		f.Add(seed)
	}
	f.Fuzz(check)
}

func TestNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"{", "}", "[", "]", ",", ":", `"a":`, `"b":`, `"c":`, `"`, `\`, `\"`, "1", "0", "-", ".", "e", "null", "\n", " ", `{"a":1}`, `{"a":2},`, "{}\n"}
	for range 20_000 {
		var data strings.Builder
		for range random.IntN(12) {
			data.WriteString(pieces[random.IntN(len(pieces))])
		}
		check(t, data.String())
	}
}

// TestLayouts writes strings full of JSON's own punctuation, and reads them back
// from lines, from indented objects and from arrays.
func TestLayouts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	columns := []types.Type{types.String, types.Array(types.String)}
	pieces := []string{"},{", `\`, `\\`, `"`, "\n{", "é😀", "]", "\x01", "plain words"}
	word := func() string { return pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] }
	var as, bs []any
	for range 300 {
		as, bs = append(as, word()), append(bs, []any{word(), nil, word()}[:random.IntN(4)])
	}
	b := &batch.Batch{Columns: []*batch.Vector{batch.Of(columns[0], as...), batch.Of(columns[1], bs...)}, Size: len(as)}
	f := declare(t, columns)
	written, _ := f.Append(nil, b)
	array := "[" + strings.ReplaceAll(strings.TrimSpace(string(written)), "\n", ",") + "]"
	indented, err := stdjson.MarshalIndent(stdjson.RawMessage(array), "", "")
	if err != nil {
		t.Fatal(err)
	}
	objects := strings.ReplaceAll(strings.Trim(string(indented), "[]"), "},\n{", "}\n{")
	for name, data := range map[string]string{"lines": string(written), "array": array, "indented array": string(indented), "indented objects": objects} {
		if got := formattest.Read(t, f, columns, data); !reflect.DeepEqual(got, formattest.Result{Rows: formattest.Rows(b)}) {
			t.Errorf("%s: read back %d of %d rows, or other values", name, len(got.Rows), b.Size)
		}
		if n := f.Cut(&format.Block{Data: []byte(data[:len(data)/2]), First: true}); n < len(data)/3 {
			t.Errorf("%s: cut after %d of %d bytes", name, n, len(data)/2)
		}
	}
}

func TestLargeMapKeepsLastOfEqualKeys(t *testing.T) {
	var data, want []string
	for i := range 100 {
		key := string(rune('一' + i))
		data, want = append(data, `"`+key+`":0`), append(want, key+"=1")
	}
	entries, columns := strings.Join(data, ","), []types.Type{types.Map(types.String, types.Int)}
	got := formattest.Read(t, declare(t, columns), columns, `{"a":{`+entries+","+strings.ReplaceAll(entries, "0", "1")+"}}")
	if got.Rows[0][0] != "{"+strings.Join(want, ", ")+"}" {
		t.Errorf("got %s", got.Rows[0][0])
	}
}

func TestNestingIsBounded(t *testing.T) {
	data := `{"z":` + strings.Repeat("[", 1_000_000)
	err := formattest.Scan(declare(t, nested), nested, nil, data, format.BlockBytes, 1, new(account.Ledger), func(*batch.Batch) {})
	if err == nil || !strings.Contains(err.Error(), "nested more than 500 deep") {
		t.Errorf("got %v", err)
	}
}

const eventLayout = `{"a":%d,"b":%d,"c":"%s","d":"%s","e":"%s"}` + "\n"

func TestNoAllocationPerRow(t *testing.T) {
	const rows = 20_000
	columns, data := formattest.Events(eventLayout, rows)
	f := declare(t, columns)
	allocations := testing.AllocsPerRun(1, func() {
		if err := formattest.Scan(f, columns, batch.All(5), data, format.BlockBytes, batch.DefaultRows, new(account.Ledger), func(*batch.Batch) {}); err != nil {
			t.Error(err)
		}
	})
	if allocations > rows/50 {
		t.Errorf("%v allocations for %d rows", allocations, rows)
	}
}

func BenchmarkRead(b *testing.B) {
	columns, lines := formattest.Events(eventLayout, 200_000)
	for name, data := range map[string]string{"lines": lines, "array": "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]"} {
		b.Run(name+"/integers", func(b *testing.B) { formattest.Benchmark(b, declare(b, columns), columns, batch.All(2), data) })
		b.Run(name+"/all", func(b *testing.B) { formattest.Benchmark(b, declare(b, columns), columns, batch.All(5), data) })
	}
}

// TestRunsAgreeWithTheGeneralDecoder spoils a few of many like records. With a key of its own
// in each, no two follow one layout.
func TestRunsAgreeWithTheGeneralDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	columns := []types.Type{types.Int, types.String, types.Double, types.Timestamp(3), types.Boolean}
	usual := []string{"12", `"é x"`, "-1.5", `"2025-03-01 10:00:00.5"`, "true"}
	odd := []string{"null", "0", "007", "1e2", "12.7", "12345678", "99999999999", "-", `""`, `"7"`, `"a\"b"`, "\"\xff\"", `"`, "[1]", `{"a":1}`, "nul", "false", " 1", "1 ", `1,"a":2`, ""}
	for range 300 {
		order, spaces, rarity := random.Perm(len(usual))[random.IntN(2):], " "[:random.IntN(2)], 1+random.IntN(100)
		var alike, unlike []string
		for k := range 60 {
			var members []string
			for _, c := range order {
				value := usual[c]
				if random.IntN(rarity) == 0 {
					value = odd[random.IntN(len(odd))]
				}
				members = append(members, fmt.Sprintf(`"%c":%s%s`, 'a'+c, spaces, value))
			}
			rest := "," + strings.Join(members, ","+spaces) + "}"
			alike, unlike = append(alike, `{"a_key_that_nobody_wants":[0]`+rest), append(unlike, fmt.Sprintf(`{"z%d":[0]`, k)+rest)
		}
		for _, lenient := range []string{"true", "false"} {
			f := declare(t, columns, "json.ignore-parse-errors", lenient)
			for _, frame := range [][3]string{{"", "\n", "\n"}, {"[", ",\n", "]"}} {
				text := func(records []string) string { return frame[0] + strings.Join(records, frame[1]) + frame[2] }
				if got, want := formattest.Read(t, f, columns, text(alike)), formattest.Read(t, f, columns, text(unlike)); !reflect.DeepEqual(got, want) {
					t.Fatalf("read\n%s\nas %v, want %v", text(alike), got, want)
				}
			}
		}
	}
}
