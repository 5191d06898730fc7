package batch

import (
	"cmp"
	"math"
	"strings"

	"github.com/runnel/runnel/engine/internal/types"
)

// Compare orders position i of a and position j of b, which have one type, as
// ORDER BY does. NULL is the smallest value and equals NULL.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return CompareBools(bNull, aNull)
	}
	switch a.Type.Storage() {
	case types.StoreBool:
		return CompareBools(a.Bools[i], b.Bools[j])
	case types.StoreInt:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	case types.StoreFloat:
		return CompareFloats(a.Floats[i], b.Floats[j])
	case types.StoreDecimal:
		return a.Decimals[i].Compare(b.Decimals[j])
	case types.StoreString:
		return strings.Compare(a.Strings[i], b.Strings[j])
	case types.StoreRow:
		return CompareRows(a.Children, i, b.Children, j)
	case types.StoreList:
		x, y := a.Lists[i], b.Lists[j]
		for k := range min(x.Len(), y.Len()) {
			if order := CompareRows(a.Children, int(x.Start)+k, b.Children, int(y.Start)+k); order != 0 {
				return order
			}
		}
		return cmp.Compare(x.Len(), y.Len())
	default:
		panic("batch: Go records have no order")
	}
}

// CompareRows compares row i of a with row j of b, column by column.
func CompareRows(a []*Vector, i int, b []*Vector, j int) int {
	for c := range a {
		if order := Compare(a[c], i, b[c], j); order != 0 {
			return order
		}
	}
	return 0
}

// CompareFloats orders floats totally: NaN is the largest, as in Java.
func CompareFloats(x, y float64) int {
	if math.IsNaN(x) || math.IsNaN(y) {
		return CompareBools(math.IsNaN(x), math.IsNaN(y))
	}
	return cmp.Compare(x, y)
}

// CompareBools puts false before true.
func CompareBools(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return 1
	default:
		return -1
	}
}
