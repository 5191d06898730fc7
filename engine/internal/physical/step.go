// Package physical chooses how each step of a plan is computed, by how many
// subtasks, and how rows travel between them.
package physical

import (
	"cmp"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// Step is one operator of a job.
type Step struct {
	// Node is the logical step. Two steps share it when it runs in two phases.
	Node        *plan.Node
	Strategy    Strategy
	Phase       Phase
	Inputs      []Edge
	Parallelism int
	// Columns are the node's, except after a Local aggregation.
	Columns []types.Field
	// Streaming is the mode of the step's query.
	Streaming bool
	// Updating is set if the step makes other changes than inserts.
	Updating bool

	// Splits are the parts of a scan's source. With SharedSplits, all subtasks
	// take chunks from all of them; otherwise each belongs to one subtask.
	Splits       []connector.Split
	SharedSplits bool
	// BuildSide is the side that a HashJoin reads first and keeps.
	BuildSide int
	// Grouping describes an aggregation. A window's own columns are not among
	// its keys, and WindowStart and WindowEnd are the input's columns that hold its bounds.
	Grouping               agg.Spec
	WindowStart, WindowEnd int
	// Sliced is set on a step that assigns windows and on the aggregation that reads
	// it, if each row passes once. Its bounds are then the start of its last window
	// and the end of its first.
	Sliced bool
	// Identity is set for a Top-N whose rows only rise: the columns that tell
	// which row an update replaces.
	Identity []int
	// TTL is how long the state of each input is kept after it was written, or 0.
	TTL [2]time.Duration

	Choice
	Placement
	Arrival
}

// Strategy is the algorithm of a step that has several.
type Strategy string

// The strategies.
const (
	HashAggregate    Strategy = "HashAggregate"    // emits when the input ends
	RunningAggregate Strategy = "RunningAggregate" // emits each change
	WindowAggregate  Strategy = "WindowAggregate"  // emits when a window closes
	SessionAggregate Strategy = "SessionAggregate" // merges sessions, and emits when one closes
	Sessions         Strategy = "Sessions"         // holds rows until their session closes
	WindowRank       Strategy = "WindowRank"       // emits the first rows of a window when it closes
	FirstRow         Strategy = "FirstRow"         // emits the first row of each key when the watermark passes it
	TimeSort         Strategy = "TimeSort"         // emits rows as the watermark passes them
	TimeOver         Strategy = "TimeOver"         // emits each row once, in the order of time
	SortAggregate    Strategy = "SortAggregate"    // reads rows in the order of their keys, and keeps few groups
	Combine          Strategy = "Combine"          // reduces each subtask's records before their shuffle
	MergeJoin        Strategy = "SortMergeJoin"    // reads both sides in the order of their keys
	HashJoin         Strategy = "HashJoin"         // keeps one side
	StreamJoin       Strategy = "StreamJoin"       // keeps both sides
	MergeSort        Strategy = "Sort"             // emits when the input ends
	Limit            Strategy = "Limit"            // passes the first rows on
	TopN             Strategy = "TopN"             // emits each change to the first rows
	RunningRank      Strategy = "RunningRank"      // emits each change to the first rows of each partition
	SortedOver       Strategy = "Over"             // sorts its input, and emits when that ends
	RunningOver      Strategy = "RunningOver"      // emits each change to the results of a partition
	FinalRank        Strategy = "FinalRank"        // emits the first rows of each partition when the input ends
)

// Phase tells which part of a logical step a physical one does.
type Phase string

// The phases.
const (
	Whole  Phase = ""
	Local  Phase = "Local"  // condenses each subtask's rows before a shuffle
	Global Phase = "Global" // combines what Local sent
)

// Name names the step for people.
func (s *Step) Name() string {
	switch op := s.Node.Op; s.Strategy {
	case "":
		return cmp.Or(s.Tuning.Label, op.Name())
	case HashJoin:
		if len(op.(*plan.Join).Keys) == 0 {
			return "NestedLoop" + op.Name()
		}
		return "Hash" + op.Name()
	case MergeJoin:
		return "SortMerge" + op.Name()
	case Combine:
		return "Combine" + op.Name()
	case StreamJoin:
		return "Stream" + op.Name()
	default:
		return string(s.Phase) + string(s.Strategy)
	}
}

// Detail says what the step does.
func (s *Step) Detail() string { return s.Node.Op.Detail(s.Node.Inputs) }
