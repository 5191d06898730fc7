package task

import (
	"cmp"
	"reflect"

	"github.com/runnel/runnel/internal/gotype"
)

const broadcastKind = "BroadcastState"

// Map is a map for each key, or one for the subtask if it is broadcast state.
type Map struct{ *userState }

// Map returns the map state of a name.
func (c *Context) Map(name string, ttl TTL) Map { return Map{c.declare(name, "MapState", ttl)} }

// BroadcastMap returns the broadcast state of a name.
func (c *Context) BroadcastMap(name string) Map {
	if !c.abilities.Broadcast {
		c.Fail("use it in s.Connect(other.Broadcast()).Process(f, g)", "BroadcastState needs a broadcast input, and this step has none")
	}
	return Map{c.declare(name, broadcastKind, TTL{})}
}

// SetInBroadcast tells whether the records at hand come from a broadcast input.
func (c *Context) SetInBroadcast(in bool) { c.inBroadcast = in }

// held returns the map, which is a detached empty one if there is none.
func (m Map) held() (held *heldMap) {
	switch {
	case !m.usable():
	case m.cell == nil:
		held, _ = m.ctx.shared["state "+m.name].(*heldMap)
	default:
		held, _ = m.cell.Get().(*heldMap)
	}
	return cmp.Or(held, &noEntries)
}

// noEntries is never written.
var noEntries heldMap

// writable also keeps broadcast state the same in every subtask: only records
// that all of them get may change it.
func (m Map) writable() bool {
	if m.cell == nil && !m.ctx.inBroadcast {
		m.ctx.Fail("change it in the function for the broadcast stream", "the BroadcastState %q is read-only here", m.name)
	}
	return m.usable()
}

func (m Map) keep(held any) {
	switch {
	case m.cell != nil:
		m.cell.Set(held)
	case held == nil:
		delete(m.ctx.shared, "state "+m.name)
	default:
		m.ctx.shared["state "+m.name] = held
	}
}

// fits refuses a key of another type than the others', which would never match.
func (m Map) fits(held *heldMap, key any) bool {
	if held.keyType == nil && len(held.entries) > 0 && key != nil { // it has been restored
		entries := make(map[any]entry, len(held.entries))
		for saved, e := range held.entries {
			saved = m.ctx.resolve(saved, reflect.TypeOf(key), m.name)
			entries[saved], held.keyType = e, reflect.TypeOf(saved)
		}
		held.entries = entries
	}
	switch t := reflect.TypeOf(key); {
	case held.keyType != nil && t != held.keyType:
		m.ctx.Fail("use one type for all its keys", "the keys of %q are %s, not %s", m.name, gotype.Name(held.keyType), gotype.Name(t))
	case t == nil || !t.Comparable():
		m.ctx.Fail("use a key that a Go map could have", "%s cannot be a key of %q", gotype.Name(t), m.name)
	default:
		return true
	}
	return false
}

// Load copies the value of a key to where a pointer leads, if there is one.
func (m Map) Load(key, pointer any) bool {
	held := m.held()
	to, ok := m.ctx.target(pointer, m.name)
	if !ok || !m.Contains(key) {
		return false
	}
	e := m.read(held.entries[key])
	e.value = m.ctx.assign(to, e.value, m.name)
	held.entries[key] = e
	return true
}

// Contains reports whether a key has a value.
func (m Map) Contains(key any) bool {
	held := m.held()
	if !m.fits(held, key) {
		return false
	}
	e, ok := held.entries[key]
	return ok && !m.expired(e)
}

// Store sets the value of a key.
func (m Map) Store(key, value any) {
	held := m.held()
	if !m.writable() || !m.fits(held, key) {
		return
	}
	if held == &noEntries {
		held = &heldMap{entries: map[any]entry{}, keyType: reflect.TypeOf(key)}
		m.keep(held)
	}
	held.entries[key] = m.fresh(value)
}

// Delete removes a key.
func (m Map) Delete(key any) {
	if held := m.held(); m.writable() && m.fits(held, key) {
		if delete(held.entries, key); len(held.entries) == 0 {
			m.keep(nil)
		}
	}
}

// Clear removes all keys.
func (m Map) Clear() {
	if m.writable() {
		m.keep(nil)
	}
}

// Len returns the number of keys.
func (m Map) Len() int {
	if m.usable() {
		m.expire()
	}
	return len(m.held().entries)
}

// LoadAll copies the entries to the map that a pointer leads to.
func (m Map) LoadAll(pointer any) {
	to, ok := m.ctx.target(pointer, m.name)
	if !ok {
		return
	}
	if to.Kind() != reflect.Map {
		m.ctx.Fail("pass the address of a map", "%q is a map, and cannot be loaded into %s", m.name, gotype.Name(to.Type()))
		return
	}
	to.Set(reflect.MakeMapWithSize(to.Type(), m.Len()))
	key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
	held := m.held()
	for k, e := range held.entries {
		m.ctx.assign(key, k, m.name)
		e.value = m.ctx.assign(value, e.value, m.name)
		held.entries[k] = m.read(e)
		to.SetMapIndex(key, value)
	}
}
