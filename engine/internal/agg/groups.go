package agg

import (
	"cmp"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// Spec describes a grouped aggregation.
type Spec struct {
	// Input holds the input's columns, to which Keys and Calls refer.
	Input []types.Field
	Keys  []int
	Calls []Call
	// Retracts is set if the input has other changes than inserts.
	Retracts bool
}

// SavedColumns describes the rows of Groups.Save: the keys, the number of
// input rows, and the state of each call.
func (s Spec) SavedColumns() []types.Field {
	var columns []types.Field
	for _, key := range s.Keys {
		columns = append(columns, s.Input[key])
	}
	columns = append(columns, types.Field{Name: "rows", Type: types.BigInt})
	for _, call := range s.Calls {
		columns = append(columns, types.Field{Name: call.Name, Type: s.newAccumulator(call).savedType()})
	}
	return columns
}

func (s Spec) typesOf(columns []int) []types.Type {
	list := make([]types.Type, len(columns))
	for i, c := range columns {
		list[i] = s.Input[c].Type
	}
	return list
}

func (s Spec) newAccumulator(call Call) accumulator {
	inner := call.Binding.new(s.Retracts)
	if call.Distinct {
		return newDistinct(inner, s.typesOf(call.Args))
	}
	return inner
}

// Groups accumulates a Spec's calls for each key.
type Groups struct {
	spec         Spec
	keys         *state.Keys
	rows         []int64 // by group: its input rows that have not been retracted
	accumulators []accumulator

	keyColumns, args []*batch.Vector
	counted          []int32
}

// NewGroups returns an empty table.
func NewGroups(spec Spec) *Groups {
	g := &Groups{spec: spec, keys: state.NewKeys(spec.typesOf(spec.Keys))}
	for _, call := range spec.Calls {
		g.accumulators = append(g.accumulators, spec.newAccumulator(call))
	}
	return g
}

// Len returns the number of groups.
func (g *Groups) Len() int { return g.keys.Len() }

// Bytes returns the memory that the groups take.
func (g *Groups) Bytes() int64 {
	total := g.keys.Bytes() + int64(8*cap(g.rows))
	for _, a := range g.accumulators {
		total += a.bytes()
	}
	return total
}

// find returns the group of each row by position, adding those that are new.
func (g *Groups) find(keys []*batch.Vector, rows []int32) []int32 {
	groups := g.keys.Insert(keys, rows)
	g.grow(g.keys.Limit())
	return groups
}

func (g *Groups) grow(limit int) {
	g.rows = state.Extend(g.rows, limit)
	for _, a := range g.accumulators {
		a.grow(limit)
	}
}

func (g *Groups) findInput(b *batch.Batch, rows []int32) []int32 {
	g.keyColumns = b.Pick(g.spec.Keys, g.keyColumns)
	return g.find(g.keyColumns, rows)
}

// Add takes in rows of the input.
func (g *Groups) Add(b *batch.Batch, rows []int32) {
	groups := g.findInput(b, rows)
	if g.add(b, rows, groups); g.spec.Retracts {
		g.removeEmpty(rows, groups)
	}
}

func (g *Groups) add(b *batch.Batch, rows, groups []int32) {
	countRows(g.rows, &input{rows: rows, groups: groups, kinds: b.Kinds})
	for c := range g.accumulators {
		g.accumulate(c, b, rows, groups, nil)
	}
}

// accumulate feeds one call the rows that count for it, and returns those that
// had an effect.
func (g *Groups) accumulate(c int, b *batch.Batch, rows, groups []int32, running *batch.Vector) []int32 {
	call := &g.spec.Calls[c]
	g.args = b.Pick(call.Args, g.args)
	rows = call.counted(b, rows, g.args, &g.counted)
	return g.accumulators[c].add(&input{args: g.args, rows: rows, groups: groups, kinds: b.Kinds, running: running})
}

func (g *Groups) removeEmpty(rows, groups []int32) {
	for _, i := range rows {
		if group := groups[i]; g.rows[group] <= 0 && g.keys.Has(group) {
			g.keys.Remove(group)
			g.clear(group)
		}
	}
}

func (g *Groups) clear(group int32) {
	g.rows[group] = 0
	for _, a := range g.accumulators {
		a.clear(group)
	}
}

// Forget removes the groups of some keys.
func (g *Groups) Forget(keys []*batch.Vector, rows []int32) {
	groups := g.keys.Find(keys, rows)
	for _, i := range rows {
		if groups[i] != state.None {
			g.keys.Remove(groups[i])
			g.clear(groups[i])
		}
	}
}

// AddEmptyGroup makes sure that an aggregation without keys has its one group.
func (g *Groups) AddEmptyGroup() { g.find(nil, batch.All(1)) }

// Each calls visit with all groups, at most n at a time. It stops at an Err.
func (g *Groups) Each(n int, visit func(groups []int32) error) error {
	return g.keys.Each(n, func(groups []int32) error {
		err := visit(groups)
		return cmp.Or(g.Err(), err)
	})
}

// Err tells of a result that could not be computed, and was written as NULL.
func (g *Groups) Err() error {
	for c, a := range g.accumulators {
		if err := g.spec.Calls[c].fault(a); err != nil {
			return err
		}
	}
	return nil
}

// Results appends the keys of groups, and the result of each call, to columns.
func (g *Groups) Results(groups []int32, columns []*batch.Vector) {
	g.keys.Read(groups, columns[:len(g.spec.Keys)])
	for c, out := range columns[len(g.spec.Keys):] {
		g.appendResults(c, groups, out)
	}
}

func (g *Groups) appendResults(c int, groups []int32, out *batch.Vector) {
	first := out.Grow(len(groups))
	for k, group := range groups {
		g.accumulators[c].result(group, out, first+k)
	}
}

// Save appends the state of groups to columns, as Spec.SavedColumns describes.
func (g *Groups) Save(groups []int32, columns []*batch.Vector) {
	g.keys.Read(groups, columns[:len(g.spec.Keys)])
	rows, states := columns[len(g.spec.Keys)], columns[len(g.spec.Keys)+1:]
	first := rows.Grow(len(groups))
	for k, group := range groups {
		rows.Ints[first+k] = g.rows[group]
	}
	for c, out := range states {
		out.Grow(len(groups))
		if bulk, ok := g.accumulators[c].(bulkAccumulator); ok {
			bulk.saveAll(groups, out, first)
			continue
		}
		for k, group := range groups {
			g.accumulators[c].save(group, out, first+k)
		}
	}
}

// Merge adds saved state to the groups.
func (g *Groups) Merge(columns []*batch.Vector, rows []int32) {
	g.merge(columns, rows, g.find(columns[:len(g.spec.Keys)], rows))
}

func (g *Groups) merge(columns []*batch.Vector, rows, groups []int32) {
	counts, states := columns[len(g.spec.Keys)], columns[len(g.spec.Keys)+1:]
	for _, i := range rows {
		g.rows[groups[i]] += counts.Ints[i]
	}
	for c, saved := range states {
		if bulk, ok := g.accumulators[c].(bulkAccumulator); ok {
			bulk.mergeAll(groups, saved, rows)
			continue
		}
		for _, i := range rows {
			g.accumulators[c].merge(groups[i], saved, int(i))
		}
	}
}
