package flow

import (
	"errors"
	"io"
	"reflect"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/blackhole"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/connector/printer"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/syntax"
)

// Print adds a sink that prints each record.
func (f Flow) Print() *Sink { return f.Env.AddSink(f.printed()) }

func (f Flow) printed() (next Flow) {
	defer next.madeBy(Flow.printed, f)
	return f.Then(func() (plan.Op, error) {
		return &plan.Sink{Table: "Print", Sink: printer.Records(), Tuning: &plan.Tuning{}}, nil
	})
}

// WriteAsCSV adds a sink that writes each record's fields to files in a folder.
func (f Flow) WriteAsCSV(path string, options source.CSVOptions) *Sink {
	return f.Env.AddSink(f.writtenAsCSV(localPath(path), options))
}

func (f Flow) writtenAsCSV(path localPath, options source.CSVOptions) (next Flow) {
	defer next.madeBy(Flow.writtenAsCSV, f, path, options)
	tuning := &plan.Tuning{}
	fields := f.Then(func() (plan.Op, error) {
		columns, err := gofn.TextColumns("WriteAsCSV", f.Node.Record())
		return &plan.Extract{Extractor: columns, Serves: tuning}, err
	})
	return fields.Then(func() (plan.Op, error) {
		if options.Header != nil && *options.Header {
			return nil, mistake("remove the option", "WriteAsCSV writes no header, as its parts are read as one table")
		}
		field, line := options.Delimiters()
		sink, err := filesystem.CSVFolder(string(path), f.Env.Host.Site(), fields.Node.Fields(), f.Env.Config.Settings().Zone, field, line)
		return &plan.Sink{Table: syntax.QuoteString(string(path)), Sink: sink, Tuning: tuning}, err
	})
}

// Consume adds a sink that calls a func(T) on each record.
func (f Flow) Consume(step string, function any) *Sink {
	return f.Env.AddSink(f.consumed(step, function))
}

func (f Flow) consumed(step string, function any) (next Flow) {
	defer next.madeBy(Flow.consumed, f, step, function)
	consumed := f.process(func() (*logic.Step, error) {
		checked, err := gofn.Shape{Params: []reflect.Type{f.Node.Record()}, Hooked: true}.Check(step, function)
		if err != nil {
			return nil, err
		}
		return logic.Consume(f.Node.Record(), checked), nil
	})
	counted := consumed.discarded()
	counted.Tuned = consumed.Tuned
	return counted
}

// Discard adds a sink that only counts.
func (f Flow) Discard() *Sink { return f.Env.AddSink(f.discarded()) }

func (f Flow) discarded() (next Flow) {
	defer next.madeBy(Flow.discarded, f)
	return f.Then(func() (plan.Op, error) {
		hole, err := blackhole.Factory().NewSink(connector.Table{})
		return &plan.Sink{Table: "Discard", Sink: hole, Tuning: &plan.Tuning{}}, err
	})
}

// Collect runs the flow, and returns its records.
func (f Flow) Collect() ([]any, error) {
	if err := f.CheckEnds(); err != nil {
		return nil, err
	}
	reading, err := f.Read(f.Env.Host.Foreground(), ReadOptions{})
	if err != nil {
		return nil, err
	}
	var records []any
	for {
		b, err := reading.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		records = append(records, b.Columns[0].Records...)
	}
}
