package flinksql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// groupingSets is an aggregate over several sets of keys. A plan repeats each row
// for every set, and groups by the set's number as its last key.
type groupingSets struct {
	// rows has the aggregate's input without the repeats: each key is as it was
	// before a set could lack it.
	rows *plan.Node
	// has tells, by set and key, whether the set has the key.
	has [][]bool
}

// groupingSetsOf recognises such an aggregate, unless a set comes twice.
func groupingSetsOf(n *plan.Node, op *plan.Aggregate) (sets groupingSets, ok bool) {
	repeated, values := belowProjections(n.Inputs[0])
	if unnest, ok := repeated.Op.(*plan.Unnest); !ok || *unnest != (plan.Unnest{}) || len(op.Keys) < 2 {
		return sets, false
	}
	source, given := belowProjections(repeated.Inputs[0])
	number, keys := len(given)-1, op.Keys[:len(op.Keys)-1]
	isNumber := func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Index == number }
	if len(repeated.Columns) != len(given) || !isNumber(values[op.Keys[len(keys)]]) || !countsUp(given[number]) {
		return sets, false
	}
	values[op.Keys[len(keys)]] = intLiteral(0)
	sets.has = make([][]bool, given[number].Value.Lists[0].Len())
	for _, key := range keys {
		has := slices.Repeat([]bool{true}, len(sets.has))
		if e := values[key]; e.Op == expr.OpCase && len(e.Args) == 3 && isNull(e.Args[2]) {
			if test := e.Args[0]; test.Name == "ITEM" && isLiteral(test.Args[0]) && isNumber(test.Args[1]) {
				has, values[key] = test.Args[0].Value.Children[0].Bools, e.Args[1]
			}
		}
		for set := range min(len(has), len(sets.has)) {
			sets.has[set] = append(sets.has[set], has[set])
		}
	}
	numbers := map[string]bool{}
	for _, has := range sets.has {
		if numbers[fmt.Sprint(has)] = true; len(has) != len(keys) {
			return sets, false
		}
	}
	if len(numbers) < len(sets.has) || len(keys) > 62 || slices.Contains(expr.Columns(values...), number) {
		return sets, false
	}
	project := &plan.Project{Names: n.Inputs[0].Names()}
	for _, value := range values {
		project.Exprs = append(project.Exprs, over(given, value))
	}
	for _, key := range keys {
		project.Names[key] = project.Exprs[key].Format(source.Names())
	}
	sets.rows = plan.New(n.Span, project, source)
	return sets, !slices.ContainsFunc(project.Exprs, (*expr.Expr).Volatile)
}

// belowProjections returns the first step beneath n that is no projection, and n's
// columns in terms of it.
func belowProjections(n *plan.Node) (*plan.Node, []*expr.Expr) {
	op, ok := n.Op.(*plan.Project)
	if !ok || op.EventTime != "" {
		return n, n.Refs()
	}
	below, columns := belowProjections(n.Inputs[0])
	values := make([]*expr.Expr, len(op.Exprs))
	for i, e := range op.Exprs {
		values[i] = over(columns, e)
	}
	return below, values
}

// countsUp reports whether e is the constant ARRAY[1, 2, ...].
func countsUp(e *expr.Expr) bool {
	if !isLiteral(e) || e.Value.IsNull(0) || !e.Type.Same(types.Array(types.Int)) || e.Value.Children[0].MayHaveNulls() {
		return false
	}
	for i, n := range e.Value.Children[0].Ints {
		if n != int64(i+1) {
			return false
		}
	}
	return e.Value.Lists[0].Len() > 1
}

func (q *query) groupingSets(n *plan.Node, op *plan.Aggregate, sets groupingSets) *block {
	keys := op.Keys[:len(op.Keys)-1]
	b := q.named(sets.rows)
	if len(distinctValues(b.pick(keys))) < len(keys) {
		b = q.wrap(b)
	}
	b = q.grouped(b, keys, op, func(keys []*expr.Expr) string {
		lists := make([]string, len(sets.has))
		for set, has := range sets.has {
			var members []*expr.Expr
			for k, key := range keys {
				if has[k] {
					members = append(members, key)
				}
			}
			lists[set] = "(" + strings.Join(q.list(members), ", ") + ")"
		}
		return "GROUP BY GROUPING SETS (" + strings.Join(lists, ", ") + ")"
	})
	values := slices.Clone(b.columns[:len(keys)])
	for k, value := range values {
		b.columns[k] = value.At(n.Span)
		b.columns[k].Type = n.Columns[k].Type
	}
	number := written(types.Int.Required(), func() string { return q.setNumber(values, sets.has) })
	b.columns = slices.Insert(b.columns, len(keys), number)
	return b
}

// setNumber writes the number of a group's set, from 1.
func (q *query) setNumber(keys []*expr.Expr, sets [][]bool) string {
	var whens strings.Builder
	for set, has := range sets[:len(sets)-1] {
		id := 0
		for _, isThere := range has {
			if id <<= 1; !isThere {
				id++
			}
		}
		fmt.Fprintf(&whens, " WHEN %d THEN %d", id, set+1)
	}
	return fmt.Sprintf("CASE GROUPING_ID(%s)%s ELSE %d END", strings.Join(q.list(keys), ", "), &whens, len(sets))
}
