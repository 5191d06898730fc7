package agg

import (
	"math"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// Profile returns the aggregate behind SUMMARIZE, for a column whose values have
// an order. It takes one pass and bounded memory, and cannot retract. Its result is a ROW of:
//
//	distinct, least, greatest, mean, stddev, q25, median, q75, approximate
//
// The last names the figures that are estimates, or is NULL.
func Profile(column int, t types.Type) Call {
	t = t.Optional()
	result := rowOf(
		[]string{"distinct", "least", "greatest", "mean", "stddev", "q25", "median", "q75", "approximate"},
		types.BigInt, t, t, types.Double, types.Double, types.Double, types.Double, types.Double, types.String)
	return Call{Name: "PROFILE", Args: []int{column}, Filter: NoFilter, Binding: Binding{
		Result: result.Required(), NoRetract: true, new: func(bool) accumulator { return &profiles{typ: t} },
	}}
}

func rowOf(names []string, list ...types.Type) types.Type {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: list[i]}
	}
	return types.Row(fields...)
}

type profiles struct {
	typ     types.Type
	groups  []profile
	numbers []float64
}

type profile struct {
	// bounds holds the least and the greatest value, or is nil.
	bounds   *batch.Vector
	distinct distinctSketch
	moments  moments
	spread   histogram
}

func (p *profiles) grow(limit int) { p.groups = state.Extend(p.groups, limit) }

func (p *profiles) add(in *input) []int32 {
	for rest := in.rows; len(rest) > 0; {
		n, group := 1, in.groups[rest[0]]
		for n < len(rest) && in.groups[rest[n]] == group {
			n++
		}
		p.addRun(&p.groups[group], in.args[0], rest[:n])
		rest = rest[n:]
	}
	return in.rows
}

func (p *profiles) addRun(g *profile, v *batch.Vector, rows []int32) {
	least, greatest := rows[0], rows[0]
	switch v.Type.Storage() {
	case types.StoreInt:
		least, greatest = extremesOf(v.Ints, rows)
	case types.StoreString:
		least, greatest = extremesOf(v.Strings, rows)
	default:
		for _, i := range rows {
			if batch.Compare(v, int(i), v, int(least)) < 0 {
				least = i
			} else if batch.Compare(v, int(i), v, int(greatest)) > 0 {
				greatest = i
			}
		}
	}
	g.widen(v, least, greatest)
	for _, i := range rows {
		g.distinct.add(hashOf(v, i))
	}
	if !p.typ.IsNumeric() {
		return
	}
	p.numbers = p.numbers[:0]
	for _, i := range rows {
		x := floatOf(v, i)
		p.numbers = append(p.numbers, x)
		g.spread.add(sortKey(x), 1)
	}
	g.moments.merge(momentsOf(p.numbers))
}

func extremesOf[T int64 | string](values []T, rows []int32) (least, greatest int32) {
	least, greatest = rows[0], rows[0]
	for _, i := range rows {
		if values[i] < values[least] {
			least = i
		} else if values[i] > values[greatest] {
			greatest = i
		}
	}
	return least, greatest
}

func (g *profile) widen(v *batch.Vector, least, greatest int32) {
	if g.bounds == nil {
		g.bounds = batch.NewVector(v.Type)
		g.bounds.Append(v, []int32{least, greatest})
	}
	if batch.Compare(v, int(least), g.bounds, 0) < 0 {
		g.bounds.Set(0, v, int(least))
	}
	if batch.Compare(v, int(greatest), g.bounds, 1) > 0 {
		g.bounds.Set(1, v, int(greatest))
	}
}

func floatOf(v *batch.Vector, i int32) float64 {
	switch v.Type.Storage() {
	case types.StoreInt:
		return float64(v.Ints[i])
	case types.StoreDecimal:
		return v.Decimals[i].Float64(v.Type.Scale)
	default:
		return v.Floats[i]
	}
}

