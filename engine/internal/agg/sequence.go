package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// keeping says which of its values a sequence needs for its result.
type keeping uint8

const (
	everyValue keeping = iota
	eachValueOnce
	firstValue
	lastValue
)

// sequence keeps each group's values in their order of arrival. A retraction
// takes back the oldest copy of its value, as in Flink.
type sequence struct {
	argTypes []types.Type
	keeps    keeping
	retracts bool
	// finish writes the result of the first n positions of values.
	finish finisherOfValues

	values  *state.Keys // of a group and the arguments
	slots   []slot
	free    []int32
	byGroup state.Lists // of slots
	byValue state.Lists // of slots

	key, read []*batch.Vector // both are the groups, then the arguments
	ids       []int32
	copies    []int64
	emptied   []int32
	err       error
}

// slot is a place in a group's order. Only eachValueOnce gives it several copies.
type slot struct {
	value  int32
	copies int64
}

// finisherOfValues writes a result at position i of out. Values has a position,
// and copies an element, for each slot.
type finisherOfValues func(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error

// sequenced returns the binding of a function of a sequence. NewFinisher is
// called for each accumulator, so that a finisher may have scratch space.
func sequenced(result types.Type, argTypes []types.Type, keeps keeping, newFinisher func() finisherOfValues) Binding {
	keyTypes := append([]types.Type{types.Int}, argTypes...)
	return Binding{Result: result, Ordered: keeps != eachValueOnce, new: func(retracts bool) accumulator {
		return &sequence{
			argTypes: argTypes, keeps: keeps, retracts: retracts, finish: newFinisher(),
			values: state.NewKeys(keyTypes), key: batch.NewVectors(keyTypes[:1]), read: batch.NewVectors(keyTypes),
		}
	}}
}

func (s *sequence) grow(int) {}

func (s *sequence) add(in *input) []int32 { return s.addCopies(in, in.sign) }

func (s *sequence) addCopies(in *input, copiesAt func(i int32) int64) []int32 {
	s.key = withGroups(s.key, in)
	values := s.values.Insert(s.key, in.rows)
	for _, i := range in.rows {
		if copies := copiesAt(i); copies > 0 {
			s.append(in.groups[i], values[i], copies)
		} else if oldest := s.byValue.First(values[i]); oldest != state.None {
			if s.slots[oldest].copies--; s.slots[oldest].copies == 0 {
				s.remove(in.groups[i], oldest)
			}
		} else {
			s.emptied = append(s.emptied, values[i])
		}
		if in.running != nil {
			s.result(in.groups[i], in.running, int(i))
		}
	}
	s.forgetEmptied()
	return in.rows
}

func (s *sequence) append(group, value int32, copies int64) {
	switch first := s.byGroup.First(group); {
	case first == state.None:
	case s.keeps == eachValueOnce && s.byValue.First(value) != state.None:
		s.slots[s.byValue.First(value)].copies += copies
		return
	case s.keeps == firstValue && !s.retracts:
		s.emptied = append(s.emptied, value)
		return
	case s.keeps == lastValue && !s.retracts:
		s.remove(group, first)
	}
	id := int32(len(s.slots))
	if last := len(s.free) - 1; last >= 0 {
		id, s.free = s.free[last], s.free[:last]
	}
	s.slots = state.Extend(s.slots, int(id)+1)
	s.slots[id] = slot{value, copies}
	s.byGroup.Add(group, id)
	s.byValue.Add(value, id)
}

func (s *sequence) remove(group, id int32) {
	s.byGroup.Remove(group, id)
	s.byValue.Remove(s.slots[id].value, id)
	s.free, s.emptied = append(s.free, id), append(s.emptied, s.slots[id].value)
}

// forgetEmptied waits for the end of a batch, whose later rows hold ids of values.
func (s *sequence) forgetEmptied() {
	for _, value := range s.emptied {
		if s.byValue.First(value) == state.None && s.values.Has(value) {
			s.values.Remove(value)
		}
	}
	s.emptied = s.emptied[:0]
}

// load returns the values that keeps asks for, and sets s.copies.
func (s *sequence) load(group int32, keeps keeping) []*batch.Vector {
	s.ids, s.copies = s.ids[:0], s.copies[:0]
	id := s.byGroup.First(group)
	if keeps == lastValue {
		id = s.byGroup.Last(group)
	}
	for ; id != state.None && (keeps != firstValue || len(s.ids) == 0); id = s.byGroup.Next(id) {
		s.ids, s.copies = append(s.ids, s.slots[id].value), append(s.copies, s.slots[id].copies)
	}
	for _, column := range s.read {
		column.Reset(0)
	}
	s.values.Read(s.ids, s.read)
	return s.read[1:]
}

func (s *sequence) result(group int32, out *batch.Vector, i int) {
	values := s.load(group, s.keeps)
	if err := s.finish(values, s.copies, out, i); err != nil {
		s.err = err
		out.SetNull(i)
	}
}

func (s *sequence) fault() error { return s.err }

func (s *sequence) clear(group int32) {
	for id := s.byGroup.First(group); id != state.None; id = s.byGroup.First(group) {
		s.remove(group, id)
	}
	s.forgetEmptied()
}

func (s *sequence) savedType() types.Type { return valuesWithCopies(s.argTypes) }

func (s *sequence) save(group int32, out *batch.Vector, i int) {
	values := s.load(group, everyValue)
	first := out.NewList(i, len(s.copies))
	copy(out.Children[1].Ints[first:], s.copies)
	for c, column := range out.Children[0].Children {
		column.Truncate(first)
		column.Append(values[c], batch.All(len(s.copies)))
	}
}

func (s *sequence) merge(group int32, saved *batch.Vector, i int) {
	s.ids = mergeCopies(s.ids, group, saved, i, s.addCopies)
}

func (s *sequence) bytes() int64 {
	return s.values.Bytes() + s.byGroup.Bytes() + s.byValue.Bytes() + int64(16*cap(s.slots))
}
