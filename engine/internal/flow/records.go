package flow

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/gotype"
)

// The steps of this file look at one record at a time.

// process returns f, and others, followed by a step of logic. It reads the
// flows that have a key by that key.
func (f Flow) process(build func() (*logic.Step, error), others ...Flow) Flow {
	inputs := slices.Concat([]Flow{f}, others)
	for i, input := range inputs {
		if input.Keyed != nil {
			inputs[i].Node = input.Keyed
		}
	}
	return inputs[0].Then(func() (plan.Op, error) {
		step, err := build()
		if err == nil {
			err = checkAbilities(step, inputs)
		}
		return &plan.Process{Step: step, Batch: f.Env.Batch, Tuning: &plan.Tuning{}}, err
	}, inputs[1:]...)
}

// checkAbilities finds the functions that would fail for want of a key or of
// timestamps. Only a cell's can be looked into; others fail at the first record.
func checkAbilities(step *logic.Step, inputs []Flow) error {
	keyed := slices.ContainsFunc(inputs, func(f Flow) bool { return f.Keyed != nil })
	timed := slices.ContainsFunc(inputs, func(f Flow) bool { return f.Node.Timed() })
	hasOnTimer := slices.ContainsFunc(step.Funcs, func(f *gofn.Func) bool { return f.OnTimer != nil })
	for _, f := range step.Funcs {
		switch what, needsKey := f.NeedsKey(); {
		case needsKey && !keyed:
			return mistake("call KeyBy just before "+f.Step, "%s needs a key, and this stream has none", what)
		case f.Uses("SetEventTimer") && !timed:
			return errNoTimestamps("an event-time timer")
		case !hasOnTimer && (f.Uses("SetEventTimer") || f.Uses("SetProcessingTimer")):
			return mistake("pass Process a stream.Function with Call and OnTimer", "the function sets a timer, but the step has no OnTimer to call")
		}
	}
	return nil
}

func errNoTimestamps(what string) error {
	return mistake("call AssignTimestampsAndWatermarks before KeyBy", "%s needs timestamps, and this stream has none", what)
}

// Method is a way to call a function on each record.
type Method struct {
	name  string
	shape func(...reflect.Type) gofn.Shape
}

// The methods.
var (
	Map     = Method{"Map", gofn.Returning}
	FlatMap = Method{"FlatMap", gofn.Emitting}
	Process = Method{"Process", func(params ...reflect.Type) gofn.Shape {
		shape := gofn.Emitting(params...)
		shape.Timed = true
		return shape
	}}
)

// Apply calls a function on each record.
func (f Flow) Apply(method Method, function any) (next Flow) {
	defer next.madeBy(Flow.Apply, f, method, function)
	return f.process(func() (*logic.Step, error) {
		checked, err := method.shape(f.Node.Record()).Check(method.name, function)
		if err != nil {
			return nil, err
		}
		return logic.Apply(checked)
	})
}

// ApplyBoth calls a function on each record of f, and another on each of second.
func (f Flow) ApplyBoth(method Method, second Flow, onFirst, onSecond any) (next Flow) {
	defer next.madeBy(Flow.ApplyBoth, f, method, second, onFirst, onSecond)
	return f.process(func() (*logic.Step, error) {
		if err := checkConnection(f, second); err != nil {
			return nil, err
		}
		first, err := method.shape(f.Node.Record()).Check(method.name, onFirst)
		if err != nil {
			return nil, err
		}
		last, err := method.shape(second.Node.Record()).Check(method.name, onSecond)
		if err != nil {
			return nil, err
		}
		return logic.Apply(first, last)
	}, second)
}

func checkConnection(first, second Flow) error {
	switch {
	case first.Keyed != nil && second.Keyed != nil:
		return first.Keyed.Key().CheckPairs(second.Keyed.Key())
	case first.Keyed != nil && !second.Node.IsBroadcast() || second.Keyed != nil && !first.Node.IsBroadcast():
		return mistake("call KeyBy or Broadcast on the other one too", "only one of the connected streams has a key")
	default:
		return nil
	}
}

