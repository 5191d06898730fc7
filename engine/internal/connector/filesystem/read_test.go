package filesystem

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cockroachdb/datadriven"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// TestRead runs the cases in testdata. Their commands are:
//
//	file NAME [escaped] [as=(crlf,utf16,cp1252,gzip,zstd)] writes the input to a file
//	infer PATH                                          guesses a table and reads it
//	declare TYPE...                                     reads a declared table
//	lines PATH                                          reads a file's lines
//
// The input of infer and declare is options, as "key = value" lines.
func TestRead(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	datadriven.Walk(t, testdata, func(t *testing.T, path string) {
		t.Chdir(t.TempDir())
		dir, _ := os.Getwd()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			out, err := runCommand(t, d)
			if err != nil {
				out += "error: " + err.Error()
			}
			return strings.NewReplacer(dir, "$DIR", "d"+string(filepath.Separator), "d/").Replace(out)
		})
	})
}

func runCommand(t *testing.T, d *datadriven.TestData) (string, error) {
	var options []string
	for line := range strings.Lines(d.Input) {
		key, value, _ := strings.Cut(line, "=")
		options = append(options, strings.TrimSpace(key), strings.TrimSpace(value))
	}
	switch d.Cmd {
	case "file":
		writeFile(t, pathOf(d), content(t, d))
		return "", nil
	case "lines":
		return readAll(t, Lines(d.CmdArgs[0].Key, diag.Span{}), []types.Type{types.String})
	case "declare":
		var columns []types.Type
		for _, arg := range d.CmdArgs {
			columns = append(columns, map[string]types.Type{
				"int": types.Int, "required": types.Int.Required(), "string": types.String, "timestamp": types.Timestamp(3),
				"ints": types.Array(types.Int), "map": types.Map(types.Int, types.Int),
			}[arg.Key])
		}
		s, err := Factory().NewSource(formattest.Table(columns, options...))
		if err != nil {
			return "", err
		}
		return readAll(t, s, columns)
	}
	table := formattest.Table(nil, options...)
	table.Name = pathOf(d)
	in, err := Infer(context.Background(), table, "")
	if err != nil {
		return "", err
	}
	heading := strings.Join(append([]string{types.Row(in.Columns...).String()}, in.Notes...), "\nnote: ") + "\n"
	rows, err := readAll(t, in.Source, types.TypesOf(in.Columns))
	return heading + rows, err
}

// pathOf spells out the characters that a command cannot hold.
func pathOf(d *datadriven.TestData) string {
	return strings.NewReplacer("STAR", "*", "IS", "=", "PERCENT", "%").Replace(d.CmdArgs[0].Key)
}

func content(t *testing.T, d *datadriven.TestData) []byte {
	text := d.Input + "\n"
	if d.HasArg("escaped") {
		var err error
		if text, err = strconv.Unquote(`"` + strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace(d.Input) + `"`); err != nil {
			t.Fatal(err)
		}
	}
	data := []byte(text)
	steps, _ := d.Arg("as")
	for _, step := range steps.Vals {
		switch step {
		case "crlf":
			data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
		case "utf16":
			data, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		case "cp1252":
			data, _ = charmap.Windows1252.NewEncoder().Bytes(data)
		case "gzip":
			data = gzipped(data)
		case "zstd":
			packer, _ := zstd.NewWriter(nil)
			data = packer.EncodeAll(data, nil)
		}
	}
	return data
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // a buffer takes everything
	w.Close()
	return packed.Bytes()
}

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// readAll returns a source's rows and dropped records, which must not depend on
// the sizes of chunks and batches.
func readAll(t *testing.T, s connector.Source, columns []types.Type) (string, error) {
	t.Helper()
	want, wantErr := read(s, columns, format.BlockBytes, batch.DefaultRows)
	got, err := read(s, columns, 5, 1)
	if withoutSamples(got) != withoutSamples(want) || (err == nil) != (wantErr == nil) {
		t.Errorf("in small chunks:\n%s%v\nin large ones:\n%s%v", got, err, want, wantErr)
	}
	return want, wantErr
}

func withoutSamples(out string) string {
	rows, _, _ := strings.Cut(out, "dropped")
	return rows
}

// read cuts each file and closes it before it decodes, as the runtime may.
func read(s connector.Source, columns []types.Type, blockBytes, limit int) (string, error) {
	s.(*source).blockBytes = blockBytes
	var scan connector.Scan
	for c := range columns {
		scan.Columns = append(scan.Columns, c)
	}
	chunks, cutErr := cut(s, scan)
	var out strings.Builder
	var ledger account.Ledger
	b := batch.New(columns)
	for _, c := range chunks {
		for more := true; more; {
			var err error
			more, err = c.Decode(b, limit, &ledger)
			for _, row := range formattest.Rows(b) {
				fmt.Fprintf(&out, "|%s|\n", strings.Join(row, "|"))
			}
			if err != nil {
				return out.String(), err
			}
		}
	}
	for _, drop := range ledger.Drops() {
		fmt.Fprintf(&out, "dropped, %s: %d\n  %s\n", drop.Reason, drop.Rows, strings.Join(drop.Samples, "\n  "))
	}
	return out.String(), cutErr
}