func (p *profiles) result(group int32, out *batch.Vector, i int) {
	g, fields := &p.groups[group], out.Children
	for _, field := range fields {
		field.SetNull(i)
	}
	var estimates []string
	fields[0].ClearNull(i)
	if fields[0].Ints[i] = g.distinct.count(); g.distinct.registers != nil {
		estimates = append(estimates, "distinct")
	}
	if g.bounds != nil {
		fields[1].Set(i, g.bounds, 0)
		fields[2].Set(i, g.bounds, 1)
	}
	if m := g.moments; m.count > 0 {
		figures := append([]float64{m.sum / m.count, math.Sqrt(m.squares / (m.count - 1))}, g.spread.quantiles(0.25, 0.5, 0.75)...)
		for k, figure := range figures {
			if fields[3+k].Floats[i] = figure; k != 1 || m.count > 1 {
				fields[3+k].ClearNull(i)
			}
		}
	}
	if g.spread.shift > 0 {
		estimates = append(estimates, "quartiles")
	}
	if fields[8].Strings[i] = strings.Join(estimates, ", "); estimates != nil {
		fields[8].ClearNull(i)
	}
}

func (p *profiles) clear(group int32) { p.groups[group] = profile{} }

func (p *profiles) savedType() types.Type {
	numbers := types.Array(types.BigInt)
	return rowOf([]string{"bounds", "hashes", "registers", "moments", "shift", "buckets"},
		types.Array(p.typ), numbers, types.Bytes, types.Array(types.Double), types.BigInt, types.Map(types.BigInt, types.BigInt))
}

func (p *profiles) save(group int32, out *batch.Vector, i int) {
	g, fields := &p.groups[group], out.Children
	if fields[0].NewList(i, 0); g.bounds != nil {
		at := fields[0].NewList(i, 2)
		fields[0].Children[0].Set(at, g.bounds, 0)
		fields[0].Children[0].Set(at+1, g.bounds, 1)
	}
	at := fields[1].NewList(i, len(g.distinct.hashes))
	for hash := range g.distinct.hashes {
		fields[1].Children[0].Ints[at] = int64(hash)
		at++
	}
	fields[2].Strings[i] = string(g.distinct.registers)
	at = fields[3].NewList(i, 5)
	copy(fields[3].Children[0].Floats[at:], []float64{g.moments.count, g.moments.sum, g.moments.squares, g.moments.origin, g.moments.offset})
	fields[4].Ints[i] = int64(g.spread.shift)
	at = fields[5].NewList(i, len(g.spread.counts))
	for bucket, n := range g.spread.counts {
		fields[5].Children[0].Ints[at], fields[5].Children[1].Ints[at] = int64(bucket), n
		at++
	}
}

func (p *profiles) merge(group int32, saved *batch.Vector, i int) {
	g, fields := &p.groups[group], saved.Children
	if bounds := fields[0].Lists[i]; bounds.Len() > 0 {
		g.widen(fields[0].Children[0], bounds.Start, bounds.Start+1)
	}
	for _, at := range fields[1].Lists[i].Rows() {
		g.distinct.add(uint64(fields[1].Children[0].Ints[at]))
	}
	g.distinct.mergeRegisters(fields[2].Strings[i])
	m := fields[3].Children[0].Floats[fields[3].Lists[i].Start:]
	g.moments.merge(moments{count: m[0], sum: m[1], squares: m[2], origin: m[3], offset: m[4]})
	shift := uint(fields[4].Ints[i])
	g.spread.coarsen(shift)
	for _, at := range fields[5].Lists[i].Rows() {
		g.spread.add(uint64(fields[5].Children[0].Ints[at])<<shift, fields[5].Children[1].Ints[at])
	}
}

func (p *profiles) bytes() (total int64) {
	const bytesPerEntry = 24
	for i := range p.groups {
		g := &p.groups[i]
		total += int64(bytesPerEntry*(len(g.distinct.hashes)+len(g.spread.counts)) + len(g.distinct.registers))
	}
	return total
}
