package bind

import (
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// withoutSnapshot takes FOR SYSTEM_TIME AS OF off a table, and returns its time or nil.
func withoutSnapshot(e syntax.TableExpr) (syntax.TableExpr, syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Snapshot:
		return e.Table, e.AsOf
	case *syntax.Aliased:
		aliased := *e
		table, asOf := withoutSnapshot(e.Table)
		aliased.Table = table
		return &aliased, asOf
	default:
		return e, nil
	}
}

// asOf makes a join temporal. Whether its sides have the times and the key that
// this takes is known only once the runtime mode is.
func (b Binder) asOf(op *plan.Join, left scope, e syntax.Expr) error {
	at, err := b.in("FOR SYSTEM_TIME AS OF", left).expr(e)
	switch {
	case err != nil:
		return err
	case op.Outer[plan.Right]:
		return diag.Errorf(e.Span(), diag.Invalid, "a temporal join cannot keep versions that match nothing").Hintf("use an inner or a LEFT JOIN")
	case at.Op != expr.OpColumn || !at.Type.IsTimestamp():
		return diag.Errorf(e.Span(), diag.Invalid, "FOR SYSTEM_TIME AS OF takes the event time of the join's left side").
			Hintf("name the column of its WATERMARK")
	}
	op.Timing, op.Times[plan.Left] = plan.Temporal, at.Index
	return nil
}
