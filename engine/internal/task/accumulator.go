package task

import (
	"reflect"
	"sync"

	"github.com/runnel/runnel/internal/gotype"
)

// Accumulators are the named totals of a job. They are safe for concurrent use.
type Accumulators struct {
	byName sync.Map
}

type accumulator struct {
	mu    sync.Mutex
	total reflect.Value // addressable, once it has a value
	merge any           // the first that it was given, or nil
}

// Values returns the totals so far, or nil if there are none.
func (a *Accumulators) Values() (values map[string]any) {
	a.byName.Range(func(name, held any) bool {
		total := held.(*accumulator)
		total.mu.Lock()
		defer total.mu.Unlock()
		if values == nil {
			values = map[string]any{}
		}
		if total.total.IsValid() {
			values[name.(string)] = total.total.Interface()
		}
		return true
	})
	return values
}

// Accumulate folds a value into a total, with merge or else by adding.
func (c *Context) Accumulate(name string, value, merge any) {
	term, function := reflect.ValueOf(value), reflect.ValueOf(merge)
	switch {
	case value == nil || merge == nil && !term.CanInt() && !term.CanUint() && !term.CanFloat():
		c.Fail("use Accumulate with a function that merges two values", "the accumulator %q cannot add %s", name, gotype.Name(reflect.TypeOf(value)))
		return
	case merge != nil && !merges(function.Type(), term.Type()):
		c.Fail("pass a function that merges two values", "the accumulator %q needs a func(a, b %[2]s) %[2]s, but got %s",
			name, gotype.Name(term.Type()), gotype.Name(function.Type()))
		return
	}
	all := &c.info.Job.Accumulators.byName
	held, ok := all.Load(name)
	if !ok {
		held, _ = all.LoadOrStore(name, &accumulator{merge: merge})
	}
	if known := held.(*accumulator).fold(term, function); known != term.Type() {
		c.Fail("give it values of one type", "the accumulator %q holds %s, not %s", name, gotype.Name(known), gotype.Name(term.Type()))
	}
}

func merges(f, value reflect.Type) bool {
	return f.Kind() == reflect.Func && f.NumIn() == 2 && f.NumOut() == 1 && f.In(0) == value && f.In(1) == value && f.Out(0) == value
}

// fold returns the type of the total. It ignores a term of another.
func (a *accumulator) fold(term, merge reflect.Value) reflect.Type {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch total := a.total; {
	case !total.IsValid():
		a.total = reflect.New(term.Type()).Elem()
		a.total.Set(term)
	case total.Type() != term.Type():
	case merge.IsValid():
		total.Set(merge.Call([]reflect.Value{total, term})[0])
	case total.CanInt():
		total.SetInt(total.Int() + term.Int())
	case total.CanUint():
		total.SetUint(total.Uint() + term.Uint())
	default:
		total.SetFloat(total.Float() + term.Float())
	}
	return a.total.Type()
}

// Total is an accumulator's value, with what adds it to that of another process.
type Total struct {
	Name         string
	Value, Merge any
}

// Totals returns those that have a value.
func (a *Accumulators) Totals() (totals []Total) {
	for name, value := range a.Values() {
		held, _ := a.byName.Load(name)
		totals = append(totals, Total{name, value, held.(*accumulator).merge})
	}
	return totals
}

// Add folds in another process's total.
func (a *Accumulators) Add(t Total) {
	held, _ := a.byName.LoadOrStore(t.Name, &accumulator{merge: t.Merge})
	held.(*accumulator).fold(reflect.ValueOf(t.Value), reflect.ValueOf(t.Merge))
}
