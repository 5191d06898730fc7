package logic

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/gotype"
)

// lists holds records by input.
type lists [2][]any

// Finish is given all records of a key, or of a window, by input.
type Finish struct {
	Name  string
	Out   reflect.Type
	Funcs []*gofn.Func
	open  func(*task.Context) finisher
}

// finisher calls describe only if it needs to know its window.
type finisher func(held *lists, describe func() gofn.Window) error

// CallWithLists calls a function with a slice for each input.
func CallWithLists(f *gofn.Func, inputs ...reflect.Type) Finish {
	return Finish{Name: f.Step, Out: f.Out, Funcs: []*gofn.Func{f}, open: func(ctx *task.Context) finisher {
		caller, slices := f.NewCaller(ctx), make([]any, len(inputs))
		return func(held *lists, describe func() gofn.Window) error {
			for input, record := range inputs {
				slices[input] = gofn.Slice(record, held[input])
			}
			caller.SetWindow(describe)
			return caller.Produce(slices...)
		}
	}}
}

// CallWithPairs calls a function with each pair of records from the two inputs.
func CallWithPairs(f *gofn.Func) Finish {
	return Finish{Name: f.Step, Out: f.Out, Funcs: []*gofn.Func{f}, open: func(ctx *task.Context) finisher {
		caller := f.NewCaller(ctx)
		return func(held *lists, describe func() gofn.Window) error {
			for input, records := range held {
				if len(records) > 0 && len(held[1-input]) == 0 {
					ctx.Output().Drop(account.Unmatched, len(records), records[0])
				}
			}
			caller.SetWindow(describe)
			for _, first := range held[0] {
				for _, second := range held[1] {
					if err := caller.Produce(first, second); err != nil {
						return err
					}
				}
			}
			return nil
		}
	}}
}

// EmitFirst emits the first n records.
func EmitFirst(name string, record reflect.Type, n int) Finish {
	return Finish{Name: name, Out: record, open: func(ctx *task.Context) finisher {
		return func(held *lists, _ func() gofn.Window) error {
			records := held[0]
			if len(records) > n {
				ctx.Output().Drop(account.BeyondLimit, len(records)-n, records[n])
			}
			for _, record := range records[:min(n, len(records))] {
				ctx.Output().Emit(record)
			}
			return nil
		}
	}}
}

// Group keeps the records of each key until the input ends, sorts those of the
// first input, and finishes them.
func Group(finish Finish, order gofn.Order) *Step {
	return &Step{
		Name: finish.Name, Detail: "→ " + gotype.Name(finish.Out), Out: finish.Out, Funcs: append(order.Funcs(), finish.Funcs...), Alone: true,
		New: func(ctx *task.Context) Logic {
			return &group{ctx: ctx, groups: ctx.Cell("group"), sorter: order.NewSorter(ctx), finish: finish.open(ctx)}
		},
	}
}

// Partition is like Group, for all the records of each subtask.
func Partition(finish Finish, order gofn.Order) *Step {
	step := Group(finish, order)
	step.Alone, step.SeesPartition, step.Order = false, true, order
	return step
}

type group struct {
	defaults
	ctx    *task.Context
	groups *task.Cell
	sorter *gofn.Sorter
	finish finisher
}

func (g *group) Record(input int, record any) error {
	held := task.Ensure[lists](g.groups)
	held[input] = append(held[input], record)
	return nil
}

func (g *group) End() error {
	return g.ctx.EachKey(func() (err error) {
		held := task.Ensure[lists](g.groups)
		defer g.groups.Set(nil)
		if held[0], err = g.sorter.Sort(held[0]); err != nil {
			return err
		}
		return g.finish(held, nil)
	})
}
