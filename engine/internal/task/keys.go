package task

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// keySpace numbers the keys that have state or timers, and holds that state.
type keySpace struct {
	*state.Keys
	// uses counts, by key, the cells and timers that have something of it.
	uses    []int32
	cells   []*Cell
	current int32
	scratch []*batch.Vector
}

func newKeySpace(columns []types.Field) keySpace {
	list := types.TypesOf(columns)
	return keySpace{Keys: state.NewKeys(list), current: state.None, scratch: batch.NewVectors(list)}
}

// FindKeys returns the keys of rows, by position. They stay valid until Release.
func (c *Context) FindKeys(columns []*batch.Vector, rows []int32) []int32 {
	ids := c.keys.Insert(columns, rows)
	c.keys.uses = state.Extend(c.keys.uses, c.keys.Limit())
	return ids
}

// Release forgets a key if nothing is kept for it.
func (c *Context) Release(key int32) {
	if c.keys.uses[key] == 0 && c.keys.Has(key) {
		c.keys.Remove(key)
	}
}

// Key returns the key at hand as a Go value, or nil if there is none.
func (c *Context) Key() any {
	if c.keys.current == state.None || c.abilities.ReadKey == nil {
		return nil
	}
	return c.abilities.ReadKey(c.KeyColumns(c.keys.current))
}

// KeyColumns returns a key at position 0 of columns, which are valid until the next call.
func (c *Context) KeyColumns(key int32) []*batch.Vector {
	for _, column := range c.keys.scratch {
		column.Reset(0)
	}
	c.keys.Read([]int32{key}, c.keys.scratch)
	return c.keys.scratch
}

// ClearCells forgets all keyed state but timers.
func (c *Context) ClearCells() {
	for key := range int32(len(c.keys.uses)) {
		c.keys.current = key
		for _, cell := range c.keys.cells {
			cell.Set(nil)
		}
		c.Release(key)
	}
	c.keys.current = state.None
}

// EachKey makes each key that has state the one at hand, and calls visit. A key
// that fails stays at hand, to be named in the error.
func (c *Context) EachKey(visit func() error) error {
	outer := c.keys.current
	for key, uses := range c.keys.uses {
		if uses == 0 {
			continue
		}
		c.keys.current = int32(key)
		if err := cmp.Or(c.info.Job.Context.Err(), visit()); err != nil {
			return err
		}
	}
	c.keys.current = outer
	return nil
}

// EachUserKey is EachKey for a user's function.
func (c *Context) EachUserKey(visit func()) {
	if !c.abilities.Keyed || !c.inBroadcast {
		c.Fail("use it in keyed.Connect(other.Broadcast()).Process(f, g), within g", "ForEachKey is for a broadcast record in a keyed step")
		return
	}
	_ = c.EachKey(func() error { // a misuse is kept, and a cancel is seen by the operator
		visit()
		c.Release(c.keys.current)
		return c.failure
	})
}

// needsKey reports whether a user's function may use what belongs to a key.
func (c *Context) needsKey(what string) bool {
	switch {
	case !c.abilities.Keyed:
		c.Fail("call KeyBy before this step", "%s needs a key, and this stream has none", what)
	case c.keys.current != state.None:
		return true
	case c.inBroadcast:
		c.Fail("use it within ForEachKey, or use BroadcastState", "%s needs a key, and a broadcast record has none", what)
	default:
		c.Fail("use it where a record or a timer is at hand", "%s needs a key, and Open and Close have none", what)
	}
	return false
}

// Cell holds one value for each key.
type Cell struct {
	name   string
	space  *keySpace
	values []any
	filled int
	// restored is set once it has been loaded from rows.
	restored bool
}

// Cell returns the cell of a name.
func (c *Context) Cell(name string) *Cell {
	at := slices.IndexFunc(c.keys.cells, func(cell *Cell) bool { return cell.name == name })
	if at < 0 {
		at, c.keys.cells = len(c.keys.cells), append(c.keys.cells, &Cell{name: name, space: &c.keys})
	}
	return c.keys.cells[at]
}

// Get returns the value of the key at hand, or nil.
func (c *Cell) Get() any {
	if key := int(c.space.current); key < len(c.values) {
		return c.values[key]
	}
	return nil
}

// Set gives the key at hand a value, or takes it away with nil.
func (c *Cell) Set(value any) {
	key := c.space.current
	c.values = state.Extend(c.values, int(key)+1)
	switch had := c.values[key] != nil; {
	case value != nil && !had:
		c.filled++
		c.space.uses[key]++
	case value == nil && had:
		c.filled--
		c.space.uses[key]--
	}
	c.values[key] = value
}

// Ensure returns the *T that a cell has for the key at hand, making it if need be.
func Ensure[T any](c *Cell) *T {
	held, ok := c.Get().(*T)
	if !ok {
		held = new(T)
		c.Set(held)
	}
	return held
}
