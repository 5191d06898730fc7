package catalog

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// WaitingWith makes the catalog stop waiting for a server when the context that
// ctx gives at the time ends. It returns c.
func (c *Catalog) WaitingWith(ctx func() context.Context) *Catalog {
	c.waiting = ctx
	return c
}

// Context is the one under which to wait for a server.
func (s *store) Context() context.Context {
	if s.waiting == nil {
		return context.Background()
	}
	return s.waiting()
}

// Infer gives a table the columns that its connector guesses, if it has no
// physical ones and the connector can.
func (t *Table) Infer(ctx context.Context, zone *time.Location) error {
	factory, described, err := t.describe(zone)
	if err != nil || factory.Infer == nil || len(described.Columns) > 0 {
		return nil // any mistake is reported with the table's other ones
	}
	fields, guess, err := factory.Infer(ctx, described)
	if err != nil {
		return diag.At(t.Span, diag.IO, err)
	}
	var columns []Column
	for _, f := range fields {
		if at := t.Index(f.Name); at >= 0 {
			return diag.Errorf(t.Columns[at].Span, diag.Invalid, "the data has a column %q too", f.Name).Hintf("give this one another name")
		}
		columns = append(columns, Column{Name: f.Name, Span: t.Span, Type: f.Type})
	}
	t.Columns, t.Guess = append(columns, t.Columns...), guess
	return nil
}

// Written returns the columns that an INSERT fills: the physical ones, and
// metadata that is not VIRTUAL.
func (t *Table) Written() []types.Field {
	var fields []types.Field
	for _, c := range t.Columns {
		if c.IsPhysical() || c.isPersisted() {
			fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	return fields
}

func (c Column) isPersisted() bool { return c.Metadata != nil && !c.Metadata.Virtual }

// WrittenMetadata returns the keys, and the connector's own types, of the metadata
// that a sink takes after the physical columns.
func (t *Table) WrittenMetadata() (fields []types.Field) {
	factory, _, _ := t.describe(nil) // Sink reports any mistake
	for _, c := range t.Columns {
		if c.isPersisted() {
			offered, _ := findMetadata(factory, c)
			fields = append(fields, offered)
		}
	}
	return fields
}
