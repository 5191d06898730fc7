package opt

import (
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

func offerFilters(root *plan.Node) *plan.Node {
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		if op, ok := n.Op.(*plan.Filter); ok {
			return n.With(offerConditions(n.Inputs[0], op.Condition))
		}
		return n
	})
}

// offerConditions tells a scan the simple parts of the filter just above it, so
// that its source can skip data. The filter stays.
//
// A scan with a watermark is excluded: the rows that it skipped would have moved
// the watermark, and so made others late.
func offerConditions(n *plan.Node, filter *expr.Expr) *plan.Node {
	scan, ok := n.Op.(*plan.Scan)
	if !ok || scan.Watermark != nil || scan.Traits.Timed {
		return n
	}
	skipper, ok := scan.Source.(connector.Skipper)
	if !ok {
		return n
	}
	offered := *scan
	offered.Conditions = nil
	for _, conjunct := range filter.Conjuncts() {
		if c, ok := simpleCondition(conjunct); ok && skipper.SkipsBy(scan.Read[c.Column]) {
			c.Column = scan.Read[c.Column]
			offered.Conditions = append(offered.Conditions, c)
		}
	}
	return plan.New(n.Span, &offered)
}

// mirrored gives each comparison with its sides exchanged.
var mirrored = map[connector.Test]connector.Test{
	connector.Equal: connector.Equal, connector.NotEqual: connector.NotEqual,
	connector.Less: connector.Greater, connector.LessOrEqual: connector.GreaterOrEqual,
	connector.Greater: connector.Less, connector.GreaterOrEqual: connector.LessOrEqual,
}

// simpleCondition recognises a test of a scalar column against constants.
func simpleCondition(e *expr.Expr) (c connector.Condition, ok bool) {
	if e.Op != expr.OpCall {
		return c, false
	}
	c.Test = connector.Test(e.Name)
	args := e.Args
	switch mirror, compares := mirrored[c.Test]; {
	case compares && args[0].Op == expr.OpLiteral:
		c.Test, args = mirror, []*expr.Expr{args[1], args[0]}
	case !compares && !slices.Contains([]connector.Test{connector.In, connector.IsNull, connector.IsNotNull}, c.Test):
		return c, false
	}
	column := args[0]
	for column.Op == expr.OpRetype {
		column = column.Args[0]
	}
	if column.Op != expr.OpColumn || len(column.Type.Fields) > 0 {
		return c, false
	}
	c.Column, c.Values = column.Index, batch.NewVector(args[0].Type)
	for _, arg := range args[1:] {
		if arg.Op != expr.OpLiteral || !arg.Type.Same(args[0].Type) || arg.Value.IsNull(0) || arg.Type.IsApproximate() && math.IsNaN(arg.Value.Floats[0]) {
			return c, false
		}
		c.Values.Append(arg.Value, batch.All(1))
	}
	return c, true
}
