package operator

import (
	"math"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// overCalls computes the calls of an Over for whole partitions, in their order.
type overCalls struct {
	columns          []types.Field
	partition, order rowOrder
	calls            []plan.OverCall
	frames           []*agg.Frames // by call; nil unless it is an aggregate
	results          []*batch.Vector

	b      *batch.Batch
	latest place   // of the last row that was computed
	places []place // of the rows being computed
	ranges []batch.Range
	bounds frameBounds
}

// place is where a row stands in its partition.
type place struct {
	row             int32
	partition, ties batch.Range
	denseRank       int32
}

func newOverCalls(columns []types.Field, op *plan.Over) *overCalls {
	o := &overCalls{columns: columns, order: op.Order, calls: op.Calls, frames: make([]*agg.Frames, len(op.Calls))}
	for _, column := range op.Partition {
		o.partition = append(o.partition, plan.SortKey{Column: column, NullsFirst: true})
	}
	for c, call := range op.Calls {
		if call.Function == plan.Aggregated {
			o.frames[c] = agg.NewFrames(columns, call.Call, !call.Frame.Start.Unbounded)
		}
		o.results = append(o.results, batch.NewVector(call.Binding.Result))
	}
	if len(op.Order) == 1 {
		o.bounds = newFrameBounds(op.Order[0], columns[op.Order[0].Column].Type)
	}
	return o
}

// begin starts on the rows of b, which has no selection.
func (o *overCalls) begin(b *batch.Batch) {
	o.b, o.latest = b, place{}
	for _, frames := range o.frames {
		if frames != nil {
			frames.Begin(b)
		}
	}
}

// next returns the results of rows, which follow those of the last call.
func (o *overCalls) next(rows []int32) ([]*batch.Vector, error) {
	o.locate(rows)
	for c, out := range o.results {
		call := &o.calls[c]
		if call.Function != plan.Aggregated {
			out.Reset(len(rows))
			o.byPlace(call, out)
			continue
		}
		o.ranges = o.ranges[:0]
		for _, at := range o.places {
			o.ranges = append(o.ranges, o.bounds.of(call.Frame, o.b, at))
		}
		out.Reset(0)
		if err := o.frames[c].Append(out, o.ranges); err != nil {
			return nil, err
		}
	}
	return o.results, nil
}

func (o *overCalls) locate(rows []int32) {
	o.places = o.places[:0]
	at := &o.latest
	for _, at.row = range rows {
		if at.row == at.partition.End {
			at.partition, at.denseRank = o.run(o.partition, at.row, int32(o.b.Size)), 0
		}
		if at.row == at.ties.End {
			at.ties, at.denseRank = o.run(o.order, at.row, at.partition.End), at.denseRank+1
		}
		o.places = append(o.places, *at)
	}
}

// run returns the rows from first on, and before limit, that equal it.
func (o *overCalls) run(by rowOrder, first, limit int32) batch.Range {
	end := first + 1
	for end < limit && by.compare(o.b.Columns, int(first), o.b.Columns, int(end)) == 0 {
		end++
	}
	return batch.Range{Start: first, End: end}
}

func (o *overCalls) byPlace(call *plan.OverCall, out *batch.Vector) {
	for k, at := range o.places {
		first, size := at.partition.Start, at.partition.Len()
		switch call.Function {
		case plan.RowNumber:
			out.Ints[k] = int64(at.row-first) + 1
		case plan.SparseRank:
			out.Ints[k] = int64(at.ties.Start-first) + 1
		case plan.DenseRank:
			out.Ints[k] = int64(at.denseRank)
		case plan.PercentRank:
			out.Floats[k] = float64(at.ties.Start-first) / float64(max(size-1, 1))
		case plan.CumeDist:
			out.Floats[k] = float64(at.ties.End-first) / float64(size)
		case plan.Ntile:
			out.Ints[k] = bucketOf(int64(at.row-first), int64(size), o.b.Columns[call.Args[0]].Ints[at.row])
		default:
			o.neighbour(call, at, out, k)
		}
	}
}

// bucketOf deals rows into buckets, of which the first may hold one row more.
func bucketOf(row, rows, buckets int64) int64 {
	small, large := rows/buckets, rows%buckets
	if row < large*(small+1) {
		return row/(small+1) + 1
	}
	return (row-large)/small + 1
}

func (o *overCalls) neighbour(call *plan.OverCall, at place, out *batch.Vector, k int) {
	values, distances, defaults := o.b.Columns[call.Args[0]], o.b.Columns[call.Args[1]], o.b.Columns[call.Args[2]]
	if distances.IsNull(int(at.row)) {
		out.SetNull(k)
		return
	}
	distance := clampDistance(distances.Ints[at.row])
	if call.Function == plan.Lag {
		distance = -distance
	}
	if other := int64(at.row) + distance; other >= int64(at.partition.Start) && other < int64(at.partition.End) {
		out.Set(k, values, int(other))
	} else {
		out.Set(k, defaults, int(at.row))
	}
}

// clampDistance keeps a number of rows from overflowing when a position is added.
func clampDistance(rows int64) int64 { return min(max(rows, -math.MaxInt32), math.MaxInt32) }
