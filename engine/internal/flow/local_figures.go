package flow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/explain"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/insight"
)

func (j *localRun) progress() (p Progress) {
	run := j.current()
	if run == nil {
		return p
	}
	for _, books := range run.Accounts() {
		switch books.Step.Node.Op.(type) {
		case *plan.Scan:
			p.RowsRead += books.Out
		case *plan.Sink:
			p.RowsWritten += books.Out
		}
	}
	p.BytesRead, p.BytesTotal = run.BytesRead()
	if millis, ok := run.Watermark(); ok {
		p.Watermark = time.UnixMilli(millis).In(j.watermarkZone())
	}
	return p
}

func (j *localRun) accumulators() map[string]any {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.shared == nil {
		return nil
	}
	return j.shared.Accumulators.Values()
}

func (j *localRun) steps() (*diagram.Plan, []StepMetrics) {
	run := j.current()
	if run == nil {
		return &diagram.Plan{Stage: diagram.Physical}, nil
	}
	steps, zone := make([]StepMetrics, len(run.Graph().Steps)), j.watermarkZone()
	for _, books := range run.Accounts() {
		steps[slices.Index(run.Graph().Steps, books.Step)] = measure(run, books, zone)
	}
	return explain.Physical(run.Graph(), nil, diagram.Options{}), steps
}

func metricsOf(books local.Account) StepMetrics {
	m := StepMetrics{RowsIn: books.In, RowsOut: books.Out, Dropped: map[string]int64{}, StateEntries: books.Held, StateBytes: books.HeldBytes}
	for _, drop := range books.Drops {
		m.Dropped[string(drop.Reason)] = drop.Rows
	}
	return m
}

func measure(run *local.Job, books local.Account, zone *time.Location) StepMetrics {
	m := metricsOf(books)
	if millis, ok := run.WatermarkOf(books.Step); ok {
		m.Watermark = time.UnixMilli(millis).In(zone)
	}
	if !run.Serial() {
		m.Backpressure = run.Backpressure(books.Step)
	}
	return m
}

func (j *localRun) notes() (notes []string) {
	j.mu.Lock()
	emptiness := j.emptiness
	j.mu.Unlock()
	if emptiness != "" && j.Progress().RowsWritten == 0 {
		notes = append(notes, insight.NoRowsYet+emptiness)
	}
	if run := j.current(); run != nil {
		notes = slices.Concat(notes, run.Remarks(), accountNotes(run.Accounts()))
	}
	return notes
}

func accountNotes(accounts []local.Account) (notes []string) {
	var drops []account.Drop
	var spilled []string
	for _, books := range accounts {
		if drops = account.Merge(drops, books.Drops); books.Spills > 0 && !slices.Contains(spilled, books.Step.Name()) {
			spilled = append(spilled, books.Step.Name())
		}
	}
	if len(spilled) > 0 {
		notes = append(notes, strings.Join(spilled, " and ")+" went to disk, to stay within 'runnel.memory.limit'")
	}
	for _, drop := range drops {
		if note := lossNote(drop); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

// lossNote leaves out the rows that the query itself asked to drop.
func lossNote(drop account.Drop) string {
	rows := fmt.Sprint(drop.Rows, " rows")
	if drop.Rows == 1 {
		rows = "1 row"
	}
	switch drop.Reason {
	case account.Late:
		return rows + " came too late; a longer delay in the watermark keeps more, and %why tells how long"
	case account.Unfired:
		return rows + " left in windows that were still open when the input ended; in SQL use an event time, and in Go a Trigger with AtEnd"
	case account.Forgotten:
		return fmt.Sprintf("%s taken by an earlier preview, beyond the %d that are kept", rows, source.KeptRecords)
	case account.Malformed:
		return rows + " skipped as malformed"
	case account.NullField:
		return rows + " with NULL for an unreadable field"
	case account.Unclaimed:
		return fmt.Sprintf("the saved state %q was never asked for; a state with a new name starts empty", drop.Samples[0])
	case account.Absent:
		return rows + " ignored for retracting what never arrived"
	default:
		return ""
	}
}
