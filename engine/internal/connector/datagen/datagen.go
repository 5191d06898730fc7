// Package datagen is a source of random values and sequences.
package datagen

import (
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
)

const (
	defaultRate = 10_000
	// chunkRows bounds the rows of a chunk.
	chunkRows = 4 * batch.DefaultRows
	// shortestWait keeps a high rate from waking the reader for every row.
	shortestWait = 5 * time.Millisecond
	// headStart is the time whose rows are due at once, so a small table is instant.
	headStart = 100 * time.Millisecond
	endless   = math.MaxInt64
)

// Factory returns the connector 'datagen'.
func Factory() connector.Factory {
	return connector.Factory{
		Name: "datagen",
		Doc:  "Makes rows of random values and sequences.",
		Options: []connector.OptionDoc{
			{Key: "rows-per-second", Default: "10000", Doc: "The pace."},
			{Key: "number-of-rows", Doc: "The number of rows. Without it or a sequence, the table is endless."},
			{Key: "fields.*.kind", Default: "random", Doc: "random or sequence."},
			{Key: "fields.*.min", Doc: "The least random number."},
			{Key: "fields.*.max", Doc: "The greatest random number."},
			{Key: "fields.*.start", Doc: "The first value of a sequence."},
			{Key: "fields.*.end", Doc: "The last value of a sequence."},
			{Key: "fields.*.length", Doc: "The length of text or bytes (100), or of a collection (3)."},
			{Key: "fields.*.var-len", Default: "false", Doc: "Varies the length of text or bytes, up to the length."},
			{Key: "fields.*.max-past", Default: "0", Doc: "How far before now a timestamp may lie, such as '5 s'."},
			{Key: "fields.*.null-rate", Default: "0", Doc: "The share of values that are NULL."},
		},
		NewSource: newSource,
	}
}

type source struct {
	name       string
	rate, rows int64
	columns    []generator
	zone       *time.Location
}

func newSource(t connector.Table) (connector.Source, error) {
	o := connector.ReadOptions(t)
	s := &source{name: t.Name, rate: o.Int("rows-per-second", defaultRate), rows: o.Int("number-of-rows", endless), zone: t.Zone}
	if s.rate <= 0 {
		o.Reject("rows-per-second", "above 0")
	}
	if s.rows < 0 {
		o.Reject("number-of-rows", "at least 0")
	}
	for _, c := range t.Columns {
		f := fieldOptions{Options: o, prefix: "fields." + c.Name + ".", t: c.Type, site: t.Span, rows: &s.rows}
		g, err := f.column()
		if err != nil {
			return nil, err
		}
		s.columns = append(s.columns, g)
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *source) Traits() connector.SourceTraits {
	if s.rows == endless {
		return connector.SourceTraits{Unbounded: true}
	}
	return connector.SourceTraits{Bytes: s.bytes(s.rows)}
}

// bytes estimates the size of some rows.
func (s *source) bytes(rows int64) int64 {
	width := int64(8 * max(len(s.columns), 1))
	return min(rows, math.MaxInt64/width) * width
}

func (s *source) Splits(scan connector.Scan) ([]connector.Split, error) {
	return []connector.Split{split{s, scan}}, nil
}

type split struct {
	*source
	scan connector.Scan
}

func (s split) Name() string { return s.name }

func (s split) Open(wake func()) (connector.Reader, error) {
	return &reader{split: s, clock: s.scan.Clock, wake: wake, since: s.scan.Clock.Now()}, nil
}

type reader struct {
	split
	clock clock.Clock
	wake  func()
	stop  func() bool // cancels the pending wake, if any
	made  int64
	// credit is the rows that were due at the time since, less those made after it.
	credit float64
	since  time.Time
}

func (r *reader) Next() (connector.Chunk, error) {
	if r.made == r.rows {
		return nil, io.EOF
	}
	now, rate := r.clock.Now(), float64(r.rate)
	if r.made == 0 {
		r.credit = max(1, rate*headStart.Seconds())
	}
	// A reader that was held up may catch up by one second's rows at most.
	r.credit, r.since = min(r.credit+max(now.Sub(r.since).Seconds(), 0)*rate, rate+1), now
	const rounding = 1e-6
	n := min(int64(min(r.credit+rounding, chunkRows)), r.rows-r.made)
	if n == 0 {
		r.cancelWake()
		r.stop = r.clock.AfterFunc(max(time.Duration(math.Ceil((1-r.credit)/rate*1e9)), shortestWait), r.wake)
		return nil, nil
	}
	c := &chunk{split: r.split, next: r.made, end: r.made + n, size: r.bytes(n), now: now}
	r.made, r.credit = r.made+n, r.credit-float64(n)
	return c, nil
}

func (r *reader) cancelWake() {
	if r.stop != nil {
		r.stop()
	}
}

func (r *reader) Close() error {
	r.cancelWake()
	return nil
}

// chunk is the rows numbered from next up to end.
type chunk struct {
	split
	next, end, size int64
	now             time.Time
}

func (c *chunk) Bytes() int64 { return c.size }

func (c *chunk) Decode(b *batch.Batch, limit int, _ *account.Ledger) (bool, error) {
	n := int(min(int64(limit), c.end-c.next))
	b.Reset(n)
	d := &draw{Rand: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), now: c.now, zone: c.zone}
	for k, column := range c.scan.Columns {
		for i := range n {
			d.row = c.next + int64(i)
			c.columns[column](d, b.Columns[k], i)
		}
	}
	c.next += int64(n)
	return c.next < c.end, nil
}

// RowCount implements connector.Counter.
func (s *source) RowCount() int64 { return s.rows }
