package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
)

// contest finds the rows of a batch that cannot be among the first few of their set,
// by their sortPrefix alone. A rank that emits only at the end then spends nothing on
// a row that a later one of its batch would push out.
type contest struct {
	places int
	// best holds for each set the least prefixes so far, ascending. They are complemented,
	// so that a place is empty while it is zero.
	best []uint64
	rows []int32
}

// survivors returns those of rows that may be wanted, until its next call. Sets and prefixes are by position.
func (c *contest) survivors(rows, sets []int32, prefixes []uint64, setLimit int) []int32 {
	c.best, c.rows = state.Extend(c.best, setLimit*c.places), batch.Resize(c.rows, len(rows))
	for _, i := range rows {
		best, entry := c.best[int(sets[i])*c.places:][:c.places], ^prefixes[i]
		// Carrying the loser of each place on to the next needs no branch.
		for at, held := range best {
			best[at], entry = max(held, entry), min(held, entry)
		}
	}
	n := 0
	for _, i := range rows {
		c.rows[n] = i
		n += int(number(^prefixes[i] >= c.best[(int(sets[i])+1)*c.places-1]))
	}
	return c.rows[:n]
}
