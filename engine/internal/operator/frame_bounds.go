package operator

import (
	"math"
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// frameBounds finds the rows of a frame. The zero value serves the frames that
// measure no distance between values.
type frameBounds struct {
	key plan.SortKey
	// target holds, in the key's column, the one value that is searched for.
	target []*batch.Vector
}

func newFrameBounds(key plan.SortKey, t types.Type) frameBounds {
	f := frameBounds{key: key, target: make([]*batch.Vector, key.Column+1)}
	f.target[key.Column] = batch.NewVector(t)
	f.target[key.Column].Reset(1)
	return f
}

// of returns the frame of a row. Both of its ends move only forward as the row does.
func (f *frameBounds) of(frame plan.Frame, b *batch.Batch, at place) batch.Range {
	start, end := at.partition.Start, at.partition.End
	if !frame.Start.Unbounded {
		start = f.find(frame.Start.Offset, frame.Rows, b, at, 0)
	}
	if !frame.End.Unbounded {
		end = f.find(frame.End.Offset, frame.Rows, b, at, 1)
	}
	return batch.Range{Start: start, End: max(start, end)}
}

// find returns the first row that is at a bound if past is 0, and beyond it if
// past is 1. A NULL is at no distance from other NULLs, and endlessly far from the rest.
func (f *frameBounds) find(offset *expr.Expr, countsRows bool, b *batch.Batch, at place, past int) int32 {
	first, end := at.partition.Start, at.partition.End
	switch {
	case countsRows && offset == nil:
		return at.row + int32(past)
	case countsRows:
		row := int64(at.row) + clampDistance(offset.Value.Ints[0]) + int64(past)
		return int32(min(max(row, int64(first)), int64(end)))
	case offset == nil || b.Columns[f.key.Column].IsNull(int(at.row)):
		return [2]int32{at.ties.Start, at.ties.End}[past]
	}
	f.aim(b.Columns[f.key.Column], at.row, offset.Value)
	order := rowOrder{f.key}
	return first + int32(sort.Search(int(end-first), func(k int) bool { return order.compare(b.Columns, int(first)+k, f.target, 0) >= past }))
}

// aim sets the target to a row's value, moved along the order. It stops at the
// end of the type's range.
func (f *frameBounds) aim(values *batch.Vector, row int32, offset *batch.Vector) {
	target, direction := f.target[f.key.Column], int64(1)
	if f.key.Descending {
		direction = -1
	}
	switch target.Type.Storage() {
	case types.StoreFloat:
		target.Floats[0] = values.Floats[row] + float64(direction)*offset.Floats[0]
	case types.StoreDecimal:
		step := offset.Decimals[0]
		if direction < 0 {
			step = step.Neg()
		}
		sum, ok := decimal.Add(values.Decimals[row], step)
		if !ok {
			sum = decimal.Value{Hi: int64(step.Sign()) * math.MaxInt64}
		}
		target.Decimals[0] = sum
	default:
		value, step := values.Ints[row], direction*offset.Ints[0]
		if step > 0 {
			target.Ints[0] = min(value, math.MaxInt64-step) + step
		} else {
			target.Ints[0] = max(value, math.MinInt64-step) + step
		}
	}
}
