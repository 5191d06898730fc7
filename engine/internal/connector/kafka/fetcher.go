package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/internal/diag"
)

const (
	// longestFetch is how long a broker may hold a fetch for want of messages. A
	// partition that is resumed waits for that.
	longestFetch = 100 * time.Millisecond
	// scanBytes is about how far the partitions of a scan are fetched ahead.
	scanBytes = 64 << 20
	// recordBytes is about what a record takes beside its key and value.
	recordBytes = 200
)

// fetcher fetches for all partitions of a scan, through one client that lives
// while any of them is open. It joins no group and commits nothing.
type fetcher struct {
	*table
	known []partition
	// jobContext is a function because the job gets its own after it is planned.
	jobContext func() context.Context

	mu      sync.Mutex
	running *consumer
}

// consumer is a client, and the partitions that it fetches for.
type consumer struct {
	*client
	queues  map[partition]*queue
	err     error
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// queue holds what has been fetched of a partition. The fetcher's lock guards it.
type queue struct {
	span
	owner   *consumer // nil if there was nothing to fetch
	wake    func()
	fetches [][]*kgo.Record
	bytes   int
	// heard is set if there has been a fetch since the last check.
	heard, paused, ended bool
}

func newFetcher(t *table, ranges []span, jobContext func() context.Context) *fetcher {
	f := &fetcher{table: t, jobContext: jobContext}
	for _, r := range ranges {
		f.known = append(f.known, r.partition)
	}
	return f
}

func (f *fetcher) open(s span, wake func()) (*queue, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	q := &queue{span: s, wake: wake, ended: s.start >= s.end}
	if q.ended {
		return q, nil
	}
	from := map[string]map[int32]kgo.Offset{s.topic: {s.number: kgo.NewOffset().At(s.start)}}
	if f.running != nil {
		f.running.AddConsumePartitions(from)
	} else if err := f.begin(from); err != nil {
		return nil, err
	}
	q.owner, f.running.queues[s.partition] = f.running, q
	return q, nil
}

func (f *fetcher) begin(from map[string]map[int32]kgo.Offset) error {
	reset := map[mode]kgo.Offset{"": kgo.NoResetOffset(), earliest: kgo.NewOffset().AtStart(), latest: kgo.NewOffset().AtEnd()}[f.reset]
	ctx, stop := context.WithCancel(f.jobContext())
	// The markers of transactions are kept, since one may be the last of a span.
	connected, err := f.connect(ctx, slices.Concat(f.reading, []kgo.Opt{
		kgo.ConsumePartitions(from), kgo.ConsumeResetOffset(reset), kgo.KeepControlRecords(), kgo.FetchMaxWait(longestFetch),
		kgo.MaxDecompressBatchBytes(4 * format.MaxRecordBytes),
	})...)
	if err != nil {
		stop()
		return err
	}
	c := &consumer{client: connected, queues: map[partition]*queue{}, stop: stop}
	c.workers.Go(func() { f.fail(c, f.poll(ctx, c)) })
	c.workers.Go(func() { f.fail(c, f.watch(ctx, c)) })
	f.running = c
	return nil
}

func (f *fetcher) fail(c *consumer, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	c.err = cmp.Or(c.err, c.explain("read from", err))
	for _, q := range c.queues {
		q.wake()
	}
}

func (f *fetcher) poll(ctx context.Context, c *consumer) (err error) {
	for err == nil {
		fetches := c.PollFetches(ctx)
		if err = ctx.Err(); err == nil {
			fetches.EachPartition(func(p kgo.FetchTopicPartition) { err = cmp.Or(err, f.deliver(c, p)) })
		}
	}
	return err
}

func (f *fetcher) deliver(c *consumer, p kgo.FetchTopicPartition) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at := partition{p.Topic, p.Partition}
	q := c.queues[at]
	if q != nil && !q.ended && len(p.Records) > 0 {
		q.heard, q.ended = true, p.Records[len(p.Records)-1].Offset+1 >= q.end
		records := slices.DeleteFunc(p.Records, func(r *kgo.Record) bool { return r.Attrs.IsControl() || r.Offset >= q.end })
		if len(records) > 0 {
			q.fetches, q.bytes = append(q.fetches, records), q.bytes+sizeOf(records)
		}
		if q.paused = q.ended || q.bytes > f.share(); q.paused {
			c.PauseFetchPartitions(byTopic([]partition{at}))
		}
		q.wake()
	}
	switch {
	case errors.Is(p.Err, kerr.OffsetOutOfRange):
		return diag.Errorf(f.Span, diag.Data, "partition %s does not have the offset that is to be read next; it may have been deleted", at).
			Hintf("to go on regardless, set 'properties.auto.offset.reset'")
	case p.Err != nil:
		return fmt.Errorf("partition %s: %w", at, p.Err)
	default:
		return nil
	}
}

func (f *fetcher) share() int { return min(scanBytes/len(f.known), scanBytes/4) }

func sizeOf(records []*kgo.Record) (bytes int) {
	for _, r := range records {
		bytes += len(r.Key) + len(r.Value) + recordBytes
	}
	return bytes
}

// take returns the records of one fetch, or none if there is none yet.
func (f *fetcher) take(q *queue) (records []*kgo.Record, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case len(q.fetches) > 0:
	case q.ended:
		return nil, io.EOF
	default:
		return nil, q.owner.err
	}
	records = q.fetches[0]
	q.fetches = slices.Delete(q.fetches, 0, 1)
	if q.bytes -= sizeOf(records); q.paused && !q.ended && q.bytes <= f.share()/2 {
		q.paused = false
		q.owner.ResumeFetchPartitions(byTopic([]partition{q.partition}))
	}
	return records, nil
}

func (f *fetcher) close(q *queue) {
	c := q.owner
	if c == nil {
		return
	}
	f.mu.Lock()
	delete(c.queues, q.partition)
	c.PauseFetchPartitions(byTopic([]partition{q.partition}))
	isLast := len(c.queues) == 0
	if isLast {
		f.running = nil
	}
	f.mu.Unlock()
	if isLast {
		c.stop()
		c.workers.Wait()
		c.close()
	}
}
