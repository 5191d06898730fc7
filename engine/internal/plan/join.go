package plan

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

// The sides of a join, as indexes of its inputs.
const (
	Left  = 0
	Right = 1
)

// JoinKind says what a join makes of the matches of a left row.
type JoinKind uint8

// The kinds. All but Pairs emit each left row at most once, and are not Outer.
const (
	Pairs JoinKind = iota // a row for each match: the left's columns, then the right's
	Semi                  // the left row, if it has a match
	Anti                  // the left row, if it has none
	Mark                  // the left row, followed by whether it has one
)

// Join matches the rows of two inputs. Its expressions are over the left's
// columns, followed by the right's.
type Join struct {
	Kind JoinKind
	// Outer tells, by side, whether a row without a match is kept.
	Outer [2]bool
	// Keys must be equal, and Condition TRUE, for two rows to match.
	Keys      []JoinKey
	Condition *expr.Expr
}

// IsInner reports whether j is a plain inner join.
func (j *Join) IsInner() bool { return j.Kind == Pairs && j.Outer == [2]bool{} }

// JoinKey is a column of each side, of one type.
type JoinKey struct {
	Columns [2]int
	// NullMatches is set for IS NOT DISTINCT FROM.
	NullMatches bool
}

// KeyColumns returns the key columns of one side.
func (j *Join) KeyColumns(side int) []int {
	columns := make([]int, len(j.Keys))
	for i, key := range j.Keys {
		columns[i] = key.Columns[side]
	}
	return columns
}

// Name implements Op.
func (j *Join) Name() string {
	if j.Kind != Pairs {
		return [...]string{Semi: "SemiJoin", Anti: "AntiJoin", Mark: "MarkJoin"}[j.Kind]
	}
	switch j.Outer {
	case [2]bool{true, true}:
		return "FullJoin"
	case [2]bool{true, false}:
		return "LeftJoin"
	case [2]bool{false, true}:
		return "RightJoin"
	default:
		return "Join"
	}
}

// Detail implements Op.
func (j *Join) Detail(inputs []*Node) string {
	left, right := inputs[Left].Names(), inputs[Right].Names()
	var parts []string
	for _, key := range j.Keys {
		operator := " = "
		if key.NullMatches {
			operator = " IS NOT DISTINCT FROM "
		}
		parts = append(parts, left[key.Columns[Left]]+operator+right[key.Columns[Right]])
	}
	if len(j.Condition.Conjuncts()) > 0 {
		parts = append(parts, j.Condition.Format(slices.Concat(left, right)))
	}

	return strings.Join(parts, " AND ")
}

// A join emits a row when its partner arrives, however late that is, so no
// column stays an event time. An outer join takes back rows that it had padded.
func (j *Join) derive(n *Node) {
	if j.Kind != Pairs {
		n.Columns, n.Updating = plainColumns(n.Inputs[Left]), n.Updating || j.Kind != Semi
		if j.Kind == Mark {
			n.Columns = append(n.Columns, Column{Name: "found", Type: types.Boolean.Required()})
		}
		return
	}
	for side, input := range n.Inputs {
		for _, column := range plainColumns(input) {
			if j.Outer[1-side] {
				column.Type = column.Type.Optional()
			}
			n.Columns = append(n.Columns, column)
		}
	}
	n.Updating = n.Updating || j.Outer[Left] || j.Outer[Right]
}
