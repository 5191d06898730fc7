package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// groupWindow is a pending bound of a window that GROUP BY makes. Its argument
// is the time. It is compared by value, so that TUMBLE_END finds its TUMBLE.
type groupWindow struct {
	window plan.Window
	// bound counts window_start, window_end and window_time from 0.
	bound int
}

var groupWindowBounds = []string{"START", "END", "ROWTIME"}

// groupWindowKind recognises the older window functions, such as HOP and HOP_END.
func groupWindowKind(name string) (kind plan.WindowKind, suffix string, ok bool) {
	prefix, suffix, hasSuffix := strings.Cut(name, "_")
	kind = plan.WindowKind(prefix)
	return kind, suffix, (kind == plan.Tumble || kind == plan.Hop || kind == plan.Session) &&
		(!hasSuffix || suffix == "PROCTIME" || slices.Contains(groupWindowBounds, suffix))
}

// groupWindowCall binds one of those functions outside GROUP BY.
func (b exprBinder) groupWindowCall(call *syntax.Call, kind plan.WindowKind, suffix string) (*expr.Expr, error) {
	if suffix == "" {
		return nil, diag.Errorf(call.Span(), diag.Invalid, "%s is not a value", kind).
			Hintf("make it an item of GROUP BY, and select %[1]s_START or %[1]s_END", kind)
	}
	bounds, err := b.groupWindowBounds(call, kind)
	switch {
	case err != nil:
		return nil, err
	case b.aggregates == nil:
		return nil, b.misplaced(call, call.Name)
	case suffix == "PROCTIME":
		return b.build.Apply(call.Span(), "PROCTIME")
	default:
		return bounds[slices.Index(groupWindowBounds, suffix)], nil
	}
}

func (b exprBinder) groupWindowBounds(call *syntax.Call, kind plan.WindowKind) (bounds []*expr.Expr, _ error) {
	params := slices.DeleteFunc(append([]string{"TIME"}, windowLengths[kind]...), func(p string) bool { return p == "OFFSET" })
	usage := call.Name + "(" + strings.ToLower(strings.Join(params, ", ")) + ")"
	args, err := argsByName(call, params, usage)
	if err = cmp.Or(err, checkPlainCall(call)); err != nil {
		return nil, err
	}
	b.aliasesFirst = false
	at, err := b.expr(args["TIME"])
	if err != nil {
		return nil, err
	}
	if !at.Type.IsTimestamp() {
		return nil, diag.Errorf(at.Span, diag.Type, "a window needs a timestamp, but this is %s", at.Type).Hintf("write %s", usage)
	}
	window, err := b.windowOf(kind, args, at.Type)
	if err != nil {
		return nil, err
	}
	for i, suffix := range groupWindowBounds {
		t := types.Timestamp(3).Required()
		if suffix == "ROWTIME" {
			t.Kind = at.Type.Kind
		}
		bound := pending(call, groupWindow{*window, i}, t, []*expr.Expr{at})
		bound.Name = string(kind) + "_" + suffix
		bounds = append(bounds, bound)
	}
	return bounds, nil
}

// groupWindowKeys returns the keys that an item of GROUP BY adds if it is a window.
func (b exprBinder) groupWindowKeys(call *syntax.Call, groups *aggregation) (keys keySet, _ error) {
	bounds, err := b.groupWindowBounds(call, plan.WindowKind(call.Name))
	for _, bound := range bounds {
		keys = keys.with(keySet{intern(&groups.keys, bound)})
	}
	return keys, err
}

// placeGroupWindow assigns the rows of n to the window among keys, if there is
// one, and returns the keys with its columns. Each other key has its own sessions.
func (b Binder) placeGroupWindow(n *plan.Node, keys []*expr.Expr) (*plan.Node, []*expr.Expr, error) {
	at := slices.IndexFunc(keys, isPending[groupWindow])
	if at < 0 {
		return n, keys, nil
	}
	first := keys[at]
	window := first.Owner.(groupWindow).window
	others := slices.DeleteFunc(slices.Clone(keys), isPending[groupWindow])
	switch count := len(keys) - len(others); {
	case count < len(groupWindowBounds):
		return nil, nil, strayGroupWindow(first)
	case count > len(groupWindowBounds):
		return nil, nil, diag.Errorf(first.Span, diag.Invalid, "GROUP BY takes only one window").Hintf("make the other in a query around this one")
	}
	n, values, err := b.place(n, append(others, first.Args[0])...)
	if err != nil {
		return nil, nil, err
	}
	n, columns := n.Holding(values...)
	op := &plan.AssignWindows{Window: &window, Time: columns[len(others)], TimeSpan: first.Args[0].Span}
	if window.Kind == plan.Session {
		op.Partition = columns[:len(others)]
	}
	width := len(n.Columns)
	n, keys = plan.New(first.Span, op, n), slices.Clone(keys)
	for k, key := range keys {
		if bound, ok := key.Owner.(groupWindow); ok {
			keys[k] = n.Ref(width + bound.bound)
		} else {
			keys[k], columns = n.Ref(columns[0]), columns[1:]
		}
	}
	return n, keys, nil
}

func strayGroupWindow(e *expr.Expr) error {
	return diag.Errorf(e.Span, diag.Invalid, "%s has no window to describe", e.Name).
		Hintf("GROUP BY %s with the same arguments", e.Owner.(groupWindow).window.Kind)
}
