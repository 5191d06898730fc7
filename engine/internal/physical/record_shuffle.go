package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// withFlatUnions merges a chain of unions of records, which no rewrite has touched.
func (p *Planner) withFlatUnions(n *plan.Node) *plan.Node {
	flat := opt.FlatUnion(n)
	if flat == n || !p.Optimizer.Allows(opt.MergeUnions) {
		return n
	}
	p.Optimizer.Note(opt.MergeUnions)
	return flat
}

// spareShuffles leaves out the shuffles of records that lie by their key, and
// makes the others smaller where it can.
func (p *Planner) spareShuffles(step *Step) {
	for i, edge := range step.Inputs {
		fields := keyFields(step.Node.Inputs[i])
		if edge.Ship == plan.Hash && fields != nil && slices.Equal(edge.From.Layout.Fields, fields) &&
			edge.From.Parallelism == step.Parallelism && p.Optimizer.Allows(opt.ReusePartitioning) {
			step.Inputs[i].Ship, step.Inputs[i].Reused = plan.Forward, true
		}
	}
	step.Layout.Fields = fieldsAfter(step)
	if canCombine(step) && p.Optimizer.Allows(opt.CombineRecords) {
		edge := &step.Inputs[0]
		combiner := &Step{Node: step.Node, Strategy: Combine, Columns: edge.From.Columns, Choice: Choice{Estimate: step.Estimate}}
		combiner.forward(edge.From)
		combiner.Estimate.Rows, edge.From = condensedRows(edge.From, step.Estimate.Rows), combiner
		p.Optimizer.Note(opt.CombineRecords)
	}
}

// keyFields returns the fields that make up a stream's key, or nil.
func keyFields(n *plan.Node) []string {
	if key := n.Key(); key != nil && key.Func == nil {
		return types.NamesOf(key.Columns)
	}
	return nil
}

// fieldsAfter returns the fields by which a step's records lie, or nil.
func fieldsAfter(step *Step) (fields []string) {
	switch edge := step.Inputs[0]; {
	case edge.Ship == plan.Hash:
		fields = keyFields(step.Node.Inputs[0])
	case edge.Ship == plan.Forward && edge.From.Parallelism == step.Parallelism:
		fields = edge.From.Layout.Fields
	}
	process, ok := step.Node.Op.(*plan.Process)
	switch {
	case step.Node.Key() != nil:
		return fields
	case !ok || len(step.Inputs)-len(process.Sets) > 1:
		return nil
	case process.PassesRecords:
		return fields
	}
	var moved []string
	for _, field := range fields {
		if moved = append(moved, step.Tuning.Forwarded[field]); step.Tuning.Forwarded[field] == "" {
			return nil
		}
	}
	return moved
}

// canCombine reports whether a data set's reduction can begin before its shuffle.
// As in Flink, its function must not care how the records are grouped into calls.
func canCombine(step *Step) bool {
	process, ok := step.Node.Op.(*plan.Process)
	if !ok || !process.Batch || process.Reducer == nil || !process.Reducer.IsPure() || len(step.Inputs) > 1 {
		return false
	}
	ship := step.Inputs[0].Ship
	return (ship == plan.Hash || ship == plan.Gather) && !step.Node.Inputs[0].Timed() && !writesVariable(step.Node)
}
