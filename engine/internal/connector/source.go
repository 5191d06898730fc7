// Package connector is the contract between the runtime and the places that
// rows come from and go to.
package connector

import (
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/task"
)

// Source is a table that can be read, any number of times. Making one touches
// nothing outside the process.
type Source interface {
	Traits() SourceTraits
	// Splits lists the parts of the source, such as its files.
	Splits(Scan) ([]Split, error)
}

// SourceTraits is what the planner needs to know of a source.
type SourceTraits struct {
	// Unbounded is set if the rows need not end, and MayEnd if they yet might.
	Unbounded, MayEnd bool
	// Parallel is set if the source makes as many splits as Scan asks for.
	Parallel bool
	// Timed is set if its batches have Times, and in Marks the watermark that
	// each record vouches for. A split that is silent for Idleness, if that is
	// set, stops holding the others back.
	Timed    bool
	Idleness time.Duration
	// Unordered is set if a bounded source may give its rows in another order each
	// time, and Repeats if an unbounded one gives the same rows from the start.
	Unordered, Repeats bool
	// Updating is set if rows may be other changes than inserts.
	Updating bool
	// Upserts is set if a row replaces the last one of its primary key, and a
	// deletion holds only the key.
	Upserts bool
	// HeedsLimit is set if the source has a use for Scan.Limit.
	HeedsLimit bool
	// Bytes estimates the size of the data. It is 0 if unknown.
	Bytes int64
}

// Scan says what a job wants from a source.
type Scan struct {
	// Columns lists the physical columns to decode, ascending. It may be empty.
	Columns []int
	// Conditions are hints for a Skipper.
	Conditions []Condition
	Clock      clock.Clock
	// Job is ready for use once a split is opened.
	Job *task.Job
	// Parallelism is the number of subtasks that may read.
	Parallelism int
	// Limit is the most rows that are wanted, or 0. It is only a hint.
	Limit int64
}

// Split is a sequence of records that has an order and a watermark of its own.
type Split interface {
	Name() string
	// Open starts reading. A reader that had nothing to give calls wake, on
	// any goroutine, when it may have.
	Open(wake func()) (Reader, error)
}

// Reader cuts a split into chunks. Cutting is sequential and cheap; the costly
// decoding of chunks is what spreads over cores.
type Reader interface {
	// Next returns the next chunk, io.EOF after the last, or nil if there is
	// none yet. It does not wait for data to come into being.
	Next() (Chunk, error)
	Close() error
}

// Chunk is a run of whole records. Several chunks of one reader may be decoded
// at once, each by one goroutine, and after the reader is closed.
type Chunk interface {
	// Decode resets b, which has the scan's columns, and fills it with at most
	// limit further rows. It reports whether the chunk may have more. Records
	// that it passes over go into ledger. On an error, b holds the rows that
	// came before the fault.
	Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error)
	// Bytes returns the chunk's share of SourceTraits.Bytes, for progress.
	Bytes() int64
}
