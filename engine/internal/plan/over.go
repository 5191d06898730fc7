package plan

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
)

// Partitioning divides rows into partitions, and orders each.
type Partitioning struct {
	Partition []int
	Order     []SortKey
}

// Columns returns the columns that divide or order the rows.
func (p Partitioning) Columns() []int {
	columns := slices.Clone(p.Partition)
	for _, key := range p.Order {
		columns = append(columns, key.Column)
	}
	return columns
}

// Same reports whether two partitionings of one input are alike.
func (p Partitioning) Same(other Partitioning) bool {
	return slices.Equal(p.Partition, other.Partition) && slices.Equal(p.Order, other.Order)
}

// Renumber returns p with each column moved to the index that to gives.
func (p Partitioning) Renumber(to func(column int) int) Partitioning {
	p.Partition, p.Order = slices.Clone(p.Partition), slices.Clone(p.Order)
	for i, column := range p.Partition {
		p.Partition[i] = to(column)
	}
	for i, key := range p.Order {
		p.Order[i].Column = to(key.Column)
	}
	return p
}

func (p Partitioning) detail(input *Node) (text string) {
	if len(p.Partition) > 0 {
		text += " per " + columnList(p.Partition, input)
	}
	if len(p.Order) > 0 {
		text += " by " + strings.Join(keyTexts(p.Order, input), ", ")
	}
	return text
}

// Over adds to each row the results of calls over the rows around it. It has
// the input's columns, then the results.
type Over struct {
	Partitioning
	Calls []OverCall
	Pace  Pace
}

// OverCall is an aggregate over a frame, or a function of a row's place in its
// partition. Of the Binding of such a function only the Result is set.
type OverCall struct {
	agg.Call
	Function OverFunction
	Frame    Frame
	// Distance is that of a LAG, or negative unless it is a constant.
	Distance int64
}

// Same reports whether two calls over one window have the same result.
func (c OverCall) Same(other OverCall) bool {
	return c.Call.Same(other.Call) && c.Frame.String() == other.Frame.String()
}

// OverFunction is a function that exists only with OVER.
type OverFunction string

// The functions. LAG and LEAD have three arguments: a value, an integer distance
// and a default. NTILE has a positive integer.
const (
	Aggregated  OverFunction = ""
	RowNumber   OverFunction = "ROW_NUMBER"
	SparseRank  OverFunction = "RANK"
	DenseRank   OverFunction = "DENSE_RANK"
	PercentRank OverFunction = "PERCENT_RANK"
	CumeDist    OverFunction = "CUME_DIST"
	Ntile       OverFunction = "NTILE"
	Lag         OverFunction = "LAG"
	Lead        OverFunction = "LEAD"
)

// Frame is the rows that an aggregate sees. It counts rows, or else compares
// their values of the order.
type Frame struct {
	Rows       bool
	Start, End Bound
}

// Bound is one end of a frame. The zero Bound is the current row.
type Bound struct {
	Unbounded bool
	// Offset is a constant, added to the current row's number or, in the order's
	// direction, to its value. It is negative for PRECEDING. For a value it is
	// stored as that is: in its ticks, or at its scale.
	Offset *expr.Expr
}

func (f Frame) String() string {
	unit := "RANGE"
	if f.Rows {
		unit = "ROWS"
	}
	return unit + " " + f.Start.text("start") + " to " + f.End.text("end")
}

func (b Bound) text(unbounded string) string {
	switch {
	case b.Unbounded:
		return unbounded
	case b.Offset == nil:
		return "0"
	default:
		return b.Offset.Format(nil)
	}
}

// Name implements Op.
func (*Over) Name() string { return "Over" }

// Detail implements Op.
func (o *Over) Detail(inputs []*Node) string {
	parts := make([]string, len(o.Calls))
	for i, call := range o.Calls {
		if parts[i] = call.text(inputs[0]); call.Function == Aggregated {
			parts[i] += " " + call.Frame.String()
		}
	}
	return strings.Join(parts, ", ") + o.detail(inputs[0])
}

func (c OverCall) text(input *Node) string {
	if c.Function != Aggregated && len(c.Args) == 0 {
		return c.Name + "()"
	}
	return callText(c.Call, input)
}

func (o *Over) derive(n *Node) {
	n.Columns, n.Updating = slices.Clone(n.Inputs[0].Columns), o.Pace == AtOnce
	if n.Updating { // an update may come at any time
		n.Columns = plainColumns(n.Inputs[0])
	}
	for _, call := range o.Calls {
		n.Columns = append(n.Columns, Column{Name: call.text(n.Inputs[0]), Type: call.Binding.Result})
	}
}

// FillsNulls is the Variant of a LAG or LEAD whose values have a filler for NULL.
const FillsNulls = "fills NULLs"
