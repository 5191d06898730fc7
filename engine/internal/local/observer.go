package local

import (
	"errors"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
)

// Observer follows a job of the serial driver, on that driver's goroutine. It
// borrows each batch.
type Observer interface {
	// Watcher is asked for each stage, before the job starts.
	Watcher(step *physical.Step) operator.Watcher
	// Read comes before a scan passes on rows of a split, and Drained after the last.
	Read(scan *physical.Step, split string, b *batch.Batch)
	Drained(scan *physical.Step, split string)
	// Stamped comes when rows have got their watermarks, with the one that follows them.
	// Split is empty if the step is no scan.
	Stamped(step *physical.Step, split string, b *batch.Batch, watermark int64)
	Pushed(step *physical.Step, input int, b *batch.Batch)
	Emitted(step *physical.Step, b *batch.Batch)
	// Advancing comes before a step passes on a watermark.
	Advancing(step *physical.Step, watermark int64)
	// Rest comes before each turn of the driver, when no row is on its way. It may
	// wait, and its error ends the job. Left comes after the last turn.
	Rest(*Job) error
	Left(*Job)
}

// ErrDrained says that a source has ended, and can be given no more rows.
var ErrDrained = errors.New("its input has ended")

// Inject passes on rows as if a scan had read them. It is for an Observer's Rest.
func (j *Job) Inject(scan *physical.Step, b *batch.Batch) error {
	for _, stage := range j.stages[scan] {
		if s := stage.owner.scanner; len(s.feeds) > 0 && !stage.ended {
			if err := s.send(s.feeds[0], b); err != nil {
				return unlessEnough(err)
			}
			s.requeue(0)
			return unlessEnough(s.advance())
		}
	}
	return ErrDrained
}

// Raise moves the watermark of a step that makes one. It is for an Observer's Rest.
func (j *Job) Raise(step *physical.Step, watermark int64) (err error) {
	for _, s := range j.stages[step] {
		if op, ok := s.op.(operator.Raisable); ok && !s.ended {
			op.Raise(watermark)
			err = s.after(nil)
		} else if !ok && !s.ended {
			for _, f := range s.owner.scanner.feeds {
				f.watermark = max(f.watermark, watermark)
			}
			err = s.owner.scanner.advance()
		}
		if err = unlessEnough(err); err != nil {
			return err
		}
	}
	return nil
}

// Wake ends the serial driver's wait for a source. Any goroutine may call it.
func (j *Job) Wake() { j.subtasks[0].wake() }
