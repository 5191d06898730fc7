package local

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/overflow"
	"github.com/runnel/runnel/engine/internal/parsed"
	"github.com/runnel/runnel/engine/internal/spill"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/internal/diag"
)

// processHeld is the memory that the state of all jobs takes.
var processHeld atomic.Int64

// Growing tables, and garbage that has not been collected, take as much again as
// the state itself. So steps go to disk well below the limit. Small ones do not,
// as it would free little.
const (
	spillFrom   = 1.0 / 3
	worthMoving = 1.0 / 32
)

// holding is a stage's share of the budget, and where its state goes beyond that.
type holding struct {
	file  *spill.File     // or nil
	pager *overflow.Pager // or nil
	// stays is what it held just after it had last moved its state.
	stays int64
	// restrains is set once it has asked the collector to keep to the budget.
	restrains bool
	// calls counts those of the operator since then.
	calls int
	// fixed is its part of the job's state that cannot move.
	fixed int64
}

// attachState lists the operator's state, with what is in Pebble.
func (s *stage) attachState() {
	s.state = s.op.State()
	taken := map[string]int{} // a snapshot knows a table by its name
	for i, table := range s.state {
		if taken[table.Name]++; taken[table.Name] > 1 {
			s.state[i].Name = fmt.Sprint(table.Name, " #", taken[table.Name])
		}
	}
	settings := s.owner.job.options.Memory
	if s.memory.pager == nil && settings.Pebble && overflow.CanPage(s.step, s.state) {
		s.memory.pager = overflow.NewPager(s.step, settings.Folder, checkpoint.NewCodec(s.goTypes()))
	}
	if s.memory.pager == nil {
		return
	}
	paged := s.state
	if op, ok := s.op.(operator.Paging); ok {
		paged = paged[:1]
		op.RecallWith(s.memory.pager.Recall)
	}
	s.state = append(s.memory.pager.Attach(slices.Clone(paged)), s.state[len(paged):]...)
}

// recall gives the operator back the state that a batch needs.
func (s *stage) recall(input int, b *batch.Batch) error {
	if _, recalls := s.op.(operator.Paging); recalls || s.memory.pager == nil {
		return nil
	}
	return s.memory.pager.RecallFor(input, b)
}

// measure enters the size of some state as the stage's, and reports whether that
// should move to disk. It fails if that cannot be, and the job is over its limit.
func (s *stage) measure(tables []state.Table, canMove bool) (tooLarge bool, _ error) {
	var entries, bytes int64
	for _, table := range tables {
		n, size := table.Size()
		entries, bytes = entries+n, bytes+size
	}
	if s.ledger.Held.Store(entries); s.owner.watch != nil {
		s.peakBytes = max(s.peakBytes, bytes)
	}
	job, growth := s.owner.job, bytes-s.ledger.HeldBytes.Swap(bytes)
	fixed := bytes
	if canMove {
		fixed = 0
	}
	all, own, settings := processHeld.Add(growth), job.fixedBytes.Add(fixed-s.memory.fixed), job.options.Memory
	s.memory.fixed = fixed
	movable, limit := float64(bytes-s.memory.stays), float64(settings.Limit)
	if limit > 0 && growth > 0 && (float64(all) > limit*spillFrom || all+parsed.Bytes() > settings.Limit) {
		parsed.Forget() // state comes first
	}
	if tooLarge = float64(all) > limit*spillFrom && movable > limit*worthMoving; settings.StepLimit > 0 {
		tooLarge = movable >= float64(settings.StepLimit)
	}
	err := s.owner.slot.charge(s, growth)
	switch {
	case settings.Limit == 0:
		return false, err
	case tooLarge && canMove:
		return true, nil
	// The fault lies with a job that holds much that cannot move, and in it with a
	// step that holds a fair share. A neighbour that is about to move is no reason.
	case growth > 0 && all > settings.Limit && own > settings.Limit/4 && fixed*int64(2*len(job.graph.Steps)*s.step.Parallelism) > own:
		return false, s.outOfMemory()
	default:
		return false, err
	}
}

