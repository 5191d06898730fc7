package repl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl/internal/tty"
)

// The exit statuses.
const (
	Succeeded   = 0
	Failed      = 1
	WrongUsage  = 2
	Interrupted = 130
)

// Script says how to run a script.
type Script struct {
	Streams
	Format    render.Format
	Changelog bool
	KeepGoing bool
	DryRun    bool
	// Configure applies the user's settings.
	Configure func(*engine.Config) error
	// Init is the path of a script to run first, or empty.
	Init string
}

// Run runs a script and returns the exit status. Results go to standard output;
// footers, warnings and errors go to standard error.
func (s Script) Run(ctx context.Context, cell interp.Cell) int {
	display := newScriptDisplay(s)
	printed := display.stdout
	if s.Format == render.Transcript {
		printed = display.stderr // a transcript has one line for each statement
	}
	session, err := interp.New(interp.Options{
		Display: display, Stdin: s.Stdin, Stdout: printed, Stderr: display.stderr, Printed: printed.forData(),
		Configure: s.Configure, Init: s.Init, DryRun: s.DryRun, PlansAsRows: s.Format == render.Transcript,
	})
	if err != nil {
		display.Show(render.Problem{Err: err})
		return WrongUsage
	}
	defer session.Close()

	if err := session.Init(ctx); err != nil && ctx.Err() == nil {
		display.Show(render.Problem{Err: err})
		return Failed
	}
	display.answered = false

	status := Succeeded
	cell.Last = true
	for err := range session.Run(ctx, cell) {
		if errors.Is(err, interp.ErrExit) {
			break
		}
		if display.endStatement(err); err != nil {
			if status = Failed; !s.KeepGoing {
				break
			}
		}
	}
	if ctx.Err() == nil && (status == Succeeded || s.KeepGoing) {
		if err := session.Wait(ctx); err != nil {
			display.Show(render.Problem{Err: err})
			status = Failed
		}
	}
	if ctx.Err() != nil {
		return Interrupted
	}
	if err := display.stdout.firstError(); err != nil && status == Succeeded {
		display.Show(render.Problem{Err: err})
		return Failed
	}
	return status
}

// scriptDisplay prints every row of each result.
type scriptDisplay struct {
	tutor
	stdout, stderr *stream
	rows           render.Writer
	// screen is nil if progress cannot be shown.
	screen *tty.Screen
	// answered is set once the statement has its line of a transcript.
	answered bool
}

func newScriptDisplay(s Script) *scriptDisplay {
	turns := &sync.Mutex{}
	d := &scriptDisplay{stdout: newStream(s.Stdout, turns), stderr: newStream(s.Stderr, turns)}
	d.screen = shareScreen(d.stdout, d.stderr)
	d.rows = render.Writer{Output: d.stdout, Format: s.Format, Changelog: s.Changelog, Color: d.stdout.style().Color}
	if s.Format != render.Box {
		d.rows.Output = d.stdout.forData()
	}
	return d
}

func (d *scriptDisplay) Show(output render.Output) {
	if d.hides(output) {
		return
	}
	to := d.stdout
	switch output.(type) {
	case render.Problem, render.Note, render.Posed, render.Footer:
		to = d.stderr
	}
	if d.rows.Format == render.Transcript {
		to = d.stderr
	}
	fmt.Fprint(to, output.Text(to.style()))
}

func (d *scriptDisplay) Rows(ctx context.Context, q render.Query) error {
	finish := func() {}
	if d.screen != nil && (!q.Endless || d.stdout.terminal == nil) {
		q, finish = render.WithProgress(q, d.Progress)
	}
	q, stopExplaining := render.WithProgress(q, d.explainWait)
	footer, err := d.rows.Write(ctx, q)
	finish()
	stopExplaining()
	if d.answered = err == nil; err == nil || errors.Is(err, context.Canceled) {
		d.Show(footer)
	}
	return err
}

// explainWait says once what an endless job would otherwise say only at its end, and a
// killed one never: where it has resumed from, and why it has given no rows.
func (d *scriptDisplay) explainWait(ctx context.Context, job *engine.Job) {
	const patience = 3500 * time.Millisecond
	select {
	case <-ctx.Done():
		return
	case <-time.After(patience):
	}
	for _, note := range job.Notes() {
		if strings.HasPrefix(note, insight.NoRowsYet) || strings.HasPrefix(note, insight.ResumedFrom) {
			d.Show(render.Note(render.Redact(note)))
		}
	}
}

func (d *scriptDisplay) Watch(ctx context.Context, view render.View) error {
	d.Show(render.Last(ctx, view))
	return ctx.Err()
}

func (d *scriptDisplay) Progress(ctx context.Context, job *engine.Job) {
	if d.screen != nil {
		showProgress(ctx, d.screen, d.stderr.style().Color, job)
	} else {
		d.explainWait(ctx, job)
	}
}

func (d *scriptDisplay) endStatement(err error) {
	if err != nil {
		d.Show(render.Problem{Err: err})
	}
	if d.rows.Format == render.Transcript && !d.answered {
		line := map[string]string{}
		if err != nil {
			line["error"] = render.Redact(err.Error())
		}
		_ = json.NewEncoder(d.rows.Output).Encode(line) // there is nowhere left to report to
	}
	d.answered = false
}
