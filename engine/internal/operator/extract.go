package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
)

// extract computes columns from records: their key, or the columns of a table.
type extract struct {
	defaults
	userStep
	asKey    bool
	write    func(record any, out []*batch.Vector, i int) error
	computed []*batch.Vector
	out      *batch.Batch
}

func newExtract(step *physical.Step, op *plan.Extract, env *Env) *extract {
	e := &extract{
		userStep: userStep{env: env, site: step.Node.Span, name: op.Extractor.Step},
		asKey:    op.AsKey, write: op.Extractor.Open(task.New(env.Task, task.Abilities{})), out: newBatch(step.Columns),
	}
	e.computed = e.out.Columns[len(step.Columns)-len(op.Extractor.Columns):]
	return e
}

func (e *extract) Push(_ int, b *batch.Batch) error {
	for _, column := range e.computed {
		column.Reset(b.Size)
	}
	if err := e.each(b, func(i int32, record any) error { return e.write(record, e.computed, int(i)) }); err != nil {
		return err
	}
	if e.asKey {
		e.out.Columns[0] = b.Columns[0]
	}
	return e.env.Emit(withColumns(e.out, b))
}
