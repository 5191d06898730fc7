package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// Frames computes one call over frames of rows that only ever move forward, as
// those of an OVER do. Each row enters and leaves once, however wide they are.
type Frames struct {
	call Call
	// An accumulator of one tally is not told of rows that leave: taking back
	// a large float would leave its rounding error behind. Instead the oldest
	// rows of the frame are tallied from each of them up to split, in tails.
	tallies     bool
	accumulator accumulator
	tails, rest *batch.Vector

	// The frame is counted[low:high]. The group inFrame has those from split on.
	counted          []int32
	low, split, high int

	in      input
	scratch []int32
	groups  [2][]int32
	deletes []batch.Kind
}

// The groups of the accumulator of Frames.
const (
	inFrame = iota
	spare
)

// NewFrames returns frames over an input. Slides tells whether rows can leave a
// frame that keeps others.
func NewFrames(input []types.Field, call Call, slides bool) *Frames {
	f := &Frames{call: call, tallies: call.Binding.tallies && !call.Distinct}
	f.accumulator = Spec{Input: input, Retracts: slides && !f.tallies}.newAccumulator(call)
	f.accumulator.grow(2)
	f.tails, f.rest = batch.NewVector(f.accumulator.savedType()), batch.NewVector(f.accumulator.savedType())
	return f
}

// Begin starts on the rows of b, which has no selection.
func (f *Frames) Begin(b *batch.Batch) {
	f.in.args = b.Pick(f.call.Args, f.in.args)
	f.counted = f.call.counted(b, b.Rows(), f.in.args, &f.scratch)
	f.groups[inFrame] = state.Extend(f.groups[inFrame], b.Size)
	for len(f.deletes) < b.Size {
		f.deletes, f.groups[spare] = append(f.deletes, batch.Delete), append(f.groups[spare], spare)
	}
	f.restart(0)
}

func (f *Frames) restart(at int) {
	f.accumulator.clear(inFrame)
	f.low, f.split, f.high = at, at, at
}

// Append adds the result of each frame to out.
func (f *Frames) Append(out *batch.Vector, frames []batch.Range) error {
	first := out.Grow(len(frames))
	for k, frame := range frames {
		if k > 0 && frame == frames[k-1] {
			out.Set(first+k, out, first+k-1)
			continue
		}
		f.moveStart(f.seek(f.low, frame.Start))
		high := f.seek(f.high, frame.End)
		f.feed(inFrame, f.counted[f.high:high], nil)
		f.high = high
		f.accumulator.result(f.whole(), out, first+k)
	}
	return f.call.fault(f.accumulator)
}

// seek returns the first index of counted, from at on, that is not before row.
func (f *Frames) seek(at int, row int32) int {
	for at < len(f.counted) && f.counted[at] < row {
		at++
	}
	return at
}

func (f *Frames) feed(group int32, rows []int32, kinds []batch.Kind) {
	if len(rows) > 0 {
		f.in.rows, f.in.groups, f.in.kinds = rows, f.groups[group], kinds
		f.accumulator.add(&f.in)
	}
}

func (f *Frames) moveStart(low int) {
	switch {
	case low == f.low:
	case low >= f.high || f.call.Binding.NoRetract:
		f.restart(low)
	case !f.tallies:
		f.feed(inFrame, f.counted[f.low:low], f.deletes)
		f.split = low
	case low > f.split:
		f.tails.Reset(f.high - low)
		f.accumulator.clear(spare)
		for at := f.high - 1; at >= low; at-- {
			f.feed(spare, f.counted[at:at+1], nil)
			f.accumulator.save(spare, f.tails, f.high-1-at)
		}
		f.restart(f.high)
	}
	f.low = low
}

// whole returns a group that holds the whole frame.
func (f *Frames) whole() int32 {
	if f.low == f.split {
		return inFrame
	}
	f.rest.Reset(1)
	f.accumulator.save(inFrame, f.rest, 0)
	f.accumulator.clear(spare)
	f.accumulator.merge(spare, f.tails, f.split-1-f.low)
	f.accumulator.merge(spare, f.rest, 0)
	return spare
}
