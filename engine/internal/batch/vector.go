// Package batch holds rows as columns, the form in which operators pass them.
package batch

import (
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// Vector is one column. Only the slice that its type's storage names is in
// use. The value at a NULL or unselected position means nothing.
type Vector struct {
	Type types.Type

	Bools    []bool
	Ints     []int64
	Floats   []float64
	Decimals []decimal.Value
	// Strings are ordinary immutable strings, never views of a reused buffer.
	// They may share a large block, so lasting state keeps copies of them.
	Strings []string
	// Lists holds, for each ARRAY, MAP or MULTISET, its range in Children.
	Lists   []Range
	Records []any
	// Children has a vector for each of Type.Fields. A ROW's children have
	// the row's own length.
	Children []*Vector

	length int
	// nulls has a set bit for each NULL. It is empty when there are none, and
	// may end early.
	nulls []uint64
	// dictionary is nil unless the values are known to be its, at codes.
	dictionary *Vector
	codes      []int32
}

// Range is the positions from Start up to, but excluding, End.
type Range struct{ Start, End int32 }

// Len returns the number of positions in r.
func (r Range) Len() int { return int(r.End - r.Start) }

// Rows returns the positions in r. The slice must not be modified.
func (r Range) Rows() []int32 { return All(int(r.End))[r.Start:] }

// NewVector returns an empty column of type t.
func NewVector(t types.Type) *Vector {
	v := &Vector{Type: t}
	for _, f := range t.Fields {
		v.Children = append(v.Children, NewVector(f.Type))
	}
	return v
}

// NewVectors returns an empty column for each type.
func NewVectors(list []types.Type) []*Vector {
	vectors := make([]*Vector, len(list))
	for i, t := range list {
		vectors[i] = NewVector(t)
	}
	return vectors
}

// Len returns the number of positions in v.
func (v *Vector) Len() int { return v.length }

// Reset gives v n positions, none of them NULL, and reuses its memory.
func (v *Vector) Reset(n int) {
	v.length, v.nulls = 0, v.nulls[:0]
	for _, child := range v.Children {
		child.Reset(0)
	}
	v.Grow(n)
}

// Grow adds n positions, none of them NULL, and returns the first.
func (v *Vector) Grow(n int) int {
	first := v.length
	v.resize(first + n)
	if v.Type.Storage() == types.StoreRow {
		for _, child := range v.Children {
			child.Grow(n)
		}
	}
	return first
}

// Truncate drops the positions from n on.
func (v *Vector) Truncate(n int) {
	v.resize(n)
	if word := n / 64; word < len(v.nulls) {
		v.nulls[word] &= 1<<(n%64) - 1
		v.nulls = v.nulls[:word+1]
	}
	if v.Type.Storage() == types.StoreRow {
		for _, child := range v.Children {
			child.Truncate(n)
		}
	}
}

func (v *Vector) resize(n int) {
	v.length = n
	v.forgetCodes()
	switch v.Type.Storage() {
	case types.StoreBool:
		v.Bools = Resize(v.Bools, n)
	case types.StoreInt:
		v.Ints = Resize(v.Ints, n)
	case types.StoreFloat:
		v.Floats = Resize(v.Floats, n)
	case types.StoreDecimal:
		v.Decimals = Resize(v.Decimals, n)
	case types.StoreString:
		v.Strings = Resize(v.Strings, n)
	case types.StoreList:
		v.Lists = Resize(v.Lists, n)
	case types.StoreRecord:
		v.Records = Resize(v.Records, n)
	}
}

// Scalar is the Go type of a value that has no parts.
type Scalar interface {
	bool | int64 | float64 | decimal.Value | string
}

// Values returns the slice of v that holds T, for generic kernels.
func Values[T Scalar](v *Vector) []T {
	var values []T
	switch p := any(&values).(type) {
	case *[]bool:
		*p = v.Bools
	case *[]int64:
		*p = v.Ints
	case *[]float64:
		*p = v.Floats
	case *[]decimal.Value:
		*p = v.Decimals
	case *[]string:
		*p = v.Strings
	}
	return values
}
