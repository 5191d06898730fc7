package flow

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Pair is two flows on their way to being joined.
type Pair struct {
	// Step is the user's word for it, such as "LeftOuterJoin".
	Step        string
	Inputs      [2]Flow
	Outer, Tiny [2]bool
	// Groups is set for CoGroup, and Crosses if there are no keys.
	Groups, Crosses bool
	// parts is what the result has so far, if it is projected.
	parts []projected
}

type projected struct {
	input    int
	selector any
}

// KeyBy gives one of the inputs its key.
func (p Pair) KeyBy(input int, selectors []any) Pair {
	p.Inputs[input] = p.Inputs[input].KeyBy([]string{"Where", "EqualTo"}[input], selectors)
	return p
}

// Err returns the first mistake in the inputs.
func (p Pair) Err() error { return cmp.Or(p.Inputs[0].Err, p.Inputs[1].Err) }

func (p Pair) records() [2]reflect.Type {
	return [2]reflect.Type{p.Inputs[0].Node.Record(), p.Inputs[1].Node.Record()}
}

func (p Pair) lists() []reflect.Type {
	records := p.records()
	return []reflect.Type{reflect.SliceOf(records[0]), reflect.SliceOf(records[1])}
}

func (p Pair) process(build func() (*logic.Step, error)) Flow {
	first, second := p.Inputs[0], p.Inputs[1]
	if p.Crosses {
		second = second.Partition(plan.Broadcast)
	}
	return first.process(func() (*logic.Step, error) {
		switch {
		case p.Crosses:
		case first.Keyed == nil || second.Keyed == nil:
			return nil, mistake("call Where with the first's key, and EqualTo with the second's", "%s needs the keys of both inputs", p.Step)
		default:
			if err := first.Keyed.Key().CheckPairs(second.Keyed.Key()); err != nil {
				return nil, err
			}
		}
		return build()
	}, second)
}

func (p Pair) pairing() logic.Pairing {
	return logic.Pairing{Name: p.Step, Records: p.records(), Outer: p.Outer, Tiny: p.Tiny}
}

// With joins data sets, and calls a function on each pair of records or of groups.
func (p Pair) With(function any) (next Flow) {
	defer next.madeBy(Pair.With, p, function)
	return p.process(func() (*logic.Step, error) {
		if p.parts != nil {
			return nil, mistake("leave out one of them", "With makes the records, so the projection before it would have no effect")
		}
		if p.Groups {
			finish, err := p.finish(function, false)
			return logic.Group(finish, nil), err
		}
		checked, err := gofn.Producing(p.pairing().Params()...).Check(p.Step, function)
		if err != nil {
			return nil, err
		}
		return p.pairing().With(checked), nil
	})
}

// finish checks the function that is given the records of one key.
func (p Pair) finish(function any, windowed bool) (logic.Finish, error) {
	records := p.records()
	shape := gofn.Producing(records[:]...)
	if shape.Windowed = windowed; p.Groups {
		shape.Params = p.lists()
	}
	switch checked, err := shape.Check(p.Step, function); {
	case err != nil:
		return logic.Finish{}, err
	case p.Groups:
		return logic.CallWithLists(checked, records[:]...), nil
	default:
		return logic.CallWithPairs(checked), nil
	}
}

// Project adds fields of one input to the result. With none, it adds the whole record.
func (p Pair) Project(input int, selectors []any) Pair {
	if p.parts = slices.Clip(p.parts); len(selectors) == 0 {
		p.parts = append(p.parts, projected{input: input})
	}
	for _, selector := range selectors {
		p.parts = append(p.parts, projected{input, selector})
	}
	return p
}

// Tuples joins data sets into structs: of the projected fields, or else of First
// and Second.
func (p Pair) Tuples() (next Flow) {
	defer next.madeBy(Pair.Tuples, p)
	return p.process(func() (*logic.Step, error) {
		params, chosen := p.pairing().Params(), p.parts
		if p.Groups {
			params = p.lists()
		}
		if chosen == nil {
			chosen = []projected{{input: 0}, {input: 1}}
		}
		parts := make([]gofn.Part, len(chosen))
		for i, c := range chosen {
			if parts[i] = gofn.Whole(c.input, []string{"First", "Second"}[c.input], params[c.input]); c.selector == nil {
				continue
			}
			if p.Groups || p.Outer[1-c.input] {
				return nil, mistake("use With", "%s has no one record of this input to take fields from", p.Step)
			}
			var err error
			if parts[i].Field, err = gofn.FindField(params[c.input], c.selector); err != nil {
				return nil, err
			}
		}
		tuple := gofn.NewTuple(params, parts)
		if p.Groups {
			return logic.Group(logic.TupleOfLists(p.Step, tuple, p.records()), nil), nil
		}
		return p.pairing().Into(tuple), nil
	})
}

// Between joins streams whose timestamps are near each other.
func (p Pair) Between(lower, upper time.Duration, function any) (next Flow) {
	defer next.madeBy(Pair.Between, p, lower, upper, function)
	return p.process(func() (*logic.Step, error) {
		switch {
		case !p.Inputs[0].Node.Timed() || !p.Inputs[1].Node.Timed():
			return nil, mistake("call AssignTimestampsAndWatermarks on each, before KeyBy", "an interval join needs timestamps on both streams")
		case lower > upper || lower%time.Millisecond != 0 || upper%time.Millisecond != 0:
			return nil, mistake("give the lower bound first, in whole milliseconds, as in -time.Second", "the interval cannot run from %v to %v", lower, upper)
		}
		records := p.records()
		checked, err := gofn.Producing(records[:]...).Check(p.Step, function)
		if err != nil {
			return nil, err
		}
		return logic.IntervalJoin(checked, lower, upper), nil
	})
}
