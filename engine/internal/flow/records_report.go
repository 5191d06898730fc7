package flow

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/task"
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

// stepAccount is what the notes need of a step's books.
type stepAccount struct {
	step   int
	spills int64
	drops  []account.Drop
}

func accountsOf(run *local.Job) (accounts []stepAccount) {
	for _, books := range run.Accounts() {
		if books.Spills > 0 || len(books.Drops) > 0 {
			accounts = append(accounts, stepAccount{slices.Index(run.Graph().Steps, books.Step), books.Spills, books.Drops})
		}
	}
	return accounts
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

	mu      sync.Mutex
	remarks []string
}

// shownOutput is how much the session has shown of what a worker has printed.
type shownOutput struct {
	attempt uint64
	bytes   int
}

// take shows what is new in the workers' output, and returns the totals of the user's accumulators.
func (r *reports) take(accumulators map[string]string, _ bool) map[string]any {
	var totals task.Accumulators
	var accounts []local.Account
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
		for _, books := range told.accounts {
			if books.step < len(r.graph.Steps) { // the job may be one that an earlier session planned
				accounts = append(accounts, local.Account{Step: r.graph.Steps[books.step], Spills: books.spills, Drops: books.drops})
			}
		}
		if r.show(name, told); told.cut {
			remarks = append(remarks, "only the first lines that it printed are shown here; the TaskManagers' output has them all")
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remarks = append(slices.Compact(remarks), accountNotes(accounts)...)
	return totals.Values()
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
	return r.remarks
}
