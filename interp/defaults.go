package interp

import (
	"context"
	"io"
	"os"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
)

// textDisplay is that of a session without a front end. It writes every row.
type textDisplay struct{ out io.Writer }

func (d textDisplay) Show(output render.Output) {
	_, _ = io.WriteString(d.out, output.Text(render.Style{})) // there is nowhere left to report to
}

func (d textDisplay) Rows(ctx context.Context, q render.Query) error {
	_, err := render.Writer{Output: d.out, Format: render.Box}.Write(ctx, q)
	return err
}

func (d textDisplay) Watch(ctx context.Context, view render.View) error {
	d.Show(render.Last(ctx, view))
	return ctx.Err()
}

func (textDisplay) Progress(context.Context, *engine.Job) {}

func (o Options) withDefaults() Options {
	if o.Stdin == nil {
		o.Stdin = os.Stdin
	}
	if o.Stdout == nil {
		o.Stdout = os.Stdout
	}
	if o.Stderr == nil {
		o.Stderr = os.Stderr
	}
	if o.Printed == nil {
		o.Printed = o.Stdout
	}
	if o.Display == nil {
		o.Display = textDisplay{o.Stdout}
	}
	return o
}
