package task

import (
	"maps"
	"reflect"
	"time"

	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/internal/gotype"
)

// TTL makes each entry of a state expire some time after it was written.
type TTL struct {
	After         time.Duration
	RefreshOnRead bool
}

// userCell starts the name of the cell of a userState.
const userCell = "state "

// userState is a named state of a user's function: a value, list or map.
type userState struct {
	ctx        *Context
	name, kind string
	ttl        TTL
	// cell is nil for broadcast state.
	cell *Cell
	// swept is the key at which the search for expired entries goes on.
	swept int
}

type entry struct {
	value   any   `state:"lazy"`
	expires int64 // 0 for never
}

// What the three kinds keep for a key.
type (
	heldList struct{ entries []entry }
	heldMap  struct {
		entries map[any]entry `state:"lazy"`
		keyType reflect.Type  `state:"-"`
	}
)

// declare returns the state of a name. Functions ask for it with each record.
func (c *Context) declare(name, kind string, ttl TTL) *userState {
	s := c.states[name]
	switch {
	case s == nil:
		s = &userState{ctx: c, name: name, kind: kind, ttl: ttl}
		if c.states[name] = s; kind != broadcastKind {
			s.cell = c.Cell(userCell + name)
		}
		if ttl.After > 0 {
			c.expiring = append(c.expiring, s)
		} else if ttl != (TTL{}) {
			c.Fail("give After a positive duration", "the TTL of the state %q is %v", name, ttl.After)
		}
	case s.kind != kind:
		c.Fail("give them different names", "the state %q is used as a %s and as a %s", name, s.kind, kind)
	case s.ttl != ttl:
		c.Fail("pass the same TTL wherever it is named", "the state %q is used with two different TTLs", name)
	}
	return s
}

// usable reports whether the state can be reached now.
func (s *userState) usable() bool {
	return s.ctx.failure == nil && (s.cell == nil || s.ctx.needsKey(s.kind))
}

func (s *userState) fresh(value any) entry {
	if s.ttl.After == 0 {
		return entry{value: value}
	}
	return entry{value, s.ctx.Now() + s.ttl.After.Milliseconds()}
}

func (s *userState) expired(e entry) bool { return e.expires != 0 && e.expires <= s.ctx.Now() }

// read returns an entry as it is after being read.
func (s *userState) read(e entry) entry {
	if s.ttl.RefreshOnRead {
		return s.fresh(e.value)
	}
	return e
}

// expire drops what has expired for the key at hand.
func (s *userState) expire() {
	if s.ttl.After == 0 {
		return
	}
	var empty bool
	switch held := s.cell.Get().(type) {
	case *entry:
		empty = s.expired(*held)
	case *heldList:
		// A list's entries expire in the order in which they stand.
		for len(held.entries) > 0 && s.expired(held.entries[0]) {
			held.entries[0], held.entries = entry{}, held.entries[1:]
		}
		empty = len(held.entries) == 0
	case *heldMap:
		maps.DeleteFunc(held.entries, func(_ any, e entry) bool { return s.expired(e) })
		empty = len(held.entries) == 0
	}
	if empty {
		s.cell.Set(nil)
	}
}

// Sweep looks for expired state among n keys, so that a key which never comes
// again does not stay for ever. No batch's keys may be in use.
func (c *Context) Sweep(n int) {
	for _, s := range c.expiring {
		for range min(n, len(s.cell.values)) {
			s.swept = (s.swept + 1) % len(s.cell.values)
			c.keys.current = int32(s.swept)
			s.expire()
			c.Release(c.keys.current)
		}
	}
	c.keys.current = state.None
}

// target returns the variable that a user's pointer leads to.
func (c *Context) target(pointer any, name string) (reflect.Value, bool) {
	v := reflect.ValueOf(pointer)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		c.Fail("pass the address of a variable, as in Load(&v)", "%q is loaded through a pointer, not %s", name, gotype.Name(reflect.TypeOf(pointer)))
		return v, false
	}
	return v.Elem(), true
}

// resolve reads a restored value, whose type is known only now that a function asks for it.
func (c *Context) resolve(value any, t reflect.Type, name string) any {
	unread, ok := value.(govalue.Opaque)
	if !ok {
		return value
	}
	read, err := unread.As(t)
	if err != nil {
		c.Fail("load it into a variable of the type that was stored", "the restored state %q does not fit: %v", name, err)
		return value
	}
	return read
}

// assign returns the value as the state is to hold it from now on.
func (c *Context) assign(to reflect.Value, value any, name string) any {
	if value = c.resolve(value, to.Type(), name); c.failure != nil {
		return value
	}
	switch v := reflect.ValueOf(value); {
	case value == nil:
		to.SetZero()
	case v.Type() == to.Type() || v.Type().AssignableTo(to.Type()):
		to.Set(v)
	default:
		c.Fail("load it into a variable of the type that was stored", "%q holds %s, not %s", name, gotype.Name(v.Type()), gotype.Name(to.Type()))
	}
	return value
}

// loadSlice fills the slice that a user's pointer leads to with n values.
func (c *Context) loadSlice(pointer any, name string, n int, value func(i int) *any) {
	to, ok := c.target(pointer, name)
	if !ok {
		return
	}
	if to.Kind() != reflect.Slice {
		c.Fail("pass the address of a slice", "%q is a list, and cannot be loaded into %s", name, gotype.Name(to.Type()))
		return
	}
	to.Set(reflect.MakeSlice(to.Type(), n, n))
	for i := range n {
		held := value(i)
		*held = c.assign(to.Index(i), *held, name)
	}
}
