package flow

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/explain"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/parcel"
)

const (
	// reportPrefix starts the name of the accumulator of Flink that holds a subtask's report.
	reportPrefix = "runnel.report."
	// printedBytes is how much of what one task prints comes back to the session.
	printedBytes = 1 << 20
)

// report is what a worker tells the session.
type report struct {
	// attempt tells a subtask's workers apart.
	attempt  uint64
	accounts []stepAccount
	totals   []task.Total
	printed  string
	cut      bool
}

// stepAccount is a step's books, in one subtask or in all.
type stepAccount struct {
	// step counts in the graph's Steps. The books themselves have none.
	step      int
	books     local.Account
	watermark int64
	waits     []time.Duration
}

func accountsOf(run *local.Job) (accounts []stepAccount) {
	for _, books := range run.Accounts() {
		step := books.Step
		if !run.Runs(step) {
			continue
		}
		books.Step = nil
		watermark, _ := run.WatermarkOf(step)
		accounts = append(accounts, stepAccount{slices.Index(run.Graph().Steps, step), books, watermark, run.Backpressure(step)})
	}
	return accounts
}

func (a *stepAccount) add(part stepAccount) {
	all, books := &a.books, part.books
	all.In, all.Out, all.Spills = all.In+books.In, all.Out+books.Out, all.Spills+books.Spills
	all.Held, all.HeldBytes, all.Drops = all.Held+books.Held, all.HeldBytes+books.HeldBytes, account.Merge(all.Drops, books.Drops)
	if a.waits = append(a.waits, part.waits...); part.watermark != batch.NoWatermark {
		a.watermark = min(a.watermark, part.watermark)
	}
}

func (r report) encode(w *parcel.Writer) ([]byte, error) {
	w.Reset()
	w.Write(r)
	message, err := w.Message()
	return base64.StdEncoding.AppendEncode(nil, message), err
}

// reports puts together those of a job's workers.
type reports struct {
	reader *parcel.Reader
	graph  *jobgraph.Graph
	output io.Writer
	shown  map[string]shownOutput

	mu       sync.Mutex
	remarks  []string
	accounts []stepAccount // by step
}

// shownOutput is how much the session has shown of what a worker has printed.
type shownOutput struct {
	attempt uint64
	bytes   int
}

// take shows what is new in the workers' output, and returns the totals of the user's accumulators.
func (r *reports) take(accumulators map[string]string, _ bool) map[string]any {
	var totals task.Accumulators
	accounts := r.noAccounts()
	var remarks []string
	for _, name := range slices.Sorted(maps.Keys(accumulators)) {
		if !strings.HasPrefix(name, reportPrefix) || accumulators[name] == "" {
			continue
		}
		message, _ := base64.StdEncoding.DecodeString(accumulators[name]) // the reader notices damage
		r.reader.Reset(message)
		told, _ := r.reader.Read().(report)
		if err := r.reader.Err(); err != nil {
			remarks = append(remarks, fmt.Sprint("accumulators and notes are incomplete, as a worker's report cannot be read: ", err))
			continue
		}
		for _, total := range told.totals {
			totals.Add(total)
		}
		for _, part := range told.accounts {
			if part.step < len(accounts) { // the job may be one that an earlier session planned
				accounts[part.step].add(part)
			}
		}
		if r.show(name, told); told.cut {
			remarks = append(remarks, "only the first lines that it printed are shown here; the TaskManagers' output has them all")
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remarks, r.accounts = slices.Compact(remarks), accounts
	return totals.Values()
}

func (r *reports) noAccounts() []stepAccount {
	accounts := make([]stepAccount, len(r.graph.Steps))
	for i, step := range r.graph.Steps {
		accounts[i] = stepAccount{step: i, books: local.Account{Step: step}, watermark: batch.FinalWatermark}
	}
	return accounts
}

func (r *reports) show(subtask string, told report) {
	shown := r.shown[subtask]
	if shown.attempt != told.attempt {
		shown = shownOutput{attempt: told.attempt}
	}
	if len(told.printed) > shown.bytes {
		_, _ = io.WriteString(r.output, told.printed[shown.bytes:]) // the job is not here to fail
		shown.bytes = len(told.printed)
	}
	r.shown[subtask] = shown
}

func (r *reports) notes() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	books := make([]local.Account, len(r.accounts))
	for i, a := range r.accounts {
		books[i] = a.books
	}
	return slices.Concat(r.remarks, accountNotes(books))
}

// steps counts rows, where Flink counts batches.
func (r *reports) steps(zone *time.Location) (*diagram.Plan, []StepMetrics) {
	r.mu.Lock()
	defer r.mu.Unlock()
	steps := make([]StepMetrics, len(r.accounts))
	for i, a := range r.accounts {
		steps[i] = metricsOf(a.books)
		if steps[i].Backpressure = a.waits; a.watermark != batch.FinalWatermark {
			steps[i].Watermark = time.UnixMilli(a.watermark).In(zone)
		}
	}
	return explain.Physical(r.graph, nil, diagram.Options{}), steps
}

// watermark is the least that a sink has seen, or zero.
func (r *reports) watermark(zone *time.Location) (least time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.accounts {
		_, isSink := a.books.Step.Node.Op.(*plan.Sink)
		if at := time.UnixMilli(a.watermark).In(zone); isSink && a.watermark != batch.FinalWatermark && (least.IsZero() || at.Before(least)) {
			least = at
		}
	}
	return least
}
