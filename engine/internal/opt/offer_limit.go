package opt

import (
	"github.com/runnel/runnel/engine/internal/plan"
)

// offerLimits tells a source how many rows are wanted, if only projections stand
// between it and a LIMIT. The limit stays, so the source may give more.
func offerLimits(n *plan.Node) *plan.Node {
	if n.HasRecords() {
		return n
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = offerLimits(input)
	}
	if op, ok := n.Op.(*plan.Sort); ok && len(op.Keys) == 0 && op.Limit != plan.NoLimit && op.Offset+op.Limit > 0 {
		inputs[0] = limitScan(inputs[0], op.Offset+op.Limit)
	}
	return n.With(inputs...)
}

func limitScan(n *plan.Node, rows int64) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project:
		return n.With(limitScan(n.Inputs[0], rows))
	case *plan.Scan:
		if limited := *op; op.Traits.HeedsLimit {
			limited.Limit = rows
			return plan.New(n.Span, &limited)
		}
	}
	return n
}
