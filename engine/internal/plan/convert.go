package plan

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

// The steps of this file stand between tables and streams of Go records.

// None is the index of a column that there is not.
const None = -1

// Build makes a record of each row of a table. The table has been settled and
// rewritten by itself, as its runtime mode need not be that of its reader.
type Build struct {
	Step   string
	Record reflect.Type
	// Make puts the record of each row at the row's position in records. If it
	// fails, it tells at which.
	Make func(b *batch.Batch, records []any) (failedAt int32, err error)
	// Time is the column that gives the records their timestamps, or None.
	Time      int
	Streaming bool
}

// Name implements Op.
func (b *Build) Name() string { return b.Step }

// Detail implements Op.
func (b *Build) Detail([]*Node) string { return "→ " + gotype.Name(b.Record) }

func (b *Build) derive(n *Node) {
	n.Columns, n.Updating = recordColumn(b.Record, b.Time != None), false
}

// Interpret gives the columns that were extracted from records their meaning in a table.
type Interpret struct {
	// Kind is the column that holds each row's change, and is removed; or None.
	Kind int
	// Time, unless it is empty, names a column that is added for the timestamps.
	Time string
}

// Name implements Op.
func (*Interpret) Name() string { return "ToTable" }

// Detail implements Op.
func (i *Interpret) Detail(inputs []*Node) (detail string) {
	if i.Kind != None {
		detail = "changes by " + inputs[0].Columns[i.Kind].Name + " "
	}
	if i.Time != "" {
		detail += "event time as " + i.Time
	}
	return detail
}

func (i *Interpret) derive(n *Node) {
	if n.Columns = slices.Clone(n.Inputs[0].Columns); i.Kind != None {
		n.Columns, n.Updating = slices.Delete(n.Columns, i.Kind, i.Kind+1), true
	}
	if i.Time != "" {
		n.Columns = append(n.Columns, Column{Name: i.Time, Type: types.TimestampLTZ(3).Required(), Role: EventTime})
	}
}

// WalkUnsettled is like Walk, but does not look into the tables that streams are built from.
func WalkUnsettled(visit func(*Node), root *Node) {
	walkWithin(func(n *Node) bool {
		_, settled := n.Op.(*Build)
		return !settled
	}, visit, root)
}
