package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
)

// mostCheckedRows bounds the memory of a check.
const mostCheckedRows = 100_000

// outcome is what an answer or a solution gives when it is run.
type outcome struct {
	columns []engine.Column
	rows    []render.Row
	// changes is set if rows are a changelog.
	changes bool
	// steps are those of the physical plan, if the exercise is about them.
	steps []engine.PlanNode
	// computes is false if the rows are just those of the sources.
	computes bool
}

func outcomeOf(ctx context.Context, x engine.Dataflow, demands lesson.Demands) (*outcome, error) {
	if engine.Endless(x) {
		return nil, errors.New("rows that never end cannot be checked")
	}
	cursor, err := engine.Preview(ctx, x, engine.PreviewOptions{Changelog: demands.Changes, Limit: mostCheckedRows})
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	o := &outcome{columns: cursor.Columns(), changes: demands.Changes}
	for err == nil {
		var rows []engine.Row
		rows, err = cursor.Next()
		for _, row := range rows {
			o.rows = append(o.rows, render.RowOf(row))
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, err
	case cursor.Truncated():
		return nil, fmt.Errorf("more than %s cannot be checked", render.Count(mostCheckedRows, o.unit()))
	case demands.Tasks || len(demands.Without) > 0:
		plan, err := engine.PlanOf(x, engine.PlanOptions{})
		if err != nil {
			return nil, err
		}
		o.steps = plan.Nodes
	}
	plan, err := engine.PlanOf(x, engine.PlanOptions{Stage: engine.LogicalStage})
	if err != nil {
		return nil, err
	}
	o.computes = slices.ContainsFunc(plan.Nodes, func(n engine.PlanNode) bool { return !among("SCAN PROJECT UNION", n.Name) })
	return o, nil
}

func (o *outcome) unit() string {
	if o.changes {
		return "change"
	}
	return "row"
}

func (o *outcome) columnNames() (names []string) {
	for _, column := range o.columns {
		names = append(names, column.Name)
	}
	return names
}

// tasks describes the job, as in "[Scan, Filter ×1] [Map ×4]".
func (o *outcome) tasks() string {
	var order []int
	names, parallelism := map[int][]string{}, map[int]string{}
	for _, step := range o.steps {
		if !slices.Contains(order, step.Task) {
			order = append(order, step.Task)
		}
		names[step.Task] = append(names[step.Task], step.Name)
		for _, property := range step.Properties {
			if property.Name == "parallelism" {
				parallelism[step.Task] = property.Text
			}
		}
	}
	tasks := make([]string, len(order))
	for i, task := range order {
		tasks[i] = fmt.Sprintf("[%s %s]", strings.Join(names[task], ", "), parallelism[task])
	}
	return strings.Join(tasks, " ")
}
