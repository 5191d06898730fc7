package gofn

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Scalar makes a Go function callable from SQL, typed from its signature. The
// call is NULL if an argument is, unless that parameter can hold nil.
func Scalar(name string, f any) (*fn.Scalar, error) {
	checked, ok := inspect(name, f)
	if !ok || len(checked.results) != 1 || checked.contextType != nil || checked.emitter != nil {
		return nil, diag.Errorf(diag.Span{}, diag.Type, "RegisterFunction needs a func(A, B, ...) R, but got %s", Describe(f)).
			Hintf("it takes the SQL arguments and returns one value, and may return an error last")
	}
	var sqlTypes []string
	for _, t := range slices.Concat(checked.params, checked.results) {
		mapped, ok := mapper{}.of(t)
		if !ok {
			return nil, diag.Errorf(diag.Span{}, diag.Type, "function %s uses %s, which SQL has no type for", name, gotype.Name(t)).
				Hintf("use %s", supportedTypes)
		}
		sqlTypes = append(sqlTypes, mapped.sql.String())
	}
	usage := name + "(" + strings.Join(sqlTypes[:len(checked.params)], ", ") + ")"
	return &fn.Scalar{
		Name: name, Usage: usage, Doc: "A Go function that gives " + sqlTypes[len(checked.params)] + ".",
		Bind: func(call *fn.Call) (fn.Binding, error) { return checked.bind(call, usage) },
	}, nil
}

func (f *Func) bind(call *fn.Call, usage string) (fn.Binding, error) {
	if len(call.Args) != len(f.params) {
		return fn.Binding{}, diag.Errorf(call.Span, diag.Type, "%s takes %d arguments, not %d", f.Step, len(f.params), len(call.Args)).
			Hintf("write %s", usage)
	}
	m := mapper{zone: call.Zone}
	result, _ := m.of(f.results[0])
	_, writes := f.Writes()
	// A user's function may have effects, so it runs exactly as the query says.
	binding := fn.Binding{Result: result.sql.Optional(), SeesNulls: true, Volatile: true, MayFail: true, Serial: writes}
	params := make([]mapping, len(f.params))
	for i, arg := range call.Args {
		params[i], _ = m.of(f.params[i])
		if want := params[i].sql.Optional(); !Accepts(want, arg.Type) {
			return binding, diag.Errorf(arg.Span, diag.Type, "%s takes %s here, not %s", f.Step, want, arg.Type).
				Hintf("CAST it, or change the function's parameter")
		}
		binding.Params = append(binding.Params, params[i].sql.Optional())
	}
	binding.NewKernel = func() fn.Kernel {
		k := &scalarKernel{f: f, call: call, params: params, result: result, caller: f.NewCaller(nil), held: newSlot(f.results[0])}
		for i, t := range f.params {
			k.caller.args[i] = newSlot(t).Value
		}
		return k.run
	}
	return binding, nil
}

// Accepts reports whether an argument converts to a parameter's type unharmed.
func Accepts(param, arg types.Type) bool {
	switch {
	case arg.Kind == types.KindNull:
		return true
	case param.IsTimestamp():
		return arg.IsTimestamp() || arg.Kind == types.KindDate
	case param.Kind == types.KindDecimal:
		return arg.IsInteger() || arg.Kind == types.KindDecimal && arg.Scale == 0 && arg.Precision <= param.Precision
	case param.IsNumeric():
		return arg.IsNumeric() && arg.Kind <= param.Kind
	default:
		return types.Assignable(arg, param)
	}
}

type scalarKernel struct {
	f      *Func
	call   *fn.Call
	params []mapping
	result mapping
	caller *Caller
	held   slot
}

func (k *scalarKernel) run(in *fn.Input, out *batch.Vector) (err error) {
	var current int
	defer func() {
		if value := recover(); value != nil {
			err = Panic(k.call.Span, k.f.Step, showArgs(in.Args, current, k.call.Zone), value)
		}
	}()
	for _, i := range in.Rows {
		current = int(i)
		if err := k.compute(in.Args, current, out); err != nil {
			return Failure(k.call.Span, k.f.Step, showArgs(in.Args, current, k.call.Zone), err)
		}
	}
	return nil
}

func (k *scalarKernel) compute(args []*batch.Vector, i int, out *batch.Vector) error {
	for c, arg := range args {
		if arg.IsNull(i) && !takesNull(k.f.params[c]) {
			out.SetNull(i)
			return nil
		}
		if err := k.params[c].load(arg, i, k.caller.args[c]); err != nil {
			return err
		}
	}
	result, err := k.caller.invoke()
	if err != nil {
		return err
	}
	k.held.Set(result)
	return k.result.write(k.held.Value, out, i)
}

func showArgs(args []*batch.Vector, i int, zone *time.Location) string {
	shown := make([]string, len(args))
	for c, arg := range args {
		shown[c] = string(text.Append(nil, arg, i, zone))
	}
	return "(" + strings.Join(shown, ", ") + ")"
}

// Constant returns a Go value as a SQL value, at position 0 of a vector.
func Constant(value any) (*batch.Vector, error) {
	if value == nil {
		return batch.Of(types.Null, nil), nil
	}
	if mistake, ok := value.(*diag.Error); ok {
		return nil, mistake
	}
	mapped, ok := mapper{}.of(reflect.TypeOf(value))
	if !ok {
		return nil, fmt.Errorf("SQL has no type for %s", Describe(value))
	}
	out := batch.NewVector(mapped.sql)
	return out, mapped.write(gotype.Addressable(reflect.ValueOf(value)), out, out.Grow(1))
}
