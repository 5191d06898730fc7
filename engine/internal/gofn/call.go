package gofn

import (
	"reflect"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Caller calls a function for one subtask.
type Caller struct {
	f    *Func
	call func([]reflect.Value) []reflect.Value
	in   []reflect.Value
	args []reflect.Value // the part of in after the RuntimeContext
}

// NewCaller returns a caller that passes task as the RuntimeContext.
func (f *Func) NewCaller(task *Task) *Caller {
	c := &Caller{f: f, call: gotype.Caller(f.value)}
	if f.taskType != nil {
		c.in = append(c.in, reflect.ValueOf(task).Convert(f.taskType))
	}
	c.in = append(c.in, make([]reflect.Value, len(f.params))...)
	c.args = c.in[len(c.in)-len(f.params):]
	return c
}

// SetEmit sets the function that a FlatMap function is given.
func (c *Caller) SetEmit(emit func(record any)) {
	c.args[1] = reflect.MakeFunc(c.f.params[1], func(in []reflect.Value) []reflect.Value {
		emit(in[0].Interface())
		return nil
	})
}

// Call passes records to the function. Its result, if it has one, is valid
// until the next call.
func (c *Caller) Call(records ...any) (reflect.Value, error) {
	for i, record := range records {
		if c.args[i] = reflect.ValueOf(record); record == nil {
			c.args[i] = reflect.Zero(c.f.params[i])
		}
	}
	return c.invoke()
}

func (c *Caller) invoke() (result reflect.Value, err error) {
	out := c.call(c.in)
	if len(c.f.results) > 0 {
		result = out[0]
	}
	if c.f.returnsError {
		err, _ = out[len(out)-1].Interface().(error)
	}
	return result, err
}

// maxRecordText bounds how much of a record an error shows.
const maxRecordText = 200

// Show writes a record for an error message or a sample.
func Show(record any) string {
	text := []rune(gotype.Sprint(record))
	if len(text) > maxRecordText {
		text = append(text[:maxRecordText], '…')
	}
	if _, isText := record.(string); isText {
		return `"` + string(text) + `"`
	}
	return string(text)
}

// Failure reports an error that a step's function returned for an input.
func Failure(site diag.Span, step, input string, err error) error {
	return diag.Errorf(site, diag.Data, "%s failed on %s: %w", step, input, err)
}

// Panic reports the value that a step's function panicked with, on an input.
// It points into the function if that was typed into a cell.
func Panic(site diag.Span, step, input string, value any) error {
	if placed, ok := value.(interface {
		PanicSpan() diag.Span
		PanicValue() any
	}); ok {
		if value = placed.PanicValue(); placed.PanicSpan().Known() {
			site = placed.PanicSpan()
		}
	}
	return diag.Errorf(site, diag.Panic, "%s panicked on %s: %s", step, input, gotype.Sprint(value)).
		Hintf("handle this input in the function, or filter it out before")
}