func cut(s connector.Source, scan connector.Scan) (chunks []connector.Chunk, err error) {
	splits, err := s.Splits(scan)
	for _, split := range splits {
		r, err := split.Open(nil)
		if err != nil {
			return chunks, err
		}
		for err == nil {
			var c connector.Chunk
			if c, err = r.Next(); err == nil {
				chunks = append(chunks, c)
			}
		}
		if r.Close(); !errors.Is(err, io.EOF) {
			return chunks, err
		}
	}
	return chunks, err
}

// TestBeyondTheSample checks that what the sample did not show is reported at its
// line, and that the option which the error names mends it.
func TestBeyondTheSample(t *testing.T) {
	const rows = 120_000
	for _, c := range []struct{ name, row, last, want, option string }{
		{"a.csv", "1234,some text\n", "1.5,x\n", `:120001:1: column "column1": "1.5" does not fit BIGINT`, "column1 DOUBLE"},
		{"b.csv", "1234,some text\n", "007,x\n", `:120001:1: column "column1": "007" does not fit BIGINT`, "column1 STRING"},
		{"c.json", `{"a":{"b":1}}` + "\n", `{"a":{"b":1,"c":2}}`, `:120001:13: the key "a.c" is not among`, "a.c STRING"},
		{"d.json", `{"a":[1,2,3]}` + "\n", `{"a":[0.5]}`, `:120001:7: column "a[]": "0.5" does not fit BIGINT`, "a[] DOUBLE"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		writeFile(t, path, []byte(strings.Repeat(c.row, rows)+c.last))
		if _, err := count(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "types => '"+c.option+"'") {
			t.Errorf("%s: got %v", c.name, err)
		}
		for _, option := range [][]string{{"types", c.option}, {"sample_size", "-1"}} {
			if n, err := count(path, option...); n != rows+1 || err != nil {
				t.Errorf("%s with %q: %d rows, %v", c.name, option, n, err)
			}
		}
	}
}

// count returns the rows of a guessed table, and checks that its chunks add up to its size.
func count(path string, options ...string) (rows int, err error) {
	table := formattest.Table(nil, options...)
	table.Name = path
	in, err := Infer(context.Background(), table, "")
	if err != nil {
		return 0, err
	}
	chunks, err := cut(in.Source, connector.Scan{Columns: []int{0}})
	b, left := batch.New(types.TypesOf(in.Columns[:1])), in.Source.Traits().Bytes
	for _, c := range chunks {
		left -= c.Bytes()
		for more := err == nil; more; rows += b.Size {
			more, err = c.Decode(b, batch.DefaultRows, new(account.Ledger))
		}
	}
	if err == nil && left != 0 {
		err = fmt.Errorf("the chunks leave %d bytes", left)
	}
	return rows, err
}

func TestLargeFiles(t *testing.T) {
	const rows = 50_000
	elements := strings.Repeat(`{"id":1,"text":"},{ and \"]"},`, rows-1) + `{"id":2}`
	packed := gzipped([]byte("id,text\n" + strings.Repeat("1,\"two\nlines\"\n", rows)))
	dir := t.TempDir()
	for name, data := range map[string]string{
		"array.json":   "[" + elements + "]",
		"wrapped.json": `{"meta":{"v":1},"rows":[` + elements + `],"links":[{"a":1},{"b":2}],"next":null}`,
		"arrays.json":  strings.Repeat(`[{"id":1,"text":"one array to a line"}]`+"\n", rows),
		"text.csv.gz":  string(packed),
	} {
		writeFile(t, filepath.Join(dir, name), []byte(data))
		if n, err := count(filepath.Join(dir, name)); n != rows || err != nil {
			t.Errorf("%s: %d rows, %v", name, n, err)
		}
	}
	for name, data := range map[string]string{
		"cut.json":   "[" + elements,
		"pages.json": strings.Repeat(`{"rows":[`+elements+"]}\n", 2),
		"cut.csv.gz": string(packed[:len(packed)-20]),
	} {
		writeFile(t, filepath.Join(dir, name), []byte(data))
		if n, err := count(filepath.Join(dir, name)); err == nil {
			t.Errorf("%s: %d rows and no error", name, n)
		}
	}
}

// FuzzInfer checks that no file makes guessing or reading panic.
func FuzzInfer(f *testing.F) {
	for _, seed := range []string{"Title\n\na;b\n1,5;01/13/2024\n", "a, b\n\"x\", 10:00\n", `{"r":[{"a":[1,{"b":2}]},{}]}`, "sep=|\r(1)|1e3\r"} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, data []byte) {
		writeFile(t, path, data)
		in, err := Infer(context.Background(), connector.Table{Name: path}, "")
		if err == nil {
			_, err = read(in.Source, types.TypesOf(in.Columns), 16, 2)
		}
		// The file is its own sample, so each value must fit the guess.
		if err != nil && strings.Contains(err.Error(), "guessed from the first rows") && utf8.Valid(data) {
			t.Fatal(err)
		}
	})
}
