package stream

import (
	"time"

	"github.com/runnel/runnel/engine/internal/task"
)

// TTL makes each value, element or entry of a state expire in processing time.
// What has expired is never returned.
type TTL struct {
	// After is how long it lasts once it is written.
	After time.Duration
	// RefreshOnRead starts that time again whenever it is loaded.
	RefreshOnRead bool
}

func (c *RuntimeContext) ttlOf(given []TTL) task.TTL {
	if len(given) > 1 {
		c.inner().Fail("pass at most one", "a state cannot have %d TTLs", len(given))
	}
	if len(given) == 0 {
		return task.TTL{}
	}
	return task.TTL(given[0])
}

// ValueState is one value for each key. Like the other kinds of state, it holds
// values as they are given, without copying what they point to.
type ValueState struct{ state task.Value }

// ValueState returns the step's state of a name, for the key at hand.
func (c *RuntimeContext) ValueState(name string, ttl ...TTL) ValueState {
	return ValueState{c.inner().Value(name, c.ttlOf(ttl))}
}

// Load copies the value to where a pointer leads. It reports false, and changes
// nothing, if there is none.
func (s ValueState) Load(pointer any) bool { return s.state.Load(pointer) }

// Store sets the value.
func (s ValueState) Store(value any) { s.state.Store(value) }

// Clear removes the value.
func (s ValueState) Clear() { s.state.Clear() }

// ListState is a list for each key.
type ListState struct{ state task.List }

// ListState returns the step's state of a name, for the key at hand.
func (c *RuntimeContext) ListState(name string, ttl ...TTL) ListState {
	return ListState{c.inner().List(name, c.ttlOf(ttl))}
}

// Add appends an element.
func (s ListState) Add(value any) { s.state.Add(value) }

// Load sets the slice that a pointer leads to, to a copy of the elements.
func (s ListState) Load(pointer any) { s.state.Load(pointer) }

// Store replaces the elements with those of a slice.
func (s ListState) Store(slice any) { s.state.Store(slice) }

// Len returns the number of elements.
func (s ListState) Len() int { return s.state.Len() }

// Clear removes all elements.
func (s ListState) Clear() { s.state.Clear() }

// MapState is a map for each key, or as broadcast state one for the subtask.
type MapState struct{ state task.Map }

// MapState returns the step's state of a name, for the key at hand.
func (c *RuntimeContext) MapState(name string, ttl ...TTL) MapState {
	return MapState{c.inner().Map(name, c.ttlOf(ttl))}
}

// BroadcastState returns a map that belongs to no key, in a step that is
// connected to a broadcast stream. Only the function for that stream may change
// it, so every subtask holds the same.
func (c *RuntimeContext) BroadcastState(name string) MapState {
	return MapState{c.inner().BroadcastMap(name)}
}

// ForEachKey lets the function for a broadcast stream reach keyed state: it calls
// visit with each of the subtask's keys at hand.
func (c *RuntimeContext) ForEachKey(visit func()) { c.inner().EachUserKey(visit) }

// Load copies a key's value to where a pointer leads. It reports false, and
// changes nothing, if there is none.
func (s MapState) Load(key, pointer any) bool { return s.state.Load(key, pointer) }

// LoadAll sets the map that a pointer leads to, to a copy of the entries.
func (s MapState) LoadAll(pointer any) { s.state.LoadAll(pointer) }

// Contains reports whether a key has a value.
func (s MapState) Contains(key any) bool { return s.state.Contains(key) }

// Store sets a key's value.
func (s MapState) Store(key, value any) { s.state.Store(key, value) }

// Delete removes a key.
func (s MapState) Delete(key any) { s.state.Delete(key) }

// Len returns the number of entries.
func (s MapState) Len() int { return s.state.Len() }

// Clear removes all entries.
func (s MapState) Clear() { s.state.Clear() }
