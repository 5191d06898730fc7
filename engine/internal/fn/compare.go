package fn

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Comparable returns the type to which both sides of an equality are cast. Text
// is read as the date or time on the other side. Where two DECIMALs together
// need more than 38 digits, the cast makes NULL only of values that the other
// side cannot equal.
func Comparable(a, b types.Type) (types.Type, bool) {
	t, ok := comparableType(a, b)
	return t.WithNullable(!a.NotNull || !b.NotNull), ok
}

func comparableType(a, b types.Type) (types.Type, bool) {
	switch {
	case a.Kind == types.KindRecord || b.Kind == types.KindRecord:
		return types.Type{}, false
	case a.IsText() && isMoment(b), a.Kind == types.KindDate && b.IsTimestamp():
		return b, true
	case b.IsText() && isMoment(a), b.Kind == types.KindDate && a.IsTimestamp():
		return a, true
	case a.Kind == b.Kind && len(a.Fields) == len(b.Fields) && len(a.Fields) > 0:
		a.Fields = slices.Clone(a.Fields)
		for k, f := range a.Fields {
			var ok bool
			if a.Fields[k].Type, ok = Comparable(f.Type, b.Fields[k].Type); !ok {
				return types.Type{}, false
			}
		}
		return a, true
	}
	t, ok := types.Common(a, b)
	if t.Kind == types.KindDecimal {
		t.Scale = max(a.Scale, b.Scale)
	}
	return t, ok
}

// outcomes is the set of results of comparing two values that an operator accepts.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unequal = less | greater
)

// has reports whether the set holds an order of -1, 0 or 1.
func (o outcomes) has(order int) bool { return o>>uint(order+1)&1 != 0 }

func (o outcomes) isOrdering() bool { return o != equal && o != unequal }

func comparisonOperators() []*Scalar {
	return []*Scalar{
		operator("=", "a = b", "Tells whether two values are equal. It is NULL if either is.", Example{"1 = 1.0", "TRUE"}, bindComparison(equal)),
		operator("<>", "a <> b", "Tells whether two values differ. It is NULL if either is.", Example{"'a' <> 'A'", "TRUE"}, bindComparison(unequal)),
		operator("<", "a < b", "Tells whether a is less than b. Texts are ordered by character code.", Example{"'Z' < 'a'", "TRUE"}, bindComparison(less)),
		operator("<=", "a <= b", "Tells whether a is at most b.", Example{"2 <= 2", "TRUE"}, bindComparison(less|equal)),
		operator(">", "a > b", "Tells whether a is greater than b.", Example{"DATE '2024-01-01' > '2023-12-31'", "TRUE"}, bindComparison(greater)),
		operator(">=", "a >= b", "Tells whether a is at least b.", Example{"1 >= 2", "FALSE"}, bindComparison(greater|equal)),
		operator("IS DISTINCT FROM", "a IS DISTINCT FROM b", "Is like <>, but takes NULL as a value like any other.",
			Example{"1 IS DISTINCT FROM NULL", "TRUE"}, bindDistinct(unequal)),
		operator("IS NOT DISTINCT FROM", "a IS NOT DISTINCT FROM b", "Is like =, but takes NULL as a value like any other.",
			Example{"NULL IS NOT DISTINCT FROM NULL", "TRUE"}, bindDistinct(equal)),
		operator("IN", "x IN (a, b, ...)", "Tells whether x equals a value in the list. If none does and one is NULL, it is NULL.",
			Example{"2 IN (1, 2, 3)", "TRUE"}, takes(anything, repeated(anything)).gives(types.Boolean).seeingNulls().with(bindIn)),
		function("GREATEST(a, b, ...)", "Gives the largest of the values, or NULL if any is.",
			Example{"GREATEST(1, 3, 2)", "3"}, bindExtreme(greater)),
		function("LEAST(a, b, ...)", "Gives the smallest of the values, or NULL if any is.",
			Example{"LEAST('b', 'a')", "a"}, bindExtreme(less)),
	}
}

func bindComparison(want outcomes) binder {
	return takes(anything, anything).gives(types.Boolean).with(func(c *Call, b *Binding) error {
		err := bindCompared(want, c, b)
		if err == nil && want != unequal && isTuple(c.values()[0].Type, c.values()[1].Type) {
			b.Result, b.NewKernel = types.Boolean, compareTuples(want)
		}
		return err
	})
}

