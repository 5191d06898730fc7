package local

import (
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// scanner reads a subtask's splits into its first stage.
type scanner struct {
	stage   *stage
	endless bool
	stamper *stamper // nil without event time
	// feeds holds the unfinished splits, the one to read next first.
	feeds   []*feed
	decoder *decoder
	// watermark is the least of the feeds', for other goroutines to see.
	watermark atomic.Int64
}

func newScanner(owner *subtask, scan *plan.Scan, splits []connector.Split) *scanner {
	head := owner.stages[0]
	traits := scan.Traits
	s := &scanner{stage: head, endless: traits.Unbounded, decoder: newDecoder(head, types.TypesOf(head.step.Columns))}
	s.watermark.Store(batch.NoWatermark)
	ahead := 0
	if spare := owner.job.options.Decoders / head.step.Parallelism; spare > 1 && traits.Bytes > 0 {
		ahead = 2 * spare
	}
	if mark := scan.Watermark; mark != nil {
		s.stamper = &stamper{
			scan: scan, span: head.step.Node.Span,
			time: expr.Compile(mark.Time, head.env.Clock), mark: expr.Compile(mark.Mark, head.env.Clock),
		}
		ahead /= max(len(splits), 1) // they are all read at once
		owner.job.aligner.add(s)
	}
	for _, split := range splits {
		s.feeds = append(s.feeds, &feed{split: split, decoder: s.decoder, wake: owner.wake, ahead: ahead, watermark: batch.NoWatermark})
	}
	return s
}

// step sends on one batch, or the end of a split. It reports false if no split
// has anything yet.
func (s *scanner) step() (progressed bool, err error) {
	if err := s.stage.env.Context.Err(); err != nil {
		return false, err
	}
	if len(s.feeds) == 0 {
		return true, s.stage.endInput(0)
	}
	for at, f := range s.feeds {
		b, readErr := f.next()
		if b == nil && readErr == nil {
			continue
		}
		// The rows before a fault go on first: a limit may need no more.
		if b != nil && b.Size > 0 {
			if err := s.send(f, b); err != nil {
				return true, err
			}
		}
		switch {
		case errors.Is(readErr, io.EOF):
			f.close()
			s.feeds = slices.Delete(s.feeds, at, at+1)
		case readErr != nil:
			return true, diag.At(s.stage.step.Node.Span, diag.IO, readErr)
		default:
			s.requeue(at)
		}
		return true, s.advance()
	}
	return false, nil
}

func (s *scanner) send(f *feed, b *batch.Batch) error {
	if s.stamper != nil {
		if err := s.stamper.stamp(b, f); err != nil {
			return err
		}
	}
	return s.stage.push(0, b)
}

// requeue keeps the feeds in order of watermark, so that the one furthest
// behind is read next. Without event time, endless ones take turns, and bounded
// ones are read one after another.
func (s *scanner) requeue(at int) {
	if s.stamper == nil && !s.endless {
		return
	}
	for ; at+1 < len(s.feeds) && s.feeds[at+1].watermark <= s.feeds[at].watermark; at++ {
		s.feeds[at], s.feeds[at+1] = s.feeds[at+1], s.feeds[at]
	}
}

func (s *scanner) advance() error {
	if len(s.feeds) == 0 {
		return nil
	}
	s.watermark.Store(s.feeds[0].watermark)
	return s.stage.advance(s.feeds[0].watermark)
}

func (s *scanner) close() {
	for _, f := range s.feeds {
		f.close()
	}
	s.feeds, s.decoder = nil, nil
}

// stamper gives each row the watermark that the rows before it have made.
type stamper struct {
	scan       *plan.Scan
	span       diag.Span
	time, mark expr.Evaluator
	timed      []int32
}

func (s *stamper) stamp(b *batch.Batch, f *feed) error {
	rows := b.Rows()
	times, err := s.time.Eval(b, rows)
	if err != nil {
		return err
	}
	if len(times.WithoutNulls(rows, &s.timed)) < len(rows) {
		column := s.scan.Watermark.Column
		return diag.Errorf(s.span, diag.Data, "the event time %q of %s is NULL in record %d of %s",
			column, s.scan.Table, f.rowsRead+int64(slices.IndexFunc(rows, func(i int32) bool { return times.IsNull(int(i)) }))+1, f.split.Name()).
			Hintf("declare the watermark on a computed column, such as COALESCE(%s, TIMESTAMP '1970-01-01 00:00:00')", column)
	}
	marks, err := s.mark.Eval(b, rows)
	if err != nil {
		return err
	}
	b.Marks = batch.Resize(b.Marks, b.Size)
	watermark := f.watermark
	for _, i := range rows {
		b.Marks[i] = watermark
		if !marks.IsNull(int(i)) {
			watermark = max(watermark, marks.Ints[i])
		}
	}
	f.watermark, f.rowsRead = watermark, f.rowsRead+int64(len(rows))
	return nil
}
