package bind

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// maxSets is how many grouping sets a query may have: those of a CUBE of 12.
const maxSets = 1 << 12

// keySet lists keys of an aggregation, ascending.
type keySet []int

func (s keySet) with(other keySet) keySet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, other))))
}

// setsOfAll returns each way to combine one grouping set of every item.
func (b exprBinder) setsOfAll(items []syntax.Expr, groups *aggregation) ([]keySet, error) {
	sets := []keySet{nil}
	for _, item := range items {
		more, err := b.setsOf(item, groups)
		if err != nil {
			return nil, err
		}
		if sets, err = combineSets(item, sets, more); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func combineSets(at syntax.Node, sets, more []keySet) (combined []keySet, err error) {
	if len(sets)*len(more) > maxSets {
		return nil, diag.Errorf(at.Span(), diag.Invalid, "this makes over %d grouping sets", maxSets).
			Hintf("list those that you need with GROUPING SETS")
	}
	for _, set := range sets {
		for _, other := range more {
			combined = append(combined, set.with(other))
		}
	}
	return combined, nil
}

func (b exprBinder) setsOf(item syntax.Expr, groups *aggregation) (sets []keySet, err error) {
	call, ok := item.(*syntax.Call)
	switch {
	case ok && call.Name == "ROW" && call.Func == nil:
		return b.setsOfAll(call.Args, groups)
	case ok && slices.Contains([]string{"TUMBLE", "HOP", "SESSION"}, call.Name):
		keys, err := b.groupWindowKeys(call, groups)
		return []keySet{keys}, err
	case ok && call.Name == "GROUPING SETS":
		for _, arg := range call.Args {
			more, err := b.setsOf(arg, groups)
			if err != nil {
				return nil, err
			}
			sets = append(sets, more...)
		}
		return sets, nil
	case ok && (call.Name == "ROLLUP" || call.Name == "CUBE"):
		return b.subtotals(call, groups)
	}
	key, err := b.groupKey(item, groups)
	if err != nil {
		return nil, err
	}
	return []keySet{{intern(&groups.keys, key)}}, nil
}

// subtotals returns the sets of a ROLLUP or a CUBE, the fullest first.
func (b exprBinder) subtotals(call *syntax.Call, groups *aggregation) ([]keySet, error) {
	sets := []keySet{nil}
	for _, arg := range call.Args {
		unit, err := b.setsOf(arg, groups)
		switch {
		case err != nil:
		case len(unit) != 1:
			err = diag.Errorf(arg.Span(), diag.Invalid, "%s takes columns, not sets of them", call.Name).Hintf("use GROUPING SETS")
		case call.Name == "CUBE":
			sets, err = combineSets(call, sets, []keySet{unit[0], nil})
		default:
			sets = slices.Insert(sets, 0, sets[0].with(unit[0]))
		}
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// repeatForSets emits each row of n once for every set. It returns the keys,
// each NULL in the sets that lack it, followed by the number of the set.
func (b Binder) repeatForSets(span diag.Span, n *plan.Node, keys []*expr.Expr, sets []keySet) (*plan.Node, []*expr.Expr, error) {
	n, columns := n.Holding(keys...)
	numbers := bySet(sets, types.Int, func(set int) any { return int64(set + 1) })
	n = plan.New(span, &plan.Unnest{}, n.Computing(append(n.Refs(), numbers)...))
	n = n.Renamed(append(n.Names()[:len(n.Columns)-1], "grouping_set"))
	set := n.Ref(len(n.Columns) - 1)
	for k, column := range columns {
		lacks := func(set keySet) bool { return !slices.Contains(set, k) }
		if keys[k] = n.Ref(column); !slices.ContainsFunc(sets, lacks) {
			continue
		}
		has, err := b.build.Apply(span, "ITEM", bySet(sets, types.Boolean, func(set int) any { return !lacks(sets[set]) }), set)
		if err != nil {
			return nil, nil, err
		}
		if keys[k], err = b.build.Case(span, []*expr.Expr{has}, []*expr.Expr{keys[k], expr.Null(keys[k].Type)}); err != nil {
			return nil, nil, err
		}
	}
	return n, append(keys, set), nil
}

// bySet returns a constant ARRAY with an element for each set.
func bySet(sets []keySet, t types.Type, element func(set int) any) *expr.Expr {
	elements := make([]any, len(sets))
	for set := range sets {
		elements[set] = element(set)
	}
	return expr.Literal(batch.Of(types.Array(t).Required(), elements))
}

var groupingFunctions = []Function{
	{
		Name: "GROUPING", Usage: "GROUPING(key, ...)",
		Doc:     "Gives a bit for each key, the first the highest. It is 1 if the row is a subtotal over that key.",
		Example: fn.Example{SQL: "GROUPING(n) FROM (VALUES (1)) AS t(n) GROUP BY ROLLUP (n) HAVING n IS NULL", Want: "1"},
	},
	{
		Name: "GROUPING_ID", Usage: "GROUPING_ID(key, ...)", Doc: "Is GROUPING.",
		Example: fn.Example{SQL: "GROUPING_ID(a, b) FROM (VALUES (1, 2)) AS t(a, b) GROUP BY CUBE (a, b) HAVING a IS NULL AND b = 2", Want: "2"},
	},
	{
		Name: "GROUP_ID", Usage: "GROUP_ID()", Doc: "Numbers the repeats of a grouping set, from 0.",
		Example: fn.Example{SQL: "GROUP_ID() FROM (VALUES (1)) AS t(n) GROUP BY n", Want: "0"},
	},
}

// groupingCall is a pending GROUPING of its arguments, or GROUP_ID if it has none.
type groupingCall struct{ name string }

func (b exprBinder) grouping(call *syntax.Call) (*expr.Expr, error) {
	if b.aggregates == nil {
		return nil, b.misplaced(call, call.Name)
	}
	if err := checkPlainCall(call); err != nil {
		return nil, err
	}
	b.aliasesFirst = false
	args, err := b.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	if (len(args) == 0) != (call.Name == "GROUP_ID") || len(args) >= 64 {
		return nil, wrongArgs(call, args).Hintf("write GROUPING(key, ...) or GROUP_ID()")
	}
	b.aggregates.asksForSets = true
	return pending(call, &groupingCall{call.Name}, types.BigInt.Required(), args), nil
}

// groupingValue computes a pending GROUPING from the number of a group's set.
func (b Binder) groupingValue(e *expr.Expr, a *aggregation, groups *plan.Node) (*expr.Expr, error) {
	values := make([]int64, len(a.sets))
	for _, arg := range e.Args {
		key := slices.IndexFunc(a.keys, arg.Equal)
		if key < 0 {
			return nil, diag.Errorf(arg.Span, diag.Invalid, "%s takes only what rows are grouped by", e.Owner.(*groupingCall).name).
				Hintf("add this to GROUP BY")
		}
		for s, set := range a.sets {
			if values[s] <<= 1; !slices.Contains(set, key) {
				values[s]++
			}
		}
	}
	if len(e.Args) == 0 {
		seen := map[string]int64{}
		for s, set := range a.sets {
			values[s] = seen[fmt.Sprint(set)]
			seen[fmt.Sprint(set)]++
		}
	}
	if len(values) == 1 {
		return expr.BigInt(values[0]).At(e.Span), nil
	}
	value, err := b.build.Apply(e.Span, "ITEM", bySet(a.sets, types.BigInt, func(set int) any { return values[set] }), groups.Ref(len(a.keys)))
	if err == nil {
		value.Type = e.Type // every set has a value
	}
	return value, err
}
