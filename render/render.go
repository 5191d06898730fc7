// Package render shows runnel's results. [Write] prints the rows of a stream, a data
// set or a table; the rest is what a session hands to its front end.
//
// Users' data stays text in every form.
package render

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
)

// Format is a way to write every row of a result.
type Format = render.Format

// The formats, which are those of "runnel run --format".
const (
	Table      = render.Box
	CSV        = render.CSV
	JSONLines  = render.JSONLines
	Markdown   = render.Markdown
	Transcript = render.Transcript
)

// Query is rows that have not been computed yet. Open starts computing them, and
// Endless says that they never end.
type Query = render.Query

// QueryOf returns the rows of a stream, a data set or a table.
func QueryOf(x engine.Dataflow) Query { return render.QueryOf(x) }

// Write computes a query's rows, and writes them as they come: those of its finished
// table, or if it is endless its changes, until ctx ends.
func Write(ctx context.Context, w io.Writer, q Query, format Format) error {
	if !slices.Contains(render.Formats(), format) {
		return fmt.Errorf("the format must be one of %v, not %q", render.Formats(), format)
	}
	_, err := render.Writer{Output: w, Format: format}.Write(ctx, q)
	return err
}

// Output is something that a statement shows. Its Text draws it for a terminal.
type Output = render.Output

// Style is the Width of a terminal, or 0 for no limit, and whether it has Color.
type Style = render.Style

// HTML draws an output for a web page. It reports false if the output's Text is the
// best that there is.
func HTML(output Output) (string, bool) { return render.HTML(output) }

// View is an output that changes while a job runs. Draw returns it as it is now, with
// at most so many rows, and Done is closed when it will change no more.
type View = render.View
