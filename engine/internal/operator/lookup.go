package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// lookup takes every change kind, and remembers nothing. It asks for the keys of
// a batch together, and emits its rows in their order.
type lookup struct {
	defaults
	env       *Env
	outer     bool
	keys      []int
	finder    connector.Finder
	columns   []expr.Evaluator
	condition *expr.Predicate

	picked, table []*batch.Vector
	// left and right are the pairs that are yet to be tested. A right of -1
	// closes the pairs of its left row.
	left, right []int32
	// matched is set if the left row whose pairs are not yet closed has a match.
	matched    bool
	pairs, out *batch.Batch
	known      []int32
}

func newLookup(step *physical.Step, op *plan.Lookup, env *Env) *lookup {
	l := &lookup{
		env: env, outer: op.Outer, columns: expr.CompileAll(op.Columns.Exprs, env.Clock), condition: expr.NewPredicate(op.Condition, env.Clock),
		pairs: newBatch(step.Columns), out: &batch.Batch{},
	}
	var tableKeys []int
	for _, key := range op.Keys {
		l.keys, tableKeys = append(l.keys, key.Columns[plan.Left]), append(tableKeys, key.Columns[plan.Right])
	}
	l.finder = op.Scan.Source.(connector.Keyed).NewFinder(op.Scan.Read, tableKeys, env.Clock)
	return l
}

func (l *lookup) Push(_ int, b *batch.Batch) error {
	l.picked = b.Pick(l.keys, l.picked)
	known := b.Rows()
	for _, key := range l.picked {
		known = key.WithoutNulls(known, &l.known)
	}
	found, matches, err := l.finder.Find(l.env.Context, l.picked, known)
	if err != nil {
		return err
	}
	l.table = l.table[:0]
	for _, column := range l.columns {
		v, err := column.Eval(found, found.Rows())
		if err != nil {
			return err
		}
		l.table = append(l.table, v)
	}
	for _, i := range b.Rows() {
		if len(known) > 0 && known[0] == i {
			for _, match := range matches[0].Rows() {
				if err := l.pair(b, i, match); err != nil {
					return err
				}
			}
			known, matches = known[1:], matches[1:]
		}
		if err := l.pair(b, i, -1); err != nil {
			return err
		}
	}
	return l.flush(b)
}

func (l *lookup) pair(b *batch.Batch, left, right int32) error {
	if l.left, l.right = append(l.left, left), append(l.right, right); len(l.left) < l.env.BatchRows {
		return nil
	}
	return l.flush(b)
}

func (l *lookup) flush(b *batch.Batch) error {
	candidates := l.buildPairs(b)
	passed, err := l.condition.Select(l.pairs, candidates)
	if err != nil {
		return err
	}
	var kept, unmatched []int32
	for k, right := range l.right {
		switch {
		case len(passed) > 0 && int(passed[0]) == k:
			kept, passed, l.matched = append(kept, int32(k)), passed[1:], true
		case right >= 0:
		case l.matched:
			l.matched = false
		case l.outer:
			kept = append(kept, int32(k))
		default:
			unmatched = append(unmatched, l.left[k])
		}
	}
	l.env.drop(account.Unmatched, b, unmatched)
	l.left, l.right = l.left[:0], l.right[:0]
	return l.env.emitRows(l.out, l.pairs, kept)
}

// buildPairs fills l.pairs, and returns the positions that have a right row.
func (l *lookup) buildPairs(b *batch.Batch) (candidates []int32) {
	all, width := l.pairs.Columns, len(b.Columns)
	l.pairs.Reset(0)
	l.pairs.Columns = all[:width]
	l.pairs.Append(b, l.left)
	l.pairs.Columns = all
	for k, right := range l.right {
		if right >= 0 {
			candidates = append(candidates, int32(k))
		}
	}
	for c, v := range all[width:] {
		v.AppendNulls(len(l.right))
		for _, k := range candidates {
			v.Set(int(k), l.table[c], int(l.right[k]))
		}
	}
	return candidates
}

func (l *lookup) Open() error { return nil }

func (l *lookup) End(int) error {
	l.finder.Close()
	return nil
}

// Abandon closes the finder itself, since that is not users' code and is quick.
func (l *lookup) Abandon() func() error {
	l.finder.Close()
	return nil
}
