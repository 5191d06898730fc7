package operator

import (
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/spill"
)

// mergeRows is how many rows of each spilled run are in memory while they are merged.
const mergeRows = 256

// runMerger merges sorted runs a stretch at a time: it takes from each run the rows
// that no later one can precede, and sorts those. That spares it a call for each
// comparison. Of equal rows, the earlier run's come first.
type runMerger struct {
	sorter  *radixSort
	runs    []runCursor
	stretch *batch.Batch
}

type runCursor struct {
	rows *batch.Batch
	at   int
	more *spill.Reader // nil if rows is all there is
}

// next returns a batch, and its positions in order. At the end there are none.
func (m *runMerger) next() (*batch.Batch, []int32, error) {
	if err := m.refill(); err != nil || len(m.runs) == 0 {
		return nil, nil, err
	}
	order, reach := m.sorter.order, max(runRows/len(m.runs), mergeRows/4)
	last := func(c runCursor) int { return min(c.at+reach, c.rows.Size) - 1 }
	least := 0 // the run whose last row within reach comes first
	for k, c := range m.runs {
		if order.compare(c.rows.Columns, last(c), m.runs[least].rows.Columns, last(m.runs[least])) < 0 {
			least = k
		}
	}
	bound, boundAt := m.runs[least].rows.Columns, last(m.runs[least])
	m.stretch.Reset(0)
	for k := range m.runs {
		c := &m.runs[k]
		isBeyond := func(n int) bool {
			relation := order.compare(c.rows.Columns, c.at+n, bound, boundAt)
			return relation > 0 || relation == 0 && k > least
		}
		if isBeyond(0) {
			continue
		}
		n := sort.Search(last(*c)-c.at+1, isBeyond)
		m.stretch.Append(c.rows, c.rows.Rows()[c.at:c.at+n])
		c.at += n
	}
	return m.stretch, m.sorter.sort(m.stretch), nil
}

// refill leaves only runs that have rows.
func (m *runMerger) refill() (err error) {
	left := m.runs[:0]
	for _, c := range m.runs {
		if c.more != nil && (c.rows == nil || c.at == c.rows.Size) {
			if c.rows, err = c.more.Next(mergeRows); err != nil {
				return err
			}
			c.at = 0
		}
		if c.at < c.rows.Size {
			left = append(left, c)
		}
	}
	clear(m.runs[len(left):])
	m.runs = left
	return nil
}
