package dataset

import (
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
)

// A partition is the records of one subtask. A data set has several only after
// one of the four methods below, or SetParallelism.

// Rebalance deals the records out to the next step's subtasks in turn.
func (d *DataSet) Rebalance() *DataSet { return setOf(flow.Of(d).Partition(plan.Rebalance)) }

// PartitionByHash puts the records of each key, given as for GroupBy, into one partition.
func (d *DataSet) PartitionByHash(key ...any) *DataSet { return setOf(flow.Of(d).PartitionByHash(key)) }

// PartitionByRange gives each partition a range of keys, the least to the first.
// It finds ranges of about one size from a sample.
func (d *DataSet) PartitionByRange(key ...any) *DataSet {
	return setOf(flow.Of(d).PartitionByRange(key))
}

// PartitionCustom lets a func(record T, partitions int) int choose each record's
// partition, from 0.
func (d *DataSet) PartitionCustom(f any) *DataSet { return setOf(flow.Of(d).PartitionCustom(f)) }

// MapPartition calls a func(records []T, emit func(U)) on each partition that has records.
func (d *DataSet) MapPartition(f any) *DataSet { return setOf(flow.Of(d).MapPartition(f)) }

// Order is a direction in which to sort.
type Order bool

// The directions.
const (
	Ascending  Order = false
	Descending Order = true
)

// SortPartition sorts each partition by a field or a func(T) K. Called again at
// once, it adds a key that decides ties. Records that still tie keep their order.
func (d *DataSet) SortPartition(key any, order Order) *DataSet {
	return setOf(flow.Of(d).SortPartition(key, bool(order)))
}
