package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// limit takes inserts, passes on a range of them, and then stops its input.
type limit struct {
	defaults
	env  *Env
	spec *plan.Sort
	seen int64
	out  batch.Batch
}

func (l *limit) Push(_ int, b *batch.Batch) error {
	rows, n := b.Rows(), int64(b.Len())
	kept := rows[min(max(l.spec.Offset-l.seen, 0), n):min(max(l.spec.End()-l.seen, 0), n)]
	l.seen += n
	l.env.dropAllBut(account.BeyondLimit, b, kept)
	if err := l.env.emitRows(&l.out, b, kept); err != nil || l.seen < l.spec.End() {
		return err
	}
	return ErrEnough
}

func (l *limit) State() []state.Table {
	return []state.Table{{
		Name:    "rows seen",
		Columns: []types.Field{{Name: "rows", Type: types.BigInt}},
		Size:    func() (int64, int64) { return 0, 0 },
		Dump: func(emit func(*batch.Batch) error) error {
			return emit(&batch.Batch{Columns: []*batch.Vector{batch.Of(types.BigInt, l.seen)}, Size: 1})
		},
		Load: func(b *batch.Batch) error {
			l.seen = b.Columns[0].Ints[b.Rows()[0]]
			return nil
		},
	}}
}
