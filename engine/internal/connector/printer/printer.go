// Package printer holds the sinks that print rows.
package printer

import (
	"io"
	"os"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/internal/gotype"
)

// Factory returns the connector 'print'.
func Factory() connector.Factory {
	return connector.Factory{
		Name: "print",
		Doc:  "Prints each change on a line, such as +I[a, 1].",
		Options: []connector.OptionDoc{
			{Key: "print-identifier", Doc: "A label for the start of each line."},
			{Key: "standard-error", Default: "false", Doc: "Prints to standard error."},
		},
		NewSink: newSink,
	}
}

func newSink(t connector.Table) (connector.Sink, error) {
	o := connector.ReadOptions(t)
	prefix := o.Text("print-identifier", "")
	if prefix != "" {
		prefix += "> "
	}
	s := &sink{appendRow: func(buf []byte, b *batch.Batch, row int32) []byte {
		return appendRow(append(buf, prefix...), b.Kind(row), b.Columns, int(row))
	}}
	if o.Bool("standard-error") {
		s.output = os.Stderr
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Records returns a sink that prints each Go value of its one column on a line.
func Records() connector.Sink {
	return &sink{appendRow: func(buf []byte, b *batch.Batch, row int32) []byte {
		return append(buf, gotype.Sprint(b.Columns[0].Records[row])...)
	}}
}

// sink is also its own transaction, since what is printed cannot be taken back.
type sink struct {
	appendRow func(buf []byte, b *batch.Batch, row int32) []byte
	output    io.Writer // nil for the job's
}

func (*sink) Traits() connector.SinkTraits { return connector.SinkTraits{TakesUpdates: true} }

func (s *sink) Begin(w connector.Write) (connector.Transaction, error) {
	if s.output != nil {
		return s, nil
	}
	return &sink{appendRow: s.appendRow, output: w.Output}, nil
}

func (s *sink) Writer(int) (connector.Writer, error) { return &writer{sink: s}, nil }
func (*sink) Commit() error                          { return nil }
func (*sink) Abort() error                           { return nil }

type writer struct {
	*sink
	buf []byte
}

// Write prints a batch with one call, so the lines of subtasks do not mix.
func (w *writer) Write(b *batch.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	w.buf = w.buf[:0]
	for _, row := range b.Rows() {
		w.buf = append(w.appendRow(w.buf, b, row), '\n')
	}
	_, err := w.output.Write(w.buf)
	return err
}

func (*writer) Close() error { return nil }
