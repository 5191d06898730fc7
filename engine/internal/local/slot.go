package local

import (
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
)

// slot is shared by the subtasks of one number in one sharing group. Only a slot
// with a limit on its heap is kept track of.
type slot struct {
	group string
	limit int64
	held  atomic.Int64
}

type slotID struct {
	group string
	index int
}

func (j *Job) slotFor(id slotID) *slot {
	if limit := j.options.Groups[id.group].HeapBytes; limit > 0 && j.slots[id] == nil {
		j.slots[id] = &slot{group: id.group, limit: limit}
	}
	return j.slots[id]
}

// charge records that the state of a stage has grown by some bytes.
func (s *slot) charge(by *stage, bytes int64) error {
	if s == nil || s.held.Add(bytes) <= s.limit {
		return nil
	}
	return diag.Errorf(by.step.Node.Span, diag.Invalid, "the state of %s has outgrown its slot: the group %q has %s of heap for each",
		by.step.Name(), s.group, config.FormatBytes(s.limit)).Hintf("give the group more, raise the parallelism, or let state expire with a TTL")
}
