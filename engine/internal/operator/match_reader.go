package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// matchReader evaluates the conditions and measures of a match for one attempt.
type matchReader struct {
	op    *plan.Match
	input []types.Field
	rows  *state.Rows

	conditions []matchCondition // by variable
	measures   []expr.Evaluator
	measured   []int         // the readings that the measures need
	frames     []*agg.Frames // by reading; nil unless it is an aggregate

	// readings has one row, and a column for each reading.
	readings, scratch *batch.Batch
}

type matchCondition struct {
	evaluator expr.Evaluator
	readings  []int
	// ofRow is set if the condition reads only the row that it tests, so that it
	// is evaluated for a whole batch, into results.
	ofRow   bool
	results *batch.Vector
}

func newMatchReader(op *plan.Match, input []types.Field, rows *state.Rows, env *Env) *matchReader {
	r := &matchReader{
		op: op, input: input, rows: rows, measures: expr.CompileAll(op.Measures, env.Clock), measured: expr.Columns(op.Measures...),
		frames: make([]*agg.Frames, len(op.Readings)), readings: &batch.Batch{Size: 1}, scratch: newBatch(input),
	}
	for k, reading := range op.Readings {
		if r.readings.Columns = append(r.readings.Columns, batch.NewVector(reading.Type)); reading.Aggregate != nil {
			r.frames[k] = agg.NewFrames(input, *reading.Aggregate, false)
		}
	}
	for v, variable := range op.Pattern {
		test := variable.Condition
		c := matchCondition{readings: expr.Columns(test)}
		c.ofRow = !test.MayFail() && !test.Volatile() && !slices.ContainsFunc(c.readings, func(k int) bool {
			reading := op.Readings[k]
			return reading.Aggregate != nil || reading.First || reading.Offset > 0 || reading.Variable != v && reading.Variable != plan.WholeMatch
		})
		if c.ofRow {
			test = test.Renumber(func(k int) int { return op.Readings[k].Column })
		}
		c.evaluator = expr.Compile(test, env.Clock)
		r.conditions = append(r.conditions, c)
	}
	return r
}

// begin starts on a batch of rows to test.
func (r *matchReader) begin(b *batch.Batch) (err error) {
	for v := range r.conditions {
		if c := &r.conditions[v]; c.ofRow && err == nil {
			c.results, err = c.evaluator.Eval(b, b.Rows())
		}
	}
	return err
}

// fits tests the last row of an attempt, at position i of the batch, as a variable.
func (r *matchReader) fits(variable int, ids []int32, a attempt, i int32) (_ bool, err error) {
	c := &r.conditions[variable]
	result := c.results
	if !c.ofRow {
		if err := r.read(c.readings, ids, a); err != nil {
			return false, err
		}
		if result, err = c.evaluator.Eval(r.readings, batch.All(1)); err != nil {
			return false, err
		}
		i = 0
	}
	return !result.IsNull(int(i)) && result.Bools[i], nil
}

// measure appends the measures of a match to columns.
func (r *matchReader) measure(ids []int32, a attempt, columns []*batch.Vector) error {
	if err := r.read(r.measured, ids, a); err != nil {
		return err
	}
	for c, measure := range r.measures {
		value, err := measure.Eval(r.readings, batch.All(1))
		if err != nil {
			return err
		}
		columns[c].Append(value, batch.All(1))
	}
	return nil
}

func (r *matchReader) read(readings []int, ids []int32, a attempt) error {
	for _, k := range readings {
		reading, out := &r.op.Readings[k], r.readings.Columns[k]
		from, to := a.rowsOf(reading.Variable)
		at := to - 1 - reading.Offset
		if reading.First {
			at = from + reading.Offset
		}
		switch out.Reset(0); {
		case reading.Aggregate != nil:
			r.frames[k].Begin(fill(r.scratch, ids[from:to], r.rows.Read))
			if err := r.frames[k].Append(out, []batch.Range{{End: int32(to - from)}}); err != nil {
				return err
			}
		case at < from || at >= to:
			out.AppendNulls(1)
		default:
			out.Append(fill(r.scratch, ids[at:at+1], r.rows.Read).Columns[reading.Column], batch.All(1))
		}
	}
	return nil
}
