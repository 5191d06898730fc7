package local

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
)

// gate is where the rows of other subtasks enter a stage. Each sender has a
// channel, and the stage's watermark is the least of theirs.
type gate struct {
	stage *stage
	// selective is false if holding an input back could bring the job to a halt.
	selective bool
	channels  []channel
	aligning  *barrier // or nil
	open      []int    // by input: its channels that have not ended
}

type channel struct {
	input       int
	watermark   int64
	idle, ended bool
	// waiting is set once a barrier has come, and closed when it has on all channels.
	waiting chan struct{}
}

func newGate(head *stage, selective bool) *gate {
	return &gate{stage: head, selective: selective, open: make([]int, len(head.step.Inputs))}
}

func (g *gate) addChannel(input int) int {
	c := channel{input: input, watermark: batch.NoWatermark}
	// An endless stream without timestamps would stop time for the other one.
	if n := g.stage.step.Node; n.HasRecords() && n.Timed() && len(n.Inputs) > 1 && n.Inputs[input].Unbounded && !n.Inputs[input].Timed() {
		c.watermark = batch.FinalWatermark - 1
	}
	g.channels = append(g.channels, c)
	g.open[input]++
	return len(g.channels) - 1
}

// endUnfedInputs ends the inputs that have no sender, as when a union is wider
// than one of its inputs.
func (g *gate) endUnfedInputs() error {
	for input := range g.open {
		if slices.ContainsFunc(g.channels, func(c channel) bool { return c.input == input }) {
			continue
		}
		if err := g.stage.endInput(input); err != nil {
			return err
		}
	}
	return nil
}

func (g *gate) wants(input int) bool {
	op, ok := g.stage.op.(operator.Selective)
	return !ok || !g.selective || op.Wants(input)
}

func (g *gate) wantsLaterInput() bool {
	for input := 1; input < len(g.open); input++ {
		if g.wants(input) {
			return true
		}
	}
	return false
}

func (g *gate) push(from int, b *batch.Batch) error {
	c := &g.channels[from]
	if c.idle = false; c.watermark < g.stage.watermark && len(b.Marks) > 0 {
		b = g.catchUp(b)
	}
	return g.stage.push(c.input, b)
}

// catchUp raises the watermarks of rows from a channel that was idle while time
// went on, since what has closed cannot open again.
func (g *gate) catchUp(b *batch.Batch) *batch.Batch {
	raised := *b
	raised.Marks = make([]int64, b.Size)
	for _, i := range b.Rows() {
		raised.Marks[i] = max(b.Marks[i], g.stage.watermark)
	}
	return &raised
}

func (g *gate) advance(from int, watermark int64) error {
	c := &g.channels[from]
	if c.idle = watermark == batch.Idle; !c.idle {
		c.watermark = max(c.watermark, watermark)
	}
	least, furthestIdle, anyIdle := batch.FinalWatermark, batch.NoWatermark, false
	for _, c := range g.channels {
		if c.idle {
			furthestIdle, anyIdle = max(furthestIdle, c.watermark), true
		} else {
			least = min(least, c.watermark)
		}
	}
	if !anyIdle || least < batch.FinalWatermark-1 {
		return g.stage.advance(least)
	}
	if err := g.stage.advance(furthestIdle); err != nil {
		return err
	}
	return g.stage.advance(batch.Idle)
}

func (g *gate) end(from int) error {
	g.channels[from].ended = true
	if err := g.advance(from, batch.FinalWatermark); err != nil {
		return unlessEnough(err)
	}
	input := g.channels[from].input
	if g.open[input]--; g.open[input] > 0 {
		return nil
	}
	return g.stage.endInput(input)
}

// directLink calls a gate at once, as the serial driver does.
type directLink struct {
	gate    *gate
	channel int
}

func (l directLink) push(b *batch.Batch) error     { return l.gate.push(l.channel, b) }
func (l directLink) advance(watermark int64) error { return l.gate.advance(l.channel, watermark) }
func (l directLink) end() error                    { return l.gate.end(l.channel) }

func (l directLink) wanted() bool {
	return l.gate.wants(l.gate.channels[l.channel].input) && l.gate.stage.out.wanted()
}
