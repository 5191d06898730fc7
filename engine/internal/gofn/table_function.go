package gofn

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// maxEmitted bounds the rows of one call, which are all held until it returns.
const maxEmitted = 10_000_000

// IsTableFunction reports whether f takes an emit function.
func IsTableFunction(f any) bool {
	checked, ok := inspect("", f)
	return ok && checked.emitter != nil
}

// TableFunction makes a func(A, B, ..., emit func(R)) callable from SQL, as a
// function that gives an ARRAY of what it emits.
func TableFunction(name string, f any) (*fn.Scalar, error) {
	checked, ok := inspect(name, f)
	if !ok || len(checked.results) > 0 || checked.contextType != nil || checked.emitter == nil {
		return nil, diag.Errorf(diag.Span{}, diag.Type, "a table function is a func(A, B, ..., emit func(R)), but got %s", Describe(f)).
			Hintf("it takes the SQL arguments and emits rows, and may return only an error")
	}
	s, err := newSignature(name, checked.params, checked.Out, nil)
	return &fn.Scalar{
		Name: name, Usage: s.usage(), Doc: "A Go table function that gives rows of " + s.result.sql.String() + ".", Bind: checked.bindTable,
	}, err
}

func (f *Func) bindTable(call *fn.Call) (fn.Binding, error) {
	s, _ := newSignature(f.Step, f.params, f.Out, call.Zone)
	if len(call.Args) != len(s.params) {
		return fn.Binding{}, diag.Errorf(call.Span, diag.Type, "%s takes %d arguments, not %d", f.Step, len(s.params), len(call.Args)).
			Hintf("write %s", s.usage())
	}
	for i, param := range s.sqlParams() {
		if arg := call.Args[i]; !Accepts(param, arg.Type) {
			return fn.Binding{}, diag.Errorf(arg.Span, diag.Type, "%s takes %s here, not %s", f.Step, param, arg.Type).
				Hintf("CAST it, or change the function's parameter")
		}
	}
	_, writes := f.Writes()
	return fn.Binding{
		Params: s.sqlParams(), Result: types.Array(s.result.sql), SeesNulls: true, Volatile: true, MayFail: true, Serial: writes,
		NewKernel: func() fn.Kernel {
			k := &tableKernel{signature: s, call: call, held: newSlot(f.Out)}
			k.caller = withSlots(f.NewCallerTo(nil, k.emit))
			return k.run
		},
	}, nil
}

type tableKernel struct {
	signature
	call   *fn.Call
	caller *Caller
	held   slot

	// These are of the call under way. Its rows are those of elements from start on.
	elements *batch.Vector
	start    int
	err      error
}

func (k *tableKernel) run(in *fn.Input, out *batch.Vector) (err error) {
	var current int
	defer func() {
		if value := recover(); value != nil && k.err != nil {
			err = Failure(k.call.Span, k.name, showArgs(in.Args, current, k.call.Zone), k.err)
		} else if value != nil {
			err = Panic(k.call.Span, k.name, showArgs(in.Args, current, k.call.Zone), value)
		}
	}()
	k.elements = out.Children[0]
	for _, i := range in.Rows {
		current, k.start = int(i), k.elements.Len()
		loaded, err := k.load(in.Args, current, k.caller.args)
		if loaded {
			_, err = k.caller.invoke()
		}
		if k.err != nil { // though the function recovered
			err = k.err
		}
		if err != nil {
			return Failure(k.call.Span, k.name, showArgs(in.Args, current, k.call.Zone), err)
		}
		out.Lists[i] = batch.Range{Start: int32(k.start), End: int32(k.elements.Len())}
	}
	return nil
}

// emit panics after a fault, which is the only way to stop a function that loops.
func (k *tableKernel) emit(record any) {
	if k.elements.Len()-k.start == maxEmitted {
		k.err = fmt.Errorf("it emitted more than the limit of %d rows in one call", maxEmitted)
	}
	if k.err == nil {
		k.err = k.result.write(k.held.hold(record), k.elements, k.elements.Grow(1))
	}
	if k.err != nil {
		panic(k.err)
	}
}
