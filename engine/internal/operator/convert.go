package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// build takes every change kind, and inserts a record for each row.
type build struct {
	defaults
	env  *Env
	site diag.Span
	spec *plan.Build
	out  *batch.Batch
}

func (x *build) Push(_ int, b *batch.Batch) error {
	records := x.out.Columns[0]
	records.Reset(b.Size)
	if at, err := x.spec.Make(b, records.Records); err != nil {
		return diag.Errorf(x.site, diag.Data, "%s cannot convert the row %s: %w", x.spec.Step, x.env.show(b, at), err)
	}
	out := withColumns(x.out, b)
	if out.Kinds, out.Times = nil, nil; x.spec.Time != plan.None {
		out.Times = b.Columns[x.spec.Time].Ints
	}
	return x.env.Emit(out)
}

// interpret takes inserts, and makes the changes that they describe.
type interpret struct {
	defaults
	env   *Env
	site  diag.Span
	spec  *plan.Interpret
	times *batch.Vector
	kinds []batch.Kind
	out   batch.Batch
}

func newInterpret(step *physical.Step, op *plan.Interpret, env *Env) *interpret {
	return &interpret{env: env, site: step.Node.Span, spec: op, times: batch.NewVector(step.Columns[len(step.Columns)-1].Type)}
}

func (x *interpret) Push(_ int, b *batch.Batch) error {
	x.out.Columns = append(x.out.Columns[:0], b.Columns...)
	out := withColumns(&x.out, b)
	if out.Times = nil; x.spec.Kind != plan.None {
		x.kinds = batch.Resize(x.kinds, b.Size)
		for _, i := range b.Rows() {
			if x.kinds[i] = batch.Kind(b.Columns[x.spec.Kind].Ints[i]); x.kinds[i] > batch.Delete {
				return diag.Errorf(x.site, diag.Data, "the record %s has no valid change kind", x.env.show(b, i))
			}
		}
		out.Columns, out.Kinds = slices.Delete(out.Columns, x.spec.Kind, x.spec.Kind+1), x.kinds
	}
	if x.spec.Time != "" {
		x.times.Reset(b.Size)
		for _, i := range b.Rows() {
			if x.times.Ints[i] = b.Time(i); b.Time(i) == batch.NoTime {
				return diag.Errorf(x.site, diag.Data, "the record %s has no timestamp", x.env.show(b, i)).
					Hintf("call AssignTimestampsAndWatermarks just before the stream becomes a table")
			}
		}
		out.Columns = append(out.Columns, x.times)
	}
	return x.env.Emit(out)
}
