package fn

import (
	"strconv"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/internal/diag"
)

// maxBuiltBytes bounds a string whose length an argument dictates, so that a
// slip in REPEAT is an error and not the end of the process.
const maxBuiltBytes = 1 << 28

// row is the current row of a kernel that works one row at a time.
type row struct {
	*Input
	out *batch.Vector
	i   int
	// buf is empty scratch space. Append to it and hand the result to build.
	buf   []byte
	arena batch.Arena
	// err ends the batch once it is set.
	err error
}

func eachRow(compute func(*row)) func() Kernel {
	return eachRowWith(func() func(*row) { return compute })
}

// eachRowWith gives each goroutine a function of its own, which may keep state.
func eachRowWith(newCompute func() func(*row)) func() Kernel {
	return func() Kernel {
		r, compute := new(row), newCompute()
		return func(in *Input, out *batch.Vector) error {
			r.Input, r.out, r.err = in, out, nil
			for _, i := range in.Rows {
				r.i = int(i)
				if compute(r); r.err != nil {
					break
				}
			}
			return r.err
		}
	}
}

func (r *row) has(k int) bool          { return k < len(r.Args) }
func (r *row) isNull(k int) bool       { return r.Args[k].IsNull(r.i) }
func (r *row) bool(k int) bool         { return r.Args[k].Bools[r.i] }
func (r *row) int(k int) int64         { return r.Args[k].Ints[r.i] }
func (r *row) float(k int) float64     { return r.Args[k].Floats[r.i] }
func (r *row) dec(k int) decimal.Value { return r.Args[k].Decimals[r.i] }
func (r *row) text(k int) string       { return r.Args[k].Strings[r.i] }
func (r *row) list(k int) batch.Range  { return r.Args[k].Lists[r.i] }

func (r *row) intOr(k int, absent int64) int64 {
	if r.has(k) {
		return r.int(k)
	}
	return absent
}

func (r *row) textOr(k int, absent string) string {
	if r.has(k) {
		return r.text(k)
	}
	return absent
}

func (r *row) setNull()           { r.out.SetNull(r.i) }
func (r *row) setBool(b bool)     { r.out.Bools[r.i] = b }
func (r *row) setInt(n int64)     { r.out.Ints[r.i] = n }
func (r *row) setFloat(f float64) { r.out.Floats[r.i] = f }
func (r *row) setText(s string)   { r.out.Strings[r.i] = s }

func (r *row) setIntOrNull(n int64, ok bool) {
	if r.setInt(n); !ok {
		r.setNull()
	}
}

func (r *row) setTextOrNull(s string, ok bool) {
	if r.setText(s); !ok {
		r.setNull()
	}
}

// setDecimal sets v if ok and it has at most precision digits, and else NULL.
func (r *row) setDecimal(v decimal.Value, ok bool, precision int) {
	if r.out.Decimals[r.i] = v; !ok || !v.Fits(precision) {
		r.setNull()
	}
}

// startWith returns the scratch space, holding s.
func (r *row) startWith(s string) []byte { return append(r.buf, s...) }

// build sets the result to a copy of buf, and keeps buf as scratch space.
func (r *row) build(buf []byte) {
	r.setText(r.arena.Copy(buf))
	r.buf = buf[:0]
}

// fits reports whether count pieces of size bytes may be built, and else fails.
func (r *row) fits(count int64, size int) bool {
	if size > 0 && count > maxBuiltBytes/int64(size) {
		r.err = failure("a length or count of %d makes a string of more than %d MiB", count, maxBuiltBytes>>20).
			Hintf("bound it with LEAST")
	}
	return r.err == nil
}

// startList makes the result an empty ARRAY or MAP, to which add appends.
func (r *row) startList() { r.out.NewList(r.i, 0) }

// add appends an element or entry to the result, and returns its position in
// the result's children.
func (r *row) add() int {
	for _, child := range r.out.Children {
		child.Grow(1)
	}
	r.out.Lists[r.i].End++
	return int(r.out.Lists[r.i].End) - 1
}

func (r *row) addElement(src *batch.Vector, j int) { r.out.Children[0].Set(r.add(), src, j) }

// addText appends s to an array of text, or NULL unless ok.
func (r *row) addText(s string, ok bool) {
	at, elements := r.add(), r.out.Children[0]
	if elements.Strings[at] = s; !ok {
		elements.SetNull(at)
	}
}

// failure is an error in a value. The evaluator gives it the call's place.
func failure(format string, args ...any) *diag.Error {
	return diag.Errorf(diag.Span{}, diag.Data, format, args...)
}

// quote shows a text in a message: escaped, and cut if it is long.
func quote(s string) string {
	const longest = 60
	if head := firstChars(s, longest); len(head) < len(s) {
		return strconv.Quote(head) + "..."
	}
	return strconv.Quote(s)
}
