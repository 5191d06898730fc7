package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// overCall is a pending call with OVER. Its columns are indexes of the pending
// value's arguments.
type overCall struct {
	plan.Partitioning
	call plan.OverCall
}

// namedWindows returns the definitions of a WINDOW clause, each with what it
// takes over from another filled in.
func namedWindows(clause []syntax.NamedWindow) (map[string]*syntax.Window, error) {
	windows := map[string]*syntax.Window{}
	for _, named := range clause {
		name := strings.ToUpper(named.Name.Name)
		if windows[name] != nil {
			return nil, diag.Errorf(named.Name.Span(), diag.Invalid, "there are two windows named %q", named.Name.Name).Hintf("rename one")
		}
		var err error
		if windows[name], err = extendWindow(named.Window, windows); err != nil {
			return nil, err
		}
	}
	return windows, nil
}

func extendWindow(w *syntax.Window, named map[string]*syntax.Window) (*syntax.Window, error) {
	if w.Base.Name == "" {
		return w, nil
	}
	base := named[strings.ToUpper(w.Base.Name)]
	if base == nil {
		return nil, diag.Errorf(w.Base.Span(), diag.UnknownName, "no window %q", w.Base.Name).
			Hintf("define it: WINDOW %s AS (PARTITION BY ... ORDER BY ...)", w.Base.Name)
	}
	if w.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || w.Frame != nil && base.Frame != nil {
		return nil, diag.Errorf(w.Span(), diag.Invalid, "a window can only add an order or a frame that %s lacks", w.Base.Name).
			Hintf("write this window out in full")
	}
	return &syntax.Window{
		Place: w.Place, PartitionBy: base.PartitionBy, OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: cmp.Or(w.Frame, base.Frame),
	}, nil
}

func (b exprBinder) over(e *syntax.Call) (*expr.Expr, error) {
	if b.windows == nil {
		return nil, b.misplaced(e, "OVER")
	}
	window, err := extendWindow(e.Over, b.windows)
	if err != nil {
		return nil, err
	}
	b.clause, b.windows = "another OVER", nil
	keys, partitioning, err := b.partitioning(window)
	if err != nil {
		return nil, err
	}
	resultOf := func(call plan.OverCall, operands []*expr.Expr) *expr.Expr {
		call.Call = call.Renumber(func(operand int) int { return len(keys) + operand })
		return pending(e, &overCall{partitioning, call}, call.Binding.Result, slices.Concat(keys, operands))
	}
	if function, ok := findOverFunction(e.Name); ok {
		call, operands, err := b.overFunction(e, function, window)
		if err != nil {
			return nil, err
		}
		return resultOf(call, operands), nil
	}
	function, ok := b.aggregateFunction(e)
	if !ok {
		return nil, b.notAnAggregate(e)
	}
	frame, err := b.frame(window, keys[len(partitioning.Partition):])
	if err != nil {
		return nil, err
	}
	return b.aggregateCalls(e, function, func(call aggregateCall) *expr.Expr {
		return resultOf(plan.OverCall{Call: call.Call, Frame: frame}, call.operands)
	})
}

func (b Binder) notAnAggregate(e *syntax.Call) error {
	_, isScalar := b.scalarFunction(e)
	if _, isForm := findForm(e.Name); !isScalar && !isForm {
		return b.noFunction(e)
	}
	return diag.Errorf(e.Span(), diag.Invalid, "%s is not an aggregate function", e.Name).Hintf("put OVER directly after the aggregate")
}

// partitioning returns the values that divide and order the rows.
func (b exprBinder) partitioning(w *syntax.Window) (keys []*expr.Expr, p plan.Partitioning, err error) {
	list := slices.Clone(w.PartitionBy)
	p.Partition = plan.Leading(len(list))
	for _, item := range w.OrderBy {
		p.Order, list = append(p.Order, sortKey(len(list), item)), append(list, item.Expr)
	}
	keys, err = b.exprs(list...)
	return keys, p, err
}

func (b exprBinder) overFunction(e *syntax.Call, f overFunction, w *syntax.Window) (call plan.OverCall, operands []*expr.Expr, err error) {
	switch {
	case len(w.OrderBy) == 0 && comparesRows(plan.OverFunction(f.Name)):
		return call, nil, diag.Errorf(w.Span(), diag.Invalid, "%s needs an ORDER BY in its window", f.Name).Hintf("write %s", f.Usage)
	case w.Frame != nil:
		return call, nil, diag.Errorf(w.Frame.Span(), diag.Invalid, "%s takes no ROWS or RANGE", f.Name).Hintf("write %s", f.Usage)
	case e.Distinct || e.Star || e.Filter != nil || e.WithinGroup != nil || e.ArgNames != nil:
		return call, nil, unsupported(e, "this form of "+f.Name).Hintf("write %s", f.Usage)
	case e.Nulls == "IGNORE":
		return call, nil, unsupported(e, "IGNORE NULLS in "+f.Name).
			Hintf("LAST_VALUE(value) OVER (... ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) skips NULLs")
	}
	args, err := b.exprs(e.Args...)
	if err != nil {
		return call, nil, err
	}
	operands, result, fits := f.bind(b.build, args)
	if !fits {
		return call, nil, wrongArgs(e, args).Hintf("write %s", f.Usage)
	}
	call.Function = plan.OverFunction(f.Name)
	call.Call = agg.Call{Name: f.Name, Span: e.Span(), Binding: agg.Binding{Result: result}, Args: plan.Leading(len(operands)), Filter: agg.NoFilter}
	if call.Function == plan.Lag || call.Function == plan.Lead {
		if call.Distance = -1; isConstant(operands[1]) {
			call.Distance = operands[1].Value.Ints[0]
		}
		return b.fillNulls(call, operands)
	}
	return call, operands, nil
}

// overs computes the pending calls within values, with a step for each window.
func (p *placement) overs(values []*expr.Expr) error {
	var calls []*expr.Expr
	for _, value := range values {
		value.Any(func(e *expr.Expr) bool {
			if isPending[*overCall](e) {
				calls = append(calls, e)
			}
			return false
		})
	}
	held := make([]overCall, len(calls))
	for i, e := range calls {
		args, err := p.resolveAll(e.Args)
		if err != nil {
			return err
		}
		columns, unheld := p.hold(args), e.Owner.(*overCall)
		to := func(arg int) int { return columns[arg] }
		held[i] = overCall{unheld.Renumber(to), unheld.call}
		held[i].call.Call = unheld.call.Renumber(to)
	}
	for i, e := range calls {
		if p.results[e.Owner] == nil {
			p.window(held[i].Partitioning, calls[i:], held[i:])
		}
	}
	return nil
}

// window adds the step that computes those of calls that have a partitioning.
func (p *placement) window(partitioning plan.Partitioning, calls []*expr.Expr, held []overCall) {
	op := &plan.Over{Partitioning: partitioning}
	for i, e := range calls {
		if !held[i].Same(partitioning) {
			continue
		}
		at := slices.IndexFunc(op.Calls, held[i].call.Same)
		if at < 0 {
			at, op.Calls = len(op.Calls), append(op.Calls, held[i].call)
		}
		p.results[e.Owner] = expr.Column(len(p.node.Columns)+at, e.Type).At(e.Span)
	}
	p.node = plan.New(calls[0].Span, op, p.node)
}
