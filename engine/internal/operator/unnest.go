package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// unnest emits each change once for every element of its last column, and
// remembers nothing.
type unnest struct {
	defaults
	env  *Env
	spec *plan.Unnest

	// By output row: its input row, its element or -1, and that one's position.
	rows, elements, positions []int32
	empty                     []int32
	// out is copies, followed by the columns in added.
	copies *batch.Batch
	added  []*batch.Vector
	out    batch.Batch
}

func newUnnest(step *physical.Step, op *plan.Unnest, env *Env) *unnest {
	kept := len(step.Inputs[0].From.Columns) - 1
	u := &unnest{env: env, spec: op, copies: newBatch(step.Columns[:kept]), added: newBatch(step.Columns[kept:]).Columns}
	u.out.Columns = slices.Concat(u.copies.Columns, u.added)
	return u
}

func (u *unnest) Push(_ int, b *batch.Batch) error {
	u.empty = u.empty[:0]
	for _, i := range b.Rows() {
		n, err := u.expand(b, i)
		switch {
		case n > 0 || err != nil:
		case u.spec.Outer:
			err = u.add(b, i, -1, 0)
		default:
			u.empty = append(u.empty, i)
		}
		if err != nil {
			return err
		}
	}
	u.env.drop(account.Unmatched, b, u.empty)
	return u.flush(b)
}

// expand adds the elements of a row, and returns their number.
func (u *unnest) expand(b *batch.Batch, i int32) (n int32, err error) {
	collection := b.Columns[len(b.Columns)-1]
	if collection.IsNull(int(i)) {
		return 0, nil
	}
	for _, element := range collection.Lists[i].Rows() {
		copies := int64(1)
		if collection.Type.Kind == types.KindMultiset {
			copies = collection.Children[1].Ints[element]
		}
		for range copies {
			n++
			if err := u.add(b, i, element, n); err != nil {
				return n, err
			}
		}
	}
	return n, nil
}

func (u *unnest) add(b *batch.Batch, row, element, position int32) error {
	u.rows, u.elements, u.positions = append(u.rows, row), append(u.elements, element), append(u.positions, position)
	if len(u.rows) < u.env.BatchRows {
		return nil
	}
	return u.flush(b)
}

func (u *unnest) flush(b *batch.Batch) error {
	u.copies.Reset(0)
	u.copies.Append(b, u.rows)
	collection := b.Columns[len(b.Columns)-1]
	parts, whole := collection.Children[:1], collection.Children[0]
	expandsRow := collection.Type.Kind != types.KindMap && whole.Type.Kind == types.KindRow
	if collection.Type.Kind == types.KindMap {
		parts = collection.Children
	} else if expandsRow {
		parts = whole.Children
	}
	for c, column := range u.added {
		column.Reset(len(u.rows))
		for k, element := range u.elements {
			switch {
			case element < 0 || c < len(parts) && expandsRow && whole.IsNull(int(element)):
				column.SetNull(k)
			case c < len(parts):
				column.Set(k, parts[c], int(element))
			default:
				column.Ints[k] = int64(u.positions[k])
			}
		}
	}
	u.rows, u.elements, u.positions = u.rows[:0], u.elements[:0], u.positions[:0]
	return u.env.Emit(withColumns(&u.out, u.copies))
}
