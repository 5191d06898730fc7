package flow

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// purpose is why a job is planned.
type purpose uint8

const (
	toExecute purpose = iota
	toRead
	// toReadSerially gives the same rows in the same order every time.
	toReadSerially
)

// order is all that a job is planned from, so that each restart gets the same.
type order struct {
	name           string
	queries        []opt.Query
	why            purpose
	settings       config.Settings
	params, values map[string]string
	output         io.Writer
	// explains is set if people will see the plan.
	explains bool
	// isExploring is set if more queries may follow.
	isExploring bool
	// apart is set if each subtask runs in a process of its own, on a cluster.
	apart bool
}

func (e *Env) newOrder(name string, queries []opt.Query, why purpose) order {
	return order{name, queries, why, e.Config.Settings(), e.Config.Params(), e.Config.Values(), &e.output, e.Host.DryRun != nil, e.Host.IsExploring(), false}
}

// blueprint is a job that is ready to start.
type blueprint struct {
	order
	graph  *jobgraph.Graph
	shared *task.Job
	serial bool
	// optimizer has rewritten the queries into optimized.
	optimizer *opt.Optimizer
	optimized []opt.Query
	planner   *physical.Planner
}

func (o order) plan(ctx context.Context) (blueprint, error) {
	settings, queries, why := o.settings, o.queries, o.why
	b := blueprint{order: o, shared: &task.Job{
		Name: o.name, Context: ctx, Clock: clock.System{}, Params: o.params, Settings: o.values,
		KeyGroups: settings.MaxParallelism, Preview: why != toExecute,
		ParsedLimit: settings.Memory.ParsedLimit(), UsesParsed: settings.BatchRows == batch.DefaultRows,
		KeepsParsed: why != toExecute && (o.isExploring || settings.Memory.Parsed > 0),
	}}
	b.optimizer = &opt.Optimizer{Settings: settings, Traces: o.explains, Resumable: slices.ContainsFunc(queries, func(q opt.Query) bool { return q.Streaming })}
	b.optimizer.Samples = o.explains
	b.optimized = b.optimizer.Rewrite(queries...)
	planner := &physical.Planner{
		Optimizer:   b.optimizer,
		Parallelism: settings.Parallelism, TableParallelism: settings.TableParallelism, Spread: settings.Parallelism,
		FinalRecords: settings.Mode == config.Batch, Job: b.shared, StateTTL: settings.StateTTL, Apart: o.apart,
		KeepsPositions: settings.Recovery.Interval > 0 || settings.Recovery.Drill > 0 || settings.Recovery.From != "",
	}
	if planner.TableParallelism < 0 {
		planner.TableParallelism = settings.Parallelism
	}
	if why == toReadSerially {
		planner.Parallelism, planner.TableParallelism = 1, 1
	}
	sinks, err := planner.Plan(b.optimized...)
	if err != nil {
		return b, err
	}
	b.graph, b.planner = jobgraph.Build(sinks, settings.Chaining), planner
	// Functions that change variables may well share them, so they get one thread.
	writers, err := b.checkSteps()
	if b.serial = why == toReadSerially || writers > 1; err == nil && why == toExecute && !o.apart {
		err = b.checkSlots()
	}
	return b, err
}

func (b blueprint) checkSteps() (writers int, err error) {
	byUID := map[string]*physical.Step{}
	for _, t := range b.graph.Tasks {
		for _, step := range t.Steps {
			uid, span := step.Tuning.UID, step.Node.Span
			if other := byUID[uid]; other != nil && uid != "" {
				return 0, diag.Errorf(span, diag.Invalid, "this step has the UID %q, and so has the %s at %s", uid, other.Name(), other.Node.Span).
					Hintf("give each step its own")
			}
			if most := b.settings.MaxParallelism; step.Parallelism > most {
				return 0, diag.Errorf(span, diag.Invalid, "%s has a parallelism of %d, but the most allowed is %d", step.Name(), step.Parallelism, most).
					Hintf("lower it, or raise '%s'", config.MaxParallelismKey)
			}
			byUID[uid], writers = step, writers+step.Writers()
		}
	}
	return writers, nil
}

func (b blueprint) checkSlots() error {
	needs := b.graph.Slots()
	slots, cores := 0, 0.0
	for _, group := range slices.Sorted(maps.Keys(needs)) {
		slots, cores = slots+needs[group], cores+float64(needs[group])*b.settings.Groups[group].CPUCores
	}
	const rounding = 1e-9
	switch {
	case b.settings.TaskSlots > 0 && slots > b.settings.TaskSlots:
		return mistake("lower the parallelism, use fewer slot sharing groups, or raise 'taskmanager.numberOfTaskSlots'",
			"the job needs %d slots, but there are %d", slots, b.settings.TaskSlots)
	case cores > b.settings.CPUCores+rounding:
		return mistake("lower the parallelism or the groups' cores, or raise 'taskmanager.cpu.cores'",
			"the job's slots claim %.4g cores, but there are %.4g", cores, b.settings.CPUCores)
	default:
		return nil
	}
}

// ending gives a flow that ends in a partitioning a step for it to lead to.
func (f Flow) ending() Flow {
	if f.Err == nil {
		if _, ok := f.Node.Op.(*plan.Partition); ok {
			return f.Union(nil)
		}
	}
	return f
}
