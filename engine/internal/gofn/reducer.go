package gofn

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Reducer combines a key's result so far with its next record.
type Reducer struct {
	Step string
	// Func is the user's function, unless the reducer is built in.
	Func *Func
	// Open returns the combining function for one subtask.
	Open func(*task.Context) Combine
}

// Combine leaves both its arguments as they are: others may hold them.
type Combine func(sofar, next any) (any, error)

// NewReducer checks a func(T, T) T.
func NewReducer(record reflect.Type, f any) (*Reducer, error) {
	shape := Returning(record, record)
	shape.Out = record
	checked, err := shape.Check("Reduce", f)
	if err != nil {
		return nil, err
	}
	return &Reducer{Step: "Reduce", Func: checked, Open: func(ctx *task.Context) Combine {
		caller := checked.NewCaller(ctx)
		return func(sofar, next any) (any, error) { return caller.Value(sofar, next) }
	}}, nil
}

// FieldReducer returns Sum, Min, Max, MinBy or MaxBy of a field. The first three
// keep the other fields of the first record; the last two keep the first record
// that has the least or greatest value.
func FieldReducer(step string, record reflect.Type, selector any) (*Reducer, error) {
	field, err := FindField(record, selector)
	if err != nil {
		return nil, err
	}
	update := adder(field.Type)
	if step != "Sum" {
		update = extreme(field.Type, strings.HasPrefix(step, "Max"))
	}
	if update == nil {
		needs := "a number, a string or a time"
		if step == "Sum" {
			needs = "a number"
		}
		return nil, diag.Errorf(diag.Span{}, diag.Type, "%s needs %s, but %s is %s", step, needs, field.Name, gotype.Name(field.Type)).
			Hintf("name another field, or use Reduce")
	}
	if sum := field.directSum(record); step == "Sum" && sum != nil {
		return &Reducer{Step: step, Open: func(*task.Context) Combine { return sum }}, nil
	}
	whole := strings.HasSuffix(step, "By")
	return &Reducer{Step: step, Open: func(*task.Context) Combine { return field.combine(record, update, whole) }}, nil
}

// update folds a term into a total, and reports whether that changed it.
type update func(total, term reflect.Value) bool

func (f Field) combine(record reflect.Type, fold update, whole bool) Combine {
	result, other := newSlot(record), newSlot(record)
	return func(sofar, next any) (any, error) {
		into, err := f.in(result.hold(sofar), true)
		if err != nil {
			return nil, err
		}
		from, err := f.in(other.hold(next), false)
		switch {
		case err != nil:
			return nil, err
		case !fold(into, from):
			return sofar, nil
		case whole:
			return next, nil
		default:
			return result.Interface(), nil
		}
	}
}

func adder(t reflect.Type) update {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return func(total, term reflect.Value) bool { total.SetInt(total.Int() + term.Int()); return true }
	case zero.CanUint():
		return func(total, term reflect.Value) bool { total.SetUint(total.Uint() + term.Uint()); return true }
	case zero.CanFloat():
		return func(total, term reflect.Value) bool { total.SetFloat(total.Float() + term.Float()); return true }
	default:
		return nil
	}
}

func extreme(t reflect.Type, greatest bool) update {
	compare := comparer(t)
	if compare == nil {
		return nil
	}
	return func(total, term reflect.Value) bool {
		order := compare(term, total)
		better := order != 0 && order > 0 == greatest
		if better {
			total.Set(term)
		}
		return better
	}
}

func comparer(t reflect.Type) func(a, b reflect.Value) int {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return func(a, b reflect.Value) int { return cmp.Compare(a.Int(), b.Int()) }
	case zero.CanUint():
		return func(a, b reflect.Value) int { return cmp.Compare(a.Uint(), b.Uint()) }
	case zero.CanFloat():
		return func(a, b reflect.Value) int { return batch.CompareFloats(a.Float(), b.Float()) }
	case t.Kind() == reflect.String:
		return func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }
	case t == timeType:
		return func(a, b reflect.Value) int { return timeIn(a).Compare(*timeIn(b)) }
	default:
		return nil
	}
}

// Funcs lists the user's function, if there is one.
func (r *Reducer) Funcs() []*Func {
	if r.Func == nil {
		return nil
	}
	return []*Func{r.Func}
}

// IsPure reports whether the reducer needs nothing of its subtask, and so can run in any.
func (r *Reducer) IsPure() bool {
	return r.Func == nil || r.Func.contextType == nil && r.Func.Open == nil && r.Func.Close == nil
}
