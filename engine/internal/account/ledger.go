// Package account keeps the books on every row that a job reads.
package account

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Reason says why a row went no further.
type Reason string

// The reasons.
const (
	Filtered    Reason = "filtered"
	Late        Reason = "late"
	Malformed   Reason = "malformed"
	Unmatched   Reason = "unmatched"
	BeyondLimit Reason = "beyond the limit"
	// Skipped is a row that was not read, because no row of its part of a file could pass a filter.
	Skipped Reason = "skipped unread"
	// Absent is a retraction of a row that never arrived.
	Absent Reason = "retracts an absent row"
	// Unfired is a record in a window that was still open when the input ended.
	Unfired Reason = "in a window that never fired"
	// Forgotten is a record of a read-once source that a preview could not keep.
	Forgotten Reason = "taken by an earlier preview"
	// Diverted is a late record that went to a side output.
	Diverted Reason = "late, and sent to the side output"
	// Unclaimed is a restored entry of state that no function has asked for.
	Unclaimed Reason = "restored, and never asked for"
	// NullField counts rows that went on, with NULL for an unreadable field.
	NullField Reason = "unreadable field"
)

// SamplesKept bounds the samples for each reason.
const SamplesKept = 3

// Ledger counts the rows of one operator in one subtask. It is safe for
// concurrent use, so it can be read while the job runs.
type Ledger struct {
	In, Out atomic.Int64
	// Held and HeldBytes measure the operator's state.
	Held, HeldBytes atomic.Int64
	// Spills counts the times that state has gone to disk.
	Spills atomic.Int64
	// Watermark is the last that the operator has passed on.
	Watermark atomic.Int64

	mu    sync.Mutex
	drops []Drop
}

// Drop is the rows that were dropped for one reason.
type Drop struct {
	Reason  Reason
	Rows    int64
	Samples []string
}

// Drop records n dropped rows. While it lacks samples, it calls describe for
// the first of them: describe(0), describe(1) and so on.
func (l *Ledger) Drop(reason Reason, n int, describe func(k int) string) {
	if n == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.drops, func(d Drop) bool { return d.Reason == reason })
	if at < 0 {
		at = len(l.drops)
		l.drops = append(l.drops, Drop{Reason: reason})
	}
	drop := &l.drops[at]
	drop.Rows += int64(n)
	for k := 0; k < n && len(drop.Samples) < SamplesKept; k++ {
		drop.Samples = append(drop.Samples, describe(k))
	}
}

// Drops returns what has been dropped so far.
func (l *Ledger) Drops() []Drop {
	l.mu.Lock()
	defer l.mu.Unlock()
	drops := slices.Clone(l.drops)
	for i := range drops {
		drops[i].Samples = slices.Clone(drops[i].Samples)
	}
	return drops
}

// Merge adds drops to total, reason by reason, and returns it.
func Merge(total, drops []Drop) []Drop {
	for _, drop := range drops {
		at := slices.IndexFunc(total, func(d Drop) bool { return d.Reason == drop.Reason })
		if at < 0 {
			total = append(total, drop)
			continue
		}
		total[at].Rows += drop.Rows
		room := SamplesKept - len(total[at].Samples)
		total[at].Samples = append(total[at].Samples, drop.Samples[:min(room, len(drop.Samples))]...)
	}
	return total
}
