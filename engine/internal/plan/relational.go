package plan

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/internal/diag"
)

// Filter keeps the rows for which Condition is TRUE.
type Filter struct{ Condition *expr.Expr }

// Name implements Op.
func (*Filter) Name() string { return "Filter" }

// Detail implements Op.
func (f *Filter) Detail(inputs []*Node) string { return f.Condition.Format(inputs[0].Names()) }

func (*Filter) derive(n *Node) { n.Columns = n.Inputs[0].Columns }

// Project computes new columns from each row.
type Project struct {
	Exprs []*expr.Expr
	Names []string
	// EventTime names the column that a table declares as its event time.
	EventTime string
	// Note tells how the text that the step comes from may not mean what it seems to.
	Note string
}

// Name implements Op.
func (*Project) Name() string { return "Project" }

// Detail implements Op.
func (p *Project) Detail(inputs []*Node) string {
	items := make([]string, len(p.Exprs))
	for i, e := range p.Exprs {
		if items[i] = e.Format(inputs[0].Names()); items[i] != p.Names[i] {
			items[i] += " AS " + p.Names[i]
		}
	}
	return strings.Join(items, ", ")
}

func (p *Project) derive(n *Node) {
	n.Columns = make([]Column, len(p.Exprs))
	for i, e := range p.Exprs {
		column := &n.Columns[i]
		if e.Op == expr.OpColumn {
			*column = n.Inputs[0].Columns[e.Index]
		}
		column.Name, column.Type = p.Names[i], e.Type
		if column.Name == p.EventTime && p.EventTime != "" {
			column.Role = EventTime
		}
		if e.Name == "PROCTIME" {
			column.Role = ProcessingTime
		}
	}
}

// Pick returns a step that keeps the given columns of n, in that order.
func (n *Node) Pick(columns []int) *Node {
	project := &Project{}
	for _, c := range columns {
		project.Exprs, project.Names = append(project.Exprs, n.Ref(c)), append(project.Names, n.Columns[c].Name)
	}
	return New(n.Span, project, n)
}

// Where returns the rows of n that meet the conditions.
func (n *Node) Where(conditions ...*expr.Expr) *Node {
	condition := expr.And(conditions...)
	if len(condition.Conjuncts()) == 0 {
		return n
	}
	span := condition.Span
	if !span.Known() {
		span = n.Span
	}
	return New(span, &Filter{Condition: condition}, n)
}

// Computing returns a step whose columns are the values, named as they are written.
func (n *Node) Computing(values ...*expr.Expr) *Node {
	project, names := &Project{Exprs: values}, n.Names()
	for _, value := range values {
		project.Names = append(project.Names, value.Format(names))
	}
	return New(n.Span, project, n)
}

// Holding returns n with a column for each value, and their indexes. It adds
// only the columns that n lacks.
func (n *Node) Holding(values ...*expr.Expr) (*Node, []int) {
	all, columns := n.Refs(), make([]int, len(values))
	for i, value := range values {
		if columns[i] = slices.IndexFunc(all, value.Equal); columns[i] < 0 {
			columns[i], all = len(all), append(all, value)
		}
	}
	if len(all) == len(n.Columns) {
		return n, columns
	}
	return n.Computing(all...), columns
}

// Leading returns the indexes of the first n columns.
func Leading(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// Distinct returns each row of n once.
func (n *Node) Distinct(span diag.Span) *Node {
	return New(span, &Aggregate{Keys: Leading(len(n.Columns))}, n)
}

// Renamed returns n with other names for its columns.
func (n *Node) Renamed(names []string) *Node {
	if slices.Equal(names, n.Names()) {
		return n
	}
	return New(n.Span, &Project{Exprs: n.Refs(), Names: names}, n)
}

// Union passes on the rows of all its inputs, which have the same types.
type Union struct{}

// Name implements Op.
func (*Union) Name() string { return "Union" }

// Detail implements Op.
func (*Union) Detail([]*Node) string { return "" }

func (*Union) derive(n *Node) {
	n.Columns = slices.Clone(n.Inputs[0].Columns)
	for _, input := range n.Inputs[1:] {
		for i, other := range input.Columns {
			column := &n.Columns[i]
			column.Type.NotNull = column.Type.NotNull && other.Type.NotNull
			switch {
			case column.Role == other.Role && column.Window.Same(other.Window):
			case column.IsEventTime() && other.IsEventTime():
				column.Role, column.Window = EventTime, nil
			default:
				*column = column.plain()
			}
		}
	}
}

// Fold applies its input's changes to a table, and emits the table's rows when
// the input ends.
type Fold struct{}

// Name implements Op.
func (*Fold) Name() string { return "Fold" }

// Detail implements Op.
func (*Fold) Detail([]*Node) string { return "" }

func (*Fold) derive(n *Node) { n.Columns, n.Updating = plainColumns(n.Inputs[0]), false }

func plainColumns(n *Node) []Column { return columnsOf(n.Fields()) }

// Without returns n less the columns from first up to end.
func (n *Node) Without(first, end int) *Node {
	if first == end {
		return n
	}
	return n.Pick(slices.Delete(Leading(len(n.Columns)), first, end))
}

// PlaceOf returns the first column that passes on one of the input's, or -1.
func (p *Project) PlaceOf(column int) int {
	return slices.IndexFunc(p.Exprs, func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Index == column })
}

// Once marks rows that several steps read, and that could differ if they were
// computed twice. No rewrite reaches through it, so its copies stay alike until
// they are made one again.
type Once struct{ Of *Node }

// Name implements Op.
func (*Once) Name() string { return "Once" }

// Detail implements Op.
func (*Once) Detail([]*Node) string { return "" }

func (*Once) derive(n *Node) { n.Columns = n.Inputs[0].Columns }
