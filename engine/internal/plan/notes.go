package plan

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
)

// Notes tells of what may surprise in the results of a plan.
func Notes(roots ...*Node) []string {
	var notes []string
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	Walk(func(n *Node) {
		switch op := n.Op.(type) {
		case *Scan:
			for _, note := range op.Notes {
				add(note)
			}
		case *Aggregate:
			for _, call := range op.Calls {
				if call.Name == "AVG" && call.Binding.Result.IsInteger() {
					add("AVG of integers drops the fraction; CAST to DOUBLE to keep it")
				}
			}
		}
		if slices.ContainsFunc(n.Exprs(), dividesIntegers) {
			add("/ of integers drops the fraction; CAST to DOUBLE to keep it")
		}
	}, roots...)
	return notes
}

func dividesIntegers(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Name == "/" && e.Type.IsInteger() })
}
