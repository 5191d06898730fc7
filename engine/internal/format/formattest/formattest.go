// Package formattest reads texts through a format, for tests.
package formattest

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Null stands for NULL in a Result.
const Null = "<NULL>"

// Table returns a table with columns named a, b, c and so on. Its options are
// keys and values in turn.
func Table(columns []types.Type, options ...string) connector.Table {
	t := connector.Table{Name: "t", Zone: time.UTC}
	for i, column := range columns {
		t.Columns = append(t.Columns, types.Field{Name: string(rune('a' + i)), Type: column})
	}
	for i := 0; i < len(options); i += 2 {
		t.Options = append(t.Options, connector.Option{Key: options[i], Value: options[i+1]})
	}
	return t
}

// Result is what reading a text gave.
type Result struct {
	Rows [][]string
	// Malformed and NullField are the ledger's counts.
	Malformed, NullField int64
	// ErrorLine is the line of the error, or 0 if there was none.
	ErrorLine int
}

// Rows returns the values of a batch as text.
func Rows(b *batch.Batch) (rows [][]string) {
	for _, i := range b.Rows() {
		row := make([]string, len(b.Columns))
		for c, v := range b.Columns {
			if row[c] = Null; !v.IsNull(int(i)) {
				row[c] = string(text.Append(nil, v, int(i), time.UTC))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Read decodes data at several sizes of block and batch, which must not matter.
func Read(t testing.TB, input format.Input, columns []types.Type, data string) Result {
	t.Helper()
	var want Result
	for i, size := range [][2]int{{format.BlockBytes, batch.DefaultRows}, {1, 1}, {7, 3}, {100, 2}} {
		var got Result
		var ledger account.Ledger
		err := Scan(input, columns, batch.All(len(columns)), data, size[0], size[1], &ledger, func(b *batch.Batch) {
			got.Rows = append(got.Rows, Rows(b)...)
		})
		if placed, ok := errors.AsType[*diag.Error](err); ok {
			got.ErrorLine, _ = placed.Span.Position()
		}
		for _, drop := range ledger.Drops() {
			if drop.Reason == account.Malformed {
				got.Malformed = drop.Rows
			} else {
				got.NullField = drop.Rows
			}
		}
		if err != nil {
			got.ErrorLine = errorLine(got.ErrorLine, data)
		}
		if i == 0 {
			want = got
		} else if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q in blocks of %d and batches of %d:\n got %#v (%v)\nwant %#v", data, size[0], size[1], got, err, want)
		}
	}
	return want
}

// errorLine hides the line in a text whose line ends are mixed, and thus open to interpretation.
func errorLine(line int, data string) int {
	if strings.Contains(strings.ReplaceAll(data, "\r\n", ""), "\r") {
		return -1
	}
	return line
}

// Scan decodes the wanted columns of data, and hands each batch to visit.
func Scan(input format.Input, columns []types.Type, wanted []int32, data string, blockBytes, limit int, ledger *account.Ledger, visit func(*batch.Batch)) error {
	var indexes []int
	var picked []types.Type
	for _, c := range wanted {
		indexes, picked = append(indexes, int(c)), append(picked, columns[c])
	}
	b, decoder := batch.New(picked), input.NewDecoder(indexes)
	blocks := format.NewBlocks("data", strings.NewReader(data), input, blockBytes)
	for {
		block, err := blocks.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		decoder.Start(block)
		for more := true; more; {
			if more, err = decoder.Decode(b, limit, ledger); b.Size > limit {
				return fmt.Errorf("%d rows for a limit of %d", b.Size, limit)
			}
			if visit(b); err != nil {
				return err
			}
		}
		block.Release()
	}
}

// Benchmark measures the rate at which the wanted columns of data are decoded.
func Benchmark(b *testing.B, input format.Input, columns []types.Type, wanted []int32, data string) {
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	rows := 0
	for b.Loop() {
		err := Scan(input, columns, wanted, data, format.BlockBytes, batch.DefaultRows, new(account.Ledger), func(decoded *batch.Batch) { rows += decoded.Size })
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(rows)/1e6/b.Elapsed().Seconds(), "Mrows/s")
}

// Events returns the columns of a typical log, and n records of it in the given layout.
func Events(layout string, n int) ([]types.Type, string) {
	var data strings.Builder
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range n {
		when := start.Add(time.Duration(i) * 7 * time.Millisecond).Format("2006-01-02 15:04:05.000")
		fmt.Fprintf(&data, layout, i, i*7919%100_003, [...]string{"view", "checkout", "add"}[i%3], fmt.Sprintf("/catalogue/section-%d/article/%x", i%97, i*31), when)
	}
	return []types.Type{types.BigInt, types.BigInt, types.String, types.String, types.Timestamp(3)}, data.String()
}
