package opt

import (
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// checkRetraction refuses to give changes to a function that can only add rows.
func checkRetraction(n *plan.Node) error {
	for _, call := range n.AggregateCalls() {
		if call.Binding.NoRetract && n.Inputs[0].Updating {
			wayOut := "give its Aggregator a Retract"
			if !n.Unbounded {
				wayOut += ", or " + useBatch
			}
			return diag.Errorf(call.Span, diag.Invalid, "%s cannot take rows back, but its input updates rows that it has sent", call.Name).Hintf("%s", wayOut)
		}
	}
	return nil
}
