package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
)

// RunPiped prints the lesson without pausing, and runs standard input as the
// learner's answers. It succeeds if they solve every exercise.
func (c Course) RunPiped(ctx context.Context) int {
	return c.read(ctx, func(r *reading) error {
		if err := r.toNextExercise(ctx); err != nil || r.exercise == nil {
			return err
		}
		answers, err := io.ReadAll(c.Stdin)
		if err != nil {
			return fmt.Errorf("cannot read the answers: %w", err)
		}
		return r.answer(ctx, string(answers))
	})
}

// Verify runs the lesson for its author. It succeeds if every example runs,
// every starter fails its check, and every solution passes.
func (c Course) Verify(ctx context.Context) int {
	c.Stdin = strings.NewReader("")
	return c.read(ctx, func(r *reading) error {
		for {
			if err := r.toNextExercise(ctx); err != nil || r.exercise == nil {
				return err
			}
			if err := r.verifyExercise(ctx); err != nil {
				return err
			}
		}
	})
}

// reading is a pass through a lesson with nobody at the keys.
type reading struct {
	session *interp.Session
	display *scriptDisplay
	unread  []lesson.Part
	// exercise is the one that waits for an answer. It is nil at the lesson's end.
	exercise *lesson.Exercise
}

func (c Course) read(ctx context.Context, work func(*reading) error) int {
	display := newScriptDisplay(Script{Streams: c.Streams, Format: render.Box})
	parsed, err := lesson.Parse(c.Name, c.Text)
	if err != nil {
		display.Show(render.Problem{Err: err})
		return Failed
	}
	display.teaching = true
	session, err := interp.New(interp.Options{
		Display: display, Stdin: strings.NewReader(""), Stdout: display.stdout, Stderr: display.stderr, Printed: display.stdout.forData(),
	})
	if err == nil {
		defer session.Close()
		err = work(&reading{session: session, display: display, unread: parsed.Parts})
	}
	if ctx.Err() != nil {
		return Interrupted
	}
	if err = errors.Join(err, display.stdout.firstError()); err != nil {
		display.Show(render.Problem{Err: err})
		return Failed
	}
	display.Show(render.Note(c.Farewell))
	return Succeeded
}

func (r *reading) toNextExercise(ctx context.Context) error {
	for r.exercise = nil; r.exercise == nil && len(r.unread) > 0; r.unread = r.unread[1:] {
		switch part := r.unread[0].(type) {
		case lesson.Prose:
			r.display.Show(render.Prose(part))
		case lesson.Example:
			if err := r.run(ctx, part.Code); err != nil {
				return err
			}
		case *lesson.Exercise:
			r.exercise = part
			if err := pose(ctx, r.session, part); err != nil {
				return err
			}
			if err := runCell(ctx, r.session, interp.Cell{Text: "%exercise", Unrecorded: true}); err != nil {
				return err
			}
		}
		fmt.Fprintln(r.display.stdout)
	}
	return nil
}

// run shows a cell of the lesson as if it had been typed, and runs it.
func (r *reading) run(ctx context.Context, code lesson.Code) error {
	r.display.Show(render.Value("runnel> " + strings.ReplaceAll(code.Text, "\n", "\n   ...> ")))
	return runCell(ctx, r.session, interp.Cell{Name: code.File, Text: code.InPlace(), Unrecorded: true})
}

// answer goes on after a mistake, as a learner would.
func (r *reading) answer(ctx context.Context, script string) error {
	for err := range r.session.Run(ctx, interp.ScriptCell("stdin", script)) {
		if errors.Is(err, interp.ErrExit) {
			break
		}
		if r.display.endStatement(err); r.exercise != nil && r.display.solved {
			fmt.Fprintln(r.display.stdout)
			if err := r.toNextExercise(ctx); err != nil {
				return err
			}
		}
	}
	if r.exercise != nil {
		return diag.Errorf(diag.Span{}, diag.Invalid, "the input has ended, and no answer has passed").Hintf("give an answer, and then %%check")
	}
	return nil
}

func (r *reading) verifyExercise(ctx context.Context) error {
	check := lesson.Code{Text: "%check", File: "check"}
	if starter := r.exercise.Starter; starter.Text != "" {
		err := r.run(ctx, starter) // which may be meant to fail
		if err == nil {
			err = r.run(ctx, check)
		}
		if r.display.endStatement(err); r.display.solved {
			place := diag.Span{Source: &diag.Source{Name: starter.File, LinesBefore: starter.Line - 1}}
			return diag.Errorf(place, diag.Invalid, "the starter passes the check as it is").Hintf("leave the learner something to do")
		}
	}
	if err := r.run(ctx, r.exercise.Solution); err != nil {
		return err
	}
	return r.run(ctx, check)
}
