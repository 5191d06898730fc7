package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// Changelog turns each input row into the changes that it makes to its group's
// result, exactly as if rows came one by one, but a column at a time.
//
// Each call has a vector of running results. At a row's position it holds the
// result after that row; past the batch's end, the results that the batch's
// groups started with. A row's result before is then just another position.
type Changelog struct {
	*Groups
	running []*batch.Vector

	latest   []int32 // by group: where its newest result is, plus one; 0 between batches
	touched  []int32 // the batch's groups
	taken    []int32 // the batch's rows, less those in absent
	absent   []int32
	previous []int32  // by position: where the result before the row is
	effects  []effect // by position

	keyAt, resultAt []int32 // by output row
}

type effect uint8

const (
	unchanged effect = iota
	updated
	created
	deleted
)

// NewChangelog returns an empty table.
func NewChangelog(spec Spec) *Changelog {
	c := &Changelog{Groups: NewGroups(spec)}
	for _, call := range spec.Calls {
		c.running = append(c.running, batch.NewVector(call.Binding.Result))
	}
	return c
}

// Update takes in b and resets out to the changes: keys, then results. It
// returns the rows that it ignored because they retract from no group.
func (c *Changelog) Update(b, out *batch.Batch) (absent []int32) {
	groups := c.findInput(b, b.Rows())
	c.run(b, groups)
	for _, running := range c.running {
		c.markUpdated(running)
	}
	c.emit(out)
	if c.spec.Retracts {
		c.removeEmpty(b.Rows(), groups)
	}
	return c.absent
}

// run takes in b, and fills the vectors of running results.
func (c *Changelog) run(b *batch.Batch, groups []int32) {
	c.link(b, groups)
	for call, running := range c.running {
		running.Reset(b.Size)
		c.appendResults(call, c.touched, running)
		c.carryOver(running, c.accumulate(call, b, c.taken, groups, running))
	}
}

// link counts each row into its group, and finds the result that precedes it.
func (c *Changelog) link(b *batch.Batch, groups []int32) {
	c.latest = state.Extend(c.latest, len(c.rows))
	c.previous, c.effects = batch.Resize(c.previous, b.Size), batch.Resize(c.effects, b.Size)
	c.touched, c.taken, c.absent = c.touched[:0], c.taken[:0], c.absent[:0]
	for _, i := range b.Rows() {
		group := groups[i]
		before := c.rows[group]
		after := before + b.Kind(i).Sign()
		switch {
		case after < 0:
			c.absent = append(c.absent, i)
			continue
		case before == 0:
			c.effects[i] = created
		case after == 0:
			c.effects[i] = deleted
		default:
			c.effects[i] = unchanged
		}
		if c.latest[group] == 0 {
			c.touched = append(c.touched, group)
			c.latest[group] = int32(b.Size + len(c.touched))
		}
		c.rows[group], c.previous[i], c.latest[group] = after, c.latest[group]-1, i+1
		c.taken = append(c.taken, i)
	}
	for _, group := range c.touched {
		c.latest[group] = 0
	}
}

// carryOver gives the rows that had no effect on a call the result before them.
func (c *Changelog) carryOver(running *batch.Vector, effective []int32) {
	if len(effective) == len(c.taken) {
		return
	}
	for _, i := range c.taken {
		if len(effective) > 0 && effective[0] == i {
			effective = effective[1:]
		} else {
			running.Set(int(i), running, int(c.previous[i]))
		}
	}
}

func (c *Changelog) markUpdated(running *batch.Vector) {
	plainInts := running.Type.Storage() == types.StoreInt && !running.MayHaveNulls()
	for _, i := range c.taken {
		if c.effects[i] != unchanged {
			continue
		}
		if before := c.previous[i]; plainInts && running.Ints[i] != running.Ints[before] ||
			!plainInts && batch.Compare(running, int(i), running, int(before)) != 0 {
			c.effects[i] = updated
		}
	}
}

func (c *Changelog) emit(out *batch.Batch) {
	out.Reset(0)
	keyAt, resultAt, kinds := c.keyAt[:0], c.resultAt[:0], out.Kinds
	for _, i := range c.taken {
		switch c.effects[i] {
		case created:
			keyAt, resultAt, kinds = append(keyAt, i), append(resultAt, i), append(kinds, batch.Insert)
		case deleted:
			keyAt, resultAt, kinds = append(keyAt, i), append(resultAt, c.previous[i]), append(kinds, batch.Delete)
		case updated:
			keyAt, resultAt = append(keyAt, i, i), append(resultAt, c.previous[i], i)
			kinds = append(kinds, batch.UpdateBefore, batch.UpdateAfter)
		}
	}
	for k, key := range c.keyColumns {
		out.Columns[k].Append(key, keyAt)
	}
	for call, running := range c.running {
		out.Columns[len(c.keyColumns)+call].Append(running, resultAt)
	}
	c.keyAt, c.resultAt, out.Kinds, out.Size = keyAt, resultAt, kinds, len(kinds)
}
