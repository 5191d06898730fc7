package plan

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/internal/dialect"
)

// Notes tells of what may surprise in the results of a plan.
func Notes(roots ...*Node) []string {
	var notes []string
	add := func(note string) {
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	Walk(func(n *Node) {
		switch op := n.Op.(type) {
		case *Scan:
			for _, note := range op.Notes {
				add(note)
			}
		case *Project:
			add(op.Note)
		case *Aggregate:
			add(noteOnKeys(op, n.Inputs[0]))
			for _, call := range op.Calls {
				add(noteOn(call))
			}
		case *Over:
			for _, call := range op.Calls {
				add(noteOn(call.Call))
			}
		}
		for _, e := range n.Exprs() {
			e.Any(func(e *expr.Expr) bool {
				add(noteOnScalar(e))
				return false
			})
		}
	}, roots...)
	return notes
}

func noteOn(call agg.Call) string {
	if (call.Name == string(Lag) || call.Name == string(Lead)) && call.Variant == FillsNulls {
		return call.Name + " with a default that cannot be NULL gives -1, FALSE or '' for a NULL that it finds; " +
			"to get NULL, leave the default out, or write it as NULLIF(default, other_value)"
	}
	switch isInteger := call.Binding.Result.IsInteger(); {
	case isInteger && call.Name == "AVG":
		return "AVG of integers drops the fraction; CAST to DOUBLE to keep it"
	case isInteger && call.Name == agg.SumOfSquares:
		return "a variance of integers is computed in their type, and wraps around if their squares overflow; CAST to DOUBLE first"
	default:
		return ""
	}
}

func noteOnKeys(op *Aggregate, input *Node) string {
	isBound := func(key int) bool { return input.Columns[key].Window != nil }
	if input.Unbounded && slices.ContainsFunc(op.Keys, isBound) && op.WindowOf(input) == nil {
		return "these groups update, and are kept for good; group by both window_start and window_end to get each once, when its window closes"
	}
	return ""
}

func noteOnScalar(e *expr.Expr) string {
	isNull := func(arg *expr.Expr) bool { return arg.Op == expr.OpLiteral && arg.Value.IsNull(0) }
	switch e.Name {
	case "/":
		if e.Type.IsInteger() {
			return "/ of integers drops the fraction; CAST to DOUBLE to keep it"
		}
	case "=", "<>":
		if slices.ContainsFunc(e.Args, isNull) {
			return e.Name + " NULL is never true; write IS NULL or IS NOT NULL"
		}
	case "DATE_FORMAT", "TO_TIMESTAMP", "TO_TIMESTAMP_LTZ", "TO_DATE", "FROM_UNIXTIME", "UNIX_TIMESTAMP":
		if len(e.Args) > 1 && e.Args[1].Op == expr.OpLiteral && e.Args[1].Type.IsText() && !isNull(e.Args[1]) {
			return dialect.TimePattern(e.Args[1].Value.Strings[0])
		}
	}
	return ""
}
