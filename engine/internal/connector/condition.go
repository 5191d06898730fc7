package connector

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
)

// Skipper is a source that can read less if it knows which rows are wanted.
type Skipper interface {
	// SkipsBy reports whether conditions on a column are of any use.
	SkipsBy(column int) bool
}

// Condition is a test that every wanted row passes. It is only a hint: a source
// may give rows that fail it, because the query's filter still runs.
type Condition struct {
	// Column counts among all of the source's columns, not those of the scan.
	Column int
	Test   Test
	// Values holds one constant for a comparison, and any number for In. None is
	// NULL or NaN. They are stored as the column is, but their type may be wider.
	Values *batch.Vector
}

// Test is how a condition compares its column, spelt as in SQL.
type Test string

// The tests.
const (
	Equal          Test = "="
	NotEqual       Test = "<>"
	Less           Test = "<"
	LessOrEqual    Test = "<="
	Greater        Test = ">"
	GreaterOrEqual Test = ">="
	In             Test = "IN"
	IsNull         Test = "IS NULL"
	IsNotNull      Test = "IS NOT NULL"
)

// Bounds is what is known of a column within some rows. The zero Bounds knows nothing.
type Bounds struct {
	// Least and Greatest each hold one value, or are nil. No value lies beyond
	// them, but for NaN.
	Least, Greatest  *batch.Vector
	NoNulls, AllNull bool
}

// BoundsOf returns the bounds of rows that all have the one value of v.
func BoundsOf(v *batch.Vector) Bounds {
	if v.IsNull(0) {
		return Bounds{AllNull: true}
	}
	return Bounds{Least: v, Greatest: v, NoNulls: true}
}

// MayHold reports whether a row within the bounds could pass.
func (c Condition) MayHold(b Bounds) bool {
	switch {
	case c.Test == IsNull:
		return !b.NoNulls
	case b.AllNull:
		return false
	case c.Test == IsNotNull || b.Least == nil || b.Greatest == nil:
		return true
	}
	return slices.ContainsFunc(batch.All(c.Values.Len()), func(i int32) bool {
		least, greatest := batch.Compare(b.Least, 0, c.Values, int(i)), batch.Compare(b.Greatest, 0, c.Values, int(i))
		switch c.Test {
		case NotEqual:
			return least != 0 || greatest != 0 || c.Values.Type.IsApproximate() // NaN differs from everything
		case Less:
			return least < 0
		case LessOrEqual:
			return least <= 0
		case Greater:
			return greatest > 0
		case GreaterOrEqual:
			return greatest >= 0
		default:
			return least <= 0 && greatest >= 0
		}
	})
}
