package gofn

import (
	"reflect"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Reducer combines a key's result so far with its next record.
type Reducer struct {
	Step string
	// Func is the user's function, unless the reducer is built in.
	Func *Func
	// Open returns the combining function for one subtask.
	Open func(*Task) func(sofar, next any) (any, error)
}

// NewReducer checks a func(T, T) T.
func NewReducer(step string, f any, record reflect.Type) (*Reducer, error) {
	checked, err := Reduce(step, f, record)
	if err != nil {
		return nil, err
	}
	return &Reducer{Step: step, Func: checked, Open: func(task *Task) func(any, any) (any, error) {
		caller := checked.NewCaller(task)
		return func(sofar, next any) (any, error) {
			result, err := caller.Call(sofar, next)
			if err != nil {
				return nil, err
			}
			return result.Interface(), nil
		}
	}}, nil
}

// Sum adds up one field. The others keep the values of the first record.
func Sum(record reflect.Type, selector any) (*Reducer, error) {
	field, err := FindField(record, selector)
	if err != nil {
		return nil, err
	}
	var add func(total, term reflect.Value)
	switch zero := reflect.Zero(field.Type); {
	case zero.CanInt():
		add = func(total, term reflect.Value) { total.SetInt(total.Int() + term.Int()) }
	case zero.CanUint():
		add = func(total, term reflect.Value) { total.SetUint(total.Uint() + term.Uint()) }
	case zero.CanFloat():
		add = func(total, term reflect.Value) { total.SetFloat(total.Float() + term.Float()) }
	default:
		return nil, diag.Errorf(diag.Span{}, diag.Type, "Sum needs a number, but %s is %s", field.Name, gotype.Name(field.Type)).
			Hintf("name a numeric field, or use Reduce")
	}
	return fieldReducer("Sum", record, field, add), nil
}

// fieldReducer updates a field of a copy of the result, because the result so
// far has been emitted and others may hold it.
func fieldReducer(step string, record reflect.Type, field Field, update func(sofar, next reflect.Value)) *Reducer {
	return &Reducer{Step: step, Open: func(*Task) func(any, any) (any, error) {
		result, other := newSlot(record), newSlot(record)
		return func(sofar, next any) (any, error) {
			into, err := field.in(result.hold(sofar), true)
			if err != nil {
				return nil, err
			}
			from, err := field.in(other.hold(next), false)
			if err != nil {
				return nil, err
			}
			update(into, from)
			return result.Interface(), nil
		}
	}}
}
