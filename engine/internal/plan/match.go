package plan

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Match is MATCH_RECOGNIZE. It has the partition's columns, then the measures.
// The first key of its order is a time.
type Match struct {
	Partitioning
	// Pattern lists the variables, whose rows follow each other without a gap.
	Pattern []Variable
	// Within is how long a match may last, in milliseconds, or 0.
	Within int64
	Skip   Skip
	// Readings are the columns that conditions and measures are expressions over.
	Readings []Reading
	Measures []*expr.Expr
	Names    []string
}

// Unlimited is the Max of a variable that has none.
const Unlimited = math.MaxInt

// Variable is one element of a pattern.
type Variable struct {
	Name     string
	Min, Max int
	// Greedy keeps the next variable from any row that meets this one's condition.
	Greedy    bool
	Condition *expr.Expr
}

// WholeMatch stands for the rows of all variables.
const WholeMatch = -1

// Skip says where the next match may start: at the first or the last row of a
// variable, or after that row of the WholeMatch.
type Skip struct {
	Variable int
	Last     bool
	Span     diag.Span
}

// Reading is a value of the rows of a variable, or of the WholeMatch: an
// Aggregate, or else a column of the row at an offset from the last or the First.
type Reading struct {
	Variable       int
	Aggregate      *agg.Call
	Column, Offset int
	First          bool
	// IsTime marks MATCH_ROWTIME.
	IsTime bool
	Type   types.Type
}

// Name implements Op.
func (*Match) Name() string { return "Match" }

// Detail implements Op.
func (m *Match) Detail(inputs []*Node) string {
	parts := make([]string, len(m.Pattern))
	for i, v := range m.Pattern {
		parts[i] = v.String()
	}
	text := "(" + strings.Join(parts, " ") + ")"
	if m.Within > 0 {
		text += fmt.Sprint(" within ", millis(m.Within))
	}
	return text + m.detail(inputs[0])
}

func (v Variable) String() string {
	text := fmt.Sprintf("%s{%d,%d}", v.Name, v.Min, v.Max)
	switch {
	case v.Min == 1 && v.Max == 1:
		return v.Name
	case v.Max == Unlimited:
		text = fmt.Sprintf("%s{%d,}", v.Name, v.Min)
	}
	if !v.Greedy && v.Max > max(v.Min, 1) {
		text += "?"
	}
	return text
}

func (m *Match) exprs() []*expr.Expr {
	exprs := slices.Clone(m.Measures)
	for _, v := range m.Pattern {
		exprs = append(exprs, v.Condition)
	}
	return exprs
}

func (m *Match) derive(n *Node) {
	input := n.Inputs[0]
	for _, c := range m.Partition {
		n.Columns = append(n.Columns, input.Columns[c].plain())
	}
	for i, e := range m.Measures {
		column := Column{Name: m.Names[i], Type: e.Type}
		if e.Op == expr.OpColumn && m.Readings[e.Index].IsTime {
			column.Role = input.Columns[m.Order[0].Column].timeRole()
		}
		if e.Name == "PROCTIME" {
			column.Role = ProcessingTime
		}
		n.Columns = append(n.Columns, column)
	}
}
