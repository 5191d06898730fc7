package opt

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// sameStep reports whether two steps of one name do the same to inputs of the same classes.
func sameStep(a, b *plan.Node) bool {
	if a.HasRecords() || b.HasRecords() || reflect.TypeOf(a.Op) != reflect.TypeOf(b.Op) {
		return a == b
	}
	if !slices.EqualFunc(a.Inputs, b.Inputs, sameColumns) || !slices.EqualFunc(a.Exprs(), b.Exprs(), sameValue) {
		return isOnce(a) && a.Op.(*plan.Once).Of == b.Op.(*plan.Once).Of
	}
	switch x := a.Op.(type) {
	case *plan.Scan:
		return sameSource(x, b.Op.(*plan.Scan))
	case *plan.Once:
		return x.Of == b.Op.(*plan.Once).Of
	case *plan.Filter, *plan.Project, *plan.Union:
		return sameColumns(a, b)
	case *plan.Aggregate:
		y := b.Op.(*plan.Aggregate)
		return slices.Equal(x.Keys, y.Keys) && x.TTL == y.TTL && slices.EqualFunc(x.Calls, y.Calls, sameCall)
	case *plan.Join:
		left, right := *x, *b.Op.(*plan.Join)
		left.Condition, right.Condition = nil, nil
		return reflect.DeepEqual(left, right)
	case *plan.Sort, *plan.Rank, *plan.Unnest, *plan.Normalize:
		return reflect.DeepEqual(a.Op, b.Op)
	case *plan.AssignWindows:
		y := b.Op.(*plan.AssignWindows)
		return x.Window == y.Window && x.Time == y.Time && slices.Equal(x.Partition, y.Partition)
	case *plan.Sink:
		return false
	default:
		return a.Op == b.Op
	}
}

func sameColumns(a, b *plan.Node) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y plan.Column) bool {
		return x.Name == y.Name && x.Role == y.Role && x.Window == y.Window && x.Type.Same(y.Type) && x.Type.NotNull == y.Type.NotNull
	})
}

// sameValue keeps apart two calls of RAND(), which are only written alike.
func sameValue(a, b *expr.Expr) bool { return a.Equal(b) && !a.Volatile() }

func sameCall(a, b agg.Call) bool {
	return a.Same(b) && !a.Binding.Serial && a.Binding.Result.Same(b.Binding.Result)
}

func sameSource(a, b *plan.Scan) bool {
	return a.Origin == b.Origin && a.Traits == b.Traits && conditionsOf(a) == conditionsOf(b) && watermarkOf(a) == watermarkOf(b)
}

func watermarkOf(scan *plan.Scan) string {
	if scan.Watermark == nil {
		return ""
	}
	names := make([]string, len(scan.Read))
	for i, c := range scan.Read {
		names[i] = scan.Physical[c].Name
	}
	return scan.Watermark.Time.Format(names) + ", " + scan.Watermark.Mark.Format(names)
}
