package interp

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
)

const (
	// watchedFor is how long %why and %timeline follow endless rows, unless told.
	watchedFor = 5 * time.Second
	// timelineRows is how many rows a timeline shows.
	timelineRows = 2000
)

// subjectOf evaluates the X of a command that looks inside it. In a dry run it
// shows the plan, and returns nil.
func (s *Session) subjectOf(ctx context.Context, c call) (_ insight.Subject, endless bool, _ error) {
	x, err := s.dataflowOf(ctx, c.operands["X"])
	if err != nil {
		return nil, false, err
	}
	if s.options.DryRun {
		return nil, false, s.preview(ctx, x, statement{span: c.operands["X"]})
	}
	return s.host.Inspect(x), engine.Endless(x), nil
}

// watch runs look for as long as a command asks. An interrupt only shortens that.
func (s *Session) watch(ctx context.Context, c call, look func(context.Context, insight.Subject) error) error {
	length, err := c.length()
	if err != nil {
		return err
	}
	subject, endless, err := s.subjectOf(ctx, c)
	if subject == nil {
		return err
	}
	if endless && length == 0 {
		length = watchedFor
	}
	if endless {
		s.show(render.Note("watching for " + render.Duration(length)))
	}
	if length > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, length)
		defer cancel()
	}
	return diag.At(c.operands["X"], diag.Invalid, look(ctx, subject))
}

func (s *Session) why(ctx context.Context, c call) error {
	return s.watch(ctx, c, func(ctx context.Context, subject insight.Subject) error {
		report, err := subject.Why(ctx)
		if report != nil && err != nil {
			s.show(render.Diagram{Plan: report.Plan}) // how far the rows had come
		} else if report != nil {
			s.show(render.Report{Report: report})
		}
		return err
	})
}

func (s *Session) timeline(ctx context.Context, c call) error {
	return s.watch(ctx, c, func(ctx context.Context, subject insight.Subject) error {
		timeline, err := subject.Timeline(ctx, timelineRows)
		if err == nil {
			s.show(render.Timeline{Timeline: timeline})
		}
		return err
	})
}
