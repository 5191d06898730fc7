package local

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/types"
)

// batchesInFlight is how far a sender may run ahead of a receiver before
// backpressure stops it.
const batchesInFlight = 4

// message is what one subtask sends another.
type message struct {
	link *bufferedLink
	rows *batch.Batch // nil if there are none
	loan *loan        // in place of rows
	// watermark follows the rows. It is final in a link's last message.
	watermark int64
	// A barrier comes in a message of its own. Aligned is for the receiver to close.
	barrier *barrier
	aligned chan struct{}
}

// bufferedLink gathers rows for a subtask on another goroutine. It sends them
// when a batch is full, or when its subtask's buffer timeout says so. The
// watermark can wait as long, because each row carries its own.
type bufferedLink struct {
	sender, receiver *subtask
	channel          int
	columns          []types.Type
	// lends is set if batches that are worth a turn of the receiver go as loans.
	lends bool

	rows            *batch.Batch
	watermark, sent int64
	// aligned is nil unless the link must wait before it sends again.
	aligned chan struct{}
	spare   chan *batch.Batch // handed back by the receiver
}

func newBufferedLink(from *stage, receiver *subtask, channel int, lends bool) *bufferedLink {
	l := &bufferedLink{
		sender: from.owner, receiver: receiver, channel: channel, columns: types.TypesOf(from.step.Columns), lends: lends,
		watermark: batch.NoWatermark, sent: batch.NoWatermark, spare: make(chan *batch.Batch, 2*batchesInFlight),
	}
	l.sender.links = append(l.sender.links, l)
	return l
}

func (l *bufferedLink) push(b *batch.Batch) error {
	if l.watermark == batch.Idle {
		l.watermark = batch.NoWatermark // rows end idleness, and tell no more than that
	}
	full := l.sender.job.options.BatchRows
	if l.lends && b.Len() >= full/4 {
		return l.lend(b)
	}
	for rows := b.Rows(); len(rows) > 0; {
		if l.rows == nil {
			l.rows = l.emptyBatch()
		}
		n := min(len(rows), full-l.rows.Size)
		l.rows.Append(b, rows[:n])
		if rows = rows[n:]; l.rows.Size < full {
			break
		}
		if err := l.flush(); err != nil {
			return err
		}
	}
	return l.holdOrFlush()
}

func (l *bufferedLink) emptyBatch() *batch.Batch {
	select {
	case b := <-l.spare:
		b.Reset(0)
		return b
	default:
		return batch.New(l.columns)
	}
}

func (l *bufferedLink) recycle(b *batch.Batch) {
	select {
	case l.spare <- b:
	default:
	}
}

func (l *bufferedLink) advance(watermark int64) error {
	if watermark == batch.Idle {
		if err := l.flush(); err != nil { // the last real watermark must not be lost
			return err
		}
	}
	l.watermark = watermark
	return l.holdOrFlush()
}

func (l *bufferedLink) holdOrFlush() error {
	if l.sender.job.options.BufferTimeout == 0 {
		return l.flush()
	}
	l.sender.flushLater()
	return nil
}

func (l *bufferedLink) end() error {
	if err := l.flush(); err != nil {
		return unlessEnough(err)
	}
	l.watermark = batch.FinalWatermark
	return unlessEnough(l.flush())
}

func (l *bufferedLink) wanted() bool { return true }

func (l *bufferedLink) flush() error {
	if l.rows == nil && l.watermark == l.sent {
		return nil
	}
	m := message{link: l, rows: l.rows, watermark: l.watermark}
	l.rows, l.sent = nil, l.watermark
	return l.send(m)
}

func (l *bufferedLink) sendBarrier(b *barrier) error {
	if err := l.flush(); err != nil || l.sent == batch.FinalWatermark {
		return err
	}
	m := message{link: l, barrier: b, aligned: make(chan struct{})}
	err := l.send(m)
	if !l.sender.job.coordinator.AtLeastOnce {
		l.aligned = m.aligned
	}
	return err
}

// send reads no clock unless it has to wait.
func (l *bufferedLink) send(m message) error {
	if l.aligned == nil && !isClosed(l.receiver.gone) {
		select {
		case l.receiver.inboxOf(l.channel) <- m:
			return nil
		default:
		}
	}
	return l.waitToSend(m)
}

func (l *bufferedLink) waitToSend(m message) error {
	defer l.sender.watch.enter(l.sender.watch.enter(nil)) // waiting is not work
	l.sender.backpressure.begin()
	defer l.sender.backpressure.end()
	ctx := l.sender.job.ctx
	if l.aligned != nil {
		select {
		case <-l.aligned:
		case <-l.receiver.gone:
		case <-ctx.Done():
			return ctx.Err()
		}
		l.aligned = nil
	}
	select {
	case l.receiver.inboxOf(l.channel) <- m:
		return nil
	case <-l.receiver.gone:
		return operator.ErrEnough
	case <-ctx.Done():
		return ctx.Err()
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
