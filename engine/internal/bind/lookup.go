package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// lookupTable binds the right side of a join, if that is FOR SYSTEM_TIME AS OF
// on a table in which rows can be looked up.
func (b Binder) lookupTable(e syntax.TableExpr) (_ scope, asOf syntax.Expr, ok bool) {
	aliased, isAliased := e.(*syntax.Aliased)
	if isAliased {
		e = aliased.Table
	}
	snapshot, ok := e.(*syntax.Snapshot)
	if !ok {
		return scope{}, nil, false
	}
	if e = snapshot.Table; isAliased {
		plain := *aliased
		plain.Table, e = e, &plain
	}
	right, err := b.from(e)
	if err != nil { // whoever binds the join reports it
		return scope{}, nil, false
	}
	scan, _ := projectedScan(right.node)
	if scan == nil {
		return scope{}, nil, false
	}
	_, ok = scan.Source.(connector.Keyed)
	return right, snapshot.AsOf, ok
}

// projectedScan returns the scan beneath some projections, and n's columns in
// terms of it. It returns nil if there is any other step.
func projectedScan(n *plan.Node) (*plan.Scan, []*expr.Expr) {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return op, n.Refs()
	case *plan.Project:
		scan, below := projectedScan(n.Inputs[0])
		if scan == nil {
			return nil, nil
		}
		columns := make([]*expr.Expr, len(op.Exprs))
		for i, e := range op.Exprs {
			columns[i] = e.Substitute(func(column *expr.Expr) *expr.Expr { return below[column.Index] })
		}
		return scan, columns
	default:
		return nil, nil
	}
}

func (b Binder) lookupJoin(e *syntax.Join, left, right scope, asOf syntax.Expr) (scope, error) {
	if e.Kind == syntax.RightJoin || e.Kind == syntax.FullJoin || e.On == nil {
		return left, diag.Errorf(e.Span(), diag.Invalid, "a lookup join is an inner or a LEFT JOIN with ON")
	}
	for _, table := range right.tables() {
		if slices.Contains(left.tables(), table) {
			return right, diag.Errorf(e.Right.Span(), diag.Invalid, "FROM has two tables named %q", table).Hintf("give one an alias, with AS")
		}
	}
	when, err := b.in("AS OF", left).expr(asOf)
	if err != nil {
		return left, err
	}
	if !isNow(when, left.node) {
		return left, diag.Errorf(asOf.Span(), diag.Invalid, "a database is looked up as it is now, but this is not the processing time").
			Hintf("write FOR SYSTEM_TIME AS OF PROCTIME(), or name a column that is declared AS PROCTIME()")
	}
	scan, columns := projectedScan(right.node)
	op := &plan.Lookup{Scan: scan, Columns: &plan.Project{Exprs: columns, Names: right.node.Names()}, Outer: e.Kind == syntax.LeftJoin}
	width := len(left.node.Columns)
	s := scope{node: plan.New(e.Span(), op, left.node)}
	s.addSide(left, 0, false)
	s.addSide(right, width, op.Outer)
	condition, err := b.in("the ON of a lookup join", s).condition(e.On)
	if err != nil {
		return s, err
	}
	values, keys := b.lookupKeys(condition, width, columns)
	if keys == nil {
		return s, diag.Errorf(e.On.Span(), diag.Invalid, "a lookup join needs an equality with a stored column of %s", scan.Table).
			Hintf("compare one, as it is, with a value of its own type; a DOUBLE cannot be a key")
	}
	input, places := left.node.Holding(values...)
	for k, key := range keys {
		op.Keys = append(op.Keys, plan.JoinKey{Columns: [2]int{places[k], key}})
	}
	op.Condition = condition.Shift(width, len(input.Columns)-width)
	s.node = plan.New(e.Span(), op, input).Without(width, len(input.Columns))
	return s, nil
}

// lookupKeys finds the equalities between a value of the left side and a stored
// column of the table. The condition is still tested, so a value may be rounded.
func (b Binder) lookupKeys(condition *expr.Expr, width int, columns []*expr.Expr) (values []*expr.Expr, keys []int) {
	for _, e := range condition.Conjuncts() {
		for side := 0; side < 2 && e.Op == expr.OpCall && e.Name == "="; side++ {
			key, value := e.Args[side].Unretyped(), e.Args[1-side]
			readsTable := slices.ContainsFunc(expr.Columns(value), func(c int) bool { return c >= width })
			if key.Op != expr.OpColumn || key.Index < width || readsTable || value.Volatile() {
				continue
			}
			stored := columns[key.Index-width].Unretyped()
			if stored.Op != expr.OpColumn || stored.Type.IsApproximate() || !types.StoredAlike(stored.Type, value.Type) {
				continue
			}
			var err error
			if value.Type.Scale != stored.Type.Scale {
				value, err = b.build.Cast(value, stored.Type.Optional())
			}
			if err == nil {
				values, keys = append(values, value), append(keys, stored.Index)
			}
		}
	}
	return values, keys
}

// isNow reports whether e, over the columns of n, is the processing time.
func isNow(e *expr.Expr, n *plan.Node) bool {
	if e = e.Unretyped(); e.Op != expr.OpColumn {
		return e.Name == "PROCTIME"
	}
	if op, ok := n.Op.(*plan.Project); ok {
		return isNow(op.Exprs[e.Index], n.Inputs[0])
	}
	switch n.Op.(type) {
	case *plan.Filter, *plan.Lookup, *plan.Normalize, *plan.Unnest, *plan.AssignWindows, *plan.Union:
		return e.Index < len(n.Inputs[0].Columns) && !slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return !isNow(e, input) })
	default:
		return false
	}
}
