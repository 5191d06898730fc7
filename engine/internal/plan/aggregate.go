package plan

import (
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
)

// Aggregate groups rows by Keys. It has the keys, then the calls' results.
type Aggregate struct {
	Keys  []int
	Calls []agg.Call
	// TTL is what a hint says of how long a group is kept, or nil.
	TTL *time.Duration
}

// WindowOf returns the window whose start and end are both among the keys, or
// nil. Only then is a group complete when its window closes.
func (a *Aggregate) WindowOf(input *Node) *Window {
	if end := input.WindowEnd(a.Keys); end >= 0 {
		return input.Columns[end].Window
	}
	return nil
}

// Name implements Op.
func (*Aggregate) Name() string { return "Aggregate" }

// Detail implements Op.
func (a *Aggregate) Detail(inputs []*Node) string {
	var parts []string
	for _, call := range a.Calls {
		parts = append(parts, callText(call, inputs[0]))
	}
	detail := strings.Join(parts, ", ")
	if len(a.Keys) > 0 {
		detail += " by " + columnList(a.Keys, inputs[0])
	}
	return strings.TrimSpace(detail)
}

func callText(call agg.Call, input *Node) string {
	args := columnList(call.Args, input)
	switch {
	case len(call.Args) == 0:
		args = "*"
	case call.Distinct:
		args = "DISTINCT " + args
	}
	text := call.Name + "(" + args + ")"
	if call.Filter != agg.NoFilter {
		text += " FILTER (WHERE " + input.Columns[call.Filter].Name + ")"
	}
	return text
}

func columnList(columns []int, input *Node) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = input.Columns[c].Name
	}
	return strings.Join(names, ", ")
}

func (a *Aggregate) derive(n *Node) {
	input := n.Inputs[0]
	window := a.WindowOf(input)
	for _, key := range a.Keys {
		column := input.Columns[key]
		if window == nil || column.Window != window {
			column = column.plain()
		}
		n.Columns = append(n.Columns, column)
	}
	for _, call := range a.Calls {
		n.Columns = append(n.Columns, Column{Name: callText(call, input), Type: call.Binding.Result})
	}
	// A window takes changes until it closes. Without calls, a group has
	// nothing that could change, so it updates only if it can be emptied.
	n.Updating = window == nil && (input.Updating || len(a.Calls) > 0)
}

// AggregateCalls returns the aggregates that the step computes, over groups or frames.
func (n *Node) AggregateCalls() (calls []agg.Call) {
	switch op := n.Op.(type) {
	case *Aggregate:
		return op.Calls
	case *Over:
		for _, call := range op.Calls {
			calls = append(calls, call.Call)
		}
	}
	return calls
}
