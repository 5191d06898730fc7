package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// clockTick is how often, in milliseconds, processing time moves on without rows.
const clockTick = 50

// clockTime takes every change kind, and stamps it with the present. Its
// watermark is the millisecond before, so no row is ever late.
type clockTime struct {
	defaults
	env    *Env
	column int
	// now never goes back, though the clock may. Fresh is set if rows have it.
	now   int64
	fresh bool
	times *batch.Vector
	out   batch.Batch
}

func newClockTime(step *physical.Step, op *plan.Clock, env *Env) *clockTime {
	return &clockTime{env: env, column: op.Time, now: env.Clock.Now().UnixMilli(), times: batch.NewVector(step.Columns[op.Time].Type)}
}

func (c *clockTime) Push(_ int, b *batch.Batch) error {
	c.now, c.fresh = max(c.now, c.env.Clock.Now().UnixMilli()), true
	c.times.Reset(0)
	appendRepeated(c.times, c.now, b.Size)
	c.out.Columns = append(c.out.Columns[:0], b.Columns...)
	c.out.Columns[c.column] = c.times
	c.out.Size, c.out.Selection, c.out.Kinds, c.out.Marks = b.Size, b.Selection, b.Kinds, c.out.Marks[:0]
	return c.env.Emit(markAll(&c.out, c.now-1))
}

func (c *clockTime) Watermark() int64 { return c.now - 1 }

// Alarm rings on whole ticks, which is where windows mostly end.
func (c *clockTime) Alarm() (int64, bool) {
	if c.fresh {
		return c.now + 1, true
	}
	return c.now - c.now%clockTick + clockTick, true
}

func (c *clockTime) Wake(now int64) error {
	c.now, c.fresh = max(c.now, now), false
	return nil
}
