package closure

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

func builtinName(e *ast.CallExpr) string { return ast.Unparen(e.Fun).(*ast.Ident).Name }

// hasEffect reports whether a built-in function changes something.
func hasEffect(e *ast.CallExpr) bool {
	name := builtinName(e)
	return name == "append" || name == "copy" || name == "recover"
}

func (c *compiler) builtin(e *ast.CallExpr) []value {
	name, site := builtinName(e), c.site(e)
	switch {
	case name == "make":
		return []value{c.ordered(e, c.make(c.typeOf(e.Args[0]), c.valueList(e.Args[1:], 1), site))}
	case name == "new" && c.info.Types[e.Args[0]].IsType():
		memory := rtype.Of(c.Type(c.typeOf(e.Args[0])))
		return []value{c.computed(c.typeOf(e), func(*frame) unsafe.Pointer { return memory.New() })}
	}
	args := c.valueList(e.Args, 1)
	if name == "delete" || name == "clear" || name == "copy" {
		c.noteWrite(e.Args[0], true)
	}
	if c.builtinStatement(name, args, site) {
		return nil
	}
	result := c.builtinValue(name, e, args)
	if hasEffect(e) {
		return []value{c.snapshot(result)}
	}
	return []value{c.ordered(e, result)}
}

// builtinStatement compiles the built-in functions that have no result.
func (c *compiler) builtinStatement(name string, args []value, site *diag.Span) bool {
	switch name {
	case "delete":
		c.do(c.access(entry{args[0], c.convert(args[1], args[0].typ.Underlying().(*types.Map).Key()), site}).delete)
	case "clear":
		rt, addr := args[0].rt, c.inMemory(args[0]).address()
		c.do(func(f *frame) { reflect.NewAt(rt, addr(f)).Elem().Clear() })
	case "close":
		channel := reflected(args[0])
		c.do(func(f *frame) {
			ch := channel(f)
			f.mark(site)
			ch.Close()
		})
	case "panic":
		x := c.readAny(args[0])
		c.do(func(f *frame) {
			v := x(f)
			f.mark(site)
			raise(v)
		})
	case "print", "println":
		c.print(args, name == "println")
	default:
		return false
	}
	return true
}

func (c *compiler) builtinValue(name string, e *ast.CallExpr, args []value) value {
	t := c.typeOf(e)
	switch name {
	case "len", "cap":
		return c.computed(t, size(args[0], name == "cap"))
	case "new":
		return c.computed(t, onHeap(c.convert(args[0], elemOf(t))))
	case "append":
		if e.Ellipsis.IsValid() {
			return c.appendAll(c.convert(args[0], t), args[1])
		}
		return c.append(c.convert(args[0], t), args[1:])
	case "copy":
		elem, dst, src := rtype.Of(args[0].rt.Elem()), read[rtype.Slice](args[0]), c.asSlice(args[1], nil)
		return c.computed(t, func(f *frame) int64 { return int64(elem.CopySlice(dst(f), src(f))) })
	case "recover":
		return c.computed(t, func(f *frame) rtype.Interface { return rtype.Words(f.recovered()) })
	case "min", "max":
		best := args[0]
		for _, arg := range args[1:] {
			best = c.extreme(name == "max", best, arg)
		}
		return best
	case "complex":
		re, im := read[float64](args[0]), read[float64](args[1])
		return c.complex(t, func(f *frame) complex128 { return complex(re(f), im(f)) })
	case "real":
		x := readComplex(args[0])
		return c.float(t, func(f *frame) float64 { return real(x(f)) })
	}
	x := readComplex(args[0])
	return c.float(t, func(f *frame) float64 { return imag(x(f)) })
}

func size(v value, capacity bool) func(*frame) int64 {
	switch v.rt.Kind() {
	case reflect.String:
		s := read[string](v)
		return func(f *frame) int64 { return int64(len(s(f))) }
	case reflect.Slice:
		s := read[rtype.Slice](v)
		if capacity {
			return func(f *frame) int64 { return int64(s(f).Cap) }
		}
		return func(f *frame) int64 { return int64(s(f).Len) }
	case reflect.Array:
		addr, n := v.address(), int64(v.rt.Len())
		return func(f *frame) int64 {
			addr(f) // it may panic
			return n
		}
	case reflect.Pointer:
		return always(int64(v.rt.Elem().Len()))
	}
	x := reflected(v)
	if capacity {
		return func(f *frame) int64 { return int64(x(f).Cap()) }
	}
	return func(f *frame) int64 { return int64(x(f).Len()) }
}

