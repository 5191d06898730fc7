package repl

import (
	"context"

	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
)

// tutor is the part of a display that follows a lesson's exercises.
type tutor struct {
	// teaching is set in a lesson, and solved once an answer has passed.
	teaching, solved bool
}

// hides notes what an output says of the exercise, and reports whether the lesson has said it already.
func (t *tutor) hides(output render.Output) bool {
	switch output.(type) {
	case render.Posed:
		t.solved = false
		return t.teaching
	case render.Passed:
		t.solved = true
	}
	return false
}

// pose sets an exercise, as a lesson's notebook does.
func pose(ctx context.Context, session *interp.Session, e *lesson.Exercise) error {
	return runCell(ctx, session, interp.Cell{Text: "%exercise " + e.Pack(), Unrecorded: true})
}

// runCell runs a cell up to its first error.
func runCell(ctx context.Context, session *interp.Session, cell interp.Cell) error {
	for err := range session.Run(ctx, cell) {
		if err != nil {
			return err
		}
	}
	return nil
}
