package parquet

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

type failer interface{ Fatal(...any) }

// write makes a file with a row group for each batch.
func write(t failer, options []string, groups ...*batch.Batch) []byte {
	var columns []types.Type
	for _, v := range groups[0].Columns {
		columns = append(columns, v.Type)
	}
	table := formattest.Table(columns, options...)
	output, err := Declared(table, connector.ReadOptions(table))
	if err != nil {
		t.Fatal(err)
	}
	var data []byte
	e := output.NewEncoder()
	for _, b := range groups {
		if data, err = e.Append(data, b); err == nil {
			data, err = e.Flush(data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if data, err = e.Finish(data); err != nil {
		t.Fatal(err)
	}
	return data
}

func batchOf(columns ...*batch.Vector) *batch.Batch {
	return &batch.Batch{Columns: columns, Size: columns[0].Len()}
}

// read returns up to a million rows as text. Without columns, it takes the file's own.
func read(data []byte, limit int, columns ...Column) (rows [][]string, err error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	if columns == nil {
		for _, c := range f.Columns() {
			columns = append(columns, Column{c, true})
		}
	}
	d, err := f.NewDecoder(columns)
	b := &batch.Batch{}
	for _, c := range columns {
		b.Columns = append(b.Columns, batch.NewVector(c.Type))
	}
	for group := 0; group < f.Groups() && err == nil; group++ {
		for i := range columns {
			d.Bounds(group, i)
		}
		err = d.Start(bytes.NewReader(data), group)
		for more := err == nil; more && len(rows) < 1e6; {
			more, err = d.Decode(b, limit)
			rows = append(rows, formattest.Rows(b)...)
		}
	}
	return rows, err
}

func drawType(t *rapid.T, depth int) (drawn types.Type) {
	scalars := []types.Type{
		types.Boolean, types.TinyInt, types.Int, types.BigInt, types.Float, types.Double, types.String, types.Bytes, types.Date, types.Time(3),
		types.Decimal(5, 2), types.Decimal(18, 0), types.Decimal(19, 4), types.Decimal(38, 9), types.Timestamp(3), types.TimestampLTZ(6), types.Timestamp(9),
	}
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case depth == 0 || kind > 2:
		drawn = rapid.SampledFrom(scalars).Draw(t, "scalar")
	case kind == 0:
		drawn = types.Array(drawType(t, depth-1))
	case kind == 1:
		drawn = types.Map(types.String.Required(), drawType(t, depth-1))
	default:
		drawn = types.Row(types.Field{Name: "x", Type: drawType(t, depth-1)}, types.Field{Name: "y", Type: drawType(t, depth-1)})
	}
	return drawn.WithNullable(rapid.Bool().Draw(t, "nullable"))
}

func drawValue(t *rapid.T, typ types.Type) any {
	if !typ.NotNull && rapid.IntRange(0, 3).Draw(t, "null") == 0 {
		return nil
	}
	n := rapid.Int64Range(-100, 100).Draw(t, "n")
	switch typ.Storage() {
	case types.StoreBool:
		return n > 0
	case types.StoreInt:
		return max(n, -n)
	case types.StoreFloat:
		return float64(n) / 4
	case types.StoreDecimal:
		return decimal.Product(n, int64(math.Pow10(min(typ.Precision-3, 18))))
	case types.StoreString:
		return rapid.StringN(0, 5, -1).Draw(t, "text")
	}
	parts, count := []any{}, 1
	if typ.Kind != types.KindRow {
		count = int(n & 3)
	}
	for range count {
		for _, f := range typ.Fields {
			parts = append(parts, drawValue(t, f.Type))
		}
	}
	return parts
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := drawType(t, 3)
		var groups []*batch.Batch
		var want [][]string
		for range rapid.IntRange(1, 3).Draw(t, "groups") {
			values := make([]any, rapid.IntRange(1, 30).Draw(t, "rows"))
			for i := range values {
				values[i] = drawValue(t, typ)
			}
			groups = append(groups, batchOf(batch.Of(typ, values...)))
			want = append(want, formattest.Rows(groups[len(groups)-1])...)
		}
		codec := rapid.SampledFrom([]string{"snappy", "zstd", "gzip", "uncompressed"}).Draw(t, "codec")
		data := write(t, []string{"parquet.compression", codec}, groups...)
		for _, limit := range []int{1, 3, batch.DefaultRows} {
			if got, err := read(data, limit); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s in batches of %d: %v\n got %q\nwant %q", typ, limit, err, got, want)
			}
		}
	})
}

