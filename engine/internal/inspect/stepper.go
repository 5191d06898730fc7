package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/internal/insight"
)

// mostFrames bounds what a stepper remembers.
const mostFrames = 20_000

// act is what the user does to a job at rest, in place of its next turn.
type act func(*narrator, *local.Job) error

// stepper lets the job's goroutine take one turn at a time. Going back needs only the
// frames; acting in the past replays the job up to there.
type stepper struct {
	ctx     context.Context
	subject Subject
	frames  []*insight.Frame
	// turns lists those that have made frames.
	turns []turn
	*session
}

type turn struct {
	// act is nil for a turn of the driver.
	act act
	// end is the number of frames after it.
	end int
}

// session is one run of the job.
type session struct {
	narrator *narrator
	job      *local.Job
	cancel   context.CancelFunc
	orders   chan act
	// rests gets the frames of each turn. It is closed, and err set, when the job has ended.
	rests chan rest
	err   error
	ended bool
	// busy is set while a turn has been ordered and not answered.
	busy bool
}

type rest struct {
	frames []*insight.Frame
	err    error
}

// Step implements insight.Subject.
func (subject Subject) Step(ctx context.Context) (insight.Stepper, error) {
	s := &stepper{ctx: ctx, subject: subject}
	if err := s.restart(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stepper) restart() error {
	if s.session != nil {
		s.Close()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	p, err := s.subject(ctx, RowByRow)
	run := &session{cancel: cancel, orders: make(chan act), rests: make(chan rest, 2), busy: true}
	if err == nil {
		run.narrator = newNarrator(p.Graph.Steps, p.Options.Zone)
		run.job, err = p.start(ctx, conductor{run.narrator, ctx, run})
	}
	if err != nil {
		cancel()
		return err
	}
	go func() {
		if run.err = run.job.Wait(); !isLeftBehind(run.err) {
			close(run.rests)
		}
	}()
	s.session, s.frames, s.turns = run, nil, nil
	if _, err = s.await(ctx, nil); len(s.frames) == 0 {
		return errors.Join(err, ctx.Err())
	}
	return nil
}

// conductor is the narrator, as an observer that waits for orders between turns.
type conductor struct {
	*narrator
	ctx context.Context
	run *session
}

func (c conductor) Rest(job *local.Job) error {
	var failure error
	for {
		c.run.rests <- rest{c.endTurn(job), failure}
		select {
		case order := <-c.run.orders:
			if c.job = job; order == nil {
				return nil
			}
			failure = order(c.narrator, job)
			if _, isMistake := errors.AsType[mistake](failure); failure != nil && !isMistake {
				return failure
			}
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
}

func (c conductor) Left(job *local.Job) {
	if c.ctx.Err() == nil {
		c.run.rests <- rest{frames: c.endJob(job)}
	}
}

// mistake is an error in what the user has typed, which leaves the job as it was.
type mistake struct{ error }

func mistakef(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// take runs one turn, and reports whether it has made a frame.
func (s *stepper) take(ctx context.Context, order act) (bool, error) {
	if !s.busy && !s.ended {
		select {
		case s.orders <- order:
			s.busy = true
		case <-s.ctx.Done():
			return false, s.ctx.Err()
		}
	}
	return s.await(ctx, order)
}

func (s *stepper) await(ctx context.Context, order act) (bool, error) {
	select {
	case r, open := <-s.rests:
		if s.busy = false; !open {
			s.ended = true
			return false, s.err
		}
		if len(r.frames) > 0 {
			s.frames = append(s.frames, r.frames...)
			s.turns = append(s.turns, turn{order, len(s.frames)})
		}
		if n := len(r.frames); n > 0 && r.frames[n-1].Events&insight.End != 0 {
			s.busy = true // only the end of the job is still to come
			_, r.err = s.await(ctx, nil)
		}
		return len(r.frames) > 0, r.err
	case <-ctx.Done():
		return false, nil
	}
}

func (s *stepper) Frames() []*insight.Frame { return s.frames }
func (s *stepper) Ended() bool              { return s.ended }
func (s *stepper) Columns() []string        { return s.narrator.columns }

func (s *stepper) Forms() (forms []string) {
	for _, scan := range s.narrator.scans {
		forms = append(forms, s.narrator.sourceName(scan)+": "+strings.Join(namesOf(scan.Node), ", "))
	}
	return forms
}

func (s *stepper) Advance(ctx context.Context) (bool, error) {
	if len(s.frames) >= mostFrames {
		return false, fmt.Errorf("the stepper keeps at most %s steps; %%why accounts for a longer run", insight.Number(mostFrames))
	}
	for !s.ended && ctx.Err() == nil {
		if made, err := s.take(ctx, nil); made || err != nil {
			return made, err
		}
	}
	return false, nil
}

func (s *stepper) Insert(ctx context.Context, after int, row string) (int, error) {
	order, err := s.narrator.insertion(row)
	if err != nil {
		return 0, err
	}
	return s.actAfter(ctx, after, order)
}

func (s *stepper) Raise(ctx context.Context, after int, watermark string) (int, error) {
	return s.actAfter(ctx, after, raising(watermark))
}

// actAfter acts at the end of a frame's turn, or before the turn in which the input ended.
func (s *stepper) actAfter(ctx context.Context, frame int, order act) (int, error) {
	keep := slices.IndexFunc(s.turns, func(t turn) bool { return t.end > frame }) + 1
	for keep > 1 && s.frames[s.turns[keep-1].end-1].Events&insight.End != 0 {
		keep--
	}
	if s.busy && keep == len(s.turns) { // it waits for a source
		s.job.Wake()
		if _, err := s.await(ctx, nil); err != nil || s.busy {
			return 0, errors.Join(err, ctx.Err())
		}
		keep = len(s.turns)
	}
	if keep < len(s.turns) || s.ended {
		if err := s.replay(ctx, keep); err != nil {
			return 0, err
		}
	}
	first := len(s.frames)
	_, err := s.take(ctx, order)
	return first, err
}

// replay runs the first turns again, in a new job.
func (s *stepper) replay(ctx context.Context, n int) error {
	frames, turns := s.frames, s.turns[:n]
	if err := s.restart(); err != nil {
		return err
	}
	for _, t := range turns[1:] {
		var err error
		if t.act == nil {
			_, err = s.Advance(ctx)
		} else {
			_, err = s.take(ctx, t.act)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if len(s.frames) != t.end || s.frames[t.end-1].Story != frames[t.end-1].Story {
			return errors.New("the source gave other rows when it was read again; %record it to change its past")
		}
	}
	return nil
}

func (s *stepper) Close() {
	s.cancel()
	_ = s.job.Wait() // it has been cancelled
}
