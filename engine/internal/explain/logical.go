// Package explain describes each stage of a job for people.
package explain

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/gotype"
)

// Calls shows what the user has built, and where.
func Calls(roots []*plan.Node) *diagram.Plan {
	return ofNodes(diagram.API, roots, func(n *plan.Node, node *diagram.Node) {
		if n.Span.Known() {
			node.Properties = []diagram.Property{{Name: "place", Text: n.Span.String()}}
		}
	})
}

// Logical shows the steps with their types, once the runtime mode is settled.
func Logical(queries []opt.Query) *diagram.Plan {
	streaming := streamingNodes(queries)
	return ofNodes(diagram.Logical, rootsOf(queries), func(n *plan.Node, node *diagram.Node) {
		extent := diagram.Property{Name: "boundedness", Text: "bounded"}
		if n.Unbounded {
			extent.Text = "endless"
		}
		node.Properties = []diagram.Property{extent, changes(streaming[n] && n.Updating)}
		if _, filters := n.Op.(*plan.Filter); !filters && len(n.Columns) > 0 {
			node.Remarks = []diagram.Property{{Name: "columns", Text: "gives " + typedColumns(n)}}
		}
	})
}

// Optimized shows the rewritten steps, with their estimates and interesting properties.
func Optimized(queries []opt.Query, planner *physical.Planner, options diagram.Options) *diagram.Plan {
	streaming := streamingNodes(queries)
	return ofNodes(diagram.Optimized, rootsOf(queries), func(n *plan.Node, node *diagram.Node) {
		estimate := planner.Optimizer.Estimate(n)
		if node.Properties = []diagram.Property{rows(n, estimate)}; !n.Unbounded && len(n.Columns) > 0 {
			node.Properties = append(node.Properties, size("bytes", "", estimate.Bytes()))
		}
		if updating := streaming[n] && n.Updating; updating || options.Changes {
			node.Properties = append(node.Properties, changes(updating))
		}
		if text := interests(n, planner.InterestsOf(n)); text != "" {
			node.Remarks = append(node.Remarks, diagram.Property{Name: "interesting", Text: "interesting: " + text})
		}
		if options.Costs && !n.Unbounded && !n.HasRecords() && len(n.Columns) > 0 {
			node.Remarks = append(node.Remarks, distinctValues(n, estimate))
		}
	})
}

func ofNodes(stage diagram.Stage, roots []*plan.Node, describe func(*plan.Node, *diagram.Node)) *diagram.Plan {
	p, ids := &diagram.Plan{Stage: stage}, map[*plan.Node]int{}
	plan.Walk(func(n *plan.Node) {
		node := diagram.Node{ID: len(p.Nodes), Name: n.Op.Name(), Detail: n.Op.Detail(n.Inputs)}
		for _, input := range n.Inputs {
			node.Inputs = append(node.Inputs, diagram.Edge{From: ids[input]})
		}
		describe(n, &node)
		ids[n], p.Nodes = node.ID, append(p.Nodes, node)
	}, roots...)
	return p
}

func rootsOf(queries []opt.Query) (roots []*plan.Node) {
	for _, q := range queries {
		roots = append(roots, q.Root)
	}
	return roots
}

// streamingNodes tells of each step whether it runs as a stream.
func streamingNodes(queries []opt.Query) map[*plan.Node]bool {
	streaming := map[*plan.Node]bool{}
	var mark func(root *plan.Node, streams bool)
	mark = func(root *plan.Node, streams bool) {
		plan.WalkUnsettled(func(n *plan.Node) {
			streaming[n] = streams
			if build, ok := n.Op.(*plan.Build); ok {
				mark(n.Inputs[0], build.Streaming)
			}
		}, root)
	}
	for _, q := range queries {
		mark(q.Root, q.Streaming)
	}
	return streaming
}

func typedColumns(n *plan.Node) string {
	roles := map[plan.Role]string{plan.EventTime: " (event time)", plan.WindowTime: " (event time)", plan.ProcessingTime: " (processing time)"}
	parts := make([]string, len(n.Columns))
	for i, column := range n.Columns {
		parts[i] = column.Name + " " + column.Type.Optional().String() + roles[column.Role]
		if column.Type.Kind == types.KindRecord {
			parts[i] = gotype.Name(column.Type.Go)
		}
	}
	return strings.Join(parts, ", ")
}

func interests(n *plan.Node, in physical.Interests) string {
	var parts []string
	for _, keys := range in.Keys {
		parts = append(parts, "by ("+strings.Join(n.Pick(keys).Names(), ", ")+")")
	}
	for _, order := range in.Orders {
		names := (&plan.Sort{Keys: order, Limit: plan.NoLimit}).Detail([]*plan.Node{n})
		if at := slices.Index(parts, "by ("+names+")"); at >= 0 {
			parts[at] = "or sorted " + parts[at]
		} else {
			parts = append(parts, "sorted by ("+names+")")
		}
	}
	for i := range in.Keys {
		parts[i] = "hashed " + parts[i]
	}
	return strings.Join(parts, "; ")
}

func distinctValues(n *plan.Node, estimate opt.Estimate) diagram.Property {
	parts := make([]string, len(n.Columns))
	for c, column := range n.Columns {
		parts[c] = column.Name + " ~" + rounded(estimate.Columns[c].Distinct)
	}
	return diagram.Property{Name: "distinct", Text: "distinct: " + strings.Join(parts, ", ")}
}
