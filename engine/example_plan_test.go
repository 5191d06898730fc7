package engine_test

import (
	"fmt"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

func sumsAt(options engine.PlanOptions) *engine.Plan {
	sums := stream.NewLocalEnvironment(2).FromSequence(1, 100).KeyBy(0).Sum(0)
	plan, _ := engine.PlanOf(sums, options)
	return plan
}

func ExamplePlan() {
	plan, _ := engine.PlanOf(query("VALUES (1), (2)"), engine.PlanOptions{})
	fmt.Println(plan.Title(), len(plan.Nodes))
	// Output: Physical plan 1
}

func ExampleStage() {
	for _, stage := range []engine.Stage{engine.LogicalStage, engine.JobStage} {
		fmt.Println(sumsAt(engine.PlanOptions{Stage: stage}).Title())
	}
	// Output:
	// Logical plan
	// Job graph
}

func ExamplePlanOptions() {
	source := sumsAt(engine.PlanOptions{Analyze: true}).Nodes[0]
	rows, _ := source.Property("actual rows")
	fmt.Println(rows.Text)
	// Output: 100 out
}

func ExamplePlanNode() {
	for _, node := range sumsAt(engine.PlanOptions{}).Nodes {
		fmt.Println(node.Name, "in task", node.Task)
	}
	// Output:
	// Scan in task 1
	// KeyBy in task 1
	// Sum in task 2
}

func ExamplePlanEdge() {
	edge := sumsAt(engine.PlanOptions{}).Nodes[2].Inputs[0]
	fmt.Println(edge.From, edge.Ship)
	// Output: 1 HASH(value)
}

func ExamplePlanProperty() {
	parallelism, _ := sumsAt(engine.PlanOptions{}).Nodes[2].Property("parallelism")
	fmt.Println(parallelism.Text, parallelism.Value)
	// Output: ×2 2
}