func (c *compiler) extreme(greatest bool, x, y value) value {
	switch {
	case isUnsigned(x.rt):
		return c.computed(x.typ, cast[int64](pick(greatest, readUnsigned(x), readUnsigned(y))))
	case isInteger(x.rt):
		return c.computed(x.typ, pick(greatest, read[int64](x), read[int64](y)))
	case isFloat(x.rt):
		return c.computed(x.typ, pick(greatest, read[float64](x), read[float64](y)))
	}
	return c.computed(x.typ, pick(greatest, read[string](x), read[string](y)))
}

func pick[W cmp.Ordered](greatest bool, x, y func(*frame) W) func(*frame) W {
	if greatest {
		return func(f *frame) W { return max(x(f), y(f)) }
	}
	return func(f *frame) W { return min(x(f), y(f)) }
}

func (c *compiler) append(slice value, values []value) value {
	if len(values) == 0 {
		return slice
	}
	// The new elements may be read from where they are about to be written.
	if len(values) > 1 {
		slice = c.snapshot(slice)
		for i, v := range values {
			values[i] = c.snapshot(c.convert(v, elemOf(slice.typ)))
		}
	}
	x, writers := read[rtype.Slice](slice), c.consecutive(elemOf(slice.typ), values)
	elem, size := rtype.Of(slice.rt.Elem()), int(slice.rt.Elem().Size())
	return c.computed(slice.typ, func(f *frame) rtype.Slice {
		old := x(f)
		s := elem.Extend(old, len(writers))
		fill(f, unsafe.Add(s.Data, old.Len*size), writers)
		return s
	})
}

func (c *compiler) appendAll(slice, more value) value {
	if more.isNil() {
		return slice
	}
	x, y := read[rtype.Slice](slice), c.asSlice(more, nil)
	elem, size := rtype.Of(slice.rt.Elem()), int(slice.rt.Elem().Size())
	return c.computed(slice.typ, func(f *frame) rtype.Slice {
		old, added := x(f), y(f)
		if added.Len == 0 {
			return old
		}
		s := elem.Extend(old, added.Len)
		elem.CopySlice(rtype.Slice{Data: unsafe.Add(s.Data, old.Len*size), Len: added.Len}, added)
		return s
	})
}

// maxAllocation is a size that no machine has to spare. The runtime would kill
// the process when it failed to get it.
const maxAllocation = 1 << 40

func (c *compiler) make(t types.Type, args []value, site *diag.Span) value {
	var sizes [2]func(*frame) int64
	for i, arg := range args {
		sizes[i] = read[int64](c.asInteger(arg))
	}
	switch rt := c.Type(t); rt.Kind() {
	case reflect.Map:
		return c.computed(t, func(f *frame) unsafe.Pointer {
			return reflect.MakeMapWithSize(rt, boundOr(f, sizes[0], 0)).UnsafePointer()
		})
	case reflect.Chan:
		bothWays := reflect.ChanOf(reflect.BothDir, rt.Elem())
		return c.computed(t, func(f *frame) unsafe.Pointer {
			n := boundOr(f, sizes[0], 0)
			if f.mark(site); n < 0 {
				panic(runtimeError("makechan: size out of range"))
			}
			return reflect.MakeChan(bothWays, n).UnsafePointer()
		})
	default:
		return c.computed(t, makeSlice(rt.Elem(), sizes[0], sizes[1], site))
	}
}

func makeSlice(rt reflect.Type, length, capacity func(*frame) int64, site *diag.Span) func(*frame) rtype.Slice {
	elem, most := rtype.Of(rt), maxAllocation/max(int(rt.Size()), 1)
	return func(f *frame) rtype.Slice {
		n := int(length(f))
		room := boundOr(f, capacity, n)
		switch f.mark(site); {
		case n < 0 || n > most:
			panic(runtimeError("runtime error: makeslice: len out of range"))
		case room < n || room > most:
			panic(runtimeError("runtime error: makeslice: cap out of range"))
		}
		return rtype.Slice{Data: elem.NewArray(room), Len: n, Cap: room}
	}
}

func (c *compiler) print(args []value, line bool) {
	values := make([]func(*frame) any, len(args))
	for i, arg := range args {
		values[i] = c.readAny(arg)
	}
	out := c.console.stderr
	c.do(func(f *frame) {
		texts := make([]string, len(values))
		for i, x := range values {
			texts[i] = plainText(reflect.ValueOf(x(f)))
		}
		if line {
			_, _ = io.WriteString(out, strings.Join(texts, " ")+"\n")
		} else {
			_, _ = io.WriteString(out, strings.Join(texts, ""))
		}
	})
}

// plainText formats a basic value without regard to its methods, as println does.
func plainText(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.CanInt():
		return fmt.Sprint(v.Int())
	case v.CanUint():
		return fmt.Sprint(v.Uint())
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.String:
		return v.String()
	}
	return fmt.Sprint(v)
}
