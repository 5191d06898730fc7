package batch

import "github.com/runnel/runnel/engine/internal/types"

// Append adds the values of src at rows to v, in that order. Rows may repeat.
func (v *Vector) Append(src *Vector, rows []int32) {
	first := v.length
	v.resize(first + len(rows))
	if src.MayHaveNulls() {
		for k, i := range rows {
			if src.IsNull(int(i)) {
				v.SetNull(first + k)
			}
		}
	}
	switch v.Type.Storage() {
	case types.StoreBool:
		gather(v.Bools[first:], src.Bools, rows)
	case types.StoreInt:
		gather(v.Ints[first:], src.Ints, rows)
	case types.StoreFloat:
		gather(v.Floats[first:], src.Floats, rows)
	case types.StoreDecimal:
		gather(v.Decimals[first:], src.Decimals, rows)
	case types.StoreString:
		gather(v.Strings[first:], src.Strings, rows)
	case types.StoreRecord:
		gather(v.Records[first:], src.Records, rows)
	default:
		v.appendNested(first, src, rows)
	}
}

func gather[T any](dst, src []T, rows []int32) {
	if from, to, ok := Stretch(rows); ok {
		copy(dst, src[from:to])
		return
	}
	dst = dst[:len(rows)]
	for k, i := range rows {
		dst[k] = src[i]
	}
}

// Place stores, at each of rows of v, the value of src at the position that from has there.
// V must have no other values, and no NULL yet. Src must not change afterwards.
func (v *Vector) Place(src *Vector, from, rows []int32) {
	switch storage := v.Type.Storage(); {
	case storage == types.StoreInt && !src.MayHaveNulls():
		place(v.Ints, src.Ints, from, rows)
	case storage == types.StoreFloat && !src.MayHaveNulls():
		place(v.Floats, src.Floats, from, rows)
	case storage == types.StoreDecimal && !src.MayHaveNulls():
		place(v.Decimals, src.Decimals, from, rows)
	case storage == types.StoreString && !src.MayHaveNulls():
		place(v.Strings, src.Strings, from, rows)
	default:
		for _, i := range rows {
			v.Set(int(i), src, int(from[i]))
		}
	}
	switch {
	case src.dictionary != nil:
		v.dictionary, v.codes = src.dictionary, Resize(v.codes, len(from))
		place(v.codes, src.codes, from, rows)
	case v.Type.Storage() == types.StoreString:
		v.SetCoded(src, from)
	}
}

func place[T any](dst, src []T, from, rows []int32) {
	for _, i := range rows {
		dst[i] = src[from[i]]
	}
}

// appendNested copies value by value, because the parts of a NULL mean nothing
// and must not be followed.
func (v *Vector) appendNested(first int, src *Vector, rows []int32) {
	if v.Type.Storage() == types.StoreRow {
		for _, child := range v.Children {
			child.Grow(len(rows))
		}
	}
	for k, i := range rows {
		v.Set(first+k, src, int(i))
	}
}

// AppendNulls adds n NULLs to v.
func (v *Vector) AppendNulls(n int) {
	first := v.Grow(n)
	for i := range n {
		v.SetNull(first + i)
	}
}

// CopyRows overwrites v at rows with the values that src has there.
func (v *Vector) CopyRows(src *Vector, rows []int32) {
	if !v.MayHaveNulls() && !src.MayHaveNulls() && v.Type.Storage() == types.StoreInt {
		for _, i := range rows {
			v.Ints[i] = src.Ints[i]
		}
		return
	}
	for _, i := range rows {
		v.Set(int(i), src, int(i))
	}
}

// Set overwrites position i of v with position j of src.
func (v *Vector) Set(i int, src *Vector, j int) {
	if v.forgetCodes(); src.IsNull(j) {
		v.SetNull(i)
		return
	}
	v.ClearNull(i)
	switch v.Type.Storage() {
	case types.StoreBool:
		v.Bools[i] = src.Bools[j]
	case types.StoreInt:
		v.Ints[i] = src.Ints[j]
	case types.StoreFloat:
		v.Floats[i] = src.Floats[j]
	case types.StoreDecimal:
		v.Decimals[i] = src.Decimals[j]
	case types.StoreString:
		v.Strings[i] = src.Strings[j]
	case types.StoreRecord:
		v.Records[i] = src.Records[j]
	case types.StoreRow:
		for c, child := range v.Children {
			child.Set(i, src.Children[c], j)
		}
	case types.StoreList:
		start, elements := v.Children[0].Len(), src.Lists[j].Rows()
		for c, child := range v.Children {
			child.Append(src.Children[c], elements)
		}
		v.Lists[i] = Range{int32(start), int32(start + len(elements))}
	}
}

// NewList gives the ARRAY, MAP or MULTISET at position i room for n elements
// in each child, and returns the position of the first.
func (v *Vector) NewList(i, n int) int {
	start := v.Children[0].Len()
	for _, child := range v.Children {
		child.Grow(n)
	}
	v.Lists[i] = Range{int32(start), int32(start + n)}
	return start
}
