package engine

import (
	"context"
	"io"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Dataflow is a stream, a data set or a table.
type Dataflow interface {
	flow.Holder
	// Err returns the first mistake that was made in building it.
	Err() error
}

// PreviewOptions say which rows a preview gives.
type PreviewOptions struct {
	// Changelog gives every change. Without it, a query that ends gives the
	// rows of its finished table; one that does not still gives its changes.
	Changelog bool
	// Limit stops the job once it has given so many rows. 0 means no limit.
	Limit int
}

// Column describes a column of a result.
type Column struct {
	Name string
	// Type is a SQL type, or the Go type of a record's field.
	Type    string
	Numeric bool
}

// Cursor reads the rows of a preview. Next is for one goroutine; the other
// methods may be called from any.
type Cursor struct {
	reading   *flow.Reading
	schema    *flow.Schema
	columns   []Column
	limit     int
	given     int
	truncated bool
}

// Preview runs just the steps that lead to x, and writes to no sink. A record
// becomes a row of its fields. The job runs only as fast as the cursor is read,
// until ctx ends or the cursor is closed. With a SQL gateway, a query runs on Flink.
func Preview(ctx context.Context, x Dataflow, options PreviewOptions) (*Cursor, error) {
	if options.Limit < 0 {
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "a preview cannot have a Limit of %d", options.Limit).Hintf("leave it 0 for all rows")
	}
	f := flow.Of(x)
	var fields *gofn.Extractor
	if !f.IsTable {
		f = f.Then(func() (_ plan.Op, err error) {
			fields, err = gofn.TextColumns("the preview", f.Node.Record())
			return &plan.Extract{Extractor: fields}, err
		})
	}
	read := flow.ReadOptions{Changes: options.Changelog, OnCluster: true}
	if options.Limit > 0 {
		read.Limit = int64(options.Limit) + 1 // the extra one tells whether there are more
	}
	reading, err := f.Read(ctx, read)
	if err != nil {
		return nil, err
	}
	c := &Cursor{reading: reading, limit: options.Limit, schema: &flow.Schema{Fields: reading.Node.Fields(), Zone: f.Env.Config.Settings().Zone}}
	for i, field := range c.schema.Fields {
		column := Column{Name: field.Name, Type: field.Type.String(), Numeric: field.Type.IsNumeric()}
		if fields != nil {
			column.Type = gotype.Name(fields.GoTypes[i])
		}
		c.columns = append(c.columns, column)
	}
	return c, nil
}

// Endless reports whether the rows of x never end.
func Endless(x Dataflow) bool {
	f := flow.Of(x)
	return f.Err == nil && f.Node.Unbounded
}

// Columns describes the rows.
func (c *Cursor) Columns() []Column { return c.columns }

// Updating reports whether rows may be other changes than inserts.
func (c *Cursor) Updating() bool { return c.reading.Updating }

// Job returns the job that computes the rows.
func (c *Cursor) Job() *Job { return (*Job)(c.reading.Job) }

// Next waits for one or more rows. After the last it returns io.EOF.
func (c *Cursor) Next() ([]Row, error) {
	if c.truncated {
		return nil, io.EOF
	}
	b, err := c.reading.Next()
	if err != nil {
		return nil, err
	}
	n := b.Size
	if c.limit > 0 && c.given+n > c.limit {
		n, c.truncated = c.limit-c.given, true
		if c.Close(); n == 0 {
			return nil, io.EOF
		}
	}
	c.given += n
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row(c.schema.Row(b, i))
	}
	return rows, nil
}

// Truncated reports, once Next has returned io.EOF, whether the limit cut the
// rows short.
func (c *Cursor) Truncated() bool { return c.truncated }

// Close stops the job, and waits until it has ended.
func (c *Cursor) Close() { c.reading.Close() }
