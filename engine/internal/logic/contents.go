package logic

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
)

// Contents is what a window makes of its records.
type Contents struct {
	Name  string
	Out   reflect.Type
	Funcs []*gofn.Func
	// open returns it for one subtask. Sessions need one that merges.
	open   func(*task.Context) holder
	merges bool
}

// holder works on what one window holds.
type holder struct {
	// add is told whether the window is empty, and held then means nothing.
	add   func(held any, empty bool, input int, record any) (any, error)
	merge func(earlier, later any) (any, error)
	fire  func(held any, describe func() gofn.Window) error
}

// Reducing holds one record, into which it reduces the others.
func Reducing(record reflect.Type, reducer *gofn.Reducer) Contents {
	return Contents{Name: reducer.Step, Out: record, Funcs: reducer.Funcs(), merges: true, open: func(ctx *task.Context) holder {
		combine := reducer.Open(ctx)
		return holder{
			add: func(held any, empty bool, _ int, record any) (any, error) {
				if empty {
					return record, nil
				}
				return combine(held, record)
			},
			merge: combine,
			fire: func(held any, _ func() gofn.Window) error {
				ctx.Output().Emit(held)
				return nil
			},
		}
	}}
}

// Listing holds every record.
func Listing(finish Finish) Contents {
	return Contents{Name: finish.Name, Out: finish.Out, Funcs: finish.Funcs, merges: true, open: func(ctx *task.Context) holder {
		fire := finish.open(ctx)
		return holder{
			add: func(held any, empty bool, input int, record any) (any, error) {
				if empty {
					held = &lists{}
				}
				all := held.(*lists)
				all[input] = append(all[input], record)
				return all, nil
			},
			merge: func(earlier, later any) (any, error) {
				all := earlier.(*lists)
				for input, records := range later.(*lists) {
					all[input] = append(all[input], records...)
				}
				return all, nil
			},
			fire: func(held any, describe func() gofn.Window) error { return fire(held.(*lists), describe) },
		}
	}}
}

// Aggregator mirrors stream.Aggregator.
type Aggregator struct{ New, Add, Merge, Result any }

// Aggregating checks an aggregator of records, and holds its accumulator.
func Aggregating(record reflect.Type, given Aggregator) (Contents, error) {
	add, err := gofn.Returning(nil, record).Check("Add", given.Add)
	if err != nil {
		return Contents{}, err
	}
	a := aggregator{add: add, zero: reflect.Zero(add.Param(0)).Interface()}
	accumulator := add.Param(0)
	giving := func(params ...reflect.Type) gofn.Shape {
		return gofn.Shape{Params: params, Gives: gofn.Returned, Out: accumulator, Hooked: true}
	}
	_, err = giving(accumulator, record).Check("Add", given.Add)
	if err == nil && given.New != nil {
		a.create, err = giving().Check("New", given.New)
	}
	if err == nil && given.Merge != nil {
		a.merge, err = giving(accumulator, accumulator).Check("Merge", given.Merge)
	}
	out := accumulator
	if err == nil && given.Result != nil {
		shape := gofn.Producing(accumulator)
		shape.Windowed = true
		if a.result, err = shape.Check("Result", given.Result); err == nil {
			out = a.result.Out
		}
	}
	funcs := slices.DeleteFunc([]*gofn.Func{a.create, a.add, a.merge, a.result}, func(f *gofn.Func) bool { return f == nil })
	return Contents{Name: "Aggregate", Out: out, Funcs: funcs, merges: a.merge != nil, open: a.open}, err
}

type aggregator struct {
	create, add, merge, result *gofn.Func // only add cannot be nil
	zero                       any
}

func (a aggregator) open(ctx *task.Context) holder {
	create, add, merge, result := a.create.NewCaller(ctx), a.add.NewCaller(ctx), a.merge.NewCaller(ctx), a.result.NewCaller(ctx)
	return holder{
		add: func(held any, empty bool, _ int, record any) (_ any, err error) {
			if empty {
				held = a.zero
			}
			if empty && create != nil {
				if held, err = create.Value(); err != nil {
					return nil, err
				}
			}
			return add.Value(held, record)
		},
		merge: func(earlier, later any) (any, error) { return merge.Value(earlier, later) },
		fire: func(held any, describe func() gofn.Window) error {
			if result == nil {
				ctx.Output().Emit(held)
				return nil
			}
			result.SetWindow(describe)
			return result.Produce(held)
		},
	}
}

type arrival struct {
	input  int
	record any
}

// lastOf holds the last n records, and gives them to h only when it fires.
func lastOf(n int, h holder) holder {
	return holder{
		add: func(held any, _ bool, input int, record any) (any, error) {
			last, _ := held.([]arrival)
			return append(last[max(0, len(last)+1-n):], arrival{input, record}), nil
		},
		fire: func(held any, describe func() gofn.Window) (err error) {
			var contents any
			for i, a := range held.([]arrival) {
				if contents, err = h.add(contents, i == 0, a.input, a.record); err != nil {
					return err
				}
			}
			return h.fire(contents, describe)
		},
	}
}
