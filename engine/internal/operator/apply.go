package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// userStep is what the operators that call users' code share.
type userStep struct {
	env  *Env
	site diag.Span
	name string
	// halt is an error from later steps. It is theirs, and passes unchanged.
	halt error
}

// each calls f with the records of b. If f fails or panics, the error names the
// step and the record.
func (u *userStep) each(b *batch.Batch, f func(i int32, record any) error) (err error) {
	var record any
	defer func() {
		switch value := recover(); {
		case value == nil:
		case u.halt != nil:
			err = u.halt
		default:
			err = gofn.Panic(u.site, u.name, gofn.Show(record), value)
		}
	}()
	for _, i := range b.Rows() {
		// A function may take long, so a cancel cannot wait for the batch's end.
		if err := u.env.Context.Err(); err != nil {
			return err
		}
		record = b.Columns[0].Records[i]
		if err := f(i, record); u.halt != nil {
			return u.halt
		} else if err != nil {
			return gofn.Failure(u.site, u.name, gofn.Show(record), err)
		}
	}
	return nil
}

// apply runs Map, Filter and FlatMap. Each record that it emits has the
// watermark of the one that caused it.
type apply struct {
	defaults
	userStep
	shape  plan.Shape
	caller *gofn.Caller

	b       *batch.Batch
	current int32
	out     *batch.Batch
	dropped []int32
}

func newApply(step *physical.Step, op *plan.Apply, env *Env) *apply {
	a := &apply{
		userStep: userStep{env: env, site: step.Node.Span, name: op.Func.Step},
		shape:    op.Shape, caller: op.Func.NewCaller(env.Task), out: newBatch(step.Columns),
	}
	if op.Shape == plan.OneToMany {
		a.caller.SetEmit(a.emit)
	}
	return a
}

func (a *apply) Push(_ int, b *batch.Batch) error {
	a.b, a.dropped = b, a.dropped[:0]
	err := a.each(b, func(i int32, record any) error {
		a.current = i
		result, err := a.caller.Call(record)
		switch {
		case err != nil || a.shape == plan.OneToMany:
		case a.shape == plan.OneToOne:
			a.emit(result.Interface())
		case result.Bool():
			a.emit(record)
		default:
			a.dropped = append(a.dropped, i)
		}
		return err
	})
	a.env.drop(account.Filtered, b, a.dropped)
	if a.halt != nil {
		return a.halt
	}
	// The records before a failure go on first: a limit may need no more.
	if flushErr := a.flush(); flushErr != nil {
		return flushErr
	}
	return err
}

func (a *apply) emit(record any) {
	records := a.out.Columns[0]
	at := records.Grow(1)
	records.Records[at] = record
	if a.out.Size++; len(a.b.Marks) > 0 {
		a.out.Marks = append(a.out.Marks, a.b.Marks[a.current])
	}
	if a.out.Size < a.env.BatchRows {
		return
	}
	if a.halt == nil {
		a.halt = a.flush()
	}
	if a.halt != nil {
		// The emit function has no result, and its caller may never stop by
		// itself, so unwinding is the only way out.
		a.out.Reset(0)
		panic(a.halt)
	}
}

func (a *apply) flush() error {
	defer a.out.Reset(0)
	return a.env.Emit(a.out)
}

// box turns a column of text into records.
type box struct {
	defaults
	env *Env
	out *batch.Batch
}

func (x *box) Push(_ int, b *batch.Batch) error {
	x.out.Columns[0].Reset(b.Size)
	for _, i := range b.Rows() {
		x.out.Columns[0].Records[i] = b.Columns[0].Strings[i]
	}
	return x.env.Emit(withColumns(x.out, b))
}

// withColumns gives out the rows of b, keeping out's own columns.
func withColumns(out, b *batch.Batch) *batch.Batch {
	columns := out.Columns
	*out = *b
	out.Columns = columns
	return out
}
