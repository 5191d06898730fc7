package flow

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Partition says how the next step gets f's records.
func (f Flow) Partition(ship plan.Ship) (next Flow) {
	defer next.madeBy(Flow.Partition, f, ship)
	return f.Then(func() (plan.Op, error) { return &plan.Partition{Ship: ship}, nil })
}

// PartitionCustom lets a func(record T, partitions int) int choose each record's subtask.
func (f Flow) PartitionCustom(function any) (next Flow) {
	defer next.madeBy(Flow.PartitionCustom, f, function)
	return f.route("PartitionCustom", plan.Custom, function)
}

func (f Flow) route(step string, ship plan.Ship, function any) Flow {
	return f.Then(func() (plan.Op, error) {
		number := reflect.TypeFor[int]()
		route, err := gofn.Shape{Params: []reflect.Type{f.Node.Record(), number}, Gives: gofn.Returned, Out: number}.Check(step, function)
		return &plan.Partition{Ship: ship, Route: route}, err
	})
}

// PartitionByHash puts the records of each key into one subtask.
func (f Flow) PartitionByHash(selectors []any) (next Flow) {
	defer next.madeBy(Flow.PartitionByHash, f, selectors)
	const step = "PartitionByHash"
	return f.KeyBy(step, selectors).process(func() (*logic.Step, error) { return logic.Settle(step, f.Node.Record()), nil })
}

// PartitionByRange gives each subtask a range of keys, the least to the first.
func (f Flow) PartitionByRange(selectors []any) (next Flow) {
	defer next.madeBy(Flow.PartitionByRange, f, selectors)
	const step = "PartitionByRange"
	samples := f.process(func() (*logic.Step, error) { return logic.Sample(f.Node.Record()), nil })
	located := f.process(func() (*logic.Step, error) {
		key, err := gofn.NewKey(step, f.Node.Record(), selectors)
		if err != nil {
			return nil, err
		}
		return logic.Locate(gofn.Order{{Extractor: key}}), nil
	}).withSet(samples, logic.SampleSet)
	return located.route(step, plan.Range, logic.Located.Partition).
		process(func() (*logic.Step, error) { return logic.Unwrap(step, f.Node.Record()), nil })
}