func (s *stage) outOfMemory() error {
	settings := s.owner.job.options.Memory
	advice := "raise 'runnel.memory.limit'; only a step with many keys can go to disk, and the rows of one key must fit"
	switch {
	case s.thrashes():
		advice = "the keys of one batch must fit in memory; raise 'runnel.memory.limit', or use more keys with less state each"
	case !settings.Pebble && overflow.CanPage(s.step, s.state):
		advice = "SET 'state.backend.type' = 'pebble' to keep it on disk, let it expire with a TTL, or raise 'runnel.memory.limit'"
	case s.step.Streaming:
		advice = "check that the watermark advances, use shorter windows or a TTL, or raise 'runnel.memory.limit'"
	}
	return diag.Errorf(s.step.Node.Span, diag.Invalid, "out of memory: %s holds %d entries in %d MB, and all state may take %s",
		s.step.Name(), s.ledger.Held.Load(), s.ledger.HeldBytes.Load()>>20, config.FormatBytes(settings.Limit)).Hintf("%s", advice)
}

// keepWithinBudget follows every call of an operator that has state.
func (s *stage) keepWithinBudget() error {
	sorter, spills := s.op.(operator.Spiller)
	canMove := s.inputsLeft > 0 && (spills || s.memory.pager != nil || s.partitions)
	tooLarge, err := s.measure(s.state, canMove)
	switch s.memory.calls++; {
	case !tooLarge:
		return err
	case s.thrashes() && processHeld.Load() <= s.owner.job.options.Memory.Limit:
		return nil
	case s.thrashes() && s.memory.calls == 1 && s.ledger.HeldBytes.Load()*int64(2*s.step.Parallelism) > s.owner.job.options.Memory.Limit:
		return s.outOfMemory()
	}
	if limit := s.owner.job.options.Memory.Limit; !s.memory.restrains {
		s.memory.restrains = true
		restrainCollector(limit)
	}
	switch {
	case spills:
		err = sorter.Spill(s.spillFile())
	case s.memory.pager != nil:
		err = s.evict()
	default:
		partitioning := overflow.Partitioning{Step: s.step, Env: &s.env, File: s.spillFile(), Check: s.measure}
		var standIn operator.Operator
		if standIn, err = partitioning.TakeOver(s.state, s.inputsLeft); err == nil {
			s.op, s.state, s.partitions = standIn, standIn.State(), false
		}
	}
	if err != nil {
		return diag.At(s.step.Node.Span, diag.IO, err)
	}
	s.ledger.Spills.Add(1)
	_, err = s.measure(s.state, false)
	s.memory.stays, s.memory.calls = s.ledger.HeldBytes.Load(), 0
	return err
}

func (s *stage) thrashes() bool {
	return s.memory.pager != nil && s.owner.job.options.Memory.StepLimit == 0 && s.memory.pager.Thrashes()
}

func (s *stage) evict() error {
	if err := s.memory.pager.Evict(); err != nil {
		return err
	}
	if op, ok := s.op.(operator.Paging); ok {
		op.Forget()
	} else {
		s.open()
	}
	return nil
}

func (s *stage) spillFile() *spill.File {
	s.memory.file = cmp.Or(s.memory.file, &spill.File{Folder: s.owner.job.options.Memory.Folder, Codec: checkpoint.NewCodec(s.goTypes())})
	return s.memory.file
}

// releaseMemory gives the stage's share back. The books keep what it held last.
func (s *stage) releaseMemory() {
	s.owner.job.fixedBytes.Add(-s.memory.fixed)
	if processHeld.Add(-s.ledger.HeldBytes.Load()); s.memory.file != nil {
		s.memory.file.Close()
	}
	if s.memory.pager != nil {
		s.memory.pager.Close()
	}
	if s.memory.restrains {
		releaseCollector()
	}
	s.memory = holding{}
}
