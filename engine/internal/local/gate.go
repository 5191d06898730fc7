package local

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
)

// gate is where the rows of other subtasks enter a stage. Each sender has a
// channel, and the stage's watermark is the least of theirs.
type gate struct {
	stage *stage
	// selective is false if holding an input back could block the other one,
	// because some step feeds both.
	selective bool
	channels  []channel
	open      []int // by input: its channels that have not ended
}

type channel struct {
	input     int
	watermark int64
}

func newGate(head *stage, selective bool) *gate {
	return &gate{stage: head, selective: selective, open: make([]int, len(head.step.Inputs))}
}

func (g *gate) addChannel(input int) int {
	g.channels = append(g.channels, channel{input: input, watermark: batch.NoWatermark})
	g.open[input]++
	return len(g.channels) - 1
}

// endUnfedInputs ends the inputs that have no sender, as when a union is wider
// than one of its inputs.
func (g *gate) endUnfedInputs() error {
	for input, senders := range g.open {
		if senders > 0 {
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

func (g *gate) push(from int, b *batch.Batch) error { return g.stage.push(g.channels[from].input, b) }

func (g *gate) advance(from int, watermark int64) error {
	g.channels[from].watermark = watermark
	for _, c := range g.channels {
		watermark = min(watermark, c.watermark)
	}
	return g.stage.advance(watermark)
}

func (g *gate) end(from int) error {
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