// The ids outgrow their dictionary, and the lists span pages.
func TestManyPagesAndRowGroups(t *testing.T) {
	var ids, lists []any
	for i := range int64(groupRows + 5) {
		ids, lists = append(ids, fmt.Sprint("id ", i)), append(lists, []any{i, nil, -i}[:i%4])
	}
	b := batchOf(batch.Of(types.String, ids...), batch.Of(types.Array(types.BigInt), lists...))
	data := write(t, nil, b)
	if got, err := read(data, 1000); err != nil || !reflect.DeepEqual(got, formattest.Rows(b)) {
		t.Errorf("%d rows, which differ: %v", len(got), err)
	}
	if f, _ := Open(bytes.NewReader(data), int64(len(data))); f.Groups() != 2 {
		t.Errorf("%d row groups", f.Groups())
	}
}

// testdata/make.py wrote the same rows in other encodings and codecs.
func TestFilesOfAnotherWriter(t *testing.T) {
	var want [][]string
	for i := range 200 {
		row := []string{
			fmt.Sprint(i*i - 50), fmt.Sprint("née ", i/3), fmt.Sprintf("%d.5", i), strings.ToUpper(fmt.Sprint(i%3 == 0)),
			fmt.Sprintf("-%d.25", i), fmt.Sprint(uint64(math.MaxUint64) - uint64(i)), fmt.Sprintf("2024-01-31 00:00:00.%06d", i),
			fmt.Sprintf("[%d, NULL]", i), fmt.Sprintf("{k=(%d)}", i),
		}
		if i%7 == 0 {
			row[i%len(row)] = formattest.Null
		}
		want = append(want, row)
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "*.parquet"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, limit := range []int{1, 13, batch.DefaultRows} {
			if got, err := read(data, limit); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s in batches of %d: %v\n got %q\nwant %q", path, limit, err, got[:min(len(got), 3)], want[:3])
			}
		}
	}
}

func TestOtherTypesThanTheFiles(t *testing.T) {
	pair := types.Row(types.Field{Name: "x", Type: types.Int}, types.Field{Name: "y", Type: types.Int})
	for _, c := range []struct {
		stored  *batch.Vector
		as      types.Type
		guessed bool
		want    string
	}{
		{batch.Of(types.Int, int64(300)), types.Decimal(5, 1), false, "300.0"},
		{batch.Of(types.Int, int64(300)), types.TinyInt, false, "300 does not fit TINYINT"},
		{batch.Of(types.Int, int64(300)), types.String, false, "is INT, which cannot be read as STRING"},
		{batch.Of(types.Int, nil), types.Int.Required(), false, "declared NOT NULL"},
		{batch.Of(types.BigInt, int64(1)), types.Double, true, "cannot be read as DOUBLE"},
		{batch.Of(types.Decimal(5, 2), decimal.FromInt64(125)), types.Decimal(5, 1), false, "1.3"},
		{batch.Of(types.Decimal(5, 2), decimal.FromInt64(125)), types.Decimal(5, 1), true, "cannot be read as"},
		{batch.Of(types.Timestamp(6), int64(-1)), types.Timestamp(3), false, "1969-12-31 23:59:59.999"},
		{batch.Of(types.Timestamp(3), int64(1)), types.Timestamp(6), true, "1970-01-01 00:00:00.001000"},
		{batch.Of(types.Bytes, "\xff"), types.String, false, "is not UTF-8 text"},
		{batch.Of(pair, []any{int64(1), int64(2)}), types.Row(types.Field{Name: "z", Type: types.Int}, types.Field{Name: "Y", Type: types.BigInt}), false, "(NULL, 2)"},
		{batch.Of(pair, []any{int64(1), int64(2)}), types.Row(pair.Fields[0]), true, "cannot be read as"},
	} {
		rows, err := read(write(t, nil, batchOf(c.stored)), 8, Column{types.Field{Name: "a", Type: c.as}, c.guessed})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && rows[0][0] != c.want {
			t.Errorf("%s as %s: %q, %v; want %s", c.stored.Type, c.as, rows, err, c.want)
		}
	}
}

// A row group may be skipped only if none of its rows passes.
func TestBoundsNeverHideARow(t *testing.T) {
	tests := map[connector.Test]func(x, y float64) bool{
		connector.Equal: func(x, y float64) bool { return x == y }, connector.NotEqual: func(x, y float64) bool { return x != y },
		connector.Less: func(x, y float64) bool { return x < y }, connector.LessOrEqual: func(x, y float64) bool { return x <= y },
		connector.Greater: func(x, y float64) bool { return x > y }, connector.GreaterOrEqual: func(x, y float64) bool { return x >= y },
	}
	skipped := 0
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.SampledFrom([]any{nil, math.NaN(), math.Copysign(0, -1), 0.0, -1.0, 1.0, math.Inf(1)}), 1, 3).Draw(t, "values")
		data := write(t, nil, batchOf(batch.Of(types.Double, values...)))
		f, _ := Open(bytes.NewReader(data), int64(len(data)))
		d, _ := f.NewDecoder([]Column{{f.Columns()[0], true}})
		bounds, _ := d.Bounds(0, 0)
		constant := float64(rapid.IntRange(-2, 2).Draw(t, "constant"))
		for test, passes := range tests {
			if (connector.Condition{Test: test, Values: batch.Of(types.Double, constant)}).MayHold(bounds) {
				continue
			}
			skipped++
			for _, value := range values {
				if x, ok := value.(float64); ok && passes(x, constant) {
					t.Fatalf("%v %s %v is skipped", x, test, constant)
				}
			}
		}
	})
	if skipped == 0 {
		t.Error("nothing was ever skipped")
	}
}

