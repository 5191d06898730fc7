package stream

import (
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
)

// A step has as many subtasks as its input, and keeps its order. After the methods
// below it has 'parallelism.default', or what SetParallelism gives it.

// Rebalance deals the records out to the next step's subtasks in turn.
func (s *DataStream) Rebalance() *DataStream { return streamOf(flow.Of(s).Partition(plan.Rebalance)) }

// Rescale is like Rebalance, but each subtask feeds only its share of the next ones.
func (s *DataStream) Rescale() *DataStream { return streamOf(flow.Of(s).Partition(plan.Rescale)) }

// Shuffle deals the records out at random.
func (s *DataStream) Shuffle() *DataStream { return streamOf(flow.Of(s).Partition(plan.Shuffle)) }

// Broadcast sends each record to every subtask of the next step. Connected to
// another stream, it can fill BroadcastState.
func (s *DataStream) Broadcast() *DataStream { return streamOf(flow.Of(s).Partition(plan.Broadcast)) }

// Global sends all records to the first subtask of the next step.
func (s *DataStream) Global() *DataStream { return streamOf(flow.Of(s).Partition(plan.Global)) }

// PartitionCustom lets a func(record T, partitions int) int choose each record's
// subtask, from 0.
func (s *DataStream) PartitionCustom(f any) *DataStream {
	return streamOf(flow.Of(s).PartitionCustom(f))
}

// As in Flink, the methods below change the last step itself, for all that read it.

// Name sets the name that plans, errors and RuntimeContext give the last step.
func (s *DataStream) Name(name string) *DataStream { return streamOf(flow.Of(s).Name(name)) }

// WithForwardedFields declares the fields that the last step's function passes on
// unchanged, as "User", or as "User->Name" if the output calls it otherwise. Records
// that already lie by such fields are not shuffled by them again.
func (s *DataStream) WithForwardedFields(fields ...string) *DataStream {
	return streamOf(flow.Of(s).WithForwardedFields(fields))
}

// UID sets the identity of the last step, which must be unique in its job.
func (s *DataStream) UID(uid string) *DataStream { return streamOf(flow.Of(s).UID(uid)) }

// SetParallelism sets the number of the last step's subtasks. If its input has
// another, the records are rebalanced.
func (s *DataStream) SetParallelism(n int) *DataStream { return streamOf(flow.Of(s).SetParallelism(n)) }

// StartNewChain keeps the last step out of its input's task.
func (s *DataStream) StartNewChain() *DataStream { return streamOf(flow.Of(s).StartNewChain()) }

// DisableChaining gives the last step a task of its own.
func (s *DataStream) DisableChaining() *DataStream { return streamOf(flow.Of(s).DisableChaining()) }

// SlotSharingGroup puts the last step into a group. Later steps follow it there.
func (s *DataStream) SlotSharingGroup(name string) *DataStream {
	return streamOf(flow.Of(s).SlotSharingGroup(name))
}
