package logic

import (
	"reflect"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Apply calls a function on each record: that of the record's input.
func Apply(funcs ...*gofn.Func) (*Step, error) {
	first, last := funcs[0], funcs[len(funcs)-1]
	switch {
	case first.Out != last.Out:
		return nil, diag.Errorf(diag.Span{}, diag.Type, "the first function gives %s, but the second %s", gotype.Name(first.Out), gotype.Name(last.Out)).
			Hintf("make both give one type")
	case first != last && first.OnTimer != nil && last.OnTimer != nil:
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "both functions have an OnTimer, but a step has one set of timers").
			Hintf("give it to just one; it gets the timers of both")
	}
	return &Step{
		Name: first.Step, Detail: "→ " + gotype.Name(first.Out), Out: first.Out, Funcs: funcs,
		Connects: len(funcs) > 1, SeesTime: slices.ContainsFunc(funcs, (*gofn.Func).TakesContext),
		New: func(ctx *task.Context) Logic {
			a := &apply{ctx: ctx}
			for _, f := range funcs {
				if a.callers = append(a.callers, f.NewCaller(ctx)); f.OnTimer != nil {
					a.onTimer = f.OnTimer.NewCaller(ctx)
				}
			}
			return a
		},
	}, nil
}

type apply struct {
	defaults
	ctx     *task.Context
	callers []*gofn.Caller
	onTimer *gofn.Caller
}

func (a *apply) Record(input int, record any) error { return a.callers[input].Produce(record) }

func (a *apply) Timer(t task.Timer) error {
	return a.onTimer.Fire(gofn.Timer{
		Key: a.ctx.Key(), Time: time.UnixMilli(t.Time).UTC(), ProcessingTime: t.Domain == task.ProcessingTime,
		InputEnded: a.ctx.Horizon() == batch.FinalWatermark,
	})
}

// Filter keeps the records for which a function is true.
func Filter(record reflect.Type, f *gofn.Func) *Step {
	return &Step{Name: f.Step, Out: record, PassesRecords: true, Funcs: []*gofn.Func{f}, SeesTime: f.TakesContext(), New: func(ctx *task.Context) Logic {
		test, out := f.NewCaller(ctx), ctx.Output()
		return eachRecord(func(record any) error {
			switch keep, err := test.Call(record); {
			case err != nil:
				return err
			case keep.Bool():
				out.Emit(record)
			default:
				out.Drop(account.Filtered, 1, record)
			}
			return nil
		})
	}}
}

// Consume calls a function on each record, and passes the record on to be counted.
func Consume(record reflect.Type, f *gofn.Func) *Step {
	return &Step{Name: f.Step, Out: record, Funcs: []*gofn.Func{f}, New: func(ctx *task.Context) Logic {
		consume := f.NewCaller(ctx)
		return eachRecord(func(record any) error {
			_, err := consume.Call(record)
			if err == nil {
				ctx.Output().Emit(record)
			}
			return err
		})
	}}
}

// Convert emits what a function of the engine's own makes of each record.
func Convert(name string, out reflect.Type, open func() func(record any) (any, error)) *Step {
	return &Step{Name: name, Out: out, New: func(ctx *task.Context) Logic {
		convert := open()
		return eachRecord(func(record any) error {
			converted, err := convert(record)
			if err == nil {
				ctx.Output().Emit(converted)
			}
			return err
		})
	}}
}

// Settle passes records on unchanged, in the subtasks where they have arrived.
func Settle(name string, record reflect.Type) *Step {
	step := Convert(name, record, func() func(any) (any, error) {
		return func(record any) (any, error) { return record, nil }
	})
	step.Distributes, step.PassesRecords = true, true
	return step
}
