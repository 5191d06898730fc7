package repl

import (
	"context"

	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
)

// tutor is a display that notes when an answer passes.
type tutor struct {
	interp.Display
	solved bool
}

func (t *tutor) Show(output render.Output) {
	switch output.(type) {
	case render.Posed:
		t.solved = false
		return // the lesson has just stated the task
	case render.Passed:
		t.solved = true
	}
	t.Display.Show(output)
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
