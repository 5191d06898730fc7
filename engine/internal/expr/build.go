package expr

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Builder makes expressions, checking types and adding the casts they imply.
type Builder struct {
	// Zone is the session's time zone.
	Zone *time.Location
}

// Arg is an argument of a call: a value, or else a keyword such as YEAR.
type Arg struct {
	Value  *Expr
	Symbol string
	Span   diag.Span
}

// Call applies a function to arguments.
func (b Builder) Call(span diag.Span, function *fn.Scalar, args []Arg) (*Expr, error) {
	call := &fn.Call{Name: function.Name, Span: span, Zone: b.Zone}
	e := &Expr{Op: OpCall, Span: span, Name: function.Name}
	for place, arg := range args {
		if arg.Value == nil {
			call.Args = append(call.Args, fn.Arg{Span: arg.Span, Symbol: arg.Symbol})
			e.Symbols, e.SymbolPlaces = append(e.Symbols, arg.Symbol), append(e.SymbolPlaces, place)
			continue
		}
		call.Args = append(call.Args, fn.Arg{Span: arg.Span, Type: arg.Value.Type, Constant: arg.Value.Value})
		e.Args, e.Given = append(e.Args, arg.Value), append(e.Given, arg.Value.Type)
	}
	binding, err := function.Bind(call)
	if err != nil {
		return nil, diag.At(span, diag.Type, err)
	}
	for i, arg := range e.Args {
		if e.Args[i], err = b.Cast(arg, binding.Params[i]); err != nil {
			return nil, err
		}
	}
	e.Type, e.Binding = binding.Result, &binding
	return fold(e), nil
}

// Apply calls the built-in function or operator with the given name.
func (b Builder) Apply(span diag.Span, name string, values ...*Expr) (*Expr, error) {
	function, ok := fn.Lookup(name)
	if !ok {
		return nil, diag.Errorf(span, diag.Internal, "no built-in function %s", name)
	}
	args := make([]Arg, len(values))
	for i, value := range values {
		args[i] = Arg{Value: value, Span: value.Span}
	}
	return b.Call(span, function, args)
}

// Cast converts e to a type. The type's own nullability is ignored.
func (b Builder) Cast(e *Expr, to types.Type) (*Expr, error) { return b.cast(e, to, "CAST") }

// TryCast is like Cast, but gives NULL for a value that cannot be converted.
func (b Builder) TryCast(e *Expr, to types.Type) (*Expr, error) { return b.cast(e, to, "TRY_CAST") }

func (b Builder) cast(e *Expr, to types.Type, name string) (*Expr, error) {
	switch {
	case e.Type.Same(to):
		return e, nil
	case e.Type.Kind == types.KindNull:
		return Null(to).At(e.Span), nil
	case fn.CastIsFree(e.Type, to):
		return fold(&Expr{Op: OpRetype, Type: to.WithNullable(!e.Type.NotNull), Span: e.Span, Args: []*Expr{e}}), nil
	}
	binding, err := fn.Cast(e.Type, to, name == "TRY_CAST", b.Zone)
	if err != nil {
		return nil, diag.At(e.Span, diag.Type, err)
	}
	return fold(&Expr{Op: OpCall, Type: binding.Result, Span: e.Span, Args: []*Expr{e}, Name: name, Binding: &binding}), nil
}

// Unify casts values to their common type, and returns that type. What names
// the values in an error, as in "the branches of CASE".
func (b Builder) Unify(what string, values []*Expr) ([]*Expr, types.Type, error) {
	common := values[0].Type
	for _, value := range values[1:] {
		wider, ok := types.Common(common, value.Type)
		if !ok {
			return nil, common, diag.Errorf(value.Span, diag.Type, "%s mix %s and %s", what, common, value.Type).
				Hintf("CAST them to one type")
		}
		common = wider
	}
	cast := make([]*Expr, len(values))
	for i, value := range values {
		var err error
		if cast[i], err = b.Cast(value, common); err != nil {
			return nil, common, err
		}
	}
	return cast, common.WithNullable(anyNullable(cast)), nil
}

// Condition checks that e is true or false. Where names its place in an error.
func (b Builder) Condition(where string, e *Expr) (*Expr, error) {
	if e.Type.Kind != types.KindBoolean && e.Type.Kind != types.KindNull {
		return nil, diag.Errorf(e.Span, diag.Type, "%s needs a condition, but this is %s", where, e.Type).
			Hintf("compare it with something")
	}
	return b.Cast(e, types.Boolean)
}

