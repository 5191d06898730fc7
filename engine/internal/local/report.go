package local

import (
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/jobgraph"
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

// Graph returns what the job runs.
func (j *Job) Graph() *jobgraph.Graph { return j.graph }

// Serial reports whether one goroutine runs all subtasks, so that none waits to send.
func (j *Job) Serial() bool { return j.options.Serial }

// Backpressure returns how long each subtask that runs a step has waited to send.
func (j *Job) Backpressure(step *physical.Step) []time.Duration {
	waits := make([]time.Duration, len(j.stages[step]))
	for i, s := range j.stages[step] {
		waits[i] = s.owner.backpressure.total()
	}
	return waits
}

// WatermarkOf returns the least watermark that a step's running subtasks have
// passed on. Once they have all ended, it is the greatest.
func (j *Job) WatermarkOf(step *physical.Step) (int64, bool) {
	least, greatest := batch.FinalWatermark, batch.NoWatermark
	for _, s := range j.stages[step] {
		watermark := s.ledger.Watermark.Load()
		if greatest = max(greatest, watermark); watermark != batch.NoWatermark && !isClosed(s.owner.gone) {
			least = min(least, watermark)
		}
	}
	return min(least, greatest), greatest != batch.NoWatermark
}
