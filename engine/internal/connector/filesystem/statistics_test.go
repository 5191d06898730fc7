package filesystem

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

const measuredTableRows = 300_000

// measuredTable writes rows in which a counts up, b has ten values and some NULLs,
// and c, which names the folders, is 0 for the first 200,000.
func measuredTable(t *testing.T, format string) connector.Source {
	columns := []types.Type{types.BigInt, types.BigInt, types.BigInt}
	table := formattest.Table(columns, "path", filepath.Join(t.TempDir(), "t"), "format", format)
	table.PartitionKeys = []string{"c"}
	b := batch.New(columns)
	b.Reset(measuredTableRows)
	for i := range int64(b.Size) {
		if b.Columns[0].Ints[i], b.Columns[1].Ints[i], b.Columns[2].Ints[i] = 1e6+i, i/4%10, i/200_000; i%4 == 0 {
			b.Columns[1].SetNull(int(i))
		}
	}
	sink, err := Factory().NewSink(table)
	if err != nil {
		t.Fatal(err)
	}
	transaction, _ := sink.Begin(connector.Write{})
	writer, _ := transaction.Writer(0)
	source, err := Factory().NewSource(table)
	if err := errors.Join(err, writer.Write(b), writer.Close(), transaction.Commit()); err != nil {
		t.Fatal(err)
	}
	return source
}

func TestStatistics(t *testing.T) {
	for format, wantBounds := range map[string]string{"parquet": "1000000..1299999 0..9 0..1", "json": "? ? 0..1"} {
		stats, err := measuredTable(t, format).(connector.Measurer).Statistics(connector.Scan{Columns: []int{0, 1, 2}})
		if err != nil {
			t.Fatal(err)
		}
		a, b, c := stats.Columns[0], stats.Columns[1], stats.Columns[2]
		for _, pair := range [][2]int64{
			{stats.Rows, measuredTableRows}, {a.Distinct, measuredTableRows}, {a.Nulls, 0}, {b.Distinct, 10}, {b.Nulls, measuredTableRows / 4}, {c.Distinct, 2},
		} {
			if got, want := pair[0], pair[1]; max(got-want, want-got) > want/20 {
				t.Errorf("%s: %d where %d is true, in %+v", format, got, want, stats)
			}
		}
		var bounds []string
		for _, column := range stats.Columns {
			if bounds = append(bounds, "?"); column.Least != nil {
				bounds[len(bounds)-1] = fmt.Sprintf("%d..%d", column.Least.Ints[0], column.Greatest.Ints[0])
			}
		}
		if got := strings.Join(bounds, " "); got != wantBounds {
			t.Errorf("%s: the bounds are %s", format, got)
		}
	}
}

func TestConditionsSkipFoldersAndRowGroups(t *testing.T) {
	source := measuredTable(t, "parquet")
	is := func(column int, test connector.Test, values ...any) connector.Condition {
		return connector.Condition{Column: column, Test: test, Values: batch.Of(types.BigInt, values...)}
	}
	const firstGroup = 128 << 10
	for _, c := range []struct {
		connector.Condition
		read, skipped int
	}{
		{is(2, connector.Equal, int64(1)), 100_000, 0},
		{is(2, connector.IsNull), 0, 0},
		{is(0, connector.Less, int64(1e6+firstGroup)), firstGroup, measuredTableRows - firstGroup},
		{is(0, connector.LessOrEqual, int64(1e6+firstGroup)), 200_000, 100_000},
		{is(0, connector.In, int64(5), int64(1_250_000)), 100_000, 200_000},
		{is(0, connector.IsNull), 0, measuredTableRows},
		{is(1, connector.IsNull), measuredTableRows, 0},
	} {
		chunks, err := cut(source, connector.Scan{Columns: []int{0}, Conditions: []connector.Condition{c.Condition}})
		var ledger account.Ledger
		b, read, skipped := batch.New([]types.Type{types.BigInt}), 0, 0
		for _, chunk := range chunks {
			for more := err == nil; more; read += b.Size {
				more, err = chunk.Decode(b, batch.DefaultRows, &ledger)
			}
		}
		for _, drop := range ledger.Drops() {
			skipped += int(drop.Rows)
		}
		if read != c.read || skipped != c.skipped || err != nil {
			t.Errorf("column %d %s %v: %d rows read and %d skipped, %v", c.Column, c.Test, c.Values.Ints, read, skipped, err)
		}
	}
}
