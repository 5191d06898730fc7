package flow

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/parcel"
)

// subtaskRole is that of a worker which the Java class Subtask has started.
const subtaskRole = "subtask"

// runSubtask plans the job again, and runs one subtask of it.
func (a assignment) runSubtask() error {
	job := a.Values[len(a.Values)-1].(*recordJob)
	b, _, err := job.plan(context.Background())
	if err != nil {
		return err
	}
	if fingerprint(b.graph) != job.fingerprint {
		return mistake("a Splits function must give the same splits wherever and whenever it is called", "a worker has planned the job otherwise than it was submitted")
	}
	subtasks := 0
	for _, t := range b.graph.Tasks {
		subtasks = max(subtasks, t.Head().Parallelism)
	}
	a.output.limit = printedBytes / subtasks
	options := b.options()
	options.Serial, options.Output, options.Groups = false, a.output, b.settings.Groups
	writer, attempt := parcel.NewWriter(a.cells), rand.Uint64()
	err = local.Serve(b.graph, options, local.Guest{
		Conn: a.conn, Cells: a.cells, Identity: job.identity, IgnoreUnclaimed: b.settings.Recovery.IgnoreUnclaimed,
		Report: func(run *local.Job) ([]byte, error) {
			r := report{attempt: attempt, accounts: accountsOf(run), totals: b.shared.Accumulators.Totals()}
			r.printed, r.cut = a.output.soFar()
			text, err := r.encode(writer)
			if err != nil {
				err = diag.Errorf(diag.Span{}, diag.Unsupported, "an accumulator cannot come back from the cluster: %w", err)
			}
			return text, err
		},
	})
	// Flink counts the restarts, but only the worker knows whether one is worth trying.
	restarts := restarter{Restart: b.settings.Recovery.Restart, checkpointed: true}
	if _, again := restarts.delayAfter(err, time.Now()); err != nil && (again || restarts.Strategy != config.DefaultRestart) {
		return passing{err}
	}
	return err
}

// passing is a worker's failure after which Flink may start the job again.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }
