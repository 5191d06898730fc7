package operator

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// backlog holds the records of a step whose turn has not come. They wait for the
// inputs of earlier phases to end. Where the step merges, those of the main phase
// also wait for the watermark to pass their own, and then go in that order: the
// one they would have in a single subtask.
type backlog struct {
	step   *physical.Step
	ended  []bool
	parked []*parked
	// due is the watermark, and ripe is set if a release would find something new.
	due  int64
	ripe bool

	turns []turn
}

// parked is a batch, and its rows that are left in the order of their turns.
type parked struct {
	input int
	b     *batch.Batch
	rows  []int32
}

type turn struct {
	from  *parked
	order int64
	row   []int32 // just one
}

func newBacklog(step *physical.Step) backlog {
	return backlog{step: step, ended: make([]bool, len(step.Inputs)), due: batch.NoWatermark}
}

// phase returns the earliest one that has an open input.
func (l *backlog) phase() int {
	phase := physical.MainPhase
	for input, ended := range l.ended {
		if !ended {
			phase = min(phase, l.step.Phases[input])
		}
	}
	return phase
}

func (l *backlog) merges(input int) bool {
	return l.step.Merges && l.step.Phases[input] == physical.MainPhase
}

func (l *backlog) mustPark(input int) bool {
	return l.step.Phases[input] > l.phase() || l.merges(input)
}

// wants never holds back an input with timestamps: sources are kept level in
// event time, so that could hold back the awaited one too.
func (l *backlog) wants(input int) bool {
	return l.step.Phases[input] <= l.phase() || l.step.Node.Inputs[input].Timed()
}

// order is a record's watermark. Batch mode has none, and goes by timestamps.
func (l *backlog) order(b *batch.Batch, i int32) int64 {
	if l.step.Final {
		return b.Time(i)
	}
	return b.Mark(i)
}

func (l *backlog) park(input int, b *batch.Batch) {
	p := &parked{input: input, b: b.Clone()}
	if p.rows = p.b.Rows(); l.merges(input) {
		p.rows = slices.SortedStableFunc(slices.Values(p.rows), func(i, j int32) int { return cmp.Compare(l.order(p.b, i), l.order(p.b, j)) })
	}
	l.parked = append(l.parked, p)
}

// advance also learns that the earlier phases are over: their inputs have no
// timestamps, and so hold the watermark back until they end.
func (l *backlog) advance(watermark int64) {
	for input, phase := range l.step.Phases {
		l.ended[input] = l.ended[input] || phase < physical.MainPhase
	}
	if l.ripe = true; !l.step.Final || watermark == batch.FinalWatermark {
		l.due = watermark
	}
}

func (l *backlog) end(input int) { l.ended[input], l.ripe = true, true }

// release hands the records whose turn has come to take.
func (l *backlog) release(take func(input int, b *batch.Batch, rows []int32) error) error {
	if !l.ripe {
		return nil
	}
	l.ripe, l.turns = false, l.turns[:0]
	for phase := range l.phase() + 1 {
		for _, p := range l.parked {
			if l.step.Phases[p.input] != phase {
				continue
			}
			if l.merges(p.input) {
				l.queueTurns(p)
			} else if err := take(p.input, p.b, p.rows); err != nil {
				return err
			} else {
				p.rows = nil
			}
		}
	}
	l.parked = slices.DeleteFunc(l.parked, func(p *parked) bool { return len(p.rows) == 0 })
	slices.SortStableFunc(l.turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.order, b.order), a.from.input-b.from.input) })
	for _, t := range l.turns {
		if err := take(t.from.input, t.from.b, t.row); err != nil {
			return err
		}
	}
	clear(l.turns)
	return nil
}

func (l *backlog) queueTurns(p *parked) {
	due := sort.Search(len(p.rows), func(k int) bool { return l.order(p.b, p.rows[k]) >= l.due })
	for k, i := range p.rows[:due] {
		l.turns = append(l.turns, turn{from: p, order: l.order(p.b, i), row: p.rows[k : k+1]})
	}
	p.rows = p.rows[due:]
}

// state has a table for each input, in which a record's timestamp and watermark
// follow its columns.
func (l *backlog) state() (tables []state.Table) {
	for input := range l.step.Inputs {
		fields := l.step.Node.Inputs[input].Fields()
		keys := plan.Leading(len(fields))[1:]
		columns := append(slices.Clip(fields), types.Field{Name: "timestamp", Type: types.BigInt}, types.Field{Name: "watermark", Type: types.BigInt})
		tables = append(tables, state.Table{
			Name: fmt.Sprint("waiting on input ", input+1), Columns: columns, Keys: keys, Replicated: l.step.Node.Inputs[input].IsBroadcast(),
			Size: func() (entries, bytes int64) {
				for _, p := range l.parked {
					if p.input == input {
						entries += int64(len(p.rows))
					}
				}
				return entries, entries * int64(32+fields[0].Type.Go.Size())
			},
			Dump: func(emit func(*batch.Batch) error) error { return l.dump(input, newBatch(columns), emit) },
			Load: func(b *batch.Batch) error {
				own := *b
				own.Columns, own.Times, own.Marks = b.Columns[:len(fields)], b.Columns[len(fields)].Ints, b.Columns[len(fields)+1].Ints
				l.park(input, &own)
				return nil
			},
		})
	}
	return tables
}

func (l *backlog) dump(input int, out *batch.Batch, emit func(*batch.Batch) error) error {
	for _, p := range l.parked {
		if p.input != input {
			continue
		}
		fill(out, p.rows, func(rows []int32, columns []*batch.Vector) {
			for c, column := range p.b.Columns {
				columns[c].Append(column, rows)
			}
			for _, i := range rows {
				appendRepeated(columns[len(columns)-2], p.b.Time(i), 1)
				appendRepeated(columns[len(columns)-1], p.b.Mark(i), 1)
			}
		})
		if err := emit(out); err != nil {
			return err
		}
	}
	return nil
}
