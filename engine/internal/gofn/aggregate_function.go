package gofn

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Aggregator mirrors table.Aggregator.
type Aggregator struct{ New, Add, Retract, Merge, Result any }

// Aggregate is a user's aggregate function whose shapes have been checked.
type Aggregate struct {
	signature
	accumulator, out reflect.Type
	// All but add may be nil.
	start, add, retract, merge, finish *Func
}

// Check returns the aggregate function of a name that a's functions make.
func (a Aggregator) Check(name string) (*Aggregate, error) {
	add, ok := inspect(name, a.Add)
	if !ok || len(add.params) == 0 || len(add.results) != 1 || add.emitter != nil || add.Out != add.params[0] {
		return nil, diag.Errorf(diag.Span{}, diag.Type, "Add needs a func(accumulator A, arguments...) A, but got %s", Describe(a.Add)).
			Hintf("it returns the accumulator, and may return an error last")
	}
	acc := add.Out
	checked := &Aggregate{accumulator: acc, out: acc, add: add}
	var err error
	optional := func(field string, f any, out reflect.Type, params ...reflect.Type) (part *Func) {
		if f != nil && err == nil {
			part, err = Shape{Params: params, Gives: Returned, Out: out}.Check(field, f)
		}
		return part
	}
	checked.start = optional("New", a.New, acc)
	checked.retract = optional("Retract", a.Retract, acc, add.params...)
	checked.merge = optional("Merge", a.Merge, acc, acc, acc)
	if checked.finish = optional("Result", a.Result, nil, acc); checked.finish != nil {
		checked.out = checked.finish.Out
	}
	if err == nil && slices.ContainsFunc(checked.parts(), (*Func).TakesContext) {
		err = diag.Errorf(diag.Span{}, diag.Type, "a function of SQL has no RuntimeContext").Hintf("remove that parameter")
	}
	if err != nil {
		return nil, err
	}
	checked.signature, err = newSignature(name, add.params[1:], checked.out, nil)
	return checked, err
}

func (a *Aggregate) parts() []*Func {
	return slices.DeleteFunc([]*Func{a.start, a.add, a.retract, a.merge, a.finish}, func(f *Func) bool { return f == nil })
}

// Usage shows how the function is called.
func (a *Aggregate) Usage() string { return a.usage() }

// ResultType returns the type of the function's result.
func (a *Aggregate) ResultType() types.Type { return a.result.sql.Optional() }

// Params returns the types to which arguments are cast, and whether these fit.
func (a *Aggregate) Params(args []types.Type) ([]types.Type, bool) {
	return a.sqlParams(), slices.EqualFunc(a.sqlParams(), args, Accepts)
}

// Abilities tells whether the function can take rows back, whether it can merge,
// and whether it may change a variable outside itself.
func (a *Aggregate) Abilities() (retracts, merges, writes bool) {
	return a.retract != nil, a.merge != nil, slices.ContainsFunc(a.parts(), func(f *Func) bool { _, writes := f.Writes(); return writes })
}

// Folder calls an aggregate function for one goroutine.
type Folder struct {
	*Aggregate
	zone    *time.Location
	callers map[*Func]*Caller
	// args holds the accumulator, and then the arguments of a row.
	args []reflect.Value
	held slot
}

// NewFolder returns a folder that gives times in zone.
func (a *Aggregate) NewFolder(zone *time.Location) *Folder {
	zoned := *a
	zoned.signature, _ = newSignature(a.name, a.add.params[1:], a.out, zone)
	f := &Folder{Aggregate: &zoned, zone: zone, callers: map[*Func]*Caller{}, held: newSlot(a.out)}
	for _, part := range a.parts() {
		f.callers[part] = part.NewCaller(nil)
	}
	f.args = slices.Clone(withSlots(f.callers[a.add]).args)
	return f
}

// Fold implements agg.Folder.
func (f *Folder) Fold(value any, args []*batch.Vector, i int, retracts bool) (next any, counted bool, err error) {
	defer f.explain(&err, func() string { return showArgs(args, i, f.zone) })
	if loaded, err := f.load(args, i, f.args[1:]); !loaded {
		return value, false, err
	}
	if value == nil && f.start != nil {
		if value, err = f.callers[f.start].Value(); err != nil {
			return nil, false, err
		}
	}
	caller := f.callers[f.add]
	if retracts {
		if caller = f.callers[f.retract]; caller == nil {
			return nil, false, errors.New("the row is taken back, but its Aggregator has no Retract")
		}
	}
	slot{f.args[0]}.hold(value)
	copy(caller.args, f.args)
	result, err := caller.invoke()
	if err != nil {
		return nil, false, err
	}
	return result.Interface(), true, nil
}

// Merge implements agg.Folder.
func (f *Folder) Merge(earlier, later any) (_ any, err error) {
	defer f.explain(&err, func() string { return "the accumulators " + Show(earlier) + " and " + Show(later) })
	if f.merge == nil {
		return nil, errors.New("they must be merged, but its Aggregator has no Merge")
	}
	return f.callers[f.merge].Value(earlier, later)
}

// Result implements agg.Folder.
func (f *Folder) Result(value any, out *batch.Vector, i int) (err error) {
	defer f.explain(&err, func() string { return "the accumulator " + Show(value) })
	if value == nil && f.start != nil {
		if value, err = f.callers[f.start].Value(); err != nil {
			return err
		}
	} else if value == nil {
		value = reflect.Zero(f.args[0].Type()).Interface()
	}
	result := value
	if f.finish != nil {
		result, err = f.callers[f.finish].Value(value)
	}
	return cmp.Or(err, f.result.write(f.held.hold(result), out, i))
}

// explain, when deferred, adds the input to an error or a panic. The aggregate's
// call gives it a place.
func (f *Folder) explain(err *error, input func() string) {
	if value := recover(); value != nil {
		*err = Panic(diag.Span{}, f.name, input(), value)
	} else if *err != nil {
		*err = Failure(diag.Span{}, f.name, input(), *err)
	}
}
