package kafka

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/message"
	"github.com/runnel/runnel/internal/diag"
)

type sink struct{ *table }

func (s sink) Traits() connector.SinkTraits {
	if s.upserts {
		return connector.SinkTraits{TakesUpdates: true, Key: s.PrimaryKey}
	}
	return connector.SinkTraits{TakesUpdates: s.value.format.Updating()}
}

// Begin checks the topic, so that a mistake shows now.
func (s sink) Begin(w connector.Write) (connector.Transaction, error) {
	if s.transactional && w.Endless && !w.Checkpointed {
		return nil, diag.Errorf(s.site, diag.Invalid, "exactly-once delivery commits with each checkpoint, and this endless job takes none").
			Hintf("SET 'execution.checkpointing.interval' = '10 s'")
	}
	c, err := s.connect(w.Context)
	if err != nil {
		return nil, err
	}
	defer c.close()
	_, err = s.partitions(w.Context, c)
	if err = c.explain("write to", err); !s.transactional {
		return transaction{s.table, w.Context}, err
	}
	return &exactlyOnce{transaction: transaction{s.table, w.Context}, prefix: s.transactionPrefix + "-" + w.Identity + "-"}, err
}

// transaction has nothing to commit: a message is in view once it is written.
type transaction struct {
	*table
	ctx context.Context
}

func (transaction) Commit() error { return nil }
func (transaction) Abort() error  { return nil }

func (t transaction) Writer(subtask int) (connector.Writer, error) { return t.newWriter(subtask) }

func (t transaction) newWriter(subtask int) (_ *writer, err error) {
	w := &writer{transaction: t, subtask: subtask}
	if t.key.format != nil {
		if w.encodeKey, err = t.key.format.NewEncoder(t.ctx, t.topics[0]+"-key"); err != nil {
			return nil, err
		}
	}
	w.encodeValue, err = t.value.format.NewEncoder(t.ctx, t.topics[0]+"-value")
	return w, err
}

// mostUnconfirmed bounds the bytes that a writer has sent, but heard nothing of.
const mostUnconfirmed = 16 << 20

type writer struct {
	transaction
	subtask                int
	encodeKey, encodeValue message.Encoder

	// enlist is set if the rows go into a transaction, which is then within.
	enlist func(subtask int) (*pending, []kgo.Opt)
	within *pending

	client *client // nil until there is a row
	// sending ends at the first fault, which is its cause.
	sending context.Context
	fail    context.CancelCauseFunc
	watched chan struct{}
	// confirmed counts the records that brokers have taken.
	confirmed atomic.Int64
	scratch   []byte
	arena     []byte
}

func (w *writer) begin() (err error) {
	partitioner := kgo.StickyKeyPartitioner(nil) // hashes a key as Java's client does
	switch w.partitioner {
	case "round-robin":
		partitioner = kgo.RoundRobinPartitioner()
	case "fixed":
		partitioner = kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
			return func(_ *kgo.Record, partitions int) int { return w.subtask % partitions }
		})
	}
	w.sending, w.fail = context.WithCancelCause(w.ctx)
	options := []kgo.Opt{kgo.DefaultProduceTopic(w.topics[0]), kgo.RecordPartitioner(partitioner), kgo.MaxBufferedRecords(math.MaxInt32)}
	if w.enlist != nil {
		var transactional []kgo.Opt
		w.within, transactional = w.enlist(w.subtask)
		options = append(options, transactional...)
	}
	if w.client, err = w.connect(w.sending, slices.Concat(w.writing, options)...); err != nil {
		return err
	}
	w.watched = make(chan struct{})
	go w.watch()
	if w.within == nil {
		return nil
	}
	if w.within.producer, w.within.epoch, err = w.client.ProducerID(w.sending); err == nil {
		err = w.client.BeginTransaction()
	}
	return w.client.explain("begin a transaction at", err)
}

// watch fails the writer when nothing is confirmed for too long. The client would
// not give up on a record that a broker may have.
func (w *writer) watch() {
	defer close(w.watched)
	ticks := time.NewTicker(min(w.delivery/4, time.Second))
	defer ticks.Stop()
	for confirmed, since := int64(0), time.Now(); time.Since(since) < w.delivery; {
		select {
		case <-w.sending.Done():
			return
		case <-ticks.C:
		}
		if now := w.confirmed.Load(); now > confirmed || w.client.BufferedProduceRecords() == 0 {
			confirmed, since = now, time.Now()
		}
	}
	w.fail(context.DeadlineExceeded)
}

func (w *writer) Write(b *batch.Batch) error {
	if w.client == nil {
		if err := w.begin(); err != nil {
			return err
		}
	}
	keys, values := *b, *b
	keys.Columns, keys.Kinds, values.Columns = b.Pick(w.key.columns, nil), nil, b.Pick(w.value.columns, nil)
	records, confirm := make([]kgo.Record, b.Len()), w.confirm
	for k, i := range b.Rows() {
		r := &records[k]
		var keyErr, valueErr error
		if w.encodeKey != nil {
			r.Key, keyErr = w.encode(w.encodeKey, &keys, i)
		}
		if !w.upserts || !b.Kind(i).Retracts() {
			r.Value, valueErr = w.encode(w.encodeValue, &values, i)
		}
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return err
		}
		for m, field := range w.Metadata {
			setMetadata(r, field.Name, b.Columns[len(w.Columns)+m], int(i))
		}
		w.client.Produce(w.sending, r, confirm)
	}
	if w.client.BufferedProduceBytes()+recordBytes*w.client.BufferedProduceRecords() > mostUnconfirmed {
		return w.Flush()
	}
	return w.failure()
}

// encode returns a message that shares a block of memory with others.
func (w *writer) encode(encode message.Encoder, b *batch.Batch, i int32) ([]byte, error) {
	const blockBytes = 64 << 10
	data, err := encode(slices.Grow(w.scratch[:0], 1), b, i)
	if data == nil || err != nil {
		return nil, err
	}
	if w.scratch = data; len(data) >= cap(w.arena)-len(w.arena) {
		w.arena = make([]byte, 0, max(blockBytes, len(data)))
	}
	start := len(w.arena)
	w.arena = append(w.arena, data...)
	return slices.Clip(w.arena[start:]), nil
}

func (w *writer) confirm(_ *kgo.Record, err error) {
	if w.confirmed.Add(1); err != nil {
		w.fail(err)
	}
}

func (w *writer) failure() error {
	return w.client.explain(fmt.Sprintf("write %q to", w.topics[0]), context.Cause(w.sending))
}

// Flush returns once brokers have confirmed all rows so far.
func (w *writer) Flush() error {
	if w.client == nil {
		return nil
	}
	_ = w.client.Flush(w.sending) // it fails only when sending ends
	return w.failure()
}

func (w *writer) Close() error {
	err := w.Flush()
	if w.client != nil {
		w.fail(context.Canceled)
		<-w.watched
		w.client.close()
	}
	return err
}