// Case returns the result of the first true condition. Results has one more
// element than conditions: the ELSE.
func (b Builder) Case(span diag.Span, conditions, results []*Expr) (*Expr, error) {
	results, common, err := b.Unify("the branches", results)
	if err != nil {
		return nil, err
	}
	e := &Expr{Op: OpCase, Type: common, Span: span}
	for i, condition := range conditions {
		if condition, err = b.Condition("WHEN", condition); err != nil {
			return nil, err
		}
		e.Args = append(e.Args, condition, results[i])
	}
	e.Args = append(e.Args, results[len(conditions)])
	return fold(e), nil
}

// Coalesce returns the first of values that is not NULL.
func (b Builder) Coalesce(span diag.Span, values []*Expr) (*Expr, error) {
	values, common, err := b.Unify("the arguments", values)
	if err != nil {
		return nil, err
	}
	common.NotNull = slices.ContainsFunc(values, func(e *Expr) bool { return e.Type.NotNull })
	return fold(&Expr{Op: OpCoalesce, Type: common, Span: span, Args: values}), nil
}

// Failure returns an expression of type t that fails with err when it is evaluated.
func Failure(t types.Type, err *diag.Error) *Expr {
	kernel := func(*fn.Input, *batch.Vector) error { return err }
	binding := &fn.Binding{Result: t, MayFail: true, NewKernel: func() fn.Kernel { return kernel }}
	return &Expr{Op: OpCall, Type: t, Span: err.Span, Name: "FAIL", Binding: binding}
}

// Copies returns a MULTISET of as many TRUEs as a BIGINT says, or of none if it
// is not positive. Unnesting it repeats a row.
func Copies(count *Expr) *Expr {
	kernel := func(in *fn.Input, out *batch.Vector) error {
		for _, i := range in.Rows {
			at := out.NewList(int(i), 1)
			out.Children[0].Bools[at], out.Children[1].Ints[at] = true, max(in.Args[0].Ints[i], 0)
		}
		return nil
	}
	binding := &fn.Binding{Result: types.Multiset(types.Boolean), NewKernel: func() fn.Kernel { return kernel }}
	return &Expr{Op: OpCall, Type: binding.Result, Span: count.Span, Args: []*Expr{count}, Name: "COPIES", Binding: binding}
}

// Field returns a field of a ROW.
func Field(span diag.Span, row *Expr, index int) *Expr {
	t := row.Type.Fields[index].Type
	t.NotNull = t.NotNull && row.Type.NotNull
	return fold(&Expr{Op: OpField, Type: t, Span: span, Args: []*Expr{row}, Index: index})
}

// And joins conditions. Of none, it is TRUE.
func And(conditions ...*Expr) *Expr { return connect(OpAnd, conditions) }

// Or joins conditions. Of none, it is FALSE.
func Or(conditions ...*Expr) *Expr { return connect(OpOr, conditions) }

func connect(op Op, conditions []*Expr) *Expr {
	switch len(conditions) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return conditions[0]
	}
	e := &Expr{Op: op, Type: types.Boolean.WithNullable(anyNullable(conditions)), Span: conditions[0].Span}
	for _, condition := range conditions {
		if condition.Op == op {
			e.Args = append(e.Args, condition.Args...)
		} else {
			e.Args = append(e.Args, condition)
		}
	}
	return fold(e)
}

func anyNullable(values []*Expr) bool {
	return slices.ContainsFunc(values, func(e *Expr) bool { return !e.Type.NotNull })
}

// fold computes an expression of constants now. One that fails is left to fail
// at run time, because a CASE or an empty input may keep it from ever running.
func fold(e *Expr) *Expr {
	if slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Op != OpLiteral }) || e.Volatile() {
		return e
	}
	value, err := Compile(e, clock.System{}).Eval(&batch.Batch{Size: 1}, batch.All(1))
	if err != nil {
		return e
	}
	constant := batch.NewVector(e.Type)
	constant.Append(value, batch.All(1))
	return Literal(constant).At(e.Span)
}

// Folded returns e with the parts computed that have become constant since it was built.
func (e *Expr) Folded() *Expr {
	if len(e.Args) == 0 {
		return e
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Folded()
	}
	return fold(e.WithArgs(args))
}
