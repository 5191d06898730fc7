package local

import (
	"errors"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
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
	out    fanout

	watermark  int64
	inputsLeft int
	ended      bool
}

func newStage(owner *subtask, step *physical.Step, writer connector.Writer) *stage {
	s := &stage{owner: owner, step: step, watermark: batch.NoWatermark, inputsLeft: max(len(step.Inputs), 1)}
	options := owner.job.options
	s.env = operator.Env{
		Context: owner.job.ctx, Emit: s.emit, Ledger: &s.ledger, Writer: writer,
		Clock: options.Clock, Zone: options.Zone, BatchRows: options.BatchRows,
		Task: gofn.NewTask(gofn.TaskInfo{Name: step.Name(), Subtask: owner.index, Parallelism: step.Parallelism, Params: options.Params}),
	}
	if !step.Streaming {
		s.env.Clock = clock.OfBatchJob{Clock: options.Clock, Started: owner.job.started}
	}
	s.open()
	return s
}

func (s *stage) open() {
	s.op = operator.New(s.step, &s.env)
	s.state = s.op.State()
}

func (s *stage) emit(b *batch.Batch) error {
	if err := s.env.Context.Err(); err != nil || b.Len() == 0 {
		return err
	}
	s.ledger.Out.Add(int64(b.Len()))
	return s.out.push(b)
}

func (s *stage) push(input int, b *batch.Batch) error {
	if s.ended {
		return operator.ErrEnough
	}
	s.ledger.In.Add(int64(b.Len()))
	return s.after(s.op.Push(input, b))
}

func (s *stage) advance(watermark int64) error {
	if s.ended {
		return operator.ErrEnough
	}
	if watermark <= s.watermark {
		return nil
	}
	s.watermark = watermark
	err := s.op.Advance(watermark)
	if err == nil && watermark != batch.FinalWatermark { // ending says as much
		err = s.out.advance(watermark)
	}
	return s.after(err)
}

func (s *stage) endInput(input int) (err error) {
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
	if len(s.state) > 0 {
		s.measureState()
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

func (s *stage) measureState() {
	var entries, bytes int64
	for _, table := range s.state {
		n, size := table.Size()
		entries, bytes = entries+n, bytes+size
	}
	s.ledger.Held.Store(entries)
	s.ledger.HeldBytes.Store(bytes)
}

func (s *stage) finish() error {
	if s.ended {
		return nil
	}
	s.ended = true
	if s.env.Writer == nil {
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

// release lets go of the operator's memory; the books stay.
func (s *stage) release() {
	_ = s.closeWriter() // only a job that has failed leaves one open
	s.op, s.state, s.out = nil, nil, fanout{}
}

// chained is a stage of the same subtask.
type chained struct{ *stage }

func (c chained) push(b *batch.Batch) error { return c.stage.push(0, b) }
func (c chained) end() error                { return c.endInput(0) }
func (c chained) wanted() bool              { return c.out.wanted() }
