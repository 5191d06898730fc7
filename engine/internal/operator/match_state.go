package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

func (m *match) State() []state.Table { return []state.Table{m.rowsTable(), m.attemptsTable()} }

func (m *match) rowsTable() state.Table {
	width, columns := len(m.reader.input), withNumbers(m.reader.input, "matched")
	ids := func(yield func(int32) bool) {
		for key := range m.keys.all {
			for _, id := range m.partitions[key].rows {
				if !yield(id) {
					return
				}
			}
		}
	}
	return state.Table{
		Name: "rows of attempts", Columns: columns, Keys: m.op.Partition,
		Size: func() (int64, int64) {
			const perRow = 100 // a guess at its share of the attempts
			return int64(m.rows.Len()), m.rows.Bytes() + m.keys.Bytes() + m.timeouts.Bytes() + int64(perRow*m.rows.Len())
		},
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(ids, columns, emit, func(id int32, out []*batch.Vector) {
				m.rows.Read([]int32{id}, out[:width])
				appendNumbers(out, number(m.facts[id].matched))
			})
		},
		Load: func(b *batch.Batch) error {
			return m.keep(b, func(i, key int32) error {
				rows := m.partitions[key].rows
				m.facts[rows[len(rows)-1]].matched = b.Columns[width].Ints[i] == 1
				return nil
			})
		},
	}
}

// attemptsTable is loaded after the rows.
func (m *match) attemptsTable() state.Table {
	type keyedAttempt struct {
		attempt
		key int32
	}
	attempts := func(yield func(keyedAttempt) bool) {
		for key := range m.keys.all {
			for _, a := range slices.Concat(m.partitions[key].open, m.partitions[key].complete) {
				if !yield(keyedAttempt{a, key}) {
					return
				}
			}
		}
	}
	width := len(m.keys.fields)
	columns := withNumbers(append(slices.Clip(m.keys.fields), types.Field{Name: "rows_per_variable", Type: types.Array(types.BigInt)}), "start")
	return state.Table{
		Name: "attempts", Columns: columns, Keys: plan.Leading(width),
		Size: func() (_, _ int64) { return 0, 0 },
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(attempts, columns, emit, func(a keyedAttempt, out []*batch.Vector) {
				m.keys.write(a.key, out)
				first := out[width].NewList(out[width].Grow(1), len(a.counts))
				for v, count := range a.counts {
					out[width].Children[0].Ints[first+v] = int64(count)
				}
				appendNumbers(out, int64(a.start))
			})
		},
		Load: func(b *batch.Batch) error {
			keys, counts := m.keys.ofDumped(b), b.Columns[width]
			for _, i := range b.Rows() {
				a := attempt{start: int(b.Columns[width+1].Ints[i])}
				for _, at := range counts.Lists[i].Rows() {
					a.counts = append(a.counts, int(counts.Children[0].Ints[at]))
				}
				m.advance(&m.partitions[keys[i]], a)
				m.watch(keys[i], a)
			}
			return nil
		},
	}
}
