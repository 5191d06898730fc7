package source

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

const (
	// queueLength is how far a function may run ahead of its job.
	queueLength = 4 * batch.DefaultRows
	// stopGrace is how long a job's end waits for a function to notice it.
	// Compiled code that is blocked for longer is left behind.
	stopGrace = 100 * time.Millisecond
)

// pushed is a split whose records a function emits, from a goroutine of its own.
type pushed struct {
	name string
	site diag.Span
	info task.Info
	// timestamps is nil if the records have none.
	timestamps *gofn.Timestamps
	run        func(*outlet) error
	// seeks is set if the function may keep a position, and from is where it resumes.
	seeks bool
	from  string
}

func (p pushed) Name() string { return p.name }

func (p pushed) Open(wake func()) (connector.Reader, error) {
	o := &outlet{pushed: p, wake: wake, done: make(chan struct{})}
	if o.task = task.New(p.info, task.Abilities{}); p.seeks {
		o.task = task.New(p.info, task.Abilities{Position: p.from, SetPosition: o.setPosition})
	}
	o.room.L = &o.mu
	if p.timestamps != nil {
		o.timeOf = p.timestamps.Open(o.task)
	}
	o.ctx, o.cancel = context.WithCancel(p.info.Job.Context)
	outcome := gofn.Go(o.ctx, p.site, p.info.Step, p.name, func() error { return p.run(o) })
	go func() {
		defer close(o.done)
		err := <-outcome
		o.mu.Lock()
		defer o.mu.Unlock()
		o.endWith(cmp.Or(err, io.EOF))
	}()
	return o, nil
}

func (p pushed) Resume(position string, wake func()) (connector.Reader, error) {
	p.from = position
	return p.Open(wake)
}

// outlet is where a function emits, and the reader of what it has emitted.
type outlet struct {
	pushed
	ctx    context.Context
	cancel context.CancelFunc
	task   *task.Context
	timeOf func(record any) (timestamp, watermark int64, err error)
	wake   func()
	done   chan struct{}

	mu     sync.Mutex
	room   sync.Cond
	queued emitted
	// marked is the position that the function set last, if the job has not yet
	// come to it, and before counts the queued records ahead of it.
	marked fmt.Stringer
	before int
	// reached is the position of the chunk that Next has just given, or nil.
	reached fmt.Stringer
	// err follows the queued records.
	err error
}

// emit may be called from any goroutine. When no more records are wanted it ends
// that goroutine, as it has no result by which to say so.
func (o *outlet) emit(record any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queued.records) >= queueLength && o.err == nil {
		o.room.Wait()
	}
	if o.timeOf != nil && o.err == nil {
		timestamp, watermark, err := o.timeOf(record)
		if err != nil {
			o.endWith(gofn.Failure(o.site, o.info.Step, gofn.Show(record), err))
		}
		o.queued.times, o.queued.marks = append(o.queued.times, timestamp), append(o.queued.marks, watermark)
	}
	if o.err != nil {
		runtime.Goexit()
	}
	if o.queued.records = append(o.queued.records, record); len(o.queued.records) == 1 {
		o.wake()
	}
}

func (o *outlet) setPosition(position string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.marked, o.before = connector.Position(position), len(o.queued.records)
	o.wake()
}

func (o *outlet) Position() fmt.Stringer { return o.reached }

// forget accounts for records that will never be emitted.
func (o *outlet) forget(records int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queued.forgotten += records
}

// endWith is called with the lock held.
func (o *outlet) endWith(err error) {
	o.err = cmp.Or(o.err, err)
	o.room.Broadcast()
	o.wake()
}

func (o *outlet) Next() (connector.Chunk, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := len(o.queued.records)
	if o.reached = nil; o.before > 0 {
		n, o.before = o.before, 0
	} else {
		o.reached, o.marked = o.marked, nil
	}
	if n+o.queued.forgotten == 0 {
		return nil, o.err
	}
	chunk := o.queued
	o.queued = emitted{records: append(make([]any, 0, n), chunk.records[n:]...)}
	if chunk.records = chunk.records[:n]; len(chunk.times) > 0 {
		o.queued.times, o.queued.marks = slices.Clone(chunk.times[n:]), slices.Clone(chunk.marks[n:])
	}
	o.room.Broadcast()
	return &chunk, nil
}

func (o *outlet) Close() error {
	o.cancel()
	o.mu.Lock()
	o.endWith(context.Canceled)
	o.mu.Unlock()
	select {
	case <-o.done:
	case <-time.After(stopGrace):
	}
	return nil
}

// emitted is a chunk of records. Times and marks are empty, or as long at least.
type emitted struct {
	records      []any
	times, marks []int64
	forgotten    int
}

func (*emitted) Bytes() int64 { return 0 }

func (e *emitted) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, _ error) {
	ledger.Drop(account.Forgotten, e.forgotten, func(int) string { return "(no longer known)" })
	n := min(limit, len(e.records))
	b.Reset(n)
	copy(b.Columns[0].Records, e.records)
	if e.records, e.forgotten = e.records[n:], 0; len(e.times) > 0 {
		b.Times, b.Marks = append(b.Times, e.times[:n]...), append(b.Marks, e.marks[:n]...)
		e.times, e.marks = e.times[n:], e.marks[n:]
	}
	return len(e.records) > 0, nil
}
