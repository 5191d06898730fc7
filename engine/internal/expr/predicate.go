package expr

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
)

// Predicate selects the rows for which a condition is TRUE. Each part of an
// AND sees only the rows that the parts before it kept.
type Predicate struct {
	parts []conjunct
	kept  []int32
	// verdicts holds 1 at the position of each row that passes a part, and 0 at the others.
	verdicts []int32
}

type conjunct struct {
	Evaluator
	// memo is set if the result depends only on one column. If that has a
	// dictionary, each of its values is tested once.
	memo   *batch.Memo
	column int
}

// NewPredicate compiles a condition.
func NewPredicate(condition *Expr, now clock.Clock) *Predicate {
	p := &Predicate{}
	for _, e := range condition.Conjuncts() {
		part := conjunct{Evaluator: Compile(e, now)}
		if columns := Columns(e); len(columns) == 1 && !e.Volatile() {
			part.memo, part.column = new(batch.Memo), columns[0]
		}
		p.parts = append(p.parts, part)
	}
	return p
}

// Select returns those of rows that pass. The list is valid until the next call.
func (p *Predicate) Select(b *batch.Batch, rows []int32) ([]int32, error) {
	p.verdicts = batch.Resize(p.verdicts, b.Size)
	for _, part := range p.parts {
		untested, isCoded := rows, false
		if part.memo != nil {
			untested, isCoded = part.memo.Recall(b.Columns[part.column:part.column+1], rows, p.verdicts)
		}
		value, err := part.Eval(b, untested)
		if err != nil {
			return nil, err
		}
		if isCoded {
			rows = p.passing(part.memo, value, untested, rows)
		} else {
			rows = TrueRows(value, rows, &p.kept)
		}
	}
	return rows, nil
}

// passing adds the verdicts of the rows that were tested anew to those that memo gave.
func (p *Predicate) passing(memo *batch.Memo, value *batch.Vector, tested, rows []int32) []int32 {
	for _, i := range tested {
		if p.verdicts[i] = 0; value.Bools[i] && !value.IsNull(int(i)) {
			p.verdicts[i] = 1
		}
	}
	memo.Learn(tested, p.verdicts)
	p.kept = batch.Resize(p.kept, len(rows))
	kept, n := p.kept, int32(0)
	for _, i := range rows {
		kept[n] = i
		n += p.verdicts[i]
	}
	return kept[:n]
}

// TrueRows returns those of rows at which a BOOLEAN vector is TRUE, in a list
// that it builds in *scratch. The two may share memory.
func TrueRows(v *batch.Vector, rows []int32, scratch *[]int32) []int32 {
	kept, n, values := batch.Resize(*scratch, len(rows)), 0, v.Bools
	for _, i := range rows {
		// Storing first and counting after needs no branch, which a filter that
		// keeps rows at random would mispredict.
		kept[n] = i
		step := 0
		if values[i] {
			step = 1
		}
		n += step
	}
	*scratch = kept
	return v.WithoutNulls(kept[:n], scratch)
}
