package plan

import (
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

// The steps of this file work on Go records. A stream of them has the record
// as its first column, followed by its key, if it has one.

// RecordField describes the column of a stream of Go values.
func RecordField(t reflect.Type) types.Field {
	return types.Field{Name: "record", Type: types.Record(t)}
}

// Record returns the Go type of a stream's records.
func (n *Node) Record() reflect.Type { return n.Columns[0].Type.Go }

// Shape is how a function turns records into records.
type Shape uint8

// The shapes.
const (
	OneToOne  Shape = iota // Map
	KeepOrNot              // Filter
	OneToMany              // FlatMap
)

// Apply calls a user's function on each record.
type Apply struct {
	Shape Shape
	Func  *gofn.Func
}

// Name implements Op.
func (a *Apply) Name() string { return a.Func.Step }

// Detail implements Op.
func (a *Apply) Detail(inputs []*Node) string {
	return gotype.Name(inputs[0].Record()) + " → " + gotype.Name(a.Func.Out)
}

func (a *Apply) derive(n *Node) { n.Columns = columnsOf([]types.Field{RecordField(a.Func.Out)}) }

// Box makes a record of each value of a STRING column.
type Box struct{}

// Name implements Op.
func (*Box) Name() string { return "ToRecords" }

// Detail implements Op.
func (*Box) Detail([]*Node) string { return "string" }

func (*Box) derive(n *Node) {
	n.Columns = columnsOf([]types.Field{RecordField(reflect.TypeFor[string]())})
}

// Extract computes columns from each record.
type Extract struct {
	Extractor *gofn.Extractor
	// AsKey keeps the record before the columns.
	AsKey bool
}

// Name implements Op.
func (e *Extract) Name() string {
	if e.AsKey {
		return e.Extractor.Step
	}
	return "ToColumns"
}

// Detail implements Op.
func (e *Extract) Detail([]*Node) string {
	return strings.Join(types.NamesOf(e.Extractor.Columns), ", ")
}

func (e *Extract) derive(n *Node) {
	if n.Columns = columnsOf(e.Extractor.Columns); e.AsKey {
		n.Columns = slices.Insert(n.Columns, 0, n.Inputs[0].Columns[0])
	}
}

// Reduce combines the records of each key.
type Reduce struct {
	Reducer *gofn.Reducer
	// Final emits each key's result when the input ends, not after each record.
	Final bool
}

// Name implements Op.
func (r *Reduce) Name() string { return r.Reducer.Step }

// Detail implements Op.
func (*Reduce) Detail(inputs []*Node) string {
	if keys := inputs[0].Names()[1:]; len(keys) > 0 {
		return "by " + strings.Join(keys, ", ")
	}
	return ""
}

func (*Reduce) derive(n *Node) { n.Columns = n.Inputs[0].Columns[:1] }
