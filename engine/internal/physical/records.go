package physical

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Placement is what decides a step's task and slot.
type Placement struct {
	Tuning plan.Tuning
	// Distributed is set if the user has chosen which records share a subtask.
	Distributed bool
}

// Arrival is the order in which a step on Go records takes its input.
type Arrival struct {
	// Final is set if only final results are wanted, and no record is late.
	Final bool
	// Phases holds a number for each input. An input's records wait until all
	// inputs with lower numbers have ended.
	Phases []int
	// Interleaved is set if a subtask gets several sequences of records, each
	// with watermarks of its own. With Merges, it puts them back into one.
	Interleaved, Merges bool
}

// The phases.
const (
	SetPhase   = iota // broadcast variables
	BuildPhase        // what the main input is looked up in
	MainPhase
)

// onRecords reports whether a step makes or reads Go records.
func onRecords(n *plan.Node) bool {
	return n.HasRecords() || n.Tuning() != nil || slices.ContainsFunc(n.Inputs, (*plan.Node).HasRecords)
}

// records plans a step on Go records.
func (p *Planner) records(step *Step) error {
	n := step.Node
	if build, ok := n.Op.(*plan.Build); ok {
		defer func(outer bool) { p.streaming = outer }(p.streaming)
		p.streaming = build.Streaming
	}
	for _, input := range n.Inputs {
		edge, err := p.edgeFrom(input)
		if err != nil {
			return err
		}
		step.Inputs = append(step.Inputs, edge)
	}
	if side, ok := n.Op.(*plan.SideOutput); ok {
		step.Inputs[0].Side = side.Tag
	}
	chosen := step.Tuning.Parallelism
	if extract, ok := n.Op.(*plan.Extract); ok && extract.Serves != nil {
		chosen = extract.Serves.Parallelism
	}
	step.Parallelism = cmp.Or(chosen, p.naturalParallelism(step))
	step.Distributed = chosen > 0 || isDistributed(step)
	if process, ok := n.Op.(*plan.Process); MustRunAlone(n) || ok && process.SeesPartition && !step.Distributed {
		// Partitions that nobody asked for would make a preview and a job differ.
		step.Parallelism = 1
	}
	for i, edge := range step.Inputs {
		switch {
		case step.Parallelism == 1:
			step.Inputs[i] = edge.intoOne()
		case edge.Ship == plan.Forward && chosen > 0 && chosen != edge.From.Parallelism:
			step.Inputs[i].Ship = plan.Rebalance
		}
	}
	p.spareShuffles(step)
	p.planArrival(step)
	return nil
}

// edgeFrom returns the edge that a step's input asks for. Of several partitionings
// in a row the last one counts.
func (p *Planner) edgeFrom(input *plan.Node) (edge Edge, err error) {
	edge.Ship = plan.Forward
	if partition, ok := input.Op.(*plan.Partition); ok {
		edge, err = p.edgeFrom(input.Inputs[0])
		edge.Ship, edge.Route = partition.Ship, partition.Route
		return edge, err
	}
	if input.Key() != nil {
		edge.Ship, edge.Keys = plan.Hash, plan.Leading(len(input.Columns))[1:]
	}
	edge.From, err = p.cheapest(input)
	return edge, err
}

func (p *Planner) naturalParallelism(step *Step) (parallelism int) {
	process, isProcess := step.Node.Op.(*plan.Process)
	for _, edge := range step.Inputs {
		switch {
		case edge.Ship == plan.Forward:
			parallelism = max(parallelism, edge.From.Parallelism)
		case edge.Ship == plan.Hash && !process.Distributes:
			return p.Parallelism
		case edge.Ship != plan.Broadcast || !isProcess || len(step.Inputs) == 1:
			parallelism = max(parallelism, p.Spread)
		}
	}
	return max(parallelism, 1)
}

func isDistributed(step *Step) bool {
	if process, ok := step.Node.Op.(*plan.Process); ok && process.Distributes {
		return true
	}
	first := step.Inputs[0]
	return first.Ship != plan.Hash && (first.Ship != plan.Forward || first.From.Distributed)
}

// MustRunAlone reports whether a step cannot have several subtasks.
func MustRunAlone(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Sink:
		return op.Ordered
	case *plan.Process:
		return op.Alone && n.Inputs[0].Key() == nil || writesVariable(n)
	default:
		return writesVariable(n)
	}
}

func (p *Planner) planArrival(step *Step) {
	timed := 0
	for i, edge := range step.Inputs {
		// Of a table's rows nothing is known.
		if input := step.Node.Inputs[i]; input.Timed() || !input.HasRecords() {
			timed++
			step.Interleaved = step.Interleaved || timed > 1 || !input.HasRecords() || !edge.hasOneSender() || emitsInterleaved(edge.From)
		}
	}
	process, ok := step.Node.Op.(*plan.Process)
	if !ok {
		return
	}
	step.Final = p.FinalRecords || process.Batch
	// An endless input may fall silent, and others must not wait for it.
	step.Merges = process.SeesTime && timed > 0 && !step.Node.Unbounded && (step.Interleaved || step.Final && step.Node.Inputs[0].Key() != nil)
	step.Phases = phases(step.Node, process)
}

func emitsInterleaved(step *Step) bool {
	_, stamps := step.Node.Op.(*plan.Stamp)
	return step.Interleaved && !step.Merges && !stamps
}

// phases puts a bounded input without timestamps before the other one. Flink
// leaves that to chance, but then a preview could not be trusted.
func phases(n *plan.Node, process *plan.Process) []int {
	own := n.Inputs[:len(n.Inputs)-len(process.Sets)]
	list := append(slices.Repeat([]int{MainPhase}, len(own)), slices.Repeat([]int{SetPhase}, len(process.Sets))...)
	isPlain := func(input *plan.Node) bool { return !input.Unbounded && !input.Timed() }
	switch {
	case len(own) < 2:
	case isPlain(own[1]) && (process.Pairing != nil || own[1].IsBroadcast() || !isPlain(own[0])):
		list[1] = BuildPhase
	case isPlain(own[0]):
		list[0] = BuildPhase
	}
	return list
}

func callsWriter(funcs []*gofn.Func) bool {
	return slices.ContainsFunc(funcs, func(f *gofn.Func) bool {
		_, writes := f.Writes()
		return writes
	})
}

// Writers counts the subtasks in which a step, or an edge into it, calls a Go
// function that changes a variable outside itself.
func (s *Step) Writers() (writers int) {
	if writesVariable(s.Node) {
		writers++
	}
	for _, edge := range s.Inputs {
		if edge.Route != nil && callsWriter([]*gofn.Func{edge.Route}) {
			writers += edge.From.Parallelism
		}
	}
	return writers
}
