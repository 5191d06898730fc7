package flow

import (
	"math"
	"reflect"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/plan"
)

// The steps of this file combine the records of each key, or without one all.

// checkReducer checks Reduce with a function, or Sum, Min, Max, MinBy or MaxBy with a field.
func checkReducer(step string, record reflect.Type, argument any) (*gofn.Reducer, error) {
	if step == "Reduce" {
		return gofn.NewReducer(record, argument)
	}
	return gofn.FieldReducer(step, record, argument)
}

// Reduce combines records two at a time.
func (f Flow) Reduce(step string, argument any) (next Flow) {
	defer next.madeBy(Flow.Reduce, f, step, argument)
	return f.process(func() (*logic.Step, error) {
		reducer, err := checkReducer(step, f.Node.Record(), argument)
		if err != nil {
			return nil, err
		}
		return logic.Reduce(f.Node.Record(), reducer), nil
	})
}

// SortGroup returns f with a further key by which each group is sorted.
func (f Flow) SortGroup(selector any, descending bool) (next Flow) {
	defer next.madeBy(Flow.SortGroup, f, selector, descending)
	f.Err = f.attempt(func() (err error) {
		f.Order, err = f.Order.Then("SortGroup", f.Node.Record(), selector, descending)
		return err
	})
	return f
}

// ReduceGroup calls a function with all the records of each group.
func (f Flow) ReduceGroup(function any) (next Flow) {
	defer next.madeBy(Flow.ReduceGroup, f, function)
	return f.withLists("ReduceGroup", function, func(finish logic.Finish) *logic.Step { return logic.Group(finish, f.Order) })
}

// MapPartition calls a function with all the records of each subtask.
func (f Flow) MapPartition(function any) (next Flow) {
	defer next.madeBy(Flow.MapPartition, f, function)
	return f.withLists("MapPartition", function, func(finish logic.Finish) *logic.Step { return logic.Partition(finish, nil) })
}

func (f Flow) withLists(step string, function any, gather func(logic.Finish) *logic.Step) Flow {
	return f.process(func() (*logic.Step, error) {
		checked, err := gofn.Producing(reflect.SliceOf(f.Node.Record())).Check(step, function)
		if err != nil {
			return nil, err
		}
		return gather(logic.CallWithLists(checked, f.Node.Record())), nil
	})
}

// SortPartition sorts the records of each subtask. Called again at once, it adds
// a key that decides ties.
func (f Flow) SortPartition(selector any, descending bool) (next Flow) {
	defer next.madeBy(Flow.SortPartition, f, selector, descending)
	const step = "SortPartition"
	earlier := &plan.Process{Step: &logic.Step{}, Tuning: &plan.Tuning{}}
	if f.Err == nil {
		if process, ok := f.Node.Op.(*plan.Process); ok && process.Order != nil && len(process.Sets) == 0 {
			earlier, f.Node = process, f.Node.Inputs[0]
		}
	}
	return f.process(func() (*logic.Step, error) {
		order, err := earlier.Order.Then(step, f.Node.Record(), selector, descending)
		if err != nil {
			return nil, err
		}
		return logic.Partition(logic.EmitFirst(step, f.Node.Record(), math.MaxInt), order), nil
	}).tune(step, func(t *plan.Tuning) { *t = *earlier.Tuning })
}

// First keeps the first n records of each group.
func (f Flow) First(n int) (next Flow) {
	defer next.madeBy(Flow.First, f, n)
	return f.process(func() (*logic.Step, error) {
		switch {
		case n < 1:
			return nil, mistake("ask for at least one record", "First cannot keep %d records", n)
		case f.Order != nil:
			return logic.Group(logic.EmitFirst("First", f.Node.Record(), n), f.Order), nil
		default:
			return logic.First("First", f.Node.Record(), n, account.BeyondLimit), nil
		}
	})
}

// Distinct keeps the first record of each key, which by default is all of it.
func (f Flow) Distinct(selectors []any) (next Flow) {
	defer next.madeBy(Flow.Distinct, f, selectors)
	const step = "Distinct"
	keyed := f.keyed(func() (*gofn.Extractor, error) {
		if len(selectors) == 0 {
			return gofn.WholeKey(step, f.Node.Record())
		}
		return gofn.NewKey(step, f.Node.Record(), selectors)
	})
	return keyed.process(func() (*logic.Step, error) { return logic.First(step, f.Node.Record(), 1, account.Filtered), nil })
}
