package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

// The steps of this file work on Go records. A stream of them has the record
// as its first column, followed by its key, if it has one. That column's role is
// EventTime if the records have timestamps.

// RecordField describes the column of a stream of Go values.
func RecordField(t reflect.Type) types.Field {
	return types.Field{Name: "record", Type: types.Record(t)}
}

func recordColumn(t reflect.Type, timed bool) []Column {
	columns := columnsOf([]types.Field{RecordField(t)})
	if timed {
		columns[0].Role = EventTime
	}
	return columns
}

// Record returns the Go type of a stream's records.
func (n *Node) Record() reflect.Type { return n.Columns[0].Type.Go }

// Timed reports whether a stream's records have timestamps.
func (n *Node) Timed() bool { return n.Columns[0].IsEventTime() }

// Key returns the key of a stream, or nil if it has none.
func (n *Node) Key() *gofn.Extractor {
	if extract, ok := n.Op.(*Extract); ok && extract.AsKey {
		return extract.Extractor
	}
	return nil
}

// IsBroadcast reports whether each subtask that reads a stream gets all of it.
func (n *Node) IsBroadcast() bool {
	partition, ok := n.Op.(*Partition)
	return ok && partition.Ship == Broadcast
}

// Process runs logic on the records of its inputs.
type Process struct {
	*logic.Step
	// Sets names the last inputs, which are broadcast variables.
	Sets []string
	// Batch is set for a step of a data set.
	Batch  bool
	Tuning *Tuning
}

// Name implements Op.
func (p *Process) Name() string { return p.Step.Name }

// Detail implements Op.
func (p *Process) Detail(inputs []*Node) string {
	if key := inputs[0].Key(); key != nil {
		return strings.TrimSpace("by " + strings.Join(types.NamesOf(key.Columns), ", ") + " " + p.Step.Detail)
	}
	return p.Step.Detail
}

func (p *Process) derive(n *Node) {
	n.Columns = recordColumn(p.Out, !p.Untimed && slices.ContainsFunc(n.Inputs, (*Node).Timed))
}

// SideOutput is the records that a Process emits under a tag.
type SideOutput struct{ Tag task.Tag }

// Name implements Op.
func (*SideOutput) Name() string { return "SideOutput" }

// Detail implements Op.
func (s *SideOutput) Detail([]*Node) string { return s.Tag.Name + " → " + gotype.Name(s.Tag.Type) }

func (s *SideOutput) derive(n *Node) { n.Columns = recordColumn(s.Tag.Type, n.Inputs[0].Timed()) }

// Stamp gives records timestamps, and makes watermarks of them.
type Stamp struct {
	*gofn.Timestamps
	Tuning *Tuning
}

// Name implements Op.
func (*Stamp) Name() string { return "Timestamps" }

// Detail implements Op.
func (s *Stamp) Detail([]*Node) string {
	switch {
	case s.Time == nil:
		return "at ingestion"
	case s.Mark != nil:
		return s.source()
	default:
		return fmt.Sprint(s.source(), ", watermark ", s.Delay, " behind")
	}
}

func (s *Stamp) source() string {
	if s.Time.Func != nil {
		return "from a function"
	}
	return s.Time.Columns[0].Name
}

func (*Stamp) derive(n *Node) { n.Columns = recordColumn(n.Inputs[0].Record(), true) }

// Extract computes columns from each record.
type Extract struct {
	Extractor *gofn.Extractor
	// AsKey keeps the record before the columns.
	AsKey bool
	// Serves is the tuning of the step that it prepares for, or nil.
	Serves *Tuning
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

// Funcs lists the Go functions that a step calls for its records.
func (n *Node) Funcs() []*gofn.Func {
	switch op := n.Op.(type) {
	case *Process:
		return op.Funcs
	case *Stamp:
		return op.Funcs()
	case *Extract:
		return gofn.FuncsOf(op.Extractor)
	default:
		return nil
	}
}
