package bind

import (
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// asUnnest takes apart UNNEST(...) [AS alias [(columns)]].
func (b Binder) asUnnest(e syntax.TableExpr) (*syntax.Unnest, syntax.Aliased, bool) {
	var alias syntax.Aliased
	if aliased, ok := e.(*syntax.Aliased); ok {
		alias, e = *aliased, aliased.Table
	}
	unnest, ok := b.functionAsUnnest(e).(*syntax.Unnest)
	return unnest, alias, ok
}

// joinUnnest binds a join whose right side is an UNNEST of the left's columns.
func (b Binder) joinUnnest(e *syntax.Join, left scope, unnest *syntax.Unnest, alias syntax.Aliased) (scope, error) {
	if e.Natural || e.Using != nil || e.Kind == syntax.RightJoin || e.Kind == syntax.FullJoin {
		return left, unsupported(e, "this join with UNNEST").Hintf("use CROSS JOIN, or LEFT JOIN ... ON TRUE")
	}
	s, err := b.unnest(left, unnest, alias, e.Kind == syntax.LeftJoin)
	if err != nil || e.On == nil {
		return s, err
	}
	condition, err := b.inQuery("ON", s).condition(e.On)
	switch {
	case err != nil || len(condition.Conjuncts()) == 0:
		return s, err
	case e.Kind == syntax.LeftJoin:
		s.node, err = b.unnestWhere(left.node, s.node, condition)
	default:
		s.node, err = b.filter(s.node, condition)
	}
	return s, err
}

// unnestWhere joins left with those of its elements that meet a condition, and
// pads a row that has none. Unnested is the outer Unnest of left.
func (b Binder) unnestWhere(left, unnested *plan.Node, condition *expr.Expr) (*plan.Node, error) {
	width, op := len(left.Columns), *unnested.Op.(*plan.Unnest)
	op.Outer = false
	elements := plan.New(unnested.Span, &op, unnested.Inputs[0].With(left.Distinct(unnested.Span)))
	elements, err := b.filter(elements, condition)
	if err != nil {
		return nil, err
	}
	join := &plan.Join{Outer: [2]bool{plan.Left: true}, Keys: paramKeys(plan.Leading(width)), Condition: expr.And()}
	return plan.New(unnested.Span, join, left, elements).Without(width, 2*width), nil
}

func (b Binder) unnest(left scope, e *syntax.Unnest, alias syntax.Aliased, outer bool) (scope, error) {
	if len(e.Args) != 1 {
		return left, unsupported(e, "UNNEST of several collections")
	}
	collection, err := b.in("UNNEST", left).collection(e.Args[0])
	if err != nil {
		return left, err
	}
	if collection.Type.Storage() != types.StoreList {
		return left, diag.Errorf(collection.Span, diag.Type, "UNNEST needs an ARRAY or a MAP, but this is %s", collection.Type).
			Hintf("SPLIT(text, ' ') makes an ARRAY of text")
	}
	names := left.node.Names()
	input := &plan.Project{Exprs: append(left.node.Refs(), collection), Names: append(names, collection.Format(names))}
	s := scope{node: plan.New(e.Span(), &plan.Unnest{Outer: outer, Ordinality: e.Ordinality}, plan.New(e.Span(), input, left.node))}
	added := scopeOf(s.node, alias.Alias.Name).columns[len(names):]
	switch {
	case len(alias.Columns) > 0:
		if err := checkColumnList(alias.Columns, len(added)); err != nil {
			return s, err
		}
		for i, name := range alias.Columns {
			added[i].name = name.Name
		}
	case len(added) == 1 && added[0].name == "f0" && alias.Alias.Name != "":
		added[0].name = alias.Alias.Name
	}
	s.columns = append(append(s.columns, left.columns...), added...)
	return s, nil
}
