package closure

import (
	"go/ast"
	"go/types"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// entry is m[key].
type entry struct {
	m, key value
	site   *diag.Span
}

func (c *compiler) entry(m value, e *ast.IndexExpr) entry {
	return entry{m, c.convert(c.expr(e.Index), m.typ.Underlying().(*types.Map).Key()), c.site(e)}
}

// mapAccess is an operation on the entries of one type of map.
type mapAccess struct {
	t          rtype.Type
	m, key     func(*frame) unsafe.Pointer
	site       *diag.Span
	concurrent *atomic.Bool
}

func (c *compiler) access(e entry) *mapAccess {
	return &mapAccess{rtype.Of(e.m.rt), read[unsafe.Pointer](e.m), c.inMemory(e.key).address(), e.site, &c.concurrent}
}

func (a *mapAccess) operands(f *frame) (m, key unsafe.Pointer) {
	m, key = a.m(f), a.key(f)
	f.mark(a.site)
	return m, key
}

func (a *mapAccess) lookup(f *frame) (unsafe.Pointer, bool) {
	m, key := a.operands(f)
	if a.concurrent.Load() {
		defer guardOf(m).read(m).RUnlock()
	}
	return a.t.Lookup(m, key)
}

func (a *mapAccess) insert(f *frame) unsafe.Pointer {
	m, key := a.operands(f)
	if a.concurrent.Load() {
		defer guardOf(m).write(m).done()
	}
	return a.t.Insert(m, key)
}

func (a *mapAccess) delete(f *frame) {
	m, key := a.operands(f)
	if a.concurrent.Load() {
		defer guardOf(m).write(m).done()
	}
	a.t.Delete(m, key)
}

// guard keeps the runtime from seeing a map that is used while it is written,
// for which it would kill the process. The guard raises that error in its place.
type guard struct {
	sync.RWMutex
	writing atomic.Uintptr
	_       [32]byte // fills a cache line
}

var guards [256]guard

func guardOf(m unsafe.Pointer) *guard { return &guards[uintptr(m)/48%uintptr(len(guards))] }

func (g *guard) read(m unsafe.Pointer) *guard {
	g.refuseWriter(m, "concurrent map read and map write")
	g.RLock()
	return g
}

func (g *guard) write(m unsafe.Pointer) *guard {
	g.refuseWriter(m, "concurrent map writes")
	g.Lock()
	g.writing.Store(uintptr(m))
	return g
}

func (g *guard) done() {
	g.writing.Store(0)
	g.Unlock()
}

func (g *guard) refuseWriter(m unsafe.Pointer, mistake string) {
	if m != nil && g.writing.Load() == uintptr(m) {
		p := crash(nil, "guard the map with a sync.Mutex", "%s", mistake)
		p.abrupt = false
		panic(p)
	}
}

func (c *compiler) lookup(e entry) value {
	a, t := c.access(e), elemOf(e.m.typ)
	zero := rtype.Of(c.Type(t)).New()
	return c.located(t, func(f *frame) unsafe.Pointer {
		if p, ok := a.lookup(f); ok {
			return p
		}
		return zero
	})
}

// lookupOK compiles v, ok = m[key].
func (c *compiler) lookupOK(e *ast.IndexExpr) []value {
	m := c.expr(e.X)
	a, v, ok := c.access(c.entry(m, e)), c.temporary(elemOf(m.typ)), c.temporary(boolType)
	move, zero, slot := classOf(v.rt).mover(), rtype.Of(v.rt).New(), v.slot
	c.emit(store(ok, func(f *frame) bool {
		p, found := a.lookup(f)
		if !found {
			p = zero
		}
		move(f.at(slot), p)
		return found
	}))
	return []value{v, ok}
}

// inserted returns an entry as a place to assign to. Finding it adds the key.
func (c *compiler) inserted(e entry) value { return c.located(elemOf(e.m.typ), c.access(e).insert) }

func (c *compiler) mapLiteral(e *ast.CompositeLit, t types.Type) value {
	m, rt := c.temporary(t), c.Type(t)
	steps := []stmt{store(m, func(*frame) unsafe.Pointer { return reflect.MakeMapWithSize(rt, len(e.Elts)).UnsafePointer() })}
	for _, element := range e.Elts {
		pair := element.(*ast.KeyValueExpr)
		key := c.convert(c.expr(pair.Key), t.Underlying().(*types.Map).Key())
		v := c.convert(c.expr(pair.Value), elemOf(t))
		steps = append(steps, classOf(v.rt).assign(c.inserted(entry{m, key, c.site(pair.Key)}), v))
	}
	build, built := sequence(steps), read[unsafe.Pointer](m)
	return c.ordered(e, c.computed(t, func(f *frame) unsafe.Pointer {
		build(f)
		return built(f)
	}))
}

// reflected returns code that gives v, a map or channel, to package reflect.
func reflected(v value) func(*frame) reflect.Value {
	descriptor, word := rtype.Of(v.rt).Descriptor(), read[unsafe.Pointer](v)
	return func(f *frame) reflect.Value {
		return reflect.ValueOf(rtype.Interface{Table: descriptor, Data: word(f)}.Any())
	}
}

// mapIterator is the state of a range over a map.
type mapIterator struct {
	reflect.MapIter
	m         unsafe.Pointer
	key, elem reflect.Value
}

// iterate emits the start of a range over m. It returns the condition, which
// moves to the next entry, and that entry's key and element.
func (c *compiler) iterate(m value, site *diag.Span) (more, key, elem value) {
	key, elem = c.temporary(m.typ.Underlying().(*types.Map).Key()), c.temporary(elemOf(m.typ))
	state, open, concurrent := c.temporary(pointerType), reflected(m), &c.concurrent
	c.emit(store(state, func(f *frame) *mapIterator {
		it := &mapIterator{key: reflect.NewAt(key.rt, f.at(key.slot)).Elem(), elem: reflect.NewAt(elem.rt, f.at(elem.slot)).Elem()}
		entries := open(f)
		it.m = entries.UnsafePointer()
		it.Reset(entries)
		return it
	}))
	slot := state.slot
	return c.computed(boolType, func(f *frame) bool {
		it := *(**mapIterator)(f.at(slot))
		if concurrent.Load() {
			f.mark(site)
			defer guardOf(it.m).read(it.m).RUnlock()
		}
		if !it.Next() {
			return false
		}
		it.key.SetIterKey(&it.MapIter)
		it.elem.SetIterValue(&it.MapIter)
		return true
	}), key, elem
}
