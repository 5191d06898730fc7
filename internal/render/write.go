package render

import (
	"bytes"
	"context"
	"io"

	"github.com/runnel/runnel/engine"
)

// Format is a way to write every row of a result.
type Format string

// The formats.
const (
	Box        Format = "table"
	CSV        Format = "csv"
	JSONLines  Format = "jsonl"
	Markdown   Format = "markdown"
	Transcript Format = "transcript"
)

// Formats lists the formats.
func Formats() []Format { return []Format{Box, CSV, JSONLines, Markdown, Transcript} }

// Writer writes results whole, as they come, in bounded memory. Only a
// transcript is held until its end, because a failure must replace it.
type Writer struct {
	Output io.Writer
	Format Format
	// Changelog writes every change instead of the finished table.
	Changelog bool
	// Color applies to the table format.
	Color bool
	// ForSpreadsheet applies to CSV. It puts an apostrophe before text that a
	// spreadsheet would take for a formula.
	ForSpreadsheet bool
}

// encoder writes one result into a buffer.
type encoder interface {
	rows([]engine.Row)
	// end is not called on a transcript whose query failed.
	end()
}

// Write computes a query's rows and writes them.
func (w Writer) Write(ctx context.Context, q Query) (Footer, error) {
	changelog := w.Changelog || w.Format == Transcript
	cursor, err := q.Open(ctx, engine.PreviewOptions{Changelog: changelog})
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	changes, out := changelog || cursor.Updating(), &bytes.Buffer{}
	var enc encoder
	var count int64
	err = eachBatch(cursor, func(rows []engine.Row) error {
		if enc == nil { // no heading goes before an error that comes at once
			enc = w.newEncoder(out, cursor.Columns(), changes, q.Endless)
		}
		enc.rows(rows)
		count += int64(len(rows))
		return w.send(out)
	})
	if enc == nil && err == nil {
		enc = w.newEncoder(out, cursor.Columns(), changes, false)
	}
	if enc != nil && (err == nil || w.Format != Transcript) {
		enc.end()
	}
	if sendErr := w.send(out); err == nil {
		err = sendErr
	}
	thing := "row"
	if changes {
		thing = "change"
	}
	return rowsFooter(Count(count, thing), cursor.Job()), err
}

// writeRows writes rows that are at hand.
func (w Writer) writeRows(columns []engine.Column, rows []engine.Row) error {
	out := &bytes.Buffer{}
	enc := w.newEncoder(out, columns, w.Changelog, false)
	enc.rows(rows)
	enc.end()
	return w.send(out)
}

// send empties what an encoder has written into the output.
func (w Writer) send(encoded *bytes.Buffer) error {
	defer encoded.Reset()
	_, err := encoded.WriteTo(w.Output)
	return err
}

func (w Writer) newEncoder(out *bytes.Buffer, columns []engine.Column, changes, endless bool) encoder {
	switch w.Format {
	case CSV:
		return newCSVEncoder(out, columns, changes, w.ForSpreadsheet)
	case JSONLines:
		return jsonEncoder{out, changes}
	case Markdown:
		return newMarkdownEncoder(out, columns, changes)
	case Transcript:
		return newTranscriptEncoder(out, columns)
	default:
		return &boxEncoder{out: out, style: Style{Color: w.Color}, eager: endless, held: Table{Columns: columns, Changes: changes}}
	}
}
