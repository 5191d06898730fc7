package engine_test

import (
	"errors"
	"fmt"

	"github.com/runnel/runnel/engine/stream"
)

func ExampleMetrics() {
	env := stream.NewLocalEnvironment(1)
	env.FromElements("tea").Print()
	job, _ := env.ExecuteAsync("menu")
	<-job.Done()
	metrics := job.Metrics()
	for i, node := range metrics.Plan.Nodes {
		fmt.Println(node.Name, metrics.Steps[i].RowsOut)
	}
	// Output:
	// tea
	// Scan 1
	// Sink 1
}

func ExampleStepMetrics() {
	env := stream.NewLocalEnvironment(1)
	env.FromElements(1, 2, 3).Filter(func(n int) bool { return n > 2 }).Print()
	job, _ := env.ExecuteAsync("large")
	<-job.Done()
	filter := job.Metrics().Steps[1]
	fmt.Println(filter.RowsIn, filter.RowsOut, filter.Dropped)
	// Output:
	// 3
	// 3 1 map[filtered:2]
}

func ExampleFailure() {
	soldOut := errors.New("sold out")
	env := stream.NewLocalEnvironment(1)
	env.FromElements("tea").Map(func(string) (int, error) { return 0, soldOut }).Print()
	job, _ := env.ExecuteAsync("order")
	<-job.Done()
	failure := job.Metrics().Failures[0]
	fmt.Println(errors.Is(failure.Err, soldOut), failure.Restarted)
	// Output: true false
}
