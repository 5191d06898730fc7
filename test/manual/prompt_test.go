package manual

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
)

// The size of the terminal that the manual shows.
const width, previewRows = 100, 20

// prompt is a session, and a display that keeps what a terminal would show.
type prompt struct {
	session *interp.Session
	mu      sync.Mutex
	shown   strings.Builder
}

func newPrompt(t *testing.T) *prompt {
	p := &prompt{}
	var err error
	p.session, err = interp.New(interp.Options{Display: p, Stdout: p, Stderr: p, Printed: p})
	must(t, err)
	t.Cleanup(p.session.Close)
	return p
}

// run runs a cell up to its first error.
func (p *prompt) run(ctx context.Context, cell string) (shown string, err error) {
	for err = range p.session.Run(ctx, interp.Cell{Text: cell}) {
		if err != nil {
			p.Show(render.Problem{Err: err})
			break
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.shown.Reset()
	return p.shown.String(), cmp.Or(err, ctx.Err())
}

func (p *prompt) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.shown.Write(text)
}

func (p *prompt) Show(output render.Output) {
	style := render.Style{Width: width}
	if _, isNote := output.(render.Note); isNote {
		style.Width = 0 // or it could be cut within the name of the test's folder
	}
	_, _ = p.Write([]byte(output.Text(style))) // it cannot fail
}

// Rows leaves an endless query at its first rows, which only the viewer would show.
func (p *prompt) Rows(ctx context.Context, q render.Query) error {
	if q.Endless {
		cursor, err := q.Open(ctx, engine.PreviewOptions{Changelog: true})
		if err != nil {
			return err
		}
		defer cursor.Close()
		_, err = cursor.Next()
		return err
	}
	table, err := render.FirstRows(ctx, q, previewRows)
	if err == nil {
		p.Show(table)
	}
	return err
}

func (p *prompt) Watch(ctx context.Context, view render.View) error {
	select {
	case <-view.Done:
		p.Show(view.Draw(previewRows))
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (*prompt) Progress(ctx context.Context, _ *engine.Job) { <-ctx.Done() }
