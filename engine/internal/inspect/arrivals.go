package inspect

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
)

// arrival is a row as it was stamped. Some steps judge a row long after it came, and
// by then it is known only by its watermark and its time.
type arrival struct {
	// wall is its time as windows count it.
	mark, time, wall int64
	late             bool
}

// arrivals lists rows in their order.
type arrivals []arrival

func (all *arrivals) add(s *speller, b *batch.Batch, i int32, time int64) {
	*all = append(*all, arrival{mark: b.Mark(i), time: time, wall: s.wall(time)})
}

// markLate returns the index of the row that has missed a deadline, or -1.
func (all arrivals) markLate(d deadline, mark int64) int {
	fits := func(a arrival) bool {
		if d.hasWindow {
			return a.mark == mark && d.window.Start <= a.wall && a.wall < d.window.End
		}
		return a.mark == mark && (a.time == d.mark || a.time == d.mark-1)
	}
	at := slices.IndexFunc(all, func(a arrival) bool { return !a.late && fits(a) })
	if at < 0 { // it has missed another window too
		return slices.IndexFunc(all, fits)
	}
	all[at].late = true
	return at
}
