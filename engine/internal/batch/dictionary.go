package batch

import "slices"

// SetCoded is told the vector from which all of v's values were picked, and by position
// the index of each; that of a NULL means nothing. What is worked out for one value then
// holds for all with its code. The dictionary must never change. Any change to v ends its use.
func (v *Vector) SetCoded(dictionary *Vector, codes []int32) {
	v.dictionary, v.codes = dictionary, append(v.codes[:0], codes...)
}

// forgetCodes spares the usual vector a write of a pointer.
func (v *Vector) forgetCodes() {
	if v.dictionary != nil {
		v.dictionary = nil
	}
}

// The most combinations of codes that a Memo has room for.
const (
	mostCodes        = 1 << 20
	mostCombinations = 1 << 16
)

// Memo remembers a number for each combination of the codes of some columns.
type Memo struct {
	dictionaries []*Vector
	// known holds each number plus one, or zero.
	known []int32
	// places holds the index in known of each row, by position. It is mixed, or one column's codes.
	places, mixed, missed []int32
}

// Recall stores the remembered number of each of rows at its position in numbers,
// and returns the rows that have none yet. It reports false if the columns do not suit it.
func (m *Memo) Recall(columns []*Vector, rows, numbers []int32) (missed []int32, ok bool) {
	if !m.prepare(columns) {
		return rows, false
	}
	m.mixed, m.missed = Resize(m.mixed, len(numbers)), Resize(m.missed, len(rows))
	if m.places = m.mixed; len(columns) == 1 && !columns[0].MayHaveNulls() {
		m.places = columns[0].codes
	} else {
		for c, v := range columns {
			m.mixIn(v, rows, c == 0)
		}
	}
	known, places, missed, n := m.known, m.places, m.missed, 0
	for _, i := range rows {
		number := known[places[i]] - 1
		if numbers[i] = number; number < 0 {
			missed[n] = i
			n++
		}
	}
	return missed[:n], true
}

// Learn takes the numbers, none negative, of the rows that Recall has just missed.
// The columns must not have changed since.
func (m *Memo) Learn(missed, numbers []int32) {
	for _, i := range missed {
		m.known[m.places[i]] = numbers[i] + 1
	}
}

// prepare starts afresh if the dictionaries are new. NULL has the code after the last.
func (m *Memo) prepare(columns []*Vector) bool {
	size, most := 1, mostCombinations
	if len(columns) == 1 {
		most = mostCodes
	}
	for _, v := range columns {
		if v.dictionary == nil || v.dictionary.Len() >= most/size {
			return false
		}
		size *= v.dictionary.Len() + 1
	}
	if !slices.EqualFunc(m.dictionaries, columns, func(known, v *Vector) bool { return known == v.dictionary }) {
		m.dictionaries, m.known = m.dictionaries[:0], Resize(m.known[:0], size)
		for _, v := range columns {
			m.dictionaries = append(m.dictionaries, v.dictionary)
		}
		clear(m.known)
	}
	return true
}

func (m *Memo) mixIn(v *Vector, rows []int32, isFirst bool) {
	places, codes, null := m.places, v.codes, int32(v.dictionary.Len())
	radix := null + 1
	if isFirst {
		radix = 0
	}
	if !v.MayHaveNulls() {
		for _, i := range rows {
			places[i] = places[i]*radix + codes[i]
		}
		return
	}
	for _, i := range rows {
		if places[i] *= radix; v.IsNull(int(i)) {
			places[i] += null
		} else {
			places[i] += codes[i]
		}
	}
}

// Bytes returns the memory that the memo takes.
func (m *Memo) Bytes() int64 { return int64(4 * cap(m.known)) }
