package task

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

var (
	nameField  = types.Field{Name: "name", Type: types.String}
	valueField = types.Field{Name: "value", Type: types.Record(reflect.TypeFor[any]())}
)

// State presents everything that the context remembers.
func (c *Context) State() []state.Table {
	timerFields := []types.Field{
		{Name: "domain", Type: types.Int}, {Name: "time", Type: types.BigInt},
		{Name: "window_start", Type: types.BigInt}, {Name: "window_end", Type: types.BigInt},
	}
	var keyed, shared sizeEstimate
	return []state.Table{
		c.keyedTable("keyed state", []types.Field{nameField, valueField}, c.dumpCells, c.loadCell, func() (entries, bytes int64) {
			for _, cell := range c.keys.cells {
				entries += int64(cell.filled)
			}
			return entries, c.keys.Bytes() + keyed.of(entries, c.measureCells)
		}),
		c.keyedTable("timers", timerFields, c.dumpTimers, c.loadTimer, func() (_, bytes int64) {
			const perTimer = 150
			return 0, perTimer * int64(c.timers[EventTime].Len()+c.timers[ProcessingTime].Len())
		}),
		{
			Name: "broadcast state", Replicated: true, Columns: []types.Field{nameField, valueField}, Dump: c.dumpShared, Load: c.loadShared,
			Size: func() (entries, bytes int64) {
				return int64(len(c.shared)), shared.of(int64(len(c.shared)), c.measureShared)
			},
		},
	}
}

// rowWriter adds a row for a key, with the values that follow the key's columns.
type rowWriter func(key int32, values ...any) error

func (c *Context) keyedTable(name string, fields []types.Field, dump func(rowWriter) error, load func([]*batch.Vector, int32), size func() (int64, int64)) state.Table {
	width := len(c.abilities.Key)
	table := state.Table{Name: name, Columns: slices.Concat(c.abilities.Key, fields), Size: size}
	for column := range width {
		table.Keys = append(table.Keys, column)
	}
	table.Dump = func(emit func(*batch.Batch) error) error {
		out := batch.New(types.TypesOf(table.Columns))
		err := dump(func(key int32, values ...any) error {
			c.keys.Read([]int32{key}, out.Columns[:width])
			if appendRow(out, values...); out.Size < batch.DefaultRows {
				return nil
			}
			defer out.Reset(0)
			return emit(out)
		})
		if err != nil || out.Size == 0 {
			return err
		}
		return emit(out)
	}
	table.Load = func(b *batch.Batch) error {
		keys := c.FindKeys(b.Columns[:width], b.Rows())
		for _, i := range b.Rows() {
			c.keys.current = keys[i]
			load(b.Columns[width:], i)
		}
		c.keys.current = state.None
		return nil
	}
	return table
}

// appendRow ends a row with values in their stored form.
func appendRow(out *batch.Batch, values ...any) {
	for k, column := range out.Columns[len(out.Columns)-len(values):] {
		switch at := column.Grow(1); column.Type.Storage() {
		case types.StoreString:
			column.Strings[at] = values[k].(string)
		case types.StoreInt:
			column.Ints[at] = values[k].(int64)
		default:
			column.Records[at] = values[k]
		}
	}
	out.Size++
}

func (c *Context) dumpCells(write rowWriter) error {
	for key := range c.keys.Limit() {
		for _, cell := range c.keys.cells {
			if key >= len(cell.values) || cell.values[key] == nil {
				continue
			}
			if err := write(int32(key), cell.name, cell.values[key]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Context) loadCell(columns []*batch.Vector, i int32) {
	cell := c.Cell(columns[0].Strings[i])
	cell.Set(columns[1].Records[i])
	cell.restored = true
}

// Unclaimed yields the name and the number of keys of each restored state that
// seems to have been renamed: no function has asked for it, but for one that is new.
func (c *Context) Unclaimed(yield func(name string, keys int) bool) {
	isNew := func(s *userState) bool { return s.cell != nil && !s.cell.restored }
	if !slices.ContainsFunc(slices.Collect(maps.Values(c.states)), isNew) {
		return
	}
	for _, cell := range c.keys.cells {
		if name, ok := strings.CutPrefix(cell.name, userCell); ok && c.states[name] == nil && !yield(name, cell.filled) {
			return
		}
	}
}

func (c *Context) dumpTimers(write rowWriter) error {
	for _, q := range c.timers {
		for _, t := range slices.SortedFunc(slices.Values(q.heap), compareTimers) {
			if err := write(t.key, int64(t.Domain), t.Time, t.Window.Start, t.Window.End); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Context) loadTimer(columns []*batch.Vector, i int32) {
	c.SetTimer(Timer{Domain(columns[0].Ints[i]), columns[1].Ints[i], Span{columns[2].Ints[i], columns[3].Ints[i]}})
}

func (c *Context) dumpShared(emit func(*batch.Batch) error) error {
	out := batch.New([]types.Type{nameField.Type, valueField.Type})
	for _, name := range slices.Sorted(maps.Keys(c.shared)) {
		appendRow(out, name, c.shared[name])
	}
	if out.Size == 0 {
		return nil
	}
	return emit(out)
}

func (c *Context) loadShared(b *batch.Batch) error {
	for _, i := range b.Rows() {
		c.shared[b.Columns[0].Strings[i]] = b.Columns[1].Records[i]
	}
	return nil
}

// StateTypes lists what a context keeps in the values of its tables. The names of
// these types and of their fields are stored in savepoints.
func StateTypes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[*entry](), reflect.TypeFor[*heldList](), reflect.TypeFor[*heldMap](), reflect.TypeFor[*variable]()}
}