// bindCompared binds a comparison of two values that are not NULL.
func bindCompared(want outcomes, c *Call, b *Binding) error {
	x, y := b.Params[0], b.Params[1]
	common, err := comparisonType(want, c, x, y)
	switch {
	case err != nil:
		return err
	case common.Kind == types.KindDecimal && x.IsNumeric() && y.IsNumeric() && common.Precision-common.Scale < max(wholeDigits(x), wholeDigits(y)):
		b.Params[0], b.Params[1] = x.AsDecimal(), y.AsDecimal()
		b.NewKernel = eachRow(func(r *row) { r.setBool(want.has(decimal.CompareScaled(r.dec(0), x.Scale, r.dec(1), y.Scale))) })
	case common.IsTimestamp() && common.TicksPerSecond() == 1e9 && isDated(x) && isDated(y) && x.TicksPerSecond() != y.TicksPerSecond():
		// The coarser side may hold years that nanoseconds do not reach.
		x.Kind, y.Kind = common.Kind, common.Kind
		b.Params[0], b.Params[1] = x, y
		b.NewKernel = eachRow(func(r *row) { r.setBool(want.has(datetime.ToTime(x, r.int(0)).Compare(datetime.ToTime(y, r.int(1))))) })
	default:
		b.Params[0], b.Params[1], b.NewKernel = common, common, comparisonKernel(want, common)
	}
	return nil
}

func wholeDigits(t types.Type) int { return t.AsDecimal().Precision - t.Scale }

func comparisonType(want outcomes, c *Call, x, y types.Type) (types.Type, error) {
	common, ok := Comparable(x, y)
	switch {
	case ok && want.isOrdering() && !isOrdered(common):
		return common, diag.Errorf(c.Span, diag.Type, "%s values have no order", common).Hintf("compare them with = or <>")
	case ok:
		return common, nil
	// Flink reads text as a number for an ordering, but not for an equality.
	case want.isOrdering() && x.IsText() && y.IsNumeric():
		return y, nil
	case want.isOrdering() && y.IsText() && x.IsNumeric():
		return x, nil
	}
	return common, diag.Errorf(c.Span, diag.Type, "cannot compare %s with %s", x, y).Hintf("CAST one side to the type of the other")
}

func isOrdered(t types.Type) bool {
	return !isMap(t) && t.Kind != types.KindMultiset && t.Kind != types.KindRecord &&
		!slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !isOrdered(f.Type) })
}

func comparisonKernel(want outcomes, t types.Type) func() Kernel {
	switch storage := t.Storage(); {
	case storage == types.StoreInt:
		return compareOrdered[int64](want)
	case storage == types.StoreFloat:
		return compareOrdered[float64](want)
	case storage == types.StoreString:
		return compareOrdered[string](want)
	case storage == types.StoreDecimal:
		return compareDecimals(want)
	case want.isOrdering():
		return eachRow(func(r *row) { r.setBool(want.has(batch.Compare(r.Args[0], r.i, r.Args[1], r.i))) })
	default:
		return eachRow(func(r *row) { r.setBool(same(r.Args[0], r.i, r.Args[1], r.i) == (want == equal)) })
	}
}

func compareOrdered[T int64 | float64 | string](want outcomes) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, y, z := batch.Values[T](in.Args[0]), batch.Values[T](in.Args[1]), out.Bools
		if want == greater || want == greater|equal {
			x, y = y, x
		}
		if from, to, ok := batch.Stretch(in.Rows); ok {
			compareAll(want, x[from:to], y[from:to], z[from:to])
		} else {
			compareRows(want, x, y, z, in.Rows)
		}
	})
}

// compareRows and compareAll take the sides of > and >= swapped.
func compareRows[T int64 | float64 | string](want outcomes, x, y []T, z []bool, rows []int32) {
	switch want {
	case equal:
		for _, i := range rows {
			z[i] = x[i] == y[i]
		}
	case unequal:
		for _, i := range rows {
			z[i] = x[i] != y[i]
		}
	case less, greater:
		for _, i := range rows {
			z[i] = x[i] < y[i]
		}
	default:
		for _, i := range rows {
			z[i] = x[i] <= y[i]
		}
	}
}

// compareAll needs no list of rows, and so no check of bounds.
func compareAll[T int64 | float64 | string](want outcomes, x, y []T, z []bool) {
	x, y = x[:len(z)], y[:len(z)]
	switch want {
	case equal:
		for i := range z {
			z[i] = x[i] == y[i]
		}
	case unequal:
		for i := range z {
			z[i] = x[i] != y[i]
		}
	case less, greater:
		for i := range z {
			z[i] = x[i] < y[i]
		}
	default:
		for i := range z {
			z[i] = x[i] <= y[i]
		}
	}
}

