package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// pairs lists rows of a join's output: a row of the current batch, and a kept
// row of the other side. Either may be state.None, for NULLs.
type pairs struct {
	current, kept []int32
	kinds         []batch.Kind
}

func (p *pairs) add(current, kept int32, kind batch.Kind) {
	p.current, p.kept, p.kinds = append(p.current, current), append(p.kept, kept), append(p.kinds, kind)
}

func (p *pairs) clear() { p.current, p.kept, p.kinds = p.current[:0], p.kept[:0], p.kinds[:0] }

// pairing is what both joins share: it finds the kept rows that the rows of a
// batch match, a bounded number at a time, and emits pairs.
type pairing struct {
	env   *Env
	sides [2]*joinSide
	// read appends kept rows of each side to columns.
	read      [2]func(ids []int32, columns []*batch.Vector)
	keys      *state.Keys
	condition *expr.Predicate // nil if equal keys are enough
	updating  bool
	kind      plan.JoinKind

	// b is the current batch, of the given side.
	b    *batch.Batch
	side int
	// candidates holds the pairs with equal keys. Each row's are followed by a
	// pair with no kept row, which marks its end.
	candidates pairs
	output     pairs

	out        *batch.Batch
	real, safe []int32
	// marks has an element for each output row of a Mark join.
	marks *batch.Vector
	view  batch.Batch
	// watermarks has one for each output row of a join that keeps event time.
	watermarks []int64
}

func newPairing(step *physical.Step, op *plan.Join, env *Env) pairing {
	p := pairing{env: env, updating: step.Updating, kind: op.Kind, marks: batch.NewVector(types.Boolean)}
	p.sides, p.keys = newJoinSides(step, op)
	for side, s := range p.sides {
		p.read[side] = s.rows.Read
	}
	p.out = newBatch(slices.Concat(p.sides[plan.Left].columns, p.sides[plan.Right].columns))
	if len(op.Condition.Conjuncts()) > 0 {
		p.condition = expr.NewPredicate(op.Condition, env.Clock)
	}
	return p
}

// matcher is told of each match of a row, in order, and then of the row's end.
type matcher interface {
	match(row, kept int32)
	endRow(row int32)
}

// probe lists the candidates of a row, whose key may be state.None.
func (p *pairing) probe(row, key int32, m matcher) error {
	other := &p.sides[1-p.side].byKey
	for kept := other.First(key); ; kept = other.Next(kept) {
		p.candidates.current, p.candidates.kept = append(p.candidates.current, row), append(p.candidates.kept, kept)
		if len(p.candidates.kept) >= 2*p.env.BatchRows {
			if err := p.flush(m); err != nil {
				return err
			}
		}
		if kept == state.None {
			return nil
		}
	}
}

// flush tests the candidates, tells m, and emits the pairs that m adds.
func (p *pairing) flush(m matcher) error {
	passed, err := p.test()
	if err != nil {
		return err
	}
	for k, kept := range p.candidates.kept {
		switch row := p.candidates.current[k]; {
		case kept == state.None:
			m.endRow(row)
		case p.condition == nil:
			m.match(row, kept)
		case len(passed) > 0 && passed[0] == int32(k):
			passed = passed[1:]
			m.match(row, kept)
		}
	}
	p.candidates.clear()
	return p.emit()
}

// test returns the indexes of the candidates that meet the condition.
func (p *pairing) test() ([]int32, error) {
	if p.condition == nil {
		return nil, nil
	}
	p.real = p.real[:0]
	for k, kept := range p.candidates.kept {
		if kept != state.None {
			p.real = append(p.real, int32(k))
		}
	}
	if len(p.real) == 0 {
		return nil, nil
	}
	p.assemble(&p.candidates)
	return p.condition.Select(p.out, p.real)
}

func (p *pairing) emit() error {
	if len(p.output.kept) == 0 {
		return p.env.Context.Err() // a long search must notice a cancel too
	}
	p.assemble(&p.output)
	if p.updating {
		p.out.Kinds = append(p.out.Kinds, p.output.kinds...)
	}
	p.out.Marks, p.watermarks = append(p.out.Marks, p.watermarks...), p.watermarks[:0]
	p.output.clear()
	if p.kind == plan.Pairs {
		return p.env.Emit(p.out)
	}
	p.view.Columns = append(p.view.Columns[:0], p.out.Columns[:len(p.sides[plan.Left].columns)]...)
	if p.kind == plan.Mark {
		p.view.Columns = append(p.view.Columns, p.marks)
	}
	defer p.marks.Reset(0)
	return p.env.Emit(withColumns(&p.view, p.out))
}

// judge adds a left row to the output of a join that only looks for matches, if
// it belongs there. One of current and kept is the row, and the other None.
func (p *pairing) judge(current, kept int32, hasMatch bool, kind batch.Kind) (added bool) {
	switch {
	case p.kind == plan.Mark:
		at := p.marks.Grow(1)
		p.marks.Bools[at] = hasMatch
	case hasMatch != (p.kind == plan.Semi):
		return false
	}
	p.output.add(current, kept, kind)
	return true
}

// dropReason tells why a row of a side that the join leaves out is dropped.
func (p *pairing) dropReason(side int) account.Reason {
	if p.kind == plan.Anti && side == plan.Left {
		return account.Filtered
	}
	return account.Unmatched
}

// assemble resets p.out to the rows that list stands for.
func (p *pairing) assemble(list *pairs) {
	width := len(p.sides[plan.Left].columns)
	columns := [2][]*batch.Vector{p.out.Columns[:width], p.out.Columns[width:]}
	p.out.Reset(0)
	p.out.Size = len(list.kept)
	p.read[1-p.side](list.kept, columns[1-p.side])
	if p.b == nil {
		for _, column := range columns[p.side] {
			column.AppendNulls(p.out.Size)
		}
		return
	}
	// Padding first copies some row of the batch, to keep the loop plain.
	rows, padded := list.current, p.sides[1-p.side].outer
	if padded {
		p.safe = p.safe[:0]
		for _, row := range rows {
			p.safe = append(p.safe, max(row, p.b.Rows()[0]))
		}
		rows = p.safe
	}
	for c, column := range columns[p.side] {
		column.Append(p.b.Columns[c], rows)
		for k := 0; padded && k < len(rows); k++ {
			if list.current[k] == state.None {
				column.SetNull(k)
			}
		}
	}
}
