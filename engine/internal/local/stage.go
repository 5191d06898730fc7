package local

import (
	"context"
	"errors"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/overflow"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// consumer is where a stage sends its output. Push and advance return
// operator.ErrEnough once nothing more is wanted; end must still be called.
type consumer interface {
	push(b *batch.Batch) error
	advance(watermark int64) error
	end() error
	// wanted reports whether rows sent now would be used rather than parked.
	wanted() bool
}

// stage runs one operator in one subtask, and keeps its books.
type stage struct {
	owner  *subtask
	step   *physical.Step
	env    operator.Env
	ledger account.Ledger
	op     operator.Operator
	state  []state.Table
	memory holding
	// partitions is set while its work could be divided, to fit in memory.
	partitions bool
	out        fanout
	// id names what it remembers, if anything. Values is made when it is first needed.
	id     string
	place  checkpoint.Place
	values *govalue.Types
	sink   *transaction // or nil

	// watermark is that of the input, and sent the last real one of the output.
	watermark, sent int64
	// idle is set if the output has been told so since the last rows.
	idle       bool
	inputsLeft int
	ended      bool

	// lastRow is the processing time of the last rows, if it stamps them.
	lastRow int64
	// observer is the job's, or nil.
	observer Observer

	// busy and peakBytes are kept only if the job is profiled.
	busy      time.Duration
	peakBytes int64
}

func newStage(owner *subtask, step *physical.Step) *stage {
	s := &stage{owner: owner, step: step, watermark: batch.NoWatermark, sent: batch.NoWatermark, inputsLeft: max(len(step.Inputs), 1)}
	s.ledger.Watermark.Store(batch.NoWatermark)
	options := owner.job.options
	s.env = operator.Env{
		Context: owner.job.ctx, Emit: s.emit, Ledger: &s.ledger,
		Clock: owner.job.task.Clock, Zone: options.Zone, BatchRows: options.BatchRows,
		Task: task.Info{Job: owner.job.task, Step: step.Name(), Subtask: owner.index, Parallelism: step.Parallelism},
	}
	if !step.Streaming {
		s.env.Clock = clock.OfBatchJob{Clock: s.env.Clock, Started: owner.job.started}
	}
	if s.observer = options.Observer; s.observer != nil {
		s.env.Watcher = s.observer.Watcher(step)
	}
	s.open()
	if _, ok := s.op.(operator.Timed); ok {
		owner.timed = append(owner.timed, timedStage{s})
	}
	return s
}

func (s *stage) open() {
	s.op = operator.New(s.step, &s.env)
	s.attachState()
	s.partitions = overflow.CanPartition(s.step, s.state)
}

// begin does what comes before any row.
func (s *stage) begin() error {
	if err := s.restore(); err != nil || s.ended {
		return err
	}
	if op, ok := s.op.(operator.Hooked); ok {
		return unlessEnough(s.after(op.Open()))
	}
	return nil
}

// feed makes c a reader of the main output, or of a side output.
func (s *stage) feed(c consumer, side task.Tag) {
	if s.out.add(c, side); side.Type == nil {
		return
	}
	if s.env.Sides == nil {
		s.env.Sides = map[task.Tag]func(*batch.Batch) error{}
	}
	s.env.Sides[side] = func(b *batch.Batch) error { return s.emitSide(side, b) }
}

func (s *stage) emit(b *batch.Batch) error { return s.emitSide(task.Tag{}, b) }

func (s *stage) emitSide(side task.Tag, b *batch.Batch) error {
	if err := s.env.Context.Err(); err != nil || b.Len() == 0 {
		return err
	}
	s.ledger.Out.Add(int64(b.Len()))
	s.idle = false
	if _, stamps := s.op.(operator.Raisable); stamps {
		if s.lastRow = s.owner.now(); s.observer != nil {
			s.observer.Stamped(s.step, "", b, s.op.(operator.Timekeeper).Watermark())
		}
	}
	if s.observer != nil {
		s.observer.Emitted(s.step, b)
	}
	return s.out.pushSide(side, b)
}

func (s *stage) push(input int, b *batch.Batch) error {
	if s.ended {
		return operator.ErrEnough
	}
	defer s.owner.watch.enter(s.owner.watch.enter(s))
	if s.ledger.In.Add(int64(b.Len())); s.observer != nil {
		s.observer.Pushed(s.step, input, b)
	}
	if err := s.recall(input, b); err != nil {
		return diag.At(s.step.Node.Span, diag.IO, err)
	}
	return s.after(s.op.Push(input, b))
}

func (s *stage) advance(watermark int64) error {
	if s.ended {
		return operator.ErrEnough
	}
	defer s.owner.watch.enter(s.owner.watch.enter(s))
	var err error
	if watermark > s.watermark && watermark != batch.Idle {
		s.watermark = watermark
		err = s.op.Advance(watermark)
	}
	if err == nil && !keepsTime(s) {
		err = s.passOn(s.delayed(watermark))
	}
	return s.after(err)
}

// delayed returns the output's watermark, given the input's.
func (s *stage) delayed(watermark int64) int64 {
	if op, ok := s.op.(operator.Delaying); ok && watermark > batch.Idle && watermark < batch.FinalWatermark {
		return watermark - op.Delay()
	}
	return watermark
}

// passOn tells the output of a watermark, if that is news.
func (s *stage) passOn(watermark int64) error {
	switch {
	case watermark == batch.FinalWatermark: // ending says as much
		return nil
	case watermark == batch.Idle && !s.idle:
		s.idle = true
		return s.out.advance(batch.Idle)
	case watermark != batch.Idle && (watermark > s.sent || s.idle):
		s.sent, s.idle = max(s.sent, watermark), false
		if s.ledger.Watermark.Store(s.sent); s.observer != nil {
			s.observer.Advancing(s.step, s.sent)
		}
		return s.out.advance(s.sent)
	default:
		return nil
	}
}

func (s *stage) endInput(input int) (err error) {
	defer s.owner.watch.enter(s.owner.watch.enter(s))
	if s.inputsLeft--; s.inputsLeft == 0 {
		err = s.advance(batch.FinalWatermark)
	}
	if err == nil && !s.ended {
		err = s.after(s.op.End(input))
	}
	if err == nil && s.inputsLeft == 0 {
		err = s.finish()
	}
	if errors.Is(err, operator.ErrEnough) {
		return nil
	}
	return err
}

// after follows every call of the operator.
func (s *stage) after(err error) error {
	if len(s.state) > 0 && err == nil {
		err = s.keepWithinBudget()
	}
	if op, ok := s.op.(operator.Timekeeper); ok && err == nil {
		err = s.passOn(op.Watermark())
	}
	if err == nil {
		return nil
	}
	if errors.Is(err, operator.ErrEnough) {
		if failure := s.finish(); failure != nil {
			return failure
		}
		return err
	}
	if s.env.Writer != nil && s.env.Context.Err() == nil {
		return diag.At(s.step.Node.Span, diag.IO, err)
	}
	return err
}

func (s *stage) finish() error {
	if s.ended {
		return nil
	}
	s.ended = true
	if s.sink == nil {
		return s.out.end()
	}
	if err := s.closeWriter(); err != nil {
		return diag.At(s.step.Node.Span, diag.IO, err)
	}
	s.owner.job.sinkEnded()
	return nil
}

func (s *stage) closeWriter() error {
	writer := s.env.Writer
	if writer == nil {
		return nil
	}
	s.env.Writer = nil
	return writer.Close()
}

// closeGrace is how long a Close hook from a cell may run after its job has ended.
const closeGrace = 150 * time.Millisecond

func (s *stage) abandon() error {
	op, ok := s.op.(operator.Hooked)
	if !ok || op.Abandon() == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	return <-gofn.Go(ctx, s.step.Node.Span, s.step.Name(), "closing", op.Abandon())
}

// release lets go of the operator's memory; the books stay.
func (s *stage) release() {
	s.releaseMemory()
	_ = s.closeWriter() // only a job that has failed leaves one open
	s.op, s.state, s.out, s.env.Sides = nil, nil, fanout{}, nil
}

// chained is a stage of the same subtask.
type chained struct{ *stage }

func (c chained) push(b *batch.Batch) error { return c.stage.push(0, b) }
func (c chained) end() error                { return c.endInput(0) }
func (c chained) wanted() bool              { return c.out.wanted() }
