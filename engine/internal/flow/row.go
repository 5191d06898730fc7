package flow

import (
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Row is one row of a batch that never changes. The public Row is defined as
// this type, so its fields are unexported.
type Row struct {
	schema *Schema
	batch  *batch.Batch
	at     int
}

// Schema describes rows.
type Schema struct {
	Fields []types.Field
	Zone   *time.Location
}

// Row returns the row at a position of b.
func (s *Schema) Row(b *batch.Batch, at int) Row { return Row{s, b, at} }

// Schema describes the row.
func (r Row) Schema() *Schema { return r.schema }

// Place returns where the row's values are.
func (r Row) Place() (b *batch.Batch, at int) { return r.batch, r.at }
