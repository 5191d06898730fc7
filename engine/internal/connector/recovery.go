package connector

import (
	"context"
	"fmt"
)

// A restored job opens each split again, and passes over as many rows as it had
// read. That needs nothing of a bounded source but the same rows in the same
// order. An unbounded one starts anew, unless it Repeats or is Resumable.

// Fingerprinted is a split that can tell whether the rows to be passed over are
// those that were read.
type Fingerprinted interface {
	// Fingerprint describes what the split holds, or is empty if that is not known.
	Fingerprint() string
	StillHas(ctx context.Context, fingerprint string) bool
}

// Resumable is a split that can be opened at a position. Its readers are Positioned.
type Resumable interface {
	Resume(position string, wake func()) (Reader, error)
}

// Positioned is a reader that can tell where it is.
type Positioned interface {
	// Position is called after each Next. It returns where the chunk that Next
	// gave starts, or if it gave none, where the next one will. It may return nil
	// instead; rows are then counted on from the last position. String is called
	// later, if at all.
	Position() fmt.Stringer
}

// Position is one that is already text.
type Position string

func (p Position) String() string { return string(p) }

// Recut is a source whose splits depend on the parallelism.
type Recut interface {
	// SplitsNamed returns the splits that had these names.
	SplitsNamed(names []string) ([]Split, error)
}

// TwoPhase is a transaction that can make its rows visible with each checkpoint,
// exactly once. At a checkpoint, the job closes each subtask's writer, calls
// Prepare, and asks for a new writer. With any other transaction it just does the
// first and the last, so Close must not return before the rows are safe.
//
// As for Commit, Write.Context may have ended when these methods are called.
type TwoPhase interface {
	// Prepare makes what the subtask's closed writers have written durable, but
	// not visible. It returns names for that, which any later process can use.
	// From then on Commit and Abort leave it alone. Subtasks call it concurrently.
	Prepare(subtask int) ([]string, error)
	// Publish makes prepared rows visible. They may be already.
	Publish(prepared []string) error
	// Discard removes prepared rows.
	Discard(prepared []string) error
	// Recover is called before the first Writer of a job that has run before. It
	// removes what those runs wrote and left invisible, except for keep.
	Recover(keep []string) error
}

// Apart is a TwoPhase whose subtasks may each have a transaction in a process of their own.
type Apart interface {
	TwoPhase
	// Rejoin takes the place of Recover, and leaves other subtasks' output alone. It names
	// what earlier runs of the subtask left invisible; afresh, it removes all that they wrote.
	Rejoin(subtask int, afresh bool) (leftovers []string, err error)
}
