package local

import (
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// deploy expands each task into its subtasks, and connects them.
func (j *Job) deploy() error {
	for _, task := range j.graph.Tasks {
		subtasks := make([]*subtask, task.Head().Parallelism)
		for i := range subtasks {
			subtasks[i] = newSubtask(j, i, j.slotFor(slotID{task.Group, i}))
		}
		j.subtasks = append(j.subtasks, subtasks...)
		for _, step := range task.Steps {
			if err := j.addStages(step, subtasks); err != nil {
				return err
			}
		}
		j.connect(task, subtasks)
	}
	return nil
}

func (j *Job) addStages(step *physical.Step, subtasks []*subtask) (err error) {
	var writing connector.Transaction
	if sink, ok := step.Node.Op.(*plan.Sink); ok {
		if writing, err = j.beginWriting(step, sink); err != nil {
			return err
		}
	}
	for _, owner := range subtasks {
		var writer connector.Writer
		if writing != nil {
			if writer, err = writing.Writer(owner.index); err != nil {
				return diag.At(step.Node.Span, diag.IO, err)
			}
		}
		s := newStage(owner, step, writer)
		owner.stages, j.stages[step] = append(owner.stages, s), append(j.stages[step], s)
	}
	return nil
}

func (j *Job) connect(task *jobgraph.Task, subtasks []*subtask) {
	for _, step := range task.Steps[1:] {
		for i, s := range j.stages[step] {
			j.stages[step.Inputs[0].From][i].feed(chained{s}, step.Inputs[0].Side)
		}
	}
	head := task.Head()
	if scan, ok := head.Node.Op.(*plan.Scan); ok {
		for i, splits := range assignSplits(head) {
			subtasks[i].scanner = newScanner(subtasks[i], scan, splits)
		}
		return
	}
	for _, s := range subtasks {
		s.gate = newGate(s.stages[0], !j.graph.Branches)
	}
	for input, edge := range head.Inputs {
		for i, sender := range j.stages[edge.From] {
			sender.feed(j.exchange(sender, edge, receiversOf(i, edge, subtasks), input), edge.Side)
		}
	}
	for _, s := range subtasks {
		s.openInbox()
	}
}

// receiversOf returns the subtasks to which one sender on an edge is connected.
func receiversOf(sender int, edge physical.Edge, all []*subtask) []*subtask {
	switch senders := edge.From.Parallelism; edge.Ship {
	case plan.Forward, plan.Gather:
		return all[sender%len(all):][:1]
	case plan.Rescale:
		first := sender * len(all) / senders
		return all[first:max((sender+1)*len(all)/senders, first+1)]
	default:
		return all
	}
}

func (j *Job) exchange(sender *stage, edge physical.Edge, receivers []*subtask, input int) consumer {
	if len(receivers) == 1 {
		return j.link(sender, receivers[0], input)
	}
	var links fanout
	for _, receiver := range receivers {
		links.add(j.link(sender, receiver, input), task.Tag{})
	}
	if edge.Ship == plan.Broadcast {
		return &links
	}
	return &routed{fanout: links, route: newRouter(edge, receivers[0].stages[0].step, sender)}
}

func (j *Job) link(sender *stage, receiver *subtask, input int) consumer {
	channel := receiver.gate.addChannel(input)
	if j.options.Serial {
		return directLink{receiver.gate, channel}
	}
	return newBufferedLink(sender, receiver, channel)
}
