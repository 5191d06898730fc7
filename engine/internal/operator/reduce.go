package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// reduce takes records followed by their key, and remembers one result a key.
// It emits that after each record, or else once at the end.
type reduce struct {
	defaults
	userStep
	input   []types.Field
	final   bool
	combine func(sofar, next any) (any, error)

	keys    *state.Keys
	results []any // by key; keys are never removed, so a new one comes last
	out     *batch.Batch
}

func newReduce(step *physical.Step, op *plan.Reduce, env *Env) *reduce {
	input := step.Inputs[0].From.Columns
	return &reduce{
		userStep: userStep{env: env, site: step.Node.Span, name: op.Reducer.Step},
		input:    input, final: step.Strategy == physical.FinalReduce, combine: op.Reducer.Open(env.Task),
		keys: state.NewKeys(types.TypesOf(input[1:])), out: newBatch(step.Columns),
	}
}

func (r *reduce) Push(_ int, b *batch.Batch) error {
	if err := r.add(b); err != nil || r.final {
		return err
	}
	return r.env.Emit(withColumns(r.out, b))
}

// add takes in b, and leaves in r.out the result after each of its records.
func (r *reduce) add(b *batch.Batch) error {
	keys := r.keys.Insert(b.Columns[1:], b.Rows())
	running := r.out.Columns[0]
	running.Reset(b.Size)
	return r.each(b, func(i int32, record any) (err error) {
		if key := int(keys[i]); key == len(r.results) {
			r.results = append(r.results, record)
		} else {
			record, err = r.combine(r.results[key], record)
			r.results[key] = record
		}
		running.Records[i] = record
		return err
	})
}

func (r *reduce) End(int) error {
	if !r.final {
		return nil
	}
	out := newBatch(r.input[:1])
	return r.keys.Each(r.env.BatchRows, func(keys []int32) error { return r.env.Emit(fill(out, keys, r.readResults)) })
}

func (r *reduce) readResults(keys []int32, columns []*batch.Vector) {
	first := columns[0].Grow(len(keys))
	for k, key := range keys {
		columns[0].Records[first+k] = r.results[key]
	}
}

func (r *reduce) State() []state.Table {
	return []state.Table{{
		Name: "results", Columns: r.input, Keys: leading(len(r.input))[1:],
		Size: func() (int64, int64) {
			return int64(len(r.results)), r.keys.Bytes() + int64(cap(r.results))*int64(16+r.input[0].Type.Go.Size())
		},
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(r.input)
			return r.keys.Each(batch.DefaultRows, func(keys []int32) error {
				return emit(fill(out, keys, func(keys []int32, columns []*batch.Vector) {
					r.readResults(keys, columns)
					r.keys.Read(keys, columns[1:])
				}))
			})
		},
		Load: r.add,
	}}
}
