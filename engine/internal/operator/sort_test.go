package operator

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// awkwardRows has values whose prefixes tie though they differ. Its last column numbers the rows.
func awkwardRows(random *rand.Rand, size int) *batch.Batch {
	columns := []types.Type{types.BigInt, types.BigInt, types.String, types.Double, types.Decimal(38, 0), types.Boolean, types.Array(types.Int), types.Int}
	values := make([][]any, len(columns))
	for i := range size {
		for c, value := range []any{
			[]int64{math.MinInt64, -1, 0, math.MaxInt64}[random.IntN(4)], random.Int64N(1 << 20),
			strings.Repeat("prefix--", []int{0, 1, 20}[random.IntN(3)]) + []string{"", "\x00", "a", "b", strings.Repeat("\xff", 8)}[random.IntN(5)],
			[]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, 1.5}[random.IntN(5)],
			decimal.Value{Hi: random.Int64N(4) - 2, Lo: random.Uint64N(3) << 62}, random.IntN(2) == 0, []any{random.Int64N(3)}, int64(i),
		} {
			if c != 1 && c < len(columns)-1 && random.IntN(8) == 0 {
				value = nil
			}
			values[c] = append(values[c], value)
		}
	}
	b := &batch.Batch{Size: size}
	for c, t := range columns {
		b.Columns = append(b.Columns, batch.Of(t, values[c]...))
	}
	return b
}

func TestMergedRunsAgreeWithAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		size, runs := 1+random.IntN(2000), 1+random.IntN(5)
		if round%20 == 0 { // several stretches
			size, runs = runRows+30_000, 7
		}
		b, sorter := awkwardRows(random, size), &radixSort{}
		for _, c := range random.Perm(len(b.Columns) - 1)[:1+random.IntN(3)] {
			sorter.order = append(sorter.order, plan.SortKey{Column: c, Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0})
		}
		want := slices.Clone(b.Rows())
		slices.SortStableFunc(want, func(i, j int32) int { return sorter.order.compare(b.Columns, int(i), b.Columns, int(j)) })

		pick := func(from *batch.Batch, rows []int32) *batch.Batch {
			return (&batch.Batch{Columns: from.Columns, Size: from.Size, Selection: rows}).Clone()
		}
		merger := runMerger{sorter: sorter, stretch: pick(b, []int32{})}
		for rows := range slices.Chunk(b.Rows(), (size+runs-1)/runs) {
			run := pick(b, rows)
			merger.runs = append(merger.runs, runCursor{rows: pick(run, sorter.sort(run))})
		}
		var got []int32
		for stretch, rows, _ := merger.next(); len(rows) > 0; stretch, rows, _ = merger.next() {
			for _, i := range rows {
				got = append(got, int32(stretch.Columns[len(b.Columns)-1].Ints[i]))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%d rows in %d runs are not in the order of %v", size, runs, sorter.order)
		}
	}
}
