package interp

import (
	"context"
	"time"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
)

const (
	// tracedSteps is how many steps a trace takes, unless told.
	tracedSteps    = 50
	mostShownSteps = 200
	// sourcePatience is how long a trace waits for a source's next row.
	sourcePatience = 3 * time.Second
)

// stepScreen is a display on which people can walk through a job by themselves.
type stepScreen interface {
	// Step reports false if it cannot be used after all.
	Step(ctx context.Context, walk *insight.Walk) (bool, error)
}

func (s *Session) step(ctx context.Context, c call) error {
	if len(c.options) > 0 {
		return s.stepOn(ctx, c)
	}
	count, err := c.steps(tracedSteps)
	if err != nil {
		return err
	}
	subject, _, err := s.subjectOf(ctx, c)
	if subject == nil {
		return err
	}
	if s.walk != nil {
		s.walk.Close()
		s.walk = nil
	}
	stepper, err := subject.Step(s.ctx)
	if err != nil {
		return diag.At(c.operands["X"], diag.Invalid, err)
	}
	s.walk = &insight.Walk{Stepper: stepper}
	if screen, ok := s.options.Display.(stepScreen); ok && c.text("STEPS") == "" {
		if used, err := screen.Step(ctx, s.walk); used {
			s.showTrace(s.walk.At, "")
			return err
		}
	}
	return s.trace(ctx, 0, insight.Any, count)
}

func (s *Session) stepOn(ctx context.Context, c call) error {
	if s.options.DryRun {
		return nil
	}
	if s.walk == nil {
		return diag.Errorf(c.whole, diag.Invalid, "there is nothing to go on with").Hintf("start with %%step and a query or a stream")
	}
	count, err := c.steps(1)
	switch before := s.walk.At; {
	case err != nil:
		return err
	case c.has("next"):
		return s.trace(ctx, before+1, insight.Any, count)
	case c.has("back"):
		s.walk.Back(count)
		s.showTrace(s.walk.At, "")
		return nil
	case c.has("until"):
		goal, err := s.walk.ParseGoal(c.operands["CONDITION"].Text())
		if err != nil {
			return diag.At(c.operands["CONDITION"], diag.Invalid, err)
		}
		return s.trace(ctx, before+1, goal, 1)
	case c.has("row"):
		err = diag.At(c.operands["VALUES"], diag.Invalid, s.walk.Insert(ctx, c.operands["VALUES"].Text()))
	default:
		err = diag.At(c.operands["TIME"], diag.Invalid, s.walk.Raise(ctx, c.operands["TIME"].Text()))
	}
	if err != nil {
		return err
	}
	from := s.walk.At
	s.walk.At = len(s.walk.Frames()) - 1 // with what its watermark has caused
	s.showTrace(from, "")
	return nil
}

// trace goes on until so many frames have met a goal, and shows those from one on.
func (s *Session) trace(ctx context.Context, from int, goal insight.Goal, times int) (err error) {
	remark := ""
	for times > 0 && remark == "" && err == nil {
		patient, cancel := context.WithTimeout(ctx, sourcePatience)
		var moved bool
		switch moved, err = s.walk.Until(patient, insight.Any); {
		case moved && goal(s.walk.Frame()):
			times--
		case !moved && s.walk.Ended():
			times = 0
		case !moved && ctx.Err() != nil:
			remark = "interrupted"
		case !moved:
			remark = "no source has given a row for " + render.Duration(sourcePatience)
		}
		cancel()
	}
	s.showTrace(from, remark)
	return err
}

func (s *Session) showTrace(from int, remark string) {
	shown := min(max(from, s.walk.At-mostShownSteps), s.walk.At)
	trace := render.TraceOf(s.walk, shown)
	if shown > from {
		trace.Footer = append(trace.Footer, render.Count(int64(shown-from), "earlier step")+" not shown")
	}
	if remark != "" {
		trace.Footer = append(trace.Footer, remark)
	}
	trace.Footer = append(trace.Footer, "go on with %step next, back, until, row or watermark")
	s.show(trace)
}
