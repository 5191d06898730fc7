package gofn

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/gotype"
)

// Caller calls a function for one subtask.
type Caller struct {
	f       *Func
	context *task.Context
	call    func([]reflect.Value) []reflect.Value
	in      []reflect.Value
	args    []reflect.Value // the part of in that changes with each call
	emit    func(record any)
}

// NewCaller returns a caller that passes ctx as the RuntimeContext, and whose
// records go to ctx's output. It is nil if f is.
func (f *Func) NewCaller(ctx *task.Context) *Caller {
	if f == nil {
		return nil
	}
	var emit func(any)
	if ctx != nil && ctx.Output() != nil {
		emit = ctx.Output().Emit
	}
	return f.NewCallerTo(ctx, emit)
}

// NewCallerTo is like NewCaller, but the function's records go to emit.
func (f *Func) NewCallerTo(ctx *task.Context, emit func(record any)) *Caller {
	c := &Caller{f: f, context: ctx, call: gotype.Caller(f.value), emit: emit}
	if f.contextType != nil {
		c.in = append(c.in, reflect.ValueOf(ctx).Convert(f.contextType))
	}
	if f.window != nil {
		c.in = append(c.in, reflect.Zero(f.window))
	}
	first := len(c.in)
	if c.in = append(c.in, make([]reflect.Value, len(f.params))...); f.emitter != nil {
		c.in = append(c.in, emitterOf(f.emitter, emit))
	}
	c.args = c.in[first : first+len(f.params)]
	return c
}

func emitterOf(t reflect.Type, emit func(any)) reflect.Value {
	if t == reflect.TypeFor[func(string)]() { // common enough to spare the reflection
		return reflect.ValueOf(func(s string) { emit(s) })
	}
	return gotype.Emitter(t, emit)
}

// SetWindow sets the window of the next calls. It calls describe only if the
// function takes one.
func (c *Caller) SetWindow(describe func() Window) {
	if c.f.window == nil {
		return
	}
	at := 0
	if c.f.contextType != nil {
		at = 1
	}
	c.in[at] = reflect.ValueOf(describe()).Convert(c.f.window)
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

// Value is like Call, but returns a result that lasts.
func (c *Caller) Value(records ...any) (any, error) {
	result, err := c.Call(records...)
	if err != nil {
		return nil, err
	}
	return result.Interface(), nil
}

// Produce calls the function, and emits its result if it returns one.
func (c *Caller) Produce(records ...any) error {
	result, err := c.Call(records...)
	if err == nil && result.IsValid() {
		c.emit(result.Interface())
	}
	return err
}

// Fire calls an OnTimer hook.
func (c *Caller) Fire(t Timer) error {
	c.args[0] = reflect.ValueOf(t).Convert(c.f.params[0])
	_, err := c.invoke()
	return err
}

func (c *Caller) invoke() (result reflect.Value, err error) {
	out := c.call(c.in)
	if len(c.f.results) > 0 {
		result = out[0]
	}
	if c.f.returnsError {
		err, _ = reflect.TypeAssert[error](out[len(out)-1])
	}
	if c.context != nil && c.context.Failure() != nil {
		err = c.context.Failure()
	}
	return result, err
}

// RunHook calls an Open or Close hook, which may be nil.
func RunHook(hook *Func, ctx *task.Context) error {
	if hook == nil {
		return nil
	}
	_, err := hook.NewCaller(ctx).Call()
	return err
}

// Slice returns records as a []T.
func Slice(element reflect.Type, records []any) any {
	slice := reflect.MakeSlice(reflect.SliceOf(element), len(records), len(records))
	for i, record := range records {
		if record != nil {
			slice.Index(i).Set(reflect.ValueOf(record))
		}
	}
	return slice.Interface()
}
