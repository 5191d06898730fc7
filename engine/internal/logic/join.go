package logic

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/gotype"
)

// Pairing says how two data sets are joined.
type Pairing struct {
	Name    string
	Records [2]reflect.Type
	// Outer tells, by input, whether a record without a partner is kept.
	Outer [2]bool
	// Tiny is set for an input that the user says is small.
	Tiny [2]bool
}

// Params returns the types in which the records of a pair are given: pointers
// for an input whose record may be missing.
func (p Pairing) Params() []reflect.Type {
	params := p.Records
	for input := range params {
		if p.Outer[1-input] {
			params[input] = gofn.Optional(params[input])
		}
	}
	return params[:]
}

// With calls a function on each pair.
func (p Pairing) With(f *gofn.Func) *Step {
	step := p.step(f.Out, func(ctx *task.Context) func(...any) error { return f.NewCaller(ctx).Produce })
	step.Funcs = []*gofn.Func{f}
	return step
}

// Into makes a tuple of each pair.
func (p Pairing) Into(tuple *gofn.Tuple) *Step {
	return p.step(tuple.Type, func(ctx *task.Context) func(...any) error { return emitTuples(ctx, tuple) })
}

func emitTuples(ctx *task.Context, tuple *gofn.Tuple) func(...any) error {
	build := tuple.Open()
	return func(records ...any) error {
		built, err := build(records...)
		if err == nil {
			ctx.Output().Emit(built)
		}
		return err
	}
}

// TupleOfLists makes a tuple of a slice for each input.
func TupleOfLists(name string, tuple *gofn.Tuple, inputs [2]reflect.Type) Finish {
	return Finish{Name: name, Out: tuple.Type, open: func(ctx *task.Context) finisher {
		emit := emitTuples(ctx, tuple)
		return func(held *lists, _ func() gofn.Window) error {
			return emit(gofn.Slice(inputs[0], held[0]), gofn.Slice(inputs[1], held[1]))
		}
	}}
}

func (p Pairing) step(out reflect.Type, open func(*task.Context) func(...any) error) *Step {
	return &Step{Name: p.Name, Detail: "→ " + gotype.Name(out), Out: out, Pairing: &p, New: func(ctx *task.Context) Logic {
		j := &join{Pairing: p, ctx: ctx, built: ctx.Cell("held input"), emit: open(ctx)}
		j.side, j.copied = ctx.BuildSide()
		return j
	}}
}

// join keeps one input, all of which comes first, and looks up the
// records of the other in it. Without keys it makes every pair.
type join struct {
	defaults
	Pairing
	ctx   *task.Context
	built *task.Cell
	// side is the input that is kept, and copied is set if every subtask has all of it.
	side   int
	copied bool
	emit   func(...any) error
}

type partners struct {
	records []any
	matched bool
}

func (j *join) Record(input int, record any) error {
	if input == j.side {
		held := task.Ensure[partners](j.built)
		held.records = append(held.records, record)
		return nil
	}
	held, found := j.built.Get().(*partners)
	if !found {
		return j.unmatched(input, record)
	}
	held.matched = true
	for _, partner := range held.records {
		var pair [2]any
		pair[input], pair[j.side] = j.present(input, record), j.present(j.side, partner)
		if err := j.emit(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) present(input int, record any) any {
	if j.Outer[1-input] {
		return gofn.Present(j.Records[input], record)
	}
	return record
}

func (j *join) unmatched(input int, record any) error {
	if !j.Outer[input] {
		j.ctx.Output().Drop(account.Unmatched, 1, record)
		return nil
	}
	var pair [2]any
	pair[input] = j.present(input, record)
	return j.emit(pair[:]...)
}

func (j *join) End() error {
	if j.copied { // another subtask may have matched them
		return nil
	}
	return j.ctx.EachKey(func() error {
		held := task.Ensure[partners](j.built)
		for i := 0; i < len(held.records) && !held.matched; i++ {
			if err := j.unmatched(j.side, held.records[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
