// Package operator holds the steps that a job runs, one to a file.
//
// An operator is synchronous: it is called, it calls its output, and it
// returns. It starts no goroutine and reads no clock but the one it is given,
// so any driver can run it.
package operator

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/spill"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// Operator is one step in one subtask.
type Operator interface {
	// Push borrows b, which has rows, until it returns.
	Push(input int, b *batch.Batch) error
	// Advance tells that the watermark of all inputs has risen. The driver
	// passes it on afterwards.
	Advance(watermark int64) error
	// End tells that an input has no more rows.
	End(input int) error
	// State lists everything that the operator remembers.
	State() []state.Table
}

// Selective is an operator that would rather read one input before another.
// It still takes whatever it is pushed.
type Selective interface {
	Wants(input int) bool
}

// Timed is an operator that follows processing time, in milliseconds.
type Timed interface {
	// Alarm returns when it next wants Wake to be called.
	Alarm() (at int64, ok bool)
	Wake(now int64) error
}

// Timekeeper is an operator whose output has a watermark of its own. The driver
// asks for that after each call, and passes it on in place of the input's.
type Timekeeper interface {
	// Watermark may be batch.Idle.
	Watermark() int64
}

// Raisable is a Timekeeper whose watermark comes from records, and can be moved by hand.
type Raisable interface {
	Raise(watermark int64)
}

// Watcher is told what an operator's batches do not show.
type Watcher interface {
	// Late comes when the row at position i is dropped for that.
	Late(b *batch.Batch, i int32)
	// Timer comes before a Go function's timer fires, and Fired before a window of Go records does.
	Timer(timer task.Timer, key any)
	Fired(window task.Span, early, late bool)
}

// Delaying is an operator whose output's watermark stays some milliseconds behind
// its input's.
type Delaying interface {
	Delay() int64
}

// Hooked is an operator that runs users' code before and after its rows.
type Hooked interface {
	// Open is called before anything else.
	Open() error
	// Abandon returns what is left to close when the job has ended early, or nil.
	Abandon() func() error
}

// Spiller is an operator that can move what it holds to a file.
type Spiller interface {
	Spill(to *spill.File) error
}

// Paging is an operator whose first table can be kept elsewhere, and which asks
// for a key's rows itself.
type Paging interface {
	// RecallWith gives it the function that loads the rows of keys.
	RecallWith(recall func(keys []*batch.Vector, rows []int32) error)
	// Forget empties the table.
	Forget()
}

// ErrEnough says that no more rows are wanted. An operator that gets it from
// its output returns it, and is not called again.
var ErrEnough = errors.New("no more rows are wanted")

// Env is the task environment: what an operator is given by its subtask.
type Env struct {
	// Context ends when the job is cancelled or fails.
	Context context.Context
	// Emit hands rows to the next steps, which borrow them.
	Emit func(*batch.Batch) error
	// Sides is like Emit, for the side outputs that some step reads.
	Sides     map[task.Tag]func(*batch.Batch) error
	Ledger    *account.Ledger
	Clock     clock.Clock
	Zone      *time.Location
	BatchRows int
	Task      task.Info
	// Writer is set for a sink.
	Writer connector.Writer
	// Watcher is nil unless the job is being inspected.
	Watcher Watcher
}

// defaults is embedded by operators that need not implement every method.
type defaults struct{}

func (defaults) Advance(int64) error  { return nil }
func (defaults) End(int) error        { return nil }
func (defaults) State() []state.Table { return nil }

func newBatch(columns []types.Field) *batch.Batch { return batch.New(types.TypesOf(columns)) }

// drop records that rows of b go no further.
func (e *Env) drop(reason account.Reason, b *batch.Batch, rows []int32) {
	e.Ledger.Drop(reason, len(rows), func(k int) string { return e.show(b, rows[k]) })
	if reason == account.Late && e.Watcher != nil {
		for _, i := range rows {
			e.Watcher.Late(b, i)
		}
	}
}

// dropKept is like drop, for rows of a store. Scratch has their columns.
func (e *Env) dropKept(reason account.Reason, rows *state.Rows, ids []int32, scratch *batch.Batch) {
	e.Ledger.Drop(reason, len(ids), func(k int) string { return e.show(fill(scratch, ids[k:k+1], rows.Read), 0) })
}

// dropAllBut records that the rows of b that are not among kept go no further.
func (e *Env) dropAllBut(reason account.Reason, b *batch.Batch, kept []int32) {
	rows := b.Rows()
	if reason == account.Late && e.Watcher != nil {
		e.drop(reason, b, slices.DeleteFunc(slices.Clone(rows), func(i int32) bool { return slices.Contains(kept, i) }))
		return
	}
	e.Ledger.Drop(reason, len(rows)-len(kept), func(int) string {
		for len(kept) > 0 && kept[0] == rows[0] {
			rows, kept = rows[1:], kept[1:]
		}
		dropped := rows[0]
		rows = rows[1:]
		return e.show(b, dropped)
	})
}

func (e *Env) show(b *batch.Batch, i int32) string {
	var row []byte
	for c, column := range b.Columns {
		if c > 0 {
			row = append(row, ", "...)
		}
		row = text.Append(row, column, int(i), e.Zone)
	}
	return "(" + string(row) + ")"
}

// emitRows emits some rows of b without copying them. View is scratch space.
func (e *Env) emitRows(view, b *batch.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	*view = *b
	if len(rows) < b.Len() {
		view.Selection = rows
	}
	return e.Emit(view)
}
