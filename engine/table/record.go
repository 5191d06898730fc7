package table

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/replay"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

// Record captures the rows of a table or view in a new file, with their partitions
// and arrival times, for the connector 'replay'. It returns the number of rows
// once length has passed, the rows have ended or ctx has. Like a preview, it
// commits nothing.
func (e *Environment) Record(ctx context.Context, name string, length time.Duration, path string) (rows int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.env.Host.Context, cancel)()
	parsed := e.tableName("Record", name)
	entry, err := e.catalog.Resolve(parsed)
	if err != nil {
		return 0, err
	}
	var subject replay.Subject
	if entry.Table != nil && entry.Table.Go == nil {
		subject, err = e.declaredSubject(ctx, entry.Table)
	} else {
		subject, err = querySubject(ctx, flow.Of(e.Scan(name)))
	}
	if subject.Name = entry.Name; err == nil {
		defer time.AfterFunc(length, cancel).Stop()
		rows, err = replay.Record(ctx, subject, userpath.Expand(path))
	}
	return rows, diag.At(parsed.Span(), diag.IO, err)
}

// declaredSubject reads a source directly, which keeps its partitions apart.
func (e *Environment) declaredSubject(ctx context.Context, t *catalog.Table) (s replay.Subject, err error) {
	settings := e.env.Config.Settings()
	source, stored, err := t.Source(t.Span, settings.Zone)
	if err != nil {
		return s, err
	}
	job := &task.Job{Context: ctx, Clock: clock.System{}, Params: e.env.Config.Params(), Settings: e.env.Config.Values(), Preview: true}
	s.Schema, s.Traits = t.RecordedSchema(), source.Traits()
	casts := make([]*expr.Expr, len(stored))
	for c, column := range stored { // metadata may be declared with another type than they come in
		declared := t.Columns[t.Index(column.Name)].Type
		if casts[c] = expr.Column(c, column.Type); !column.Type.Same(declared) {
			if casts[c], err = (expr.Builder{Zone: settings.Zone}).Cast(casts[c], declared); err != nil {
				return s, err
			}
		}
		s.Columns = append(s.Columns, types.Field{Name: column.Name, Type: declared})
	}
	converter := &converter{stored: batch.New(types.TypesOf(stored)), casts: expr.CompileAll(casts, job.Clock)}
	splits, err := source.Splits(connector.Scan{Columns: plan.Leading(len(stored)), Clock: job.Clock, Job: job, Parallelism: 1})
	s.Splits, s.Convert = splits, converter.decode
	return s, err
}

type converter struct {
	stored *batch.Batch
	casts  []expr.Evaluator
}

func (c *converter) decode(chunk connector.Chunk, limit int) (_ *batch.Batch, more bool, fault error) {
	more, fault = chunk.Decode(c.stored, limit, new(account.Ledger))
	rows := *c.stored
	rows.Columns = nil
	for _, cast := range c.casts {
		column, err := cast.Eval(c.stored, c.stored.Rows())
		if err != nil {
			return &batch.Batch{}, false, err
		}
		rows.Columns = append(rows.Columns, column)
	}
	return &rows, more, fault
}

// querySubject records the changes of a query, as one partition.
func querySubject(ctx context.Context, f flow.Flow) (s replay.Subject, _ error) {
	q, err := f.Settle()
	if err != nil {
		return s, err
	}
	var declared catalog.Table
	for _, column := range f.Node.Fields() {
		if column.Type.Kind == types.KindRecord {
			return s, diag.Errorf(f.Node.Span, diag.Type, "column %q holds Go values, which cannot be recorded", column.Name)
		}
		declared.Columns = append(declared.Columns, catalog.Column{Name: column.Name, Type: column.Type})
	}
	c := &converter{stored: batch.New(types.TypesOf(f.Node.Fields())), casts: expr.CompileAll(f.Node.Refs(), clock.System{})}
	return replay.Subject{
		Schema: declared.RecordedSchema(), Columns: f.Node.Fields(), Traits: connector.SourceTraits{Updating: q.Updating()},
		Splits: []connector.Split{querySplit{ctx, f}}, Convert: c.decode,
	}, nil
}

type querySplit struct {
	ctx  context.Context
	flow flow.Flow
}

func (querySplit) Name() string { return "all" }

func (s querySplit) Open(func()) (connector.Reader, error) {
	reading, err := s.flow.Read(s.ctx, flow.ReadOptions{Changes: true})
	return queryReader{reading}, err
}

// queryReader may wait for rows, since a recording has no other split then.
type queryReader struct{ reading *flow.Reading }

func (r queryReader) Next() (connector.Chunk, error) {
	b, err := r.reading.Next()
	if err != nil {
		return nil, err
	}
	return connector.ChunkOf(b), nil
}

func (r queryReader) Close() error {
	r.reading.Close()
	return nil
}
