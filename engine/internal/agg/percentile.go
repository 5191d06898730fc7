package agg

import (
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

var percentile = Function{
	Name:  "PERCENTILE",
	Usage: "PERCENTILE(number, constant from 0 to 1 or ARRAY of such[, frequency])",
	Doc: "Gives the number below which a fraction of the numbers lie, interpolating between neighbours. " +
		"Each row counts as often as its frequency says.",
	Example: example("PERCENTILE(n, 0.75)", "3.0"),
	Bind: func(args Args) (Binding, bool) {
		list := args.types()
		if len(list) < 2 || len(list) > 3 || !list[0].IsNumeric() || len(list) == 3 && !list[2].IsInteger() {
			return Binding{}, false
		}
		result := types.Double
		if list[1].Kind == types.KindArray {
			result = types.Array(types.Double)
		}
		fractions, ok := fractionsOf(args.Values[1], result)
		list[0] = types.Double
		return Binding{Result: result, Params: list, new: func(bool) accumulator {
			return &percentiles{ranked[float64]{types.Double, state.NewSorted(batch.CompareFloats), same[float64]}, fractions}
		}}, ok
	},
}

func fractionsOf(e *expr.Expr, as types.Type) (fractions []float64, ok bool) {
	if !types.Assignable(e.Type, as) {
		return nil, false
	}
	e, err := expr.Builder{}.Cast(e, as)
	if err != nil || e.Op != expr.OpLiteral || e.Value.IsNull(0) {
		return nil, false
	}
	values, rows := e.Value, batch.All(1)
	if as.Kind == types.KindArray {
		values, rows = e.Value.Children[0], e.Value.Lists[0].Rows()
	}
	for _, i := range rows {
		if inRange := values.Floats[i] >= 0 && values.Floats[i] <= 1; !inRange || values.IsNull(int(i)) {
			return nil, false
		}
		fractions = append(fractions, values.Floats[i])
	}
	return fractions, true
}

type percentiles struct {
	ranked[float64]
	fractions []float64
}

func (p *percentiles) add(in *input) []int32 {
	for _, i := range in.rows {
		frequency := int64(1)
		if len(in.args) > 2 {
			frequency = max(in.args[2].Ints[i], 0)
		}
		p.values.Add(in.groups[i], in.args[0].Floats[i], in.sign(i)*frequency)
		if in.running != nil {
			p.result(in.groups[i], in.running, int(i))
		}
	}
	return in.rows
}

func (p *percentiles) result(group int32, out *batch.Vector, i int) {
	if p.values.Len(group) == 0 || len(p.fractions) == 0 {
		out.SetNull(i)
		return
	}
	if out.Type.Kind == types.KindArray {
		out, i = out.Children[0], out.NewList(i, len(p.fractions))
	}
	for k, fraction := range p.fractions {
		out.Floats[i+k] = p.at(group, fraction)
	}
}

func (p *percentiles) at(group int32, fraction float64) float64 {
	position := float64(fraction*float64(p.values.Len(group)-1)) + 1
	below, above := math.Floor(position), math.Ceil(position)
	low, high := p.values.At(group, int64(below)-1), p.values.At(group, int64(above)-1)
	if low == high {
		return low
	}
	return float64((above-position)*low) + float64((position-below)*high)
}