// Filter keeps the records for which a func(T) bool is true.
func (f Flow) Filter(function any) (next Flow) {
	defer next.madeBy(Flow.Filter, f, function)
	return f.process(func() (*logic.Step, error) {
		checked, err := gofn.Testing(f.Node.Record()).Check("Filter", function)
		if err != nil {
			return nil, err
		}
		return logic.Filter(f.Node.Record(), checked), nil
	})
}

// KeyBy returns f with a key.
func (f Flow) KeyBy(step string, selectors []any) (next Flow) {
	defer next.madeBy(Flow.KeyBy, f, step, selectors)
	return f.keyed(func() (*gofn.Extractor, error) { return gofn.NewKey(step, f.Node.Record(), selectors) })
}

func (f Flow) keyed(build func() (*gofn.Extractor, error)) Flow {
	keyed := f.Then(func() (plan.Op, error) {
		key, err := build()
		return &plan.Extract{Extractor: key, AsKey: true}, err
	})
	return Flow{Env: f.Env, Node: f.Node, Keyed: keyed.Node, Err: keyed.Err}
}

// Union returns the records of all the flows.
func (f Flow) Union(others []Flow) (next Flow) {
	defer next.madeBy(Flow.Union, f, others)
	return f.Then(func() (plan.Op, error) {
		for _, other := range others {
			if own, theirs := f.Node.Record(), other.Node.Record(); own != theirs {
				return nil, mistake("Map one of them to the other's type", "Union needs records of one type, but got %s and %s", gotype.Name(own), gotype.Name(theirs))
			}
		}
		return &plan.Union{}, nil
	}, others...)
}

// Stamp gives the records timestamps, and the flow watermarks.
func (f Flow) Stamp(strategy gofn.Strategy) (next Flow) {
	defer next.madeBy(Flow.Stamp, f, strategy)
	return f.Then(func() (plan.Op, error) {
		timestamps, err := strategy.Check("AssignTimestampsAndWatermarks", f.Node.Record())
		return &plan.Stamp{Timestamps: timestamps, Tuning: &plan.Tuning{}}, err
	})
}

// SideOutput returns what f's last step emits under a tag.
func (f Flow) SideOutput(tag task.Tag) (next Flow) {
	defer next.madeBy(Flow.SideOutput, f, tag)
	return f.Then(func() (plan.Op, error) {
		if _, ok := f.Node.Op.(*plan.Process); !ok {
			return nil, mistake("call it on the result of the step that emits them", "%s has no side outputs", f.Node.Op.Name())
		}
		return &plan.SideOutput{Tag: tag}, checkTag(tag)
	})
}

func checkTag(tag task.Tag) error {
	if tag.Type == nil {
		return mistake("make one with stream.NewOutputTag(name, Record{})", "the output tag has no type")
	}
	return nil
}

// WithBroadcastSet gives the functions of f's last step all records of set.
func (f Flow) WithBroadcastSet(set Flow, name string) (next Flow) {
	defer next.madeBy(Flow.WithBroadcastSet, f, set, name)
	f.Err = f.attempt(func() error {
		switch process, ok := f.Node.Op.(*plan.Process); {
		case !ok || len(process.Funcs) == 0:
			return mistake("call it right after Map, Filter or another step with a function", "%s has no function that could read a broadcast set", f.Node.Op.Name())
		case slices.Contains(process.Sets, name):
			return mistake("give it another name", "the step already has a broadcast set %q", name)
		default:
			return nil
		}
	})
	return f.withSet(set, name)
}

func (f Flow) withSet(set Flow, name string) Flow {
	set = set.Partition(plan.Broadcast)
	extended := f.Then(func() (plan.Op, error) {
		process := *f.Node.Op.(*plan.Process)
		process.Sets = append(slices.Clip(process.Sets), name)
		return &process, nil
	}, set)
	if extended.Err == nil {
		// The step takes the place of the one that it extends.
		extended.Node = plan.New(f.Node.Span, extended.Node.Op, append(slices.Clip(f.Node.Inputs), set.Node)...)
		extended.Tuned = extended.Node
	}
	return extended
}
