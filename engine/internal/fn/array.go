package fn

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

func arrayFunctions() []*Scalar {
	withElement, withArray := takes(anArray, anything), takes(anArray, anArray)
	ofOrdered := takes(param{what: "an array of values that have an order", as: anArray.as,
		accepts: func(t types.Type) bool { return isArray(t) && isOrdered(t) }})
	sorting := takes(ofOrdered.params[0], optional(aBoolean), optional(aBoolean))
	return []*Scalar{
		function("CARDINALITY(collection)", "Counts the elements of an array or multiset, or the entries of a map.",
			Example{"CARDINALITY(ARRAY[7, 7])", "2"}, takes(aCollection).gives(types.Int).with(bindCardinality)),
		function("ELEMENT(array)", "Gives the only element, or NULL if there is none. It fails if there are several.",
			Example{"ELEMENT(ARRAY[7])", "7"}, takes(anArray).failing().with(toElement(onlyElement))),
		function("ARRAY_MIN(array)", "Gives the smallest element that is not NULL.",
			Example{"ARRAY_MIN(ARRAY[2, NULL, 1])", "1"}, ofOrdered.with(toElement(extremeElement(less)))),
		function("ARRAY_MAX(array)", "Gives the largest element that is not NULL.",
			Example{"ARRAY_MAX(ARRAY[2, NULL, 1])", "2"}, ofOrdered.with(toElement(extremeElement(greater)))),
		function("ARRAY_CONTAINS(array, value)", "Tells whether an array holds a value, which may be NULL.",
			Example{"ARRAY_CONTAINS(ARRAY[1, 2], 2)", "TRUE"},
			withElement.givesOrNull(types.Boolean).seeingNulls().with(byElement(func(r *row) { r.setBool(r.findElement() >= 0) }))),
		function("ARRAY_POSITION(array, value)", "Gives the first position of a value, counting from 1, or 0.",
			Example{"ARRAY_POSITION(ARRAY['a', 'b'], 'b')", "2"},
			withElement.gives(types.Int).with(byElement(func(r *row) { r.setInt(max(int64(r.findElement())-int64(r.list(0).Start)+1, 0)) }))),
		function("ARRAY_APPEND(array, value)", "Adds a value at the end.",
			Example{"ARRAY_APPEND(ARRAY[1], 2)", "[1, 2]"}, withElement.seeingNulls().with(byElement(appendElement))),
		function("ARRAY_PREPEND(array, value)", "Adds a value at the start.",
			Example{"ARRAY_PREPEND(ARRAY[1], 2)", "[2, 1]"}, withElement.seeingNulls().with(byElement(prependElement))),
		function("ARRAY_REMOVE(array, value)", "Drops every element that equals a value, which may be NULL.",
			Example{"ARRAY_REMOVE(ARRAY[1, 2, 1], 1)", "[2]"}, withElement.seeingNulls().with(byElement(removeElement))),
		function("ARRAY_CONCAT(array, ...)", "Joins arrays.",
			Example{"ARRAY_CONCAT(ARRAY[1], ARRAY[1, 2])", "[1, 1, 2]"}, takes(repeated(anArray)).with(ofOneType(concatArrays))),
		function("ARRAY_DISTINCT(array)", "Keeps the first of equal elements.",
			Example{"ARRAY_DISTINCT(ARRAY[2, 1, 2])", "[2, 1]"}, takes(anArray).with(ofOneType(uniteArrays))),
		function("ARRAY_UNION(a, b)", "Gives the distinct elements of both arrays.",
			Example{"ARRAY_UNION(ARRAY[1, 2], ARRAY[2, 3])", "[1, 2, 3]"}, withArray.with(ofOneType(uniteArrays))),
		function("ARRAY_INTERSECT(a, b)", "Gives the distinct elements of a that b has too.",
			Example{"ARRAY_INTERSECT(ARRAY[1, 2], ARRAY[2, 3])", "[2]"}, withArray.with(ofOneType(filterByOther(true)))),
		function("ARRAY_EXCEPT(a, b)", "Gives the distinct elements of a that b lacks.",
			Example{"ARRAY_EXCEPT(ARRAY[1, 2], ARRAY[2, 3])", "[1]"}, withArray.with(ofOneType(filterByOther(false)))),
		function("ARRAY_REVERSE(array)", "Gives the elements backwards.",
			Example{"ARRAY_REVERSE(ARRAY[1, 2])", "[2, 1]"}, takes(anArray).with(toLikeFirst(eachRow(reverseArray)))),
		function("ARRAY_SLICE(array, first [, last])", "Gives the elements from one position through another. Negative ones count from the end.",
			Example{"ARRAY_SLICE(ARRAY[1, 2, 3], -2)", "[2, 3]"}, takes(anArray, anInt, optional(anInt)).with(toLikeFirst(eachRow(sliceArray)))),
		function("ARRAY_SORT(array [, ascending [, nulls_first]])", "Sorts an array. By default it ascends, and NULL is the smallest value.",
			Example{"ARRAY_SORT(ARRAY[2, NULL, 3], FALSE)", "[3, 2, NULL]"}, sorting.with(toLikeFirst(eachRowWith(newArraySorter)))),
		function("ARRAY_JOIN(array, separator [, for_null])", "Joins texts with a separator. It skips NULLs, unless given a text for them.",
			Example{"ARRAY_JOIN(ARRAY['a', NULL, 'b'], '-')", "a-b"}, takes(aTextArray, aText, optional(aText)).gives(types.String).by(joinArray)),
	}
}

