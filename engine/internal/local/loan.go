package local

import (
	"cmp"
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// loan is a batch that its sender waits to get back. The receiver then runs in the
// sender's stead, on rows that need no copy and are still in that core's cache.
type loan struct {
	rows *batch.Batch
	// claimed is set by the receiver as it starts, or by a sender that gives up first.
	claimed  atomic.Bool
	returned chan struct{}
}

// paysToLend reports whether the cores are busy even if the two ends of an edge take turns.
func (j *Job) paysToLend(edge physical.Edge) bool {
	return edge.Ship == plan.Forward && !edge.From.Streaming && edge.From.Parallelism >= j.options.Decoders
}

func (l *bufferedLink) lend(b *batch.Batch) error {
	lent := &loan{rows: b, returned: make(chan struct{})}
	if err := l.flush(); err != nil {
		return err
	}
	if err := l.send(message{link: l, loan: lent}); err != nil {
		return err
	}
	defer l.sender.watch.enter(l.sender.watch.enter(nil)) // waiting is not work
	ctx := l.sender.job.ctx
	select {
	case <-lent.returned:
		return nil
	case <-l.receiver.gone:
	case <-ctx.Done():
	}
	if lent.claimed.Swap(true) {
		<-lent.returned
	}
	return cmp.Or(ctx.Err(), operator.ErrEnough)
}

// use hands the rows to push, unless the sender has taken them back.
func (l *loan) use(push func(*batch.Batch) error) error {
	if l.claimed.Swap(true) {
		return nil
	}
	defer close(l.returned)
	return push(l.rows)
}
