package plan

import "github.com/runnel/runnel/engine/internal/gofn"

// Ship is how rows are dealt out to the subtasks of the next step.
type Ship string

// The ship strategies.
const (
	Forward   Ship = "FORWARD"   // each subtask feeds the one of its own number
	Hash      Ship = "HASH"      // each row goes to the subtask that owns its key
	Gather    Ship = "GATHER"    // all subtasks feed the only one
	Rebalance Ship = "REBALANCE" // to each subtask in turn
	Rescale   Ship = "RESCALE"   // in turn to a few, which differ from sender to sender
	Shuffle   Ship = "SHUFFLE"   // at random
	Broadcast Ship = "BROADCAST" // each row goes to every subtask
	Global    Ship = "GLOBAL"    // all rows go to the first subtask
	Custom    Ship = "CUSTOM"    // where a function says
	Range     Ship = "RANGE"     // in order of a key, from the first subtask to the last
)

// Partition says how the next step gets its input. It becomes an edge.
type Partition struct {
	Ship Ship
	// Route is a func(record T, partitions int) int, for Custom and Range.
	Route *gofn.Func
}

// Name implements Op.
func (*Partition) Name() string { return "Partition" }

// Detail implements Op.
func (p *Partition) Detail([]*Node) string { return string(p.Ship) }

func (*Partition) derive(n *Node) { n.Columns = n.Inputs[0].Columns }

// Tuning is how the user wants a step to run. As in Flink, it can be changed
// after the step is built; a job takes it as it is when the job starts.
type Tuning struct {
	Label, UID string
	// Parallelism is 0, and Group empty, if the user has not chosen.
	Parallelism int
	Group       string
	// NewChain keeps the step out of its input's task, and Unchained keeps its
	// readers out of its own too.
	NewChain, Unchained bool
	// Forwarded maps fields of the input to those of the output that hold them unchanged.
	Forwarded map[string]string
}

// Tuning returns that of a step, or nil if it can have none.
func (n *Node) Tuning() *Tuning {
	switch op := n.Op.(type) {
	case *Scan:
		return op.Tuning
	case *Process:
		return op.Tuning
	case *Stamp:
		return op.Tuning
	case *Sink:
		return op.Tuning
	default:
		return nil
	}
}
