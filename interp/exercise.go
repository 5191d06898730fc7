package interp

import (
	"context"
	"fmt"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
)

// attempt is a learner's work on an exercise.
type attempt struct {
	*lesson.Exercise
	hintsGiven int
	// wanted is what the solution gives. The first check computes it.
	wanted *outcome
}

func noExercise(c call) error {
	return diag.Errorf(c.whole, diag.Invalid, "no exercise has been set").
		Hintf("'runnel learn' lists the lessons; in a lesson's notebook, first run the folded cell above the answer")
}

func (s *Session) hint(_ context.Context, c call) error {
	switch a := s.attempt; {
	case a == nil:
		return noExercise(c)
	case a.hintsGiven == len(a.Hints):
		s.show(render.Note("no hints are left; %solution shows the solution"))
		a.hintsGiven = 0
	default:
		a.hintsGiven++
		s.show(render.Prose(fmt.Sprintf("**Hint %d of %d.** %s", a.hintsGiven, len(a.Hints), a.Hints[a.hintsGiven-1])))
	}
	return nil
}

func (s *Session) showSolution(_ context.Context, c call) error {
	if s.attempt == nil {
		return noExercise(c)
	}
	s.show(render.Value(s.attempt.Solution.Text))
	return nil
}

// showExercise also takes the packed exercise with which a lesson sets one.
func (s *Session) showExercise(ctx context.Context, c call) error {
	switch packed := c.text("EXERCISE"); {
	case packed != "":
		exercise, ok := lesson.Unpack(packed)
		if lesson.IsPackedByLater(packed) {
			return diag.Errorf(c.whole.Slice(0, len(c.spec.name)), diag.Unsupported, "a later release of runnel wrote this exercise").Hintf("upgrade runnel")
		} else if !ok {
			return diag.Errorf(c.operands["EXERCISE"], diag.Invalid, "this is no packed exercise").Hintf("write %%exercise, or %%exercise reset")
		}
		s.attempt, s.previewed = &attempt{Exercise: exercise}, nil
		s.show(render.Posed{Note: "the exercise is set"})
		return nil
	case s.attempt == nil:
		return noExercise(c)
	case c.has("reset"):
		if err := s.reset(ctx, c); err != nil {
			return err
		}
		if err := s.runLessonCode(ctx, s.attempt.Setup...); err != nil {
			return err
		}
	}
	s.show(render.Prose(s.attempt.Task))
	if starter := s.attempt.Starter.Text; starter != "" {
		s.show(render.Value("\n" + starter))
	}
	return nil
}

// runLessonCode runs cells up to the first error.
func (s *Session) runLessonCode(ctx context.Context, cells ...lesson.Code) error {
	for _, code := range cells {
		for err := range s.Run(ctx, Cell{Name: code.File, Text: code.InPlace(), Unrecorded: true}) {
			if err != nil {
				return err
			}
		}
	}
	return nil
}