var (
	aCollection = param{what: "an array, map or multiset", as: anArray.as,
		accepts: func(t types.Type) bool { return t.Storage() == types.StoreList }}
	aTextArray = param{what: "an array of text", as: types.Array(types.String),
		accepts: func(t types.Type) bool { return isArray(t) && elementOf(t).IsText() }}
)

// elements returns the vector that holds the elements of argument k, and their
// positions in it.
func (r *row) elements(k int) (*batch.Vector, []int32) {
	return r.Args[k].Children[0], r.list(k).Rows()
}

// addElements appends the elements of argument k to the result.
func (r *row) addElements(k int) {
	r.out.Children[0].Append(r.elements(k))
	r.out.Lists[r.i].End += int32(r.list(k).Len())
}

func (r *row) addIfNew(src *batch.Vector, j int) {
	if find(r.out, r.i, src, j) < 0 {
		r.addElement(src, j)
	}
}

func (r *row) findElement() int { return find(r.Args[0], r.i, r.Args[1], r.i) }

func bindCardinality(_ *Call, b *Binding) error {
	b.NewKernel = eachRow(func(r *row) { r.setInt(int64(r.list(0).Len())) })
	if b.Params[0].Kind == types.KindMultiset {
		b.NewKernel = eachRow(func(r *row) {
			var total int64
			for _, at := range r.list(0).Rows() {
				total += r.Args[0].Children[1].Ints[at]
			}
			r.setInt(total)
		})
	}
	return nil
}

// toElement binds a function that picks an element of an array, or NULL.
func toElement(compute func(*row)) func(*Call, *Binding) error {
	return func(_ *Call, b *Binding) error {
		b.Result, b.NewKernel = elementOf(b.Params[0]).Optional(), eachRow(compute)
		return nil
	}
}

// toLikeFirst binds a function whose result has the type of its first argument.
func toLikeFirst(newKernel func() Kernel) func(*Call, *Binding) error {
	return func(_ *Call, b *Binding) error {
		b.Result, b.NewKernel = b.Params[0], newKernel
		return nil
	}
}

// byElement binds a function of an array and a value of its elements' type. It is
// NULL for a NULL array, and gives such an array unless the form says otherwise.
func byElement(compute func(*row)) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		element, err := c.unify([]Arg{{Type: elementOf(b.Params[0])}, c.values()[1]}, types.Common)
		array := types.Array(storable(element)).WithNullable(!b.Params[0].NotNull)
		if b.Params = []types.Type{array, element}; b.Result.Kind == types.KindNull {
			b.Result = array
		}
		b.NewKernel = eachRow(func(r *row) {
			if r.isNull(0) {
				r.setNull()
			} else {
				compute(r)
			}
		})
		return cmp.Or(err, c.needComparable(element))
	}
}

