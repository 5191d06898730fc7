package operator

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// perWindow takes inserts, and runs an operator of batch mode for each window,
// whose input ends when the window closes. A row is late if that had happened by
// its own watermark.
type perWindow struct {
	defaults
	env    *Env
	window *plan.Window
	// ends holds the column with the window's end, by input; and tableInputs the
	// input whose rows each of the inner operator's tables holds.
	ends, tableInputs []int
	newInner          func(*Env) Operator

	open      []*innerWindow // by end
	late      []int32
	marks     []int64
	view, out batch.Batch
}

type innerWindow struct {
	end, closeTime int64
	op             Operator
	tables         []state.Table
	rows           []int32
}

func newWindowRank(step *physical.Step, op *plan.Rank, env *Env) *perWindow {
	input, final := step.Node.Inputs[0], *step
	end := input.WindowEnd(op.Partition)
	final.Strategy = physical.FinalRank
	return &perWindow{
		env: env, window: input.Columns[end].Window, ends: []int{end}, tableInputs: []int{0},
		newInner: func(env *Env) Operator { return newRank(&final, op, env) },
	}
}

func newWindowJoin(step *physical.Step, op *plan.Join, env *Env) *perWindow {
	final := *step
	final.BuildSide = plan.Right
	return &perWindow{
		env: env, window: step.Node.Inputs[plan.Left].Columns[op.Times[plan.Left]].Window, ends: op.Times[:], tableInputs: []int{plan.Right, plan.Left},
		newInner: func(env *Env) Operator { return newHashJoin(&final, op, env) },
	}
}

func (p *perWindow) Push(input int, b *batch.Batch) error {
	return p.deal(b, p.ends[input], func(w *innerWindow, rows *batch.Batch) error { return w.op.Push(input, rows) })
}

// deal hands each window its rows of b.
func (p *perWindow) deal(b *batch.Batch, endColumn int, take func(*innerWindow, *batch.Batch) error) error {
	var touched []*innerWindow
	var w *innerWindow
	p.late = p.late[:0]
	for _, i := range b.Rows() {
		if end := b.Columns[endColumn].Ints[i]; w == nil || w.end != end || w.closeTime <= b.Mark(i) {
			if p.window.CloseTime(end) <= b.Mark(i) {
				p.late = append(p.late, i)
				continue
			}
			w = p.windowEnding(end)
		}
		if w.rows = append(w.rows, i); len(w.rows) == 1 {
			touched = append(touched, w)
		}
	}
	p.env.drop(account.Late, b, p.late)
	for _, w := range touched {
		p.view, w.rows = batch.Batch{Columns: b.Columns, Size: b.Size, Selection: w.rows}, w.rows[:0]
		if err := take(w, &p.view); err != nil {
			return err
		}
	}
	return nil
}

func (p *perWindow) windowEnding(end int64) *innerWindow {
	at, found := slices.BinarySearchFunc(p.open, end, func(w *innerWindow, end int64) int { return cmp.Compare(w.end, end) })
	if found {
		return p.open[at]
	}
	w, env := &innerWindow{end: end, closeTime: p.window.CloseTime(end)}, *p.env
	env.Emit = func(b *batch.Batch) error {
		p.out = *b
		p.out.Marks = p.marks[:0]
		p.marks = markAll(&p.out, w.closeTime-1).Marks
		return p.env.Emit(&p.out)
	}
	w.op = p.newInner(&env)
	w.tables, p.open = w.op.State(), slices.Insert(p.open, at, w)
	return w
}

func (p *perWindow) Advance(watermark int64) error {
	for len(p.open) > 0 && p.open[0].closeTime <= watermark {
		w := p.open[0]
		if p.open[0], p.open = nil, p.open[1:]; p.window.ByClock && watermark == batch.FinalWatermark {
			for _, table := range w.tables {
				rows, _ := table.Size()
				dropUnfired(p.env, rows, w.end)
			}
			continue
		}
		for input := range slices.Backward(p.ends) {
			if err := w.op.End(input); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *perWindow) State() []state.Table {
	tables := p.newInner(p.env).State()
	for t := range tables {
		tables[t].Size = func() (entries, bytes int64) {
			for _, w := range p.open {
				n, size := w.tables[t].Size()
				entries, bytes = entries+n, bytes+size
			}
			return entries, bytes
		}
		tables[t].Dump = func(emit func(*batch.Batch) error) error {
			for _, w := range p.open {
				if err := w.tables[t].Dump(emit); err != nil {
					return err
				}
			}
			return nil
		}
		tables[t].Load = func(b *batch.Batch) error {
			return p.deal(b, p.ends[p.tableInputs[t]], func(w *innerWindow, rows *batch.Batch) error { return w.tables[t].Load(rows) })
		}
	}
	return tables
}
