package table

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/internal/diag"
)

// Sink describes a table that is written: by Go functions, or else by the
// connector that Options names.
type Sink struct {
	// Write is a func(T), or a func(engine.ChangeKind, T) to take updates too. It
	// may return an error. The fields of T are the columns; only a pointer takes
	// NULL. An INSERT calls it from one goroutine at a time.
	Write any
	// Open, if set, is called before an INSERT's first row.
	Open func() error
	// Close, if set, is called when the job has ended, unless Open failed.
	Close func(succeeded bool) error

	// Schema is what stands in the parentheses of CREATE TABLE, and Options are
	// those of its WITH clause.
	Schema  string
	Options map[string]string
}

// RegisterTableSink makes a sink a temporary table, in place of any of its name.
func (e *Environment) RegisterTableSink(name string, s Sink) error {
	path, step := e.tableName("RegisterTableSink", name), e.step("Schema")
	var fromGo *catalog.GoTable
	switch {
	case s.Write != nil && len(s.Options) == 0 && s.Schema == "":
		var err error
		fromGo, err = e.goSink(step.place.At, s)
		step.fail(err)
	case s.Write != nil || s.Open != nil || s.Close != nil || len(s.Options) == 0:
		step.fail(diag.Errorf(diag.Span{}, diag.Invalid, "a Sink needs either Write, or Schema and Options").
			Hintf("Open and Close go with Write; Options name a connector"))
	}
	table, err := step.declare(path, s.Schema, s.Options, fromGo)
	if err != nil {
		return err
	}
	return e.putTemporary(path, catalog.Entry{Table: table})
}

func (e *Environment) goSink(site diag.Span, given Sink) (*catalog.GoTable, error) {
	sink, shape := &goSink{given: given, site: site, owner: e}, gofn.Shape{Params: []reflect.Type{nil}}
	if t := reflect.TypeOf(given.Write); t.Kind() == reflect.Func && t.NumIn() > 1 {
		sink.takesKind, shape.Params = true, []reflect.Type{reflect.TypeFor[engine.ChangeKind](), nil}
	}
	var err error
	if sink.write, err = shape.Check("Write", given.Write); err != nil || sink.write.TakesContext() {
		return nil, diag.Errorf(site, diag.Type, "Write needs a func(T) or a func(engine.ChangeKind, T), but got %s", gofn.Describe(given.Write)).
			Hintf("it may return an error")
	}
	sink.record = sink.write.Param(len(shape.Params) - 1)
	builder, err := sink.builder()
	if err != nil {
		return nil, err
	}
	return &catalog.GoTable{Columns: builder.Columns, Sink: sink}, nil
}

type goSink struct {
	given     Sink
	site      diag.Span
	owner     *Environment
	write     *gofn.Func
	record    reflect.Type
	takesKind bool
}

func (s *goSink) builder() (*gofn.Builder, error) {
	return gofn.NewBuilder("Write", s.record, s.owner.env.Config.Settings().Zone, "")
}

func (s *goSink) Traits() connector.SinkTraits {
	return connector.SinkTraits{TakesUpdates: s.takesKind}
}

func (s *goSink) Begin(w connector.Write) (connector.Transaction, error) {
	builder, err := s.builder()
	if err == nil && s.given.Open != nil {
		err = <-gofn.Go(w.Context, s.site, "Open", "the sink", s.given.Open)
	}
	if err != nil {
		return nil, err
	}
	return &goWriter{goSink: s, records: builder, caller: s.write.NewCaller(nil)}, nil
}

// goWriter is a transaction, and its only writer.
type goWriter struct {
	*goSink
	records *gofn.Builder
	caller  *gofn.Caller
	built   []any
	ended   bool
}

func (w *goWriter) Writer(int) (connector.Writer, error) { return w, nil }
func (w *goWriter) Close() error                         { return nil }
func (w *goWriter) Commit() error                        { return w.end(true) }
func (w *goWriter) Abort() error                         { return w.end(false) }

func (w *goWriter) end(succeeded bool) error {
	if w.ended || w.given.Close == nil {
		return nil
	}
	w.ended = true
	return <-gofn.Go(context.Background(), w.site, "Close", "the sink", func() error { return w.given.Close(succeeded) })
}

func (w *goWriter) Write(b *batch.Batch) error {
	w.built = batch.Resize(w.built, b.Size)
	rows := b.Rows()
	failedAt, misfit := w.records.Build(b.Columns, rows, w.built)
	if misfit != nil {
		rows, misfit = rows[:slices.Index(rows, failedAt)], diag.Errorf(w.site, diag.Data, "a row does not fit Write's record: %w", misfit)
	}
	var err error
	for k := 0; k < len(rows) && err == nil; k++ {
		err = w.call(engine.ChangeKind(b.Kind(rows[k])), w.built[rows[k]])
	}
	return cmp.Or(err, misfit)
}

func (w *goWriter) call(kind engine.ChangeKind, record any) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = gofn.Panic(w.site, "Write", gofn.Show(record), value)
		} else if err != nil {
			err = gofn.Failure(w.site, "Write", gofn.Show(record), err)
		}
	}()
	if w.takesKind {
		_, err = w.caller.Call(kind, record)
	} else {
		_, err = w.caller.Call(record)
	}
	return err
}