func compareDecimals(want outcomes) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, y, z := in.Args[0].Decimals, in.Args[1].Decimals, out.Bools
		if want == greater || want == less|equal {
			x, y = y, x
		}
		negated := want != equal && want != less && want != greater
		if !want.isOrdering() {
			for _, i := range in.Rows {
				z[i] = (x[i] == y[i]) != negated
			}
			return
		}
		for _, i := range in.Rows {
			z[i] = x[i].Less(y[i]) != negated
		}
	})
}

// same reports whether two values of one type are equal. NULL equals NULL, and
// the order of a map's entries does not count.
func same(a *batch.Vector, i int, b *batch.Vector, j int) bool {
	if len(a.Children) == 0 || a.IsNull(i) || b.IsNull(j) {
		return batch.Compare(a, i, b, j) == 0
	}
	if a.Type.Storage() == types.StoreRow {
		return sameParts(a, i, b, j)
	}
	xs, ys := a.Lists[i].Rows(), b.Lists[j].Rows()
	if isArray(a.Type) {
		return slices.EqualFunc(xs, ys, func(x, y int32) bool { return sameParts(a, int(x), b, int(y)) })
	}
	return len(xs) == len(ys) && !slices.ContainsFunc(xs, func(x int32) bool {
		return !slices.ContainsFunc(ys, func(y int32) bool { return sameParts(a, int(x), b, int(y)) })
	})
}

func sameParts(a *batch.Vector, i int, b *batch.Vector, j int) bool {
	for k := range a.Children {
		if !same(a.Children[k], i, b.Children[k], j) {
			return false
		}
	}
	return true
}

// isTuple reports whether both sides are rows written out, as in (a, b) = (1, 2).
// Their fields are compared one by one, so that a NULL among them is unknown,
// except to <>, for which Flink takes it as a value.
func isTuple(x, y types.Type) bool {
	isWritten := func(t types.Type) bool {
		return t.Kind == types.KindRow && len(t.Fields) > 0 && t.Fields[0].Name == rowFieldName(0)
	}
	return isWritten(x) && isWritten(y)
}

func compareTuples(want outcomes) func() Kernel {
	return eachRow(func(r *row) {
		order, known := tupleOrder(r.Args[0], r.Args[1], r.i, want.isOrdering())
		if r.setBool(want.has(order)); !known {
			r.setNull()
		}
	})
}

// tupleOrder compares two rows. Unless ordering is set, it tells only whether
// they are equal, which a field after a NULL can still settle.
func tupleOrder(a, b *batch.Vector, i int, ordering bool) (order int, known bool) {
	known = true
	for k, x := range a.Children {
		switch y := b.Children[k]; {
		case x.IsNull(i) || y.IsNull(i):
			if known = false; ordering {
				return 0, false
			}
		case !same(x, i, y, i):
			return cmp.Or(batch.Compare(x, i, y, i), 1), true
		}
	}
	return 0, known
}

func bindDistinct(want outcomes) binder {
	return takes(anything, anything).gives(types.Boolean).seeingNulls().with(func(c *Call, b *Binding) error {
		err := bindCompared(want, c, b)
		compareValues := b.NewKernel
		b.NewKernel = func() Kernel {
			kernel, present := compareValues(), new(Input)
			return func(in *Input, out *batch.Vector) error {
				present.Args, present.Rows = in.Args, present.Rows[:0]
				for _, i := range in.Rows {
					if xIsNull, yIsNull := in.Args[0].IsNull(int(i)), in.Args[1].IsNull(int(i)); xIsNull || yIsNull {
						out.Bools[i] = (xIsNull == yIsNull) == (want == equal)
					} else {
						present.Rows = append(present.Rows, i)
					}
				}
				return kernel(present, out)
			}
		}
		return err
	})
}

var anOrdered = param{what: "a value that has an order", accepts: isOrdered}

func bindExtreme(want outcomes) binder {
	return takes(anOrdered, repeated(anOrdered)).with(func(c *Call, b *Binding) (err error) {
		b.Result, err = c.unify(c.values(), types.Common)
		b.Params = slices.Repeat([]types.Type{b.Result}, len(b.Params))
		b.NewKernel = eachRow(func(r *row) {
			best := r.Args[0]
			for _, other := range r.Args[1:] {
				if want.has(batch.Compare(other, r.i, best, r.i)) {
					best = other
				}
			}
			r.out.Set(r.i, best, r.i)
		})
		return err
	})
}
