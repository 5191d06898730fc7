package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	// Timing says how time bounds the matches, and Times holds the column of each
	// side that it speaks of.
	Timing Timing
	Times  [2]int
	// In an interval join, the right time is from Low to High milliseconds after the left.
	Low, High int64
	// TTL is what a hint says of how long each side's rows are kept, or nil.
	TTL [2]*time.Duration
	// Hint is how the user wants the join computed.
	Hint JoinHint
}

// JoinHint names a strategy, if any, and the side that it is to keep.
type JoinHint struct {
	Name string
	Side int
}

// The names of join hints.
const (
	BroadcastHint    = "BROADCAST"
	ShuffleHashHint  = "SHUFFLE_HASH"
	ShuffleMergeHint = "SHUFFLE_MERGE"
	NestLoopHint     = "NEST_LOOP"
)

// Timing is the way in which time bounds a join.
type Timing string

// The timings.
const (
	Regular  Timing = ""
	Interval Timing = "Interval" // the times are near each other
	Temporal Timing = "Temporal" // the right row is the version in force at the left's time
	Windowed Timing = "Window"   // the rows share a window; the times are its end
)

// Delay returns how far the watermark of the join's output stays behind that of
// its inputs, so that a row which has waited for its match is not late.
func (j *Join) Delay() int64 {
	if j.Timing == Interval {
		return max(j.High, -j.Low, 0) + 1
	}
	return 1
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
func (j *Join) Name() string { return string(j.Timing) + j.kindName() }

func (j *Join) kindName() string {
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
	switch j.Timing {
	case Interval:
		parts = append(parts, fmt.Sprintf("%s from %v to %v after %s", right[j.Times[Right]], millis(j.Low), millis(j.High), left[j.Times[Left]]))
	case Temporal:
		parts = append(parts, "as of "+left[j.Times[Left]])
	}
	if len(j.Condition.Conjuncts()) > 0 {
		parts = append(parts, j.Condition.Format(slices.Concat(left, right)))
	}

	return strings.Join(parts, " AND ")
}

// An outer join takes back rows that it had padded, unless time tells it when
// no match can come.
func (j *Join) derive(n *Node) {
	switch j.Timing {
	case Regular:
		n.Updating = n.Updating || j.Outer[Left] || j.Outer[Right] || j.Kind == Anti || j.Kind == Mark
	case Temporal:
		n.Updating = n.Inputs[Left].Updating
	}
	n.Columns = j.columnsOf(Left, n.Inputs[Left])
	switch j.Kind {
	case Pairs:
		n.Columns = append(n.Columns, j.columnsOf(Right, n.Inputs[Right])...)
	case Mark:
		n.Columns = append(n.Columns, Column{Name: "found", Type: types.Boolean.Required()})
	}
}

// A regular join emits a row when its partner arrives, however late that is, so
// no column stays an event time. Nor does one that may be padded with NULL.
func (j *Join) columnsOf(side int, input *Node) []Column {
	columns := plainColumns(input)
	switch {
	case j.Outer[1-side]:
		for c := range columns {
			columns[c].Type = columns[c].Type.Optional()
		}
	case j.Timing == Windowed:
		columns = windowColumns(input, input.Columns[j.Times[side]].Window)
	case j.Timing == Interval, j.Timing == Temporal && side == Left:
		for c, column := range input.Columns {
			if column.IsTime() {
				columns[c].Role = column.timeRole()
			}
		}
	}
	return columns
}
