package task

import (
	"reflect"

	"github.com/runnel/runnel/internal/gotype"
)

// Value is one value for each key.
type Value struct{ *userState }

// Value returns the value state of a name.
func (c *Context) Value(name string, ttl TTL) Value { return Value{c.declare(name, "ValueState", ttl)} }

// Load copies the value to where a pointer leads, if there is one.
func (v Value) Load(pointer any) bool {
	to, ok := v.ctx.target(pointer, v.name)
	if !ok || !v.usable() {
		return false
	}
	v.expire()
	held, ok := v.cell.Get().(*entry)
	if ok {
		*held = v.read(*held)
		held.value = v.ctx.assign(to, held.value, v.name)
	}
	return ok
}

// Store sets the value.
func (v Value) Store(value any) {
	if v.usable() {
		*Ensure[entry](v.cell) = v.fresh(value)
	}
}

// Clear removes the value.
func (v Value) Clear() {
	if v.usable() {
		v.cell.Set(nil)
	}
}

// List is a list for each key.
type List struct{ *userState }

// List returns the list state of a name.
func (c *Context) List(name string, ttl TTL) List { return List{c.declare(name, "ListState", ttl)} }

func (l List) entries() []entry {
	if !l.usable() {
		return nil
	}
	l.expire()
	if held, ok := l.cell.Get().(*heldList); ok {
		return held.entries
	}
	return nil
}

// Len returns the number of elements.
func (l List) Len() int { return len(l.entries()) }

// Load copies the elements to the slice that a pointer leads to.
func (l List) Load(pointer any) {
	entries := l.entries()
	l.ctx.loadSlice(pointer, l.name, len(entries), func(i int) *any {
		entries[i] = l.read(entries[i])
		return &entries[i].value
	})
}

// Add appends an element.
func (l List) Add(value any) {
	if l.usable() {
		held := Ensure[heldList](l.cell)
		held.entries = append(held.entries, l.fresh(value))
	}
}

// Store replaces the elements with those of a slice.
func (l List) Store(slice any) {
	elements := reflect.ValueOf(slice)
	if elements.Kind() != reflect.Slice {
		l.ctx.Fail("use Add for one element", "%q is a list, and cannot store %s", l.name, gotype.Name(reflect.TypeOf(slice)))
		return
	}
	l.Clear()
	for i := range elements.Len() {
		l.Add(elements.Index(i).Interface())
	}
}

// Clear removes all elements.
func (l List) Clear() { Value(l).Clear() }
