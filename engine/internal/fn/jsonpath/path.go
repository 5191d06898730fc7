package jsonpath

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// Path is a compiled path. It is safe for concurrent use.
type Path struct {
	// Lax is set if the path starts with that word. What it does not find is then
	// empty, and not an error.
	Lax   bool
	steps []step
}

// step leads from a value to some of its children.
type step struct {
	// deep applies the step at every depth, as .. does.
	deep bool
	// many is set if the step can find several values, which makes the path's
	// result an array of them.
	many bool
	// apply appends what it finds. It reports false if v has the wrong kind.
	apply func(v Value, found []Value) ([]Value, bool)
}

// Find returns what a path leads to in root, or nil.
func (r *Reader) Find(root Value, p *Path) Value {
	r.found = append(r.found[:0], root)
	many := false
	for k, s := range p.steps {
		r.next = r.next[:0]
		for _, v := range r.found {
			var fits bool
			if r.next, fits = s.from(v, r.next); !fits && !many && !p.Lax {
				return nil
			}
		}
		r.found, r.next, many = r.next, r.found, many || s.many || s.deep
		if len(r.found) == 0 && !many && (!p.Lax || k == len(p.steps)-1) {
			return nil
		}
	}
	if !many {
		return r.found[0]
	}
	list := Value{{kind: Array}}
	for _, v := range r.found {
		list = append(list, v...)
	}
	list[0].size = len(list)
	return list
}

func (s step) from(v Value, found []Value) ([]Value, bool) {
	if !s.deep {
		return s.apply(v, found)
	}
	for at, n := range v {
		found, _ = s.apply(v[at:at+n.size], found)
	}
	return found, true
}

func memberStep(name string) step {
	return step{apply: func(v Value, found []Value) ([]Value, bool) {
		if v.Kind() != Object {
			return found, false
		}
		if member := v.member(name); member != nil {
			found = append(found, member)
		}
		return found, true
	}}
}

// selectionStep finds an object with only the named members.
func selectionStep(names []string) step {
	return step{apply: func(v Value, found []Value) ([]Value, bool) {
		if v.Kind() != Object {
			return found, false
		}
		object := Value{{kind: Object}}
		for _, name := range names {
			object = append(object, v.member(name)...)
		}
		object[0].size = len(object)
		return append(found, object), true
	}}
}

func wildcardStep() step {
	return step{many: true, apply: func(v Value, found []Value) ([]Value, bool) {
		return slices.AppendSeq(found, v.Children()), true
	}}
}

// sliceStep finds the elements from first up to end. Negative ones count from the end.
func sliceStep(first, end int) step {
	return step{many: true, apply: func(v Value, found []Value) ([]Value, bool) {
		if v.Kind() != Array {
			return found, false
		}
		from, to, k := fromEnd(first, v), fromEnd(end, v), 0
		for element := range v.Children() {
			if from <= k && k < to {
				found = append(found, element)
			}
			k++
		}
		return found, true
	}}
}

func fromEnd(index int, array Value) int {
	if index < 0 {
		return index + array.count()
	}
	return index
}

func indexStep(indexes []int) step {
	singles := make([]step, len(indexes))
	for k, index := range indexes {
		singles[k] = sliceStep(index, cmp.Or(index+1, math.MaxInt))
	}
	return step{many: len(indexes) > 1, apply: func(v Value, found []Value) (_ []Value, fits bool) {
		for _, single := range singles {
			found, fits = single.apply(v, found)
		}
		return found, fits
	}}
}

func lengthStep() step {
	return step{apply: func(v Value, found []Value) ([]Value, bool) {
		if v.IsScalar() {
			return found, false
		}
		return append(found, Value{{kind: Number, size: 1, text: strconv.Itoa(v.count())}}), true
	}}
}

// filterStep finds the elements of an array that pass, or an object that does.
func filterStep(passes func(Value) bool) step {
	return step{many: true, apply: func(v Value, found []Value) ([]Value, bool) {
		if v.Kind() == Object && passes(v) {
			return append(found, v), true
		}
		for element := range v.Children() {
			if v.Kind() == Array && passes(element) {
				found = append(found, element)
			}
		}
		return found, !v.IsScalar()
	}}
}
