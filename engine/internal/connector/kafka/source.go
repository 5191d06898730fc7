package kafka

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

type source struct{ *table }

func (s source) Traits() connector.SourceTraits {
	return connector.SourceTraits{Unbounded: s.end.mode == unbounded, Updating: s.upserts || s.value.format.Updating(), Upserts: s.upserts}
}

// Splits fixes the offsets of each partition, so that what is written from now on is read.
func (s source) Splits(scan connector.Scan) ([]connector.Split, error) {
	c, err := s.connect(scan.Job.Context)
	if err != nil {
		return nil, err
	}
	defer c.close()
	ranges, err := s.ranges(scan.Job.Context, c)
	if err != nil {
		return nil, c.explain("read from", err)
	}
	f := newFetcher(s.table, ranges, func() context.Context { return scan.Job.Context })
	decoders := &sync.Pool{New: func() any { return newDecoder(scan.Job.Context, s.table, scan.Columns) }}
	splits := make([]connector.Split, len(ranges))
	for i, r := range ranges {
		splits[i] = split{r, f, decoders}
	}
	return splits, nil
}

// span is the offsets of a partition from start up to, but excluding, end.
type span struct {
	partition
	start, end int64
}

func (t *table) ranges(ctx context.Context, c *client) ([]span, error) {
	list, err := t.partitions(ctx, c)
	if err != nil {
		return nil, err
	}
	var fallbacks []mode
	switch {
	case t.start.mode == specific: // as in Flink
		fallbacks = []mode{committed, cmp.Or(t.reset, earliest)}
	case t.reset != "":
		fallbacks = []mode{t.reset}
	}
	starts, err := c.locate(ctx, list, t.start, fallbacks...)
	if err != nil {
		return nil, err
	}
	ends, err := c.locate(ctx, list, t.end, latest)
	ranges := make([]span, len(list))
	for i, p := range list {
		ranges[i] = span{p, starts[p], ends[p]}
	}
	return ranges, err
}

type split struct {
	span
	fetcher  *fetcher
	decoders *sync.Pool
}

func (s split) Name() string { return s.String() }

func (s split) Open(wake func()) (connector.Reader, error) {
	q, err := s.fetcher.open(s.span, wake)
	return &reader{split: s, queue: q, at: s.start, next: s.start}, err
}

// Resume keeps the end too, since the latest offset will have moved on.
func (s split) Resume(position string, wake func()) (connector.Reader, error) {
	if _, err := fmt.Sscanf(position, positionLayout, &s.start, &s.end); err != nil {
		return nil, fmt.Errorf("%q is no position in partition %s", position, s.Name())
	}
	return s.Open(wake)
}

const positionLayout = "from %d before %d"

type reader struct {
	split
	queue *queue
	// at is the offset after all chunks but the last, and next after that too.
	at, next int64
}

func (r *reader) Position() fmt.Stringer {
	return connector.Position(fmt.Sprintf(positionLayout, r.at, r.end))
}

func (r *reader) Next() (connector.Chunk, error) {
	records, err := r.fetcher.take(r.queue)
	if r.at = r.next; len(records) == 0 {
		return nil, err
	}
	r.next = records[len(records)-1].Offset + 1
	return &chunk{records: records, decoders: r.decoders}, nil
}

func (r *reader) Close() error {
	r.fetcher.close(r.queue)
	return nil
}

// chunk is what one fetch brought of a partition.
type chunk struct {
	records  []*kgo.Record
	decoders *sync.Pool
	// surplus holds the rows that did not fit, since a message may have several.
	// Any err follows them.
	surplus connector.Chunk
	err     error
}

func (*chunk) Bytes() int64 { return 0 }

func (c *chunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, _ error) {
	if c.surplus == nil {
		d, n := c.decoders.Get().(*decoder), min(limit, len(c.records))
		c.err = d.decode(c.records[:n], b, ledger)
		c.decoders.Put(d)
		if c.records = c.records[n:]; b.Size > limit {
			c.surplus = connector.ChunkOf(b.Clone())
		}
	}
	if c.surplus != nil {
		if more, _ = c.surplus.Decode(b, limit, ledger); more {
			return true, nil
		}
		c.surplus = nil
	}
	return len(c.records) > 0, c.err
}
