package local

import (
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Account is the books of one step, summed over its subtasks.
type Account struct {
	Step            *physical.Step
	In, Out         int64
	Held, HeldBytes int64
	Spills          int64
	Drops           []account.Drop
	// Busy and PeakBytes are set if the job is profiled; ask only once it has ended.
	Busy      time.Duration
	PeakBytes int64
}

// Accounts returns the books of every step, inputs first. It may be called
// while the job runs.
func (j *Job) Accounts() []Account {
	var accounts []Account
	for _, task := range j.graph.Tasks {
		for _, step := range task.Steps {
			total := Account{Step: step}
			for _, s := range j.stages[step] {
				total.In += s.ledger.In.Load()
				total.Out += s.ledger.Out.Load()
				total.Held += s.ledger.Held.Load()
				total.HeldBytes += s.ledger.HeldBytes.Load()
				total.Spills += s.ledger.Spills.Load()
				total.Busy, total.PeakBytes = total.Busy+s.busy, total.PeakBytes+s.peakBytes
				total.Drops = account.Merge(total.Drops, s.ledger.Drops())
			}
			accounts = append(accounts, total)
		}
	}
	return accounts
}

// BytesRead returns how much of its sources the job has read, and their size,
// which is 0 if one of them has none.
func (j *Job) BytesRead() (read, total int64) {
	for _, task := range j.graph.Tasks {
		if scan, ok := task.Head().Node.Op.(*plan.Scan); ok {
			if task.Head().Node.Unbounded {
				return j.bytesRead.Load(), 0
			}
			total += scan.Traits.Bytes
		}
	}
	return j.bytesRead.Load(), total
}

// Watermark returns the least watermark of the sources that have event time.
func (j *Job) Watermark() (int64, bool) {
	least := batch.FinalWatermark
	for s := range j.aligner.members {
		least = min(least, s.watermark.Load())
	}
	return least, least != batch.NoWatermark && least != batch.FinalWatermark
}

// Steps returns the job's steps, each after its inputs.
func (j *Job) Steps() []*physical.Step { return j.graph.Steps }
