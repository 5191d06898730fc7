package local

import (
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
)

// deploy expands each task into its subtasks, and connects them.
func (j *Job) deploy() error {
	owners := map[*physical.Step][]*subtask{}
	for _, task := range j.graph.Tasks {
		subtasks := make([]*subtask, task.Head().Parallelism)
		for i := range subtasks {
			subtasks[i] = newSubtask(j, i, j.slotFor(slotID{task.Group, i}))
			j.subtasks = append(j.subtasks, subtasks[i])
		}
		for _, step := range task.Steps {
			owners[step] = subtasks
		}
	}
	for _, step := range j.graph.Steps {
		for _, owner := range owners[step] {
			s := newStage(owner, step)
			owner.stages, j.stages[step] = append(owner.stages, s), append(j.stages[step], s)
		}
	}
	j.identify()
	if err := j.beginTransactions(); err != nil {
		return err
	}
	if err := j.checkClaims(); err != nil {
		return err
	}
	for _, task := range j.graph.Tasks {
		if err := j.connect(task, owners[task.Head()]); err != nil {
			return err
		}
	}
	if err := j.recoverOutput(); err != nil {
		return err
	}
	return j.openWriters()
}

func (j *Job) beginTransactions() error {
	for _, step := range j.graph.Steps {
		sink, ok := step.Node.Op.(*plan.Sink)
		if !ok {
			continue
		}
		writing, err := j.beginWriting(step, sink, j.stages[step][0].id)
		if err != nil {
			return err
		}
		for _, s := range j.stages[step] {
			s.sink = writing
		}
	}
	return nil
}

func (j *Job) openWriters() error {
	for _, t := range j.transactions {
		for _, s := range j.stages[t.step] {
			writer, err := t.Writer(s.owner.index)
			if err != nil {
				return t.place(err)
			}
			s.env.Writer = writer
		}
	}
	return nil
}

func (j *Job) connect(task *jobgraph.Task, subtasks []*subtask) error {
	for _, step := range task.Steps[1:] {
		for i, s := range j.stages[step] {
			j.stages[step.Inputs[0].From][i].feed(checked(chained{s}, step.Inputs[0], s), step.Inputs[0].Side)
		}
	}
	head := task.Head()
	if scan, ok := head.Node.Op.(*plan.Scan); ok {
		splits, err := j.restoredSplits(head)
		for i, own := range assignSplits(head, splits) {
			subtasks[i].scanner = newScanner(subtasks[i], scan, own)
		}
		return err
	}
	for _, s := range subtasks {
		s.gate = newGate(s.stages[0], j.graph.Selective[head])
	}
	for input, edge := range head.Inputs {
		for i, sender := range j.stages[edge.From] {
			receivers := receiversOf(i, edge, subtasks)
			sender.feed(checked(j.exchange(sender, edge, receivers, input), edge, receivers[0].stages[0]), edge.Side)
		}
	}
	for _, s := range subtasks {
		s.openInbox()
	}
	return nil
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
	return newBufferedLink(sender, receiver, channel, j.paysToLend(receiver.stages[0].step.Inputs[input]))
}