// forge makes a file of one INT column within so many lists, from a page's parts.
func forge(t *testing.T, lists int, header pageHeader, body []byte) []byte {
	meta := spec.FileMetaData{Schema: []spec.SchemaElement{{Name: "schema", NumChildren: thrift.New[int32](1)}}}
	for range lists {
		meta.Schema = append(meta.Schema, spec.SchemaElement{Name: "a", NumChildren: thrift.New[int32](1), RepetitionType: thrift.New(spec.Repeated)})
	}
	meta.Schema = append(meta.Schema, spec.SchemaElement{Name: "a", Type: thrift.New(spec.Int32), RepetitionType: thrift.New(spec.Optional)})
	header.PackedSize = int32(len(body))
	data, err := marshal([]byte(magic), &header)
	if err != nil {
		t.Fatal(err)
	}
	data = append(data, body...)
	meta.RowGroups = []spec.RowGroup{{NumRows: 1, Columns: []spec.ColumnChunk{{MetaData: spec.ColumnMetaData{
		NumValues: math.MaxInt32, DataPageOffset: 4, TotalCompressedSize: int64(len(data) - 4),
	}}}}}
	start := len(data)
	if data, err = marshal(data, &meta); err != nil {
		t.Fatal(err)
	}
	return append(le.AppendUint32(data, uint32(len(data)-start)), magic...)
}

func TestLimits(t *testing.T) {
	page := func(size int, values spec.Encoding) pageHeader {
		return pageHeader{Size: int32(size), Data: thrift.New(dataHeader{math.MaxInt32, values, spec.RLE, spec.RLE})}
	}
	billion := "\x80\x80\x80\x80\x08" // the header of a run of 2^30 values
	endlessRow := "\x08\x00\x00\x00\x02\x00" + billion + "\x01" + "\x06\x00\x00\x00" + billion + "\x01"
	deltas := "\x02\x00\x00\x00\x02\x01" + "\x80\x01\x04" + "\x80\x80\x80\x80\x04" + "\x00"
	deep := "\x19" + strings.Repeat("\x19", 1<<20)
	for want, data := range map[string][]byte{
		"unpacks to more than the limit of 256 MB": forge(t, 0, page(math.MaxInt32, spec.Plain), []byte("x")),
		"more than the limit of 256 MB":            forge(t, 0, page(len(deltas), spec.DeltaBinaryPacked), []byte(deltas)),
		"limit of 16 million values":               forge(t, 1, page(len(endlessRow), spec.Plain), []byte(endlessRow)),
		"beyond the limit of 100 levels":           forge(t, 101, page(1, spec.Plain), []byte("x")),
		"nested too deeply":                        append(le.AppendUint32([]byte(magic+deep), uint32(len(deep))), magic...),
	} {
		if _, err := read(data, 8); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestADamagedPageIsNoticed(t *testing.T) {
	data := write(t, []string{"parquet.compression", "uncompressed"}, batchOf(batch.Of(types.Int, int64(0x11223344))))
	data[bytes.Index(data, []byte("\x44\x33\x22\x11"))]++
	if _, err := read(data, 8); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

// FuzzRead checks that no file makes reading panic.
func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "*.parquet"))
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			f.Add(data)
		}
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = read(data, 64) })
}

func BenchmarkRead(b *testing.B) {
	const rows = 2 * groupRows
	var numbers, words, links []any
	for i := range int64(rows) {
		numbers, words, links = append(numbers, i*7919%100_003), append(words, fmt.Sprint("channel ", i%50)), append(links, fmt.Sprintf("/article/%x", i*2654435761))
	}
	for _, v := range []*batch.Vector{batch.Of(types.BigInt, numbers...), batch.Of(types.Varchar(20), words...), batch.Of(types.String, links...)} {
		data := write(b, nil, batchOf(v))
		f, _ := Open(bytes.NewReader(data), int64(len(data)))
		d, _ := f.NewDecoder([]Column{{f.Columns()[0], true}})
		out := batch.New(types.TypesOf(f.Columns()))
		b.Run(v.Type.String(), func(b *testing.B) {
			for b.Loop() {
				for group := range f.Groups() {
					err := d.Start(bytes.NewReader(data), group)
					for more := err == nil; more; {
						more, err = d.Decode(out, batch.DefaultRows)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.N)*rows/1e6/b.Elapsed().Seconds(), "Mrows/s")
		})
	}
}
