package batch

// MayHaveNulls reports false when v surely has no NULL.
func (v *Vector) MayHaveNulls() bool { return len(v.nulls) > 0 }

// IsNull reports whether position i is NULL.
func (v *Vector) IsNull(i int) bool {
	word := uint(i) / 64
	return word < uint(len(v.nulls)) && v.nulls[word]>>(uint(i)%64)&1 != 0
}

// SetNull makes position i NULL.
func (v *Vector) SetNull(i int) {
	for len(v.nulls) <= i/64 {
		v.nulls = append(v.nulls, 0)
	}
	v.nulls[i/64] |= 1 << (i % 64)
}

// ClearNull makes position i hold its value again.
func (v *Vector) ClearNull(i int) {
	if i/64 < len(v.nulls) {
		v.nulls[i/64] &^= 1 << (i % 64)
	}
}

// AddNulls makes v NULL wherever other is.
func (v *Vector) AddNulls(other *Vector) {
	for word, bits := range other.nulls {
		if word == len(v.nulls) {
			v.nulls = append(v.nulls, 0)
		}
		v.nulls[word] |= bits
	}
}

// WithoutNulls returns those of rows at which v is not NULL: rows itself, or a
// list that it builds in *scratch. The two may share memory.
func (v *Vector) WithoutNulls(rows []int32, scratch *[]int32) []int32 {
	if !v.MayHaveNulls() {
		return rows
	}
	kept := (*scratch)[:0]
	for _, i := range rows {
		if !v.IsNull(int(i)) {
			kept = append(kept, i)
		}
	}
	*scratch = kept
	return kept
}
