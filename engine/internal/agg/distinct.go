package agg

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// distinct passes a value on when its first copy joins a group, and takes it
// back when its last copy leaves.
type distinct struct {
	accumulator
	argTypes []types.Type

	entries *state.Keys // of a group and the arguments
	copies  []int64     // by entry
	byGroup state.Lists

	key              []*batch.Vector // the groups, then the arguments
	passed, emptied  []int32
	mergeGroups, ids []int32
	firsts           input
}

func newDistinct(inner accumulator, argTypes []types.Type) *distinct {
	keyTypes := append([]types.Type{types.Int}, argTypes...)
	return &distinct{accumulator: inner, argTypes: argTypes, entries: state.NewKeys(keyTypes), key: batch.NewVectors(keyTypes[:1])}
}

func (d *distinct) add(in *input) []int32 { return d.addCopies(in, in.sign) }

func (d *distinct) addCopies(in *input, copiesAt func(i int32) int64) []int32 {
	if len(in.rows) == 0 {
		return nil
	}
	d.key = withGroups(d.key, in)
	entries := d.entries.Insert(d.key, in.rows)
	d.copies = state.Extend(d.copies, d.entries.Limit())

	d.passed, d.emptied = d.passed[:0], d.emptied[:0]
	for _, i := range in.rows {
		entry := entries[i]
		before := d.copies[entry]
		after := max(before+copiesAt(i), 0)
		d.copies[entry] = after
		switch {
		case before == 0 && after > 0:
			d.byGroup.Add(in.groups[i], entry)
			d.passed = append(d.passed, i)
		case before > 0 && after == 0:
			d.byGroup.Remove(in.groups[i], entry)
			d.passed = append(d.passed, i)
		}
		if after == 0 {
			d.emptied = append(d.emptied, entry)
		}
	}
	for _, entry := range d.emptied {
		if d.copies[entry] == 0 && d.entries.Has(entry) {
			d.entries.Remove(entry)
		}
	}
	d.firsts = *in
	d.firsts.rows = d.passed
	return d.accumulator.add(&d.firsts)
}

// withGroups resets key, whose first vector is its own, to the groups and the
// arguments of in.
func withGroups(key []*batch.Vector, in *input) []*batch.Vector {
	key[0].Reset(len(in.groups))
	for _, i := range in.rows {
		key[0].Ints[i] = int64(in.groups[i])
	}
	return append(key[:1], in.args...)
}

func (d *distinct) clear(group int32) {
	for entry := d.byGroup.First(group); entry != state.None; entry = d.byGroup.First(group) {
		d.byGroup.Remove(group, entry)
		d.entries.Remove(entry)
		d.copies[entry] = 0
	}
	d.accumulator.clear(group)
}

// The saved state is the values with their copies; the rest follows from them.
func (d *distinct) savedType() types.Type { return valuesWithCopies(d.argTypes) }

func valuesWithCopies(argTypes []types.Type) types.Type {
	fields := make([]types.Field, len(argTypes))
	for i, t := range argTypes {
		fields[i] = types.Field{Name: fmt.Sprint("value", i+1), Type: t}
	}
	return types.Map(types.Row(fields...), types.BigInt)
}

func (d *distinct) save(group int32, out *batch.Vector, i int) {
	d.ids = d.ids[:0]
	for entry := d.byGroup.First(group); entry != state.None; entry = d.byGroup.Next(entry) {
		d.ids = append(d.ids, entry)
	}
	first := out.NewList(i, len(d.ids))
	values := out.Children[0].Children
	for _, column := range values {
		column.Truncate(first) // Read appends
	}
	d.key[0].Reset(0)
	d.key = append(d.key[:1], values...)
	d.entries.Read(d.ids, d.key)
	for k, entry := range d.ids {
		out.Children[1].Ints[first+k] = d.copies[entry]
	}
}

func (d *distinct) merge(group int32, saved *batch.Vector, i int) {
	d.mergeGroups = mergeCopies(d.mergeGroups, group, saved, i, d.addCopies)
}

// mergeCopies hands add the values with copies that are saved at position i. It
// returns groups, which is scratch space.
func mergeCopies(groups []int32, group int32, saved *batch.Vector, i int, add func(*input, func(int32) int64) []int32) []int32 {
	copies := saved.Children[1].Ints
	groups = batch.Resize(groups, len(copies))
	for rows := range slices.Chunk(saved.Lists[i].Rows(), batch.DefaultRows) {
		for _, at := range rows {
			groups[at] = group
		}
		add(&input{args: saved.Children[0].Children, rows: rows, groups: groups}, func(at int32) int64 { return copies[at] })
	}
	return groups
}

func (d *distinct) bytes() int64 {
	return d.accumulator.bytes() + d.entries.Bytes() + d.byGroup.Bytes() + int64(8*cap(d.copies))
}
