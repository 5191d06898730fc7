// Package plan is the logical plan that DataStream, DataSet and SQL all build.
package plan

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Node is a step and what follows from it. It is immutable, and several nodes
// may share an input.
type Node struct {
	Op     Op
	Inputs []*Node
	// Span is the user's call or clause that made the step.
	Span diag.Span

	Columns []Column
	// Unbounded is set if the rows never end.
	Unbounded bool
	// Updating is set if, run as a stream, the step makes other changes than
	// inserts. In batch mode no step does.
	Updating bool
}

// Op is what a step does.
type Op interface {
	// Name is the kind of step, such as "Filter".
	Name() string
	// Detail says what this one does, given its inputs.
	Detail(inputs []*Node) string
	// derive sets the node's columns, and corrects the properties that it
	// inherited from its inputs.
	derive(n *Node)
}

// New returns the step that applies op to inputs.
func New(span diag.Span, op Op, inputs ...*Node) *Node {
	n := &Node{Op: op, Inputs: inputs, Span: span}
	for _, input := range inputs {
		n.Unbounded = n.Unbounded || input.Unbounded
		n.Updating = n.Updating || input.Updating
	}
	op.derive(n)
	return n
}

// Column is a column of a step's rows.
type Column struct {
	Name string
	Type types.Type
	// Role is kept only by steps that pass the column on unchanged.
	Role Role
	// Window is the window whose start, end or time the column is.
	Window *Window
}

// Role is what a column means in time.
type Role uint8

// The roles.
const (
	Plain Role = iota
	EventTime
	WindowStart
	WindowEnd
	WindowTime // the last instant of a window; an event time too
	ProcessingTime
)

// IsEventTime reports whether watermarks speak of the column.
func (c Column) IsEventTime() bool { return c.Role == EventTime || c.Role == WindowTime }

// IsTime reports whether the column is an event time or a processing time.
func (c Column) IsTime() bool { return c.IsEventTime() || c.Role == ProcessingTime }

// timeRole returns the role that a time has apart from any window.
func (c Column) timeRole() Role {
	if c.Role == WindowTime {
		return EventTime
	}
	return c.Role
}

func (c Column) plain() Column { return Column{Name: c.Name, Type: c.Type} }

func columnsOf(fields []types.Field) []Column {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		columns[i] = Column{Name: f.Name, Type: f.Type}
	}
	return columns
}

// Fields returns the names and types of the columns.
func (n *Node) Fields() []types.Field {
	fields := make([]types.Field, len(n.Columns))
	for i, c := range n.Columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}

// Names returns the names of the columns.
func (n *Node) Names() []string { return types.NamesOf(n.Fields()) }

// Ref returns a reference to a column.
func (n *Node) Ref(column int) *expr.Expr { return expr.Column(column, n.Columns[column].Type) }

// Refs returns a reference to each column.
func (n *Node) Refs() []*expr.Expr {
	refs := make([]*expr.Expr, len(n.Columns))
	for i := range refs {
		refs[i] = n.Ref(i)
	}
	return refs
}

// HasRecords reports whether the rows hold Go values.
func (n *Node) HasRecords() bool {
	return slices.ContainsFunc(n.Columns, func(c Column) bool { return c.Type.Kind == types.KindRecord })
}

// With returns the same step over other inputs, which have the same columns.
func (n *Node) With(inputs ...*Node) *Node {
	if slices.Equal(inputs, n.Inputs) {
		return n
	}
	return New(n.Span, n.Op, inputs...)
}

// Walk visits each step that leads to roots once, inputs first.
func Walk(visit func(*Node), roots ...*Node) {
	walkWithin(func(*Node) bool { return true }, visit, roots...)
}

// walkWithin goes on to the inputs only of those steps that it is to enter.
func walkWithin(enters func(*Node) bool, visit func(*Node), roots ...*Node) {
	seen := map[*Node]bool{}
	var walk func(*Node)
	walk = func(n *Node) {
		if seen[n] {
			return
		}
		if seen[n] = true; enters(n) {
			for _, input := range n.Inputs {
				walk(input)
			}
		}
		visit(n)
	}
	for _, root := range roots {
		walk(root)
	}
}

// Exprs returns the expressions that the step evaluates over its inputs.
func (n *Node) Exprs() []*expr.Expr {
	switch op := n.Op.(type) {
	case *Filter:
		return []*expr.Expr{op.Condition}
	case *Project:
		return op.Exprs
	case *Join:
		return []*expr.Expr{op.Condition}
	case *Match:
		return op.exprs()
	default:
		return nil
	}
}
