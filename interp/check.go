package interp

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
)

func (s *Session) check(ctx context.Context, c call) (err error) {
	a := s.attempt
	if a == nil {
		return noExercise(c)
	}
	answer := s.previewed
	if c.operands["X"].Text() != "" {
		if answer, err = s.dataflowOf(ctx, c.operands["X"]); err != nil {
			return err
		}
	} else if answer != nil {
		s.show(render.Note("checking the last result that was shown"))
	}
	switch {
	case answer == nil:
		return diag.Errorf(c.whole, diag.Invalid, "there is no answer to check yet").
			Hintf("first run a query, or a cell that ends in a stream; or write one after %%check")
	case s.options.DryRun:
		return s.preview(ctx, answer, statement{span: c.whole})
	case a.wanted == nil:
		if a.wanted, err = s.solve(ctx, a.Exercise); err != nil {
			return err
		}
	}
	fault, err := judge(ctx, answer, a.wanted, a.Demands)
	if err != nil {
		return diag.At(c.whole, diag.Invalid, err)
	}
	if fault == nil {
		s.show(render.Passed{Prose: render.Prose("**Right.** Your answer gives the same " + render.Count(int64(len(a.wanted.rows)), a.wanted.unit()) + " as the solution.")})
		return nil
	}
	for _, output := range fault.evidence {
		s.show(output)
	}
	return diag.Errorf(diag.Span{}, diag.Invalid, "Not yet: %s", fault.summary).Hintf("%s", fault.advice)
}

// judge runs an answer, and returns what is wrong with it, or nil.
func judge(ctx context.Context, answer engine.Dataflow, wanted *outcome, demands lesson.Demands) (*fault, error) {
	first, err := outcomeOf(ctx, answer, demands)
	if err != nil {
		return nil, err
	}
	// A function that keeps its state in a Go variable is right only once.
	second, err := outcomeOf(ctx, answer, demands)
	if err != nil {
		return nil, err
	}
	if compareRows(second, first, demands) != nil {
		return &fault{summary: "your answer gives other rows each time that it runs", advice: "does a function change a variable outside itself?"}, nil
	}
	if mistake := compare(first, wanted, demands); mistake != nil || first.computes || !wanted.computes {
		return mistake, nil
	}
	return &fault{summary: "these are the right rows, but typed out", advice: "compute them from the lesson's data"}, nil
}

// solve runs the solution in a session of its own, so that it neither sees nor
// changes what the learner has defined.
func (s *Session) solve(ctx context.Context, e *lesson.Exercise) (*outcome, error) {
	apart, err := New(Options{
		Display: noDisplay{}, Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, Printed: io.Discard,
		Configure: s.options.Configure,
	})
	if err != nil {
		return nil, err
	}
	defer apart.Close()
	if err := apart.runLessonCode(ctx, e.Setup...); err != nil {
		return nil, s.blameLesson(err)
	}
	apart.previewed = nil
	if err := apart.runLessonCode(ctx, e.Solution); err != nil {
		return nil, s.blameLesson(err)
	}
	place := diag.Span{Source: &diag.Source{Name: e.Solution.File, LinesBefore: e.Solution.Line - 1}}
	if apart.previewed == nil {
		return nil, s.blameLesson(diag.Errorf(place, diag.Invalid, "the solution gives no rows").Hintf("end it with a query, a stream or a data set"))
	}
	wanted, err := outcomeOf(ctx, apart.previewed, e.Demands)
	if err != nil {
		return nil, s.blameLesson(diag.At(place, diag.Invalid, err))
	}
	return wanted, nil
}

// blameLesson keeps a learner from taking the lesson's mistake for their own.
func (s *Session) blameLesson(err error) error {
	if !errors.Is(err, context.Canceled) {
		s.show(render.Note("The lesson's own solution fails. It can build only on the cells that are marked setup."))
	}
	return err
}

// noDisplay shows nothing, and so computes no rows.
type noDisplay struct{}

func (noDisplay) Show(render.Output)                       {}
func (noDisplay) Rows(context.Context, render.Query) error { return nil }
func (noDisplay) Watch(context.Context, render.View) error { return nil }
func (noDisplay) Progress(context.Context, *engine.Job)    {}
