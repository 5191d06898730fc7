package logic

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
)

// Reduce combines the records of each key. It emits the result so far after each
// record, or in batch mode just the last.
func Reduce(record reflect.Type, reducer *gofn.Reducer) *Step {
	return &Step{Name: reducer.Step, Out: record, Funcs: reducer.Funcs(), Reducer: reducer, Alone: true, New: func(ctx *task.Context) Logic {
		return &reduce{ctx: ctx, combine: reducer.Open(ctx), results: ctx.Cell("result")}
	}}
}

type reduce struct {
	defaults
	ctx     *task.Context
	combine gofn.Combine
	results *task.Cell
}

type result struct {
	record    any
	timestamp int64
}

func (r *reduce) Record(_ int, record any) (err error) {
	sofar, known := r.results.Get().(*result)
	if !known {
		sofar = &result{record, batch.NoTime}
		r.results.Set(sofar)
	} else if sofar.record, err = r.combine(sofar.record, record); err != nil {
		return err
	}
	if sofar.timestamp = max(sofar.timestamp, r.ctx.Moment().Timestamp); !r.ctx.Batch() {
		r.ctx.Output().Emit(sofar.record)
	}
	return nil
}

func (r *reduce) End() error {
	if !r.ctx.Batch() {
		return nil
	}
	return r.ctx.EachKey(func() error {
		if final, ok := r.results.Get().(*result); ok {
			r.ctx.SetTimestamp(final.timestamp)
			r.ctx.Output().Emit(final.record)
		}
		return nil
	})
}

// First passes on the first n records of each key, and drops the rest for a reason.
func First(name string, record reflect.Type, n int, reason account.Reason) *Step {
	return &Step{Name: name, Out: record, PassesRecords: true, Alone: true, New: func(ctx *task.Context) Logic {
		counts := ctx.Cell("passed")
		return eachRecord(func(record any) error {
			if passed := task.Ensure[int](counts); *passed < n {
				*passed++
				ctx.Output().Emit(record)
			} else {
				ctx.Output().Drop(reason, 1, record)
			}
			return nil
		})
	}}
}
