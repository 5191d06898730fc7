package engine

import (
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/internal/diagram"
)

// Plan is one stage of a job, as plain data. Its String draws it as a tree; JSON
// and DOT are for other programs.
type Plan = diagram.Plan

// PlanNode is a step of a plan, or in the job stage a task.
type PlanNode = diagram.Node

// PlanEdge carries rows into a PlanNode.
type PlanEdge = diagram.Edge

// PlanProperty is a fact about a PlanNode.
type PlanProperty = diagram.Property

// PlanOptions say what a plan shows.
type PlanOptions = diagram.Options

// Stage is a point on the way from a program to a job.
type Stage = diagram.Stage

// The stages: what was called; typed steps; those after the rules; the chosen
// strategies; and tasks in their slots.
const (
	APIStage       = diagram.API
	LogicalStage   = diagram.Logical
	OptimizedStage = diagram.Optimized
	PhysicalStage  = diagram.Physical
	JobStage       = diagram.Job
)

// PlanOf returns a stage of the job that would compute x.
func PlanOf(x Dataflow, options PlanOptions) (*Plan, error) {
	f := flow.Of(x)
	return f.Env.Plan(options, f)
}

// Plan returns a stage of the job that would write to just this sink.
func (s *Sink) Plan(options PlanOptions) (*Plan, error) {
	f := flow.OfSink((*flow.Sink)(s))
	return f.Env.Plan(options, f)
}
