package local

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// stamper gives each row of a feed the watermark that the rows before it have made.
type stamper func(b *batch.Batch, f *feed) error

// newStamper returns nil for a scan without event time.
func newStamper(scan *plan.Scan, head *stage) stamper {
	switch mark := scan.Watermark; {
	case scan.Traits.Timed:
		return stampVouched
	case mark == nil:
		return nil
	default:
		computed := &computedMarks{
			scan: scan, span: head.step.Node.Span, time: expr.Compile(mark.Time, head.env.Clock), mark: expr.Compile(mark.Mark, head.env.Clock),
		}
		return computed.stamp
	}
}

// stampVouched is for a source whose records bring the watermarks that follow them.
func stampVouched(b *batch.Batch, f *feed) error {
	for _, i := range b.Rows() {
		b.Marks[i], f.watermark = f.watermark, max(f.watermark, b.Marks[i])
	}
	return nil
}

// computedMarks follows a table's WATERMARK clause.
type computedMarks struct {
	scan       *plan.Scan
	span       diag.Span
	time, mark expr.Evaluator
	timed      []int32
}

func (s *computedMarks) stamp(b *batch.Batch, f *feed) error {
	rows := b.Rows()
	times, err := s.time.Eval(b, rows)
	if err != nil {
		return err
	}
	// The deletion of a key has no other columns.
	lacksTime := func(i int32) bool {
		return times.IsNull(int(i)) && (!s.scan.Traits.Upserts || b.Kind(i) != batch.Delete)
	}
	if len(times.WithoutNulls(rows, &s.timed)) < len(rows) && slices.ContainsFunc(rows, lacksTime) {
		column := s.scan.Watermark.Column
		return diag.Errorf(s.span, diag.Data, "the event time %q of %s is NULL in record %d of %s",
			column, s.scan.Table, f.rowsRead+int64(slices.IndexFunc(rows, lacksTime))+1, f.split.Name()).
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
