package operator

import (
	"sync"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

// recordOutput gathers what a step's logic emits into batches. Each record gets
// the moment that is at hand.
type recordOutput struct {
	owner *process
	main  *recordBuffer
	sides []*recordBuffer
	// discard is set once the job has ended.
	discard bool
	// mu lets a function emit from several goroutines; shared is set once it has.
	mu     sync.Mutex
	shared bool

	// The ledger takes a lock, so a run of drops is entered at once.
	reason  account.Reason
	dropped int
	samples []any
}

type recordBuffer struct {
	tag task.Tag
	// records go into rows, which has their moments, when they are sent.
	records []any
	rows    *batch.Batch
	send    func(*batch.Batch) error
	timed   bool
}

func newRecordOutput(owner *process) *recordOutput {
	step := owner.step
	return &recordOutput{owner: owner, main: &recordBuffer{rows: newBatch(step.Columns), send: owner.env.Emit, timed: step.Node.Timed()}}
}

func (o *recordOutput) Emit(record any) { o.add(o.main, record) }

func (o *recordOutput) EmitSide(tag task.Tag, record any) bool {
	for _, side := range o.sides {
		if side.tag == tag {
			o.add(side, record)
			return true
		}
	}
	for read, send := range o.owner.env.Sides {
		switch {
		case read == tag:
			rows := batch.New([]types.Type{plan.RecordField(tag.Type).Type})
			o.sides = append(o.sides, &recordBuffer{tag: tag, rows: rows, send: send, timed: o.main.timed})
			return o.EmitSide(tag, record)
		case read.Name == tag.Name:
			o.owner.ctx.Fail("use one tag in both places", "the side output %q is emitted as %s, but read as %s",
				tag.Name, gotype.Name(tag.Type), gotype.Name(read.Type))
		}
	}
	return false
}

func (o *recordOutput) add(to *recordBuffer, record any) {
	if !o.mu.TryLock() {
		o.mu.Lock()
		o.shared = true
	}
	defer o.mu.Unlock()
	if o.discard || o.shared && o.owner.halt != nil {
		return
	}
	if to.records = append(to.records, record); to.timed {
		moment := o.owner.ctx.Moment()
		to.rows.Times, to.rows.Marks = append(to.rows.Times, moment.Timestamp), append(to.rows.Marks, moment.Mark)
	}
	if len(to.records) < o.owner.env.BatchRows {
		return
	}
	if o.owner.halt == nil {
		o.owner.halt = to.flush()
	}
	if o.owner.halt != nil && !o.shared { // nothing would catch a panic in another goroutine
		// The emit function has no result, and its caller may never stop by
		// itself, so unwinding is the only way out.
		panic(o.owner.halt)
	}
}

func (b *recordBuffer) flush() error {
	if len(b.records) == 0 {
		return nil
	}
	b.rows.Size = len(b.records)
	b.rows.Columns[0].Reset(b.rows.Size)
	copy(b.rows.Columns[0].Records, b.records)
	b.records = b.records[:0]
	defer b.rows.Reset(0)
	return b.send(b.rows)
}

func (o *recordOutput) Drop(reason account.Reason, records int, sample any) {
	if p := o.owner; (reason == account.Late || reason == account.Diverted) && p.env.Watcher != nil {
		p.env.Watcher.Late(p.rows, p.row)
	}
	if reason != o.reason {
		o.enterDrops()
	}
	if o.reason, o.dropped = reason, o.dropped+records; len(o.samples) < account.SamplesKept {
		o.samples = append(o.samples, sample)
	}
}

func (o *recordOutput) Fired(window task.Span, early, late bool) {
	if watcher := o.owner.env.Watcher; watcher != nil {
		watcher.Fired(window, early, late)
	}
}

func (o *recordOutput) enterDrops() {
	o.owner.env.Ledger.Drop(o.reason, o.dropped, func(k int) string { return gofn.Show(o.samples[min(k, len(o.samples)-1)]) })
	o.dropped, o.samples = 0, o.samples[:0]
}

func (o *recordOutput) flush() error {
	o.enterDrops()
	for _, side := range o.sides {
		if err := side.flush(); err != nil {
			return err
		}
	}
	return o.main.flush()
}
