// Package expr holds typed expressions and evaluates them a batch at a time.
package expr

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Op is the form of an expression.
type Op uint8

// The forms. All but OpCall that have several arguments are lazy: they do not
// evaluate an argument for a row whose value is already known.
const (
	OpColumn   Op = iota // the input's column Index
	OpLiteral            // Value
	OpCall               // Binding, applied to Args
	OpRetype             // Args[0] under another type; a cast that changes no value
	OpField              // field Index of the ROW Args[0]
	OpAnd                // all of Args
	OpOr                 // any of Args
	OpCase               // conditions and results in turn, then the ELSE
	OpCoalesce           // the first of Args that is not NULL

	// These two exist only while a query is bound, and cannot be evaluated.
	OpOuter   // parameter Index of the subquery Owner
	OpPending // what Owner will compute from Args, once it is a step of the plan
)

// Expr is an expression over the columns of one input. It is immutable.
type Expr struct {
	Op   Op
	Type types.Type
	Span diag.Span
	Args []*Expr

	Index int
	Value *batch.Vector // of length 1
	// Name and Symbols identify a call: its function, and keywords such as YEAR.
	Name    string
	Symbols []string
	// SymbolPlaces holds the position of each symbol among all the arguments.
	SymbolPlaces []int
	// Given holds the types that a call's Args had before they were cast to its parameters.
	Given   []types.Type
	Binding *fn.Binding

	// Owner is a pointer, by which the binder knows an OpOuter or OpPending.
	Owner any
}

// Column refers to a column of the input.
func Column(index int, t types.Type) *Expr { return &Expr{Op: OpColumn, Type: t, Index: index} }

// Literal returns the constant at position 0 of value.
func Literal(value *batch.Vector) *Expr { return &Expr{Op: OpLiteral, Type: value.Type, Value: value} }

// Null returns a NULL of type t.
func Null(t types.Type) *Expr { return Literal(batch.Of(t.Optional(), nil)) }

// Bool returns TRUE or FALSE.
func Bool(value bool) *Expr { return Literal(batch.Of(types.Boolean.Required(), value)) }

// BigInt returns a BIGINT constant.
func BigInt(value int64) *Expr { return Literal(batch.Of(types.BigInt.Required(), value)) }

// At returns e with another position.
func (e *Expr) At(span diag.Span) *Expr {
	moved := *e
	moved.Span = span
	return &moved
}

// IsComputed reports whether e is anything but a column of the input.
func (e *Expr) IsComputed() bool { return e.Op != OpColumn }

// Any reports whether test holds for e or for an expression within it.
func (e *Expr) Any(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(test) })
}

// Volatile reports whether e depends on more than its input row, so that it
// must be evaluated where and as often as the query says.
func (e *Expr) Volatile() bool {
	return e.Any(func(e *Expr) bool { return e.Op == OpCall && e.Binding.Volatile })
}

// MayFail reports whether some row could make e fail.
func (e *Expr) MayFail() bool {
	return e.Any(func(e *Expr) bool { return e.Op == OpCall && e.Binding.MayFail })
}

// Columns returns the columns that the expressions read, ascending.
func Columns(exprs ...*Expr) []int {
	var columns []int
	for _, e := range exprs {
		e.Any(func(e *Expr) bool {
			if e.Op == OpColumn {
				columns = append(columns, e.Index)
			}
			return false
		})
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Substitute returns e with each column replaced by what replace gives for it.
func (e *Expr) Substitute(replace func(column *Expr) *Expr) *Expr {
	if e.Op == OpColumn {
		return replace(e)
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Substitute(replace)
	}
	return e.WithArgs(args)
}

// Rewrite returns e with each outermost part for which replace gives an
// expression replaced by that. Where it gives nil, Rewrite looks further in.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Rewrite(replace)
	}
	return e.WithArgs(args)
}

// WithArgs returns e over other arguments of the same types.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// Renumber returns e with each column moved to the index that to gives.
func (e *Expr) Renumber(to func(index int) int) *Expr {
	return e.Substitute(func(c *Expr) *Expr { return Column(to(c.Index), c.Type).At(c.Span) })
}

// Equal reports whether two expressions are written alike.
func (e *Expr) Equal(other *Expr) bool {
	if e.Op != other.Op || e.Index != other.Index || e.Owner != other.Owner || e.Name != other.Name || !e.Type.Same(other.Type) {
		return false
	}
	if e.Op == OpLiteral {
		return batch.Compare(e.Value, 0, other.Value, 0) == 0
	}
	return slices.Equal(e.Symbols, other.Symbols) && slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// Conjuncts splits a condition at its ANDs. TRUE has none.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e.Op == OpAnd:
		return e.Args
	case e.Op == OpLiteral && !e.Value.IsNull(0) && e.Value.Bools[0]:
		return nil
	default:
		return []*Expr{e}
	}
}

// Shift returns e with its columns from first on moved by a distance.
func (e *Expr) Shift(first, distance int) *Expr {
	return e.Renumber(func(index int) int {
		if index >= first {
			return index + distance
		}
		return index
	})
}
