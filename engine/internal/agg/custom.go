package agg

import (
	"cmp"
	"reflect"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// Folder is a user's aggregate function, for one goroutine. It folds rows into
// values that only it looks into, and starts from nil.
type Folder interface {
	// Fold adds the arguments at position i to a value, or takes them back. It
	// reports whether the row counted.
	Fold(value any, args []*batch.Vector, i int, retracts bool) (next any, counted bool, err error)
	Merge(earlier, later any) (any, error)
	// Result writes the result of a value at position i of out.
	Result(value any, out *batch.Vector, i int) error
}

// FoldedBy completes the binding of a user's function.
func (b Binding) FoldedBy(newFolder func() Folder) Binding {
	b.SeesNulls, b.Ordered = true, true
	b.new = func(bool) accumulator { return &custom{folder: newFolder()} }
	return b
}

// custom keeps a user's accumulators. A group without rows has the result of a
// fresh one, or NULL if that fails: a stream asks for results that nobody sees.
type custom struct {
	folder Folder
	groups []folded
	err    error // the first; nothing is called after it
}

type folded struct {
	value any
	rows  int64
}

func (c *custom) grow(limit int) { c.groups = state.Extend(c.groups, limit) }

func (c *custom) add(in *input) []int32 {
	for _, i := range in.rows {
		group := in.groups[i]
		if g, sign := &c.groups[group], in.sign(i); c.err == nil && g.rows+sign >= 0 {
			var counted bool
			if g.value, counted, c.err = c.folder.Fold(g.value, in.args, int(i), sign < 0); counted {
				g.rows += sign
			}
			if g.rows == 0 {
				c.clear(group)
			}
		}
		if in.running != nil {
			c.result(group, in.running, int(i))
		}
	}
	return in.rows
}

func (c *custom) result(group int32, out *batch.Vector, i int) {
	g := c.groups[group]
	if g.rows > 0 && c.err == nil {
		c.err = c.folder.Result(g.value, out, i)
	}
	if c.err != nil || g.rows == 0 && c.folder.Result(nil, out, i) != nil {
		out.SetNull(i)
	}
}

func (c *custom) fault() error { return c.err }

func (c *custom) clear(group int32) { c.groups[group] = folded{} }

func (c *custom) savedType() types.Type {
	return types.Row(types.Field{Name: "value", Type: types.Record(reflect.TypeFor[any]())}, types.Field{Name: "rows", Type: types.BigInt})
}

func (c *custom) save(group int32, out *batch.Vector, i int) {
	out.Children[0].Records[i], out.Children[1].Ints[i] = c.groups[group].value, c.groups[group].rows
}

func (c *custom) merge(group int32, saved *batch.Vector, i int) {
	g, other := &c.groups[group], folded{saved.Children[0].Records[i], saved.Children[1].Ints[i]}
	switch {
	case other.rows == 0:
	case g.rows == 0:
		*g = other
	default:
		merged, err := c.folder.Merge(g.value, other.value)
		*g, c.err = folded{merged, g.rows + other.rows}, cmp.Or(c.err, err)
	}
}

func (c *custom) bytes() int64 { return int64(24 * cap(c.groups)) }