// ofOneType binds a function that builds a collection from others of its type.
func ofOneType(compute func(*row)) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) (err error) {
		args := c.values()
		for k := range args {
			args[k].Type = b.Params[k]
		}
		b.Result, err = c.unify(args, types.Common)
		b.Params = slices.Repeat([]types.Type{b.Result}, len(args))
		b.NewKernel = eachRow(func(r *row) {
			r.startList()
			compute(r)
		})
		return cmp.Or(err, c.needComparable(b.Result))
	}
}

func onlyElement(r *row) {
	switch src, at := r.elements(0); len(at) {
	case 0:
		r.setNull()
	case 1:
		r.out.Set(r.i, src, int(at[0]))
	default:
		r.err = failure("ELEMENT needs at most one element, but an array has %d", len(at)).Hintf("array[1] gives the first")
	}
}

func extremeElement(want outcomes) func(*row) {
	return func(r *row) {
		r.setNull()
		src, positions := r.elements(0)
		for _, at := range positions {
			if j := int(at); !src.IsNull(j) && (r.out.IsNull(r.i) || want.has(batch.Compare(src, j, r.out, r.i))) {
				r.out.Set(r.i, src, j)
			}
		}
	}
}

func appendElement(r *row) {
	r.startList()
	r.addElements(0)
	r.addElement(r.Args[1], r.i)
}

func prependElement(r *row) {
	r.startList()
	r.addElement(r.Args[1], r.i)
	r.addElements(0)
}

func removeElement(r *row) {
	r.startList()
	src, positions := r.elements(0)
	for _, at := range positions {
		if !same(src, int(at), r.Args[1], r.i) {
			r.addElement(src, int(at))
		}
	}
}

func concatArrays(r *row) {
	for k := range r.Args {
		r.addElements(k)
	}
}

func uniteArrays(r *row) {
	for k := range r.Args {
		src, positions := r.elements(k)
		for _, at := range positions {
			r.addIfNew(src, int(at))
		}
	}
}

// filterByOther keeps the distinct elements that the second array has, or lacks.
func filterByOther(wanted bool) func(*row) {
	return func(r *row) {
		src, positions := r.elements(0)
		for _, at := range positions {
			if found := find(r.Args[1], r.i, src, int(at)) >= 0; found == wanted {
				r.addIfNew(src, int(at))
			}
		}
	}
}

func reverseArray(r *row) {
	r.startList()
	src, positions := r.elements(0)
	for _, at := range slices.Backward(positions) {
		r.addElement(src, int(at))
	}
}

func sliceArray(r *row) {
	r.startList()
	src, positions := r.elements(0)
	size := int64(len(positions))
	resolve := func(n int64) int64 {
		if n < 0 {
			return n + size + 1
		}
		return max(n, 1)
	}
	for n := max(resolve(r.int(1)), 1); n <= min(resolve(r.intOr(2, size)), size); n++ {
		r.addElement(src, int(positions[n-1]))
	}
}

func newArraySorter() func(*row) {
	var sorted []int32
	return func(r *row) {
		src, positions := r.elements(0)
		ascending := !r.has(1) || r.bool(1)
		nullsFirst := r.has(2) && r.bool(2) || !r.has(2) && ascending
		sorted = append(sorted[:0], positions...)
		slices.SortStableFunc(sorted, func(a, b int32) int {
			order, hasNull := batch.Compare(src, int(a), src, int(b)), src.IsNull(int(a)) || src.IsNull(int(b))
			if hasNull && !nullsFirst || !hasNull && !ascending {
				return -order
			}
			return order
		})
		r.startList()
		for _, at := range sorted {
			r.addElement(src, int(at))
		}
	}
}

func joinArray(r *row) {
	src, positions := r.elements(0)
	buf, separator := r.buf, ""
	for _, at := range positions {
		s := src.Strings[at]
		if src.IsNull(int(at)) {
			if !r.has(2) {
				continue
			}
			s = r.text(2)
		}
		buf, separator = append(append(buf, separator...), s...), r.text(1)
	}
	r.build(buf)
}
