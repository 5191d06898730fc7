package expr

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
)

// Predicate selects the rows for which a condition is TRUE. Each part of an
// AND sees only the rows that the parts before it kept.
type Predicate struct {
	parts []Evaluator
	kept  []int32
}

// NewPredicate compiles a condition.
func NewPredicate(condition *Expr, now clock.Clock) *Predicate {
	return &Predicate{parts: CompileAll(condition.Conjuncts(), now)}
}

// Select returns those of rows that pass. The list is valid until the next call.
func (p *Predicate) Select(b *batch.Batch, rows []int32) ([]int32, error) {
	for _, part := range p.parts {
		value, err := part.Eval(b, rows)
		if err != nil {
			return nil, err
		}
		rows = TrueRows(value, rows, &p.kept)
	}
	return rows, nil
}

// TrueRows returns those of rows at which a BOOLEAN vector is TRUE, in a list
// that it builds in *scratch. The two may share memory.
func TrueRows(v *batch.Vector, rows []int32, scratch *[]int32) []int32 {
	kept, n := batch.Resize(*scratch, len(rows)), 0
	for _, i := range rows {
		// Storing first and counting after needs no branch, which a filter that
		// keeps rows at random would mispredict.
		kept[n] = i
		step := 0
		if v.Bools[i] {
			step = 1
		}
		n += step
	}
	*scratch = kept
	return v.WithoutNulls(kept[:n], scratch)
}
