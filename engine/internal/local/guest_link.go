package local

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
)

// pipeLink is a bufferedLink whose receiver is in another process.
type pipeLink struct {
	guest *guest
	from  *physical.Step
	// address holds the receiving task, a key group of its subtask, the input and the sender.
	address         []byte
	rows            *batch.Batch
	watermark, sent int64
}

const addressBytes = 16

// reaches tells, for each subtask of a step, whether a sender on an edge into it is connected to that.
func reaches(sender int, edge physical.Edge, into *physical.Step) []bool {
	all, connected := make([]*subtask, into.Parallelism), make([]bool, into.Parallelism)
	for i := range all {
		all[i] = &subtask{index: i}
	}
	for _, receiver := range receiversOf(sender, edge, all) {
		connected[receiver.index] = true
	}
	return connected
}

func (g *guest) connectOutputs() {
	for number, receiving := range g.job.graph.Tasks {
		head := receiving.Head()
		for input, edge := range head.Inputs {
			if sender := g.job.stages[edge.From][0]; sender.owner == g.subtask {
				sender.feed(g.exchange(sender, number, head, input), edge.Side)
			}
		}
	}
}

func (g *guest) exchange(sender *stage, number int, head *physical.Step, input int) consumer {
	var links, others fanout
	edge, groups := head.Inputs[input], g.job.task.KeyGroups
	for receiver, connected := range reaches(g.index, edge, head) {
		firstGroup := (receiver*groups + head.Parallelism - 1) / head.Parallelism
		l := &pipeLink{guest: g, from: edge.From, address: worker.AppendInts(nil, number, firstGroup, input, g.index), watermark: batch.NoWatermark, sent: batch.NoWatermark}
		if g.outputs = append(g.outputs, l); connected {
			links.add(l, task.Tag{})
		} else {
			others.add(l, task.Tag{})
		}
	}
	if edge.Ship == plan.Broadcast || len(links.consumers) == 1 {
		return announcing{&links, &others}
	}
	return announcing{&routed{fanout: links, route: newRouter(edge, head, sender)}, &others}
}

// announcing tells of its end even the subtasks that it sends nothing else. So at a
// barrier they all agree on whether the input has ended.
type announcing struct {
	consumer
	others *fanout
}

func (a announcing) end() error { return cmp.Or(a.consumer.end(), a.others.end()) }

func (l *pipeLink) push(b *batch.Batch) error {
	if l.watermark == batch.Idle {
		l.watermark = batch.NoWatermark
	}
	if l.rows == nil {
		l.rows = batch.New(types.TypesOf(l.from.Columns))
	}
	// Flink holds a record whole, so wide rows go in smaller batches.
	const frameBytes = 1 << 20
	if l.rows.Append(b, b.Rows()); l.rows.Size >= l.guest.job.options.BatchRows || l.rows.BytesPerRow()*int64(l.rows.Size) > frameBytes {
		return l.flush()
	}
	return l.guest.flushSoon()
}

func (l *pipeLink) advance(watermark int64) error {
	if watermark == batch.Idle {
		if err := l.flush(); err != nil {
			return err
		}
	}
	l.watermark = watermark
	return l.guest.flushSoon()
}

func (l *pipeLink) end() error {
	if err := l.flush(); err != nil {
		return err
	}
	l.watermark = batch.FinalWatermark
	return l.flush()
}

func (l *pipeLink) wanted() bool { return true }

func (l *pipeLink) flush() error {
	if (l.rows == nil || l.rows.Size == 0) && l.watermark == l.sent {
		return nil
	}
	parts, err := l.guest.wire.encode(l.rows, l.watermark)
	if err != nil {
		return diag.At(l.from.Node.Span, diag.Data, err)
	}
	if l.sent = l.watermark; l.rows != nil {
		l.rows.Reset(0)
	}
	l.guest.backpressure.begin()
	defer l.guest.backpressure.end()
	return l.guest.Conn.Write(worker.Data, append([][]byte{l.address}, parts...)...)
}

func (g *guest) flushSoon() error {
	switch timeout := g.job.options.BufferTimeout; {
	case timeout == 0:
		return g.flush()
	case timeout > 0 && g.flushAt == nil:
		g.flushAt = time.After(timeout)
	}
	return nil
}

func (g *guest) flush() error {
	g.flushAt = nil
	for _, l := range g.outputs {
		if err := l.flush(); err != nil {
			return err
		}
	}
	return nil
}

// pipeInput is one input of a guest's first step.
type pipeInput struct {
	// name stays the same while the input has the same sources.
	name string
	// channels holds the gate's channel of each sender, or -1. Open counts those that have not ended.
	channels []int
	open     int
	rows     *batch.Batch
}

func (g *guest) connectInputs() {
	head := g.stages[0]
	g.gate = newGate(head, false) // Flink gives it rows as they come
	for number, edge := range head.step.Inputs {
		input := &pipeInput{name: fmt.Sprint(number, g.job.sourcesOf(edge.From)), open: edge.From.Parallelism, rows: batch.New(types.TypesOf(edge.From.Columns))}
		for sender := range edge.From.Parallelism {
			channel := -1
			if reaches(sender, edge, head.step)[g.index] {
				channel = g.gate.addChannel(number)
			}
			input.channels = append(input.channels, channel)
		}
		g.inputs = append(g.inputs, input)
	}
}

// sourcesOf names the scans that lead to a step.
func (j *Job) sourcesOf(step *physical.Step) (ids []string) {
	seen := map[*physical.Step]bool{}
	for pending := []*physical.Step{step}; len(pending) > 0; pending = pending[1:] {
		if len(pending[0].Inputs) == 0 {
			ids = append(ids, j.stages[pending[0]][0].id)
		}
		for _, edge := range pending[0].Inputs {
			if !seen[edge.From] {
				seen[edge.From], pending = true, append(pending, edge.From)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// endIdleInputs ends those that have no sender, and those that had ended when the
// state was saved: Flink does not run a finished task again.
func (g *guest) endIdleInputs() error {
	err := g.gate.endUnfedInputs()
	for _, input := range g.inputs {
		if err == nil && slices.Contains(g.restored.EndedInputs, input.name) {
			err = g.endInput(input)
		}
	}
	return err
}

func (g *guest) endInput(input *pipeInput) error {
	input.open = 0
	for _, channel := range input.channels {
		if channel >= 0 && !g.gate.channels[channel].ended {
			if err := g.gate.end(channel); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *guest) receiveData(body []byte) error {
	number := worker.IntAt(body, 2)
	input := g.inputs[number]
	if input.open == 0 {
		return nil
	}
	watermark, err := g.wire.decode(body[addressBytes:], input.rows)
	if err != nil {
		return diag.At(g.stages[0].step.Node.Span, diag.Data, err)
	}
	if watermark == batch.FinalWatermark {
		input.open--
	}
	channel := input.channels[worker.IntAt(body, 3)]
	if channel < 0 {
		return nil
	}
	link := checked(directLink{g.gate, channel}, g.stages[0].step.Inputs[number], g.stages[0])
	switch {
	case watermark == batch.FinalWatermark:
		return link.end()
	case input.rows.Size > 0:
		if err := link.push(input.rows); err != nil {
			return err
		}
	}
	return link.advance(watermark)
}
