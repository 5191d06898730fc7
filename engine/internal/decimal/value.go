// Package decimal computes with the unscaled values of DECIMAL columns.
package decimal

import (
	"cmp"
	"math/bits"
)

// Value is a signed 128-bit integer: a DECIMAL without its point. The scale
// belongs to the column's type.
type Value struct {
	Hi int64
	Lo uint64
}

// FromInt64 returns the unscaled value n.
func FromInt64(n int64) Value { return Value{Hi: n >> 63, Lo: uint64(n)} }

// Compare orders two values of one scale.
func (v Value) Compare(w Value) int {
	if v.Hi != w.Hi {
		return cmp.Compare(v.Hi, w.Hi)
	}
	return cmp.Compare(v.Lo, w.Lo)
}

// Neg returns -v.
func (v Value) Neg() Value {
	lo, borrow := bits.Sub64(0, v.Lo, 0)
	return Value{Hi: -v.Hi - int64(borrow), Lo: lo}
}
