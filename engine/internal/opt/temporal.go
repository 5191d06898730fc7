package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

const versionedView = "declare a PRIMARY KEY, or join a view that keeps ROW_NUMBER() OVER (PARTITION BY key ORDER BY event_time DESC) = 1"

// temporalJoin checks a join FOR SYSTEM_TIME AS OF, and finds the versions' time.
// It leaves as keys just those of the versions: any other equality tests the
// version in force, and must not search for another.
func temporalJoin(n *plan.Node, op plan.Join) (*plan.Node, error) {
	left, right := n.Inputs[plan.Left], n.Inputs[plan.Right]
	asOf := left.Columns[op.Times[plan.Left]]
	if asOf.Role == plan.ProcessingTime {
		return nil, diag.Errorf(n.Span, diag.Unsupported, "a temporal or lookup join in processing time is not supported").
			Hintf("use an event time, or leave out FOR SYSTEM_TIME AS OF to join the latest rows")
	}
	if err := needEventTime("a temporal join", n.Span, left, op.Times[plan.Left]); err != nil {
		return nil, err
	}
	key, err := versionKey(right)
	op.Times[plan.Right] = slices.IndexFunc(right.Columns, plan.Column.IsEventTime)
	switch at := op.Times[plan.Right]; {
	case err != nil:
		return nil, err
	case key == nil:
		return nil, diag.Errorf(n.Span, diag.Invalid, "the right side of a temporal join needs a key, to tell which row each version replaces").Hintf(versionedView)
	case at < 0:
		return nil, diag.Errorf(n.Span, diag.Invalid, "the right side of a temporal join needs an event time, to tell when each version starts").
			Hintf("give its table a WATERMARK, and pass that column on unchanged")
	case right.Columns[at].Type.Kind != asOf.Type.Kind:
		return nil, diag.Errorf(n.Span, diag.Type, "the event times of this temporal join are %s and %s", asOf.Type, right.Columns[at].Type).
			Hintf("declare both with one type")
	}
	var keys []plan.JoinKey
	for _, column := range key {
		at := slices.IndexFunc(op.Keys, func(k plan.JoinKey) bool { return k.Columns[plan.Right] == column })
		if at < 0 {
			return nil, diag.Errorf(n.Span, diag.Invalid, "a temporal join must match the whole key of its versions, but %q is left out", right.Columns[column].Name).
				Hintf("add an equality with it, in its own type, to ON")
		}
		keys = append(keys, op.Keys[at])
	}
	for _, k := range op.Keys {
		if slices.Contains(keys, k) {
			continue
		}
		operator := map[bool]string{false: "=", true: "IS NOT DISTINCT FROM"}[k.NullMatches]
		equal, err := expr.Builder{}.Apply(n.Span, operator, left.Ref(k.Columns[plan.Left]), right.Ref(k.Columns[plan.Right]).Shift(0, len(left.Columns)))
		if err != nil {
			return nil, err
		}
		op.Condition = expr.And(equal, op.Condition)
	}
	for k := range keys {
		keys[k].NullMatches = true // as in Flink, NULL is a key with versions like any other
	}
	op.Keys = keys
	return plan.New(n.Span, &op, left, right), nil
}

// versionKey returns the columns by which a row replaces an earlier one, or nil.
func versionKey(n *plan.Node) ([]int, error) {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return placesOf(op.Key, func(column int) int { return slices.Index(op.Read, column) }), nil
	case *plan.Once:
		return versionKey(n.Inputs[0])
	case *plan.Normalize:
		return op.Keys, nil
	case *plan.Rank:
		if op.Deduplicates(n.Inputs[0]) {
			return op.Partition, nil
		}
	case *plan.Filter:
		if n.Updating {
			return nil, diag.Errorf(n.Span, diag.Invalid, "a filter on the versions of a temporal join would leave older ones in force").Hintf("move it to the join's ON")
		}
		return versionKey(n.Inputs[0])
	case *plan.Project:
		key, err := versionKey(n.Inputs[0])
		return placesOf(key, op.PlaceOf), err
	}
	return nil, nil
}

// placesOf returns where each of columns has gone, or nil if one is lost.
func placesOf(columns []int, place func(column int) int) (places []int) {
	for _, c := range columns {
		if places = append(places, place(c)); place(c) < 0 {
			return nil
		}
	}
	return places
}
