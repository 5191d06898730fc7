package connector

import (
	"context"
	"io"

	"github.com/runnel/runnel/engine/internal/batch"
)

// Sink is a table that can be written. Making one touches nothing outside the
// process.
type Sink interface {
	Traits() SinkTraits
	// Begin prepares for one job's rows.
	Begin(Write) (Transaction, error)
}

// SinkTraits is what the planner needs to know of a sink.
type SinkTraits struct {
	// Target identifies where the rows end up, such as an absolute path. It is
	// empty if two such sinks never compete.
	Target string
	// Replaces is set if every job removes what earlier ones wrote there.
	Replaces bool
	// TakesUpdates is set if the sink accepts other changes than inserts.
	TakesUpdates bool
	// Key lists the columns by which a row replaces an earlier one, or is nil.
	// The rows of a key go to one writer, which is given no old row of an update.
	Key []int
	// CanOverwrite is set if the sink supports Write.Overwrite.
	CanOverwrite bool
}

// Write says how a job writes to a sink.
type Write struct {
	// Context ends when the job does. A writer that waits must watch it.
	Context context.Context
	// Overwrite replaces the sink's rows, when the job commits.
	Overwrite bool
	// Output is the job's standard output. It is safe for concurrent use.
	Output io.Writer
	// Identity is 24 hexadecimal digits that stay the same for this sink however
	// often the job is restored, and sort by its first start. It may be empty.
	Identity string
	// Checkpointed is set if the job takes checkpoints at intervals, and Endless if
	// the rows need not end.
	Checkpointed, Endless bool
}

// Transaction is one job's use of a sink. It ends with Commit if the whole job
// succeeded and with Abort otherwise, after every writer is closed.
type Transaction interface {
	// Writer returns the writer of one subtask. Subtasks call it concurrently.
	Writer(subtask int) (Writer, error)
	// Commit makes what was written visible.
	Commit() error
	// Abort removes what was written, as far as the sink can.
	Abort() error
}

// Writer writes the rows of one subtask.
type Writer interface {
	// Write borrows b until it returns.
	Write(b *batch.Batch) error
	Close() error
}
