package local

import (
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// transaction is a job's use of one sink.
type transaction struct {
	connector.Transaction
	step *physical.Step
	id   string
	// waitsForEnd is set for an overwrite, which must leave the old rows if the job fails.
	waitsForEnd bool

	mu sync.Mutex
	// prepared names output that is not yet visible. The first saved of them are in
	// a checkpoint, and so must stay even if the job fails.
	prepared []string
	saved    int
}

func (j *Job) beginWriting(step *physical.Step, op *plan.Sink, id string) (*transaction, error) {
	write := connector.Write{Context: j.ctx, Overwrite: op.Overwrite, Output: j.options.Output, Endless: step.Node.Unbounded}
	if recovery := j.options.Recovery; recovery != nil {
		// Two sinks of a job may have one target, and must tell their output apart.
		const kept = 16
		own := crc32.ChecksumIEEE([]byte(recovery.Identity + id))
		write.Identity, write.Checkpointed = fmt.Sprintf("%.*s%08x", kept, recovery.Identity, own), recovery.Interval > 0
	}
	begun, err := op.Sink.Begin(write)
	if err != nil {
		return nil, diag.At(step.Node.Span, diag.IO, err)
	}
	t := &transaction{Transaction: begun, step: step, id: id, waitsForEnd: op.Overwrite}
	j.transactions = append(j.transactions, t)
	j.sinksLeft.Add(int64(step.Parallelism))
	return t, nil
}

func (t *transaction) place(err error) error { return diag.At(t.step.Node.Span, diag.IO, err) }

func (t *transaction) add(prepared []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.prepared = append(t.prepared, prepared...)
}

// recover takes over what an earlier run of the job has prepared.
func (t *transaction) recover(prepared []string) error {
	parts, ok := t.Transaction.(connector.TwoPhase)
	if !ok {
		return nil
	}
	t.prepared, t.saved = slices.Clone(prepared), len(prepared)
	return t.place(parts.Recover(prepared))
}

// isDue reports whether publish has anything to do.
func (t *transaction) isDue(final bool) bool { return t.saved > 0 && (final || !t.waitsForEnd) }

// publish makes visible what a checkpoint has saved. No subtask prepares meanwhile.
func (t *transaction) publish(final bool) error {
	if !t.isDue(final) {
		return nil
	}
	err := t.Transaction.(connector.TwoPhase).Publish(t.prepared[:t.saved])
	if err == nil {
		t.prepared, t.saved = t.prepared[t.saved:], 0
	}
	return t.place(err)
}

// abort ignores faults, as the one that led to it is the one to report.
func (t *transaction) abort() {
	if unsaved := t.prepared[t.saved:]; len(unsaved) > 0 {
		_ = t.Transaction.(connector.TwoPhase).Discard(unsaved)
	}
	_ = t.Abort()
}
