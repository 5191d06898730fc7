package local

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/internal/diag"
)

// barrier is one checkpoint on its way through a job. It enters at the sources,
// between two batches. A subtask saves its state once the barrier has come on all
// its open channels, and passes it on. Until then, the senders on whose channels
// it has come must wait.
type barrier struct {
	draft *checkpoint.Draft
	// holds keeps the sources still until it has ended, as the job may stop with it.
	holds bool
	// reported is closed when all subtasks have reported, and ended after what follows.
	reported, ended chan struct{}

	mu       sync.Mutex
	awaited  map[*subtask]bool
	left     int
	manifest checkpoint.Manifest
	err      error
}

// report saves a subtask's state, unless that has been done. Its goroutine calls
// this, or if that has ended, any.
func (b *barrier) report(s *subtask) {
	b.mu.Lock()
	wanted := b.awaited[s]
	b.awaited[s] = false
	b.mu.Unlock()
	if !wanted {
		return
	}
	steps, files, err := s.save(b.draft)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, step := range steps {
		b.manifest.Add(step)
	}
	b.manifest.Files, b.err = append(b.manifest.Files, files...), cmp.Or(b.err, err)
	if b.left--; b.left == 0 {
		close(b.reported)
	}
}

// pass saves the subtask's state, and sends the barrier on behind its rows.
func (s *subtask) pass(b *barrier) error {
	b.report(s)
	for _, l := range s.links {
		if err := unlessEnough(l.sendBarrier(b)); err != nil {
			return err
		}
	}
	return nil
}

// inject starts the barrier that is due, if there is one, at a source.
func (s *subtask) inject() error {
	b := s.due.Swap(nil)
	if b == nil {
		return nil
	}
	if err := s.pass(b); err != nil {
		return err
	}
	return s.job.hold(b)
}

func (j *Job) hold(b *barrier) error {
	if b.holds {
		select {
		case <-b.ended:
		case <-j.ctx.Done():
		}
	}
	return j.ctx.Err()
}

// align follows a barrier, or the end, on a channel.
func (s *subtask) align() error {
	g := s.gate
	if g.aligning == nil || s.stages[0].ended {
		return nil
	}
	for _, c := range g.channels {
		if !c.ended && c.waiting == nil {
			return nil
		}
	}
	b := g.aligning
	g.aligning = nil
	for i, c := range g.channels {
		if g.channels[i].waiting = nil; c.waiting != nil {
			close(c.waiting)
		}
	}
	return s.pass(b)
}

func (s *subtask) save(draft *checkpoint.Draft) (steps []checkpoint.Step, files []checkpoint.File, err error) {
	out := draft.Writer(fmt.Sprintf("rows-%d", s.number))
	for _, stage := range s.stages {
		if stage.id == "" || err != nil {
			continue
		}
		var step checkpoint.Step
		step, err = stage.save(out)
		steps = append(steps, step)
	}
	if s.scanner != nil && err == nil {
		steps[0].Splits, err = s.scanner.positions()
		steps[0].Skipping = skipping(s.stages[0].step)
	}
	files, closeErr := out.Close()
	return steps, files, cmp.Or(err, closeErr)
}

func (s *stage) save(out *checkpoint.Writer) (checkpoint.Step, error) {
	step := checkpoint.Step{ID: s.id, Place: s.place, Parallelism: s.step.Parallelism, Finished: s.ended, Watermark: s.watermark, Windows: s.step.Node.Windows()}
	if s.sink != nil {
		if err := s.prepareOutput(); err != nil {
			return step, s.sink.place(err)
		}
	}
	for i := 0; i < len(s.state) && !s.ended; i++ {
		part, err := out.Write(s.state[i], s.goTypes())
		if _, explained := errors.AsType[*diag.Error](err); err != nil && !explained {
			err = diag.Errorf(s.step.Node.Span, diag.Data, "the state of %s cannot be saved: %w", s.step.Name(), err)
		}
		if err != nil {
			return step, err
		}
		if part.Subtask = s.owner.index; s.step.Phase == physical.Local {
			part.Subtask = checkpoint.Anywhere
		}
		if part.Rows > 0 {
			step.Parts = append(step.Parts, part)
		}
	}
	return step, nil
}

// prepareOutput fails the job, not just the checkpoint, since rows may be lost.
func (s *stage) prepareOutput() (err error) {
	defer func() {
		if err != nil {
			s.owner.job.stop(s.sink.place(err))
		}
	}()
	if err := s.closeWriter(); err != nil {
		return err
	}
	if parts, ok := s.sink.Transaction.(connector.TwoPhase); ok {
		prepared, err := parts.Prepare(s.owner.index)
		if s.sink.add(prepared); err != nil {
			return err
		}
	}
	if !s.ended && s.owner.job.ctx.Err() == nil {
		s.env.Writer, err = s.sink.Writer(s.owner.index)
	}
	return err
}
