package expr

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/internal/diag"
)

// Evaluator computes one expression, for one goroutine.
type Evaluator interface {
	// Eval returns a vector that holds the value at each of rows. It is valid
	// while b is, until the next call.
	Eval(b *batch.Batch, rows []int32) (*batch.Vector, error)
}

// Compile returns an evaluator of e.
func Compile(e *Expr, now clock.Clock) Evaluator {
	out := batch.NewVector(e.Type)
	switch e.Op {
	case OpColumn:
		return column(e.Index)
	case OpLiteral:
		return &literal{value: e.Value, out: out}
	case OpRetype:
		return &retype{arg: Compile(e.Args[0], now), out: out}
	case OpField:
		return &field{row: Compile(e.Args[0], now), index: e.Index, out: out}
	case OpAnd, OpOr:
		return &connective{args: CompileAll(e.Args, now), decisive: e.Op == OpOr, out: out}
	case OpCase:
		return &choice{args: CompileAll(e.Args, now), out: out}
	case OpCoalesce:
		return &coalesce{args: CompileAll(e.Args, now), out: out}
	default:
		return &call{
			expr: e, args: CompileAll(e.Args, now), kernel: e.Binding.NewKernel(), out: out,
			in: fn.Input{Args: make([]*batch.Vector, len(e.Args)), Clock: now},
		}
	}
}

// CompileAll returns an evaluator for each expression.
func CompileAll(exprs []*Expr, now clock.Clock) []Evaluator {
	evaluators := make([]Evaluator, len(exprs))
	for i, e := range exprs {
		evaluators[i] = Compile(e, now)
	}
	return evaluators
}

type column int

func (c column) Eval(b *batch.Batch, _ []int32) (*batch.Vector, error) { return b.Columns[c], nil }

// literal repeats its value as often as the longest batch needs, once, so that
// kernels need no separate case for constants.
type literal struct{ value, out *batch.Vector }

func (l *literal) Eval(b *batch.Batch, _ []int32) (*batch.Vector, error) {
	if missing := b.Size - l.out.Len(); missing > 0 {
		l.out.Append(l.value, make([]int32, missing))
	}
	return l.out, nil
}

type retype struct {
	arg Evaluator
	out *batch.Vector // shares the argument's memory
}

func (r *retype) Eval(b *batch.Batch, rows []int32) (*batch.Vector, error) {
	value, err := r.arg.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	t := r.out.Type
	*r.out = *value
	r.out.Type = t
	return r.out, nil
}

type field struct {
	row     Evaluator
	index   int
	out     *batch.Vector
	present []int32
}

func (f *field) Eval(b *batch.Batch, rows []int32) (*batch.Vector, error) {
	row, err := f.row.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	if !row.MayHaveNulls() {
		return row.Children[f.index], nil
	}
	f.out.Reset(b.Size)
	f.out.AddNulls(row)
	f.out.CopyRows(row.Children[f.index], row.WithoutNulls(rows, &f.present))
	return f.out, nil
}

type call struct {
	expr    *Expr
	args    []Evaluator
	kernel  fn.Kernel
	in      fn.Input
	out     *batch.Vector
	present []int32
}

func (c *call) Eval(b *batch.Batch, rows []int32) (*batch.Vector, error) {
	c.out.Reset(b.Size)
	for i, arg := range c.args {
		value, err := arg.Eval(b, rows)
		if err != nil {
			return nil, err
		}
		c.in.Args[i] = value
		if !c.expr.Binding.SeesNulls {
			c.out.AddNulls(value)
		}
	}
	c.in.Rows, c.in.Marks = c.out.WithoutNulls(rows, &c.present), b.Marks
	if len(c.in.Rows) == 0 {
		return c.out, nil
	}
	return c.out, diag.At(c.expr.Span, diag.Data, c.kernel(&c.in, c.out))
}
