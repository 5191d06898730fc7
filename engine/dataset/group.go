package dataset

import "github.com/runnel/runnel/engine/internal/flow"

// Grouping is a data set whose records meet by key.
type Grouping struct{ handle }

// GroupBy groups the records by a key: field names such as "Word" or
// "Seller.City", field positions, or one func(T) K.
func (d *DataSet) GroupBy(key ...any) *Grouping {
	return &Grouping{flow.Of(d).KeyBy("GroupBy", key).Handle()}
}

// Err returns the first mistake that was made in building the grouping.
func (g *Grouping) Err() error { return flow.Of(g).Err }

// Reduce combines each group into one record, with a func(T, T) T.
func (g *Grouping) Reduce(f any) *DataSet { return setOf(flow.Of(g).Reduce("Reduce", f)) }

// Sum is a Reduce that adds up a field, given by name or position. The other
// fields keep the values of the group's first record.
func (g *Grouping) Sum(field any) *DataSet { return setOf(flow.Of(g).Reduce("Sum", field)) }

// Min is like Sum, for the least value of a field.
func (g *Grouping) Min(field any) *DataSet { return setOf(flow.Of(g).Reduce("Min", field)) }

// Max is like Sum, for the greatest value of a field.
func (g *Grouping) Max(field any) *DataSet { return setOf(flow.Of(g).Reduce("Max", field)) }

// MinBy keeps each group's first record with the least value of a field.
func (g *Grouping) MinBy(field any) *DataSet { return setOf(flow.Of(g).Reduce("MinBy", field)) }

// MaxBy keeps each group's first record with the greatest value of a field.
func (g *Grouping) MaxBy(field any) *DataSet { return setOf(flow.Of(g).Reduce("MaxBy", field)) }

// ReduceGroup calls a func(group []T) U or a func(group []T, emit func(U)) on each group.
func (g *Grouping) ReduceGroup(f any) *DataSet { return setOf(flow.Of(g).ReduceGroup(f)) }

// First keeps the first n records of each group.
func (g *Grouping) First(n int) *DataSet { return setOf(flow.Of(g).First(n)) }

// SortGroup sorts each group by a field or a func(T) K.
func (g *Grouping) SortGroup(key any, order Order) *SortedGrouping {
	return (&SortedGrouping{g.handle}).SortGroup(key, order)
}

// SortedGrouping is a grouping in which each group is in order.
type SortedGrouping struct{ handle }

// Err returns the first mistake that was made in building the grouping.
func (g *SortedGrouping) Err() error { return flow.Of(g).Err }

// SortGroup adds a key that decides ties.
func (g *SortedGrouping) SortGroup(key any, order Order) *SortedGrouping {
	return &SortedGrouping{flow.Of(g).SortGroup(key, bool(order)).Handle()}
}

// ReduceGroup is that of Grouping.
func (g *SortedGrouping) ReduceGroup(f any) *DataSet { return setOf(flow.Of(g).ReduceGroup(f)) }

// First keeps the first n records of each group.
func (g *SortedGrouping) First(n int) *DataSet { return setOf(flow.Of(g).First(n)) }

// The methods below take the whole data set for one group, in one subtask. An
// empty data set has no group.

func (d *DataSet) whole() *Grouping { return &Grouping{flow.Of(d).Handle()} }

// Reduce combines all records into one, with a func(T, T) T.
func (d *DataSet) Reduce(f any) *DataSet { return d.whole().Reduce(f) }

// Sum is that of Grouping, for all records.
func (d *DataSet) Sum(field any) *DataSet { return d.whole().Sum(field) }

// Min is that of Grouping, for all records.
func (d *DataSet) Min(field any) *DataSet { return d.whole().Min(field) }

// Max is that of Grouping, for all records.
func (d *DataSet) Max(field any) *DataSet { return d.whole().Max(field) }

// MinBy is that of Grouping, for all records.
func (d *DataSet) MinBy(field any) *DataSet { return d.whole().MinBy(field) }

// MaxBy is that of Grouping, for all records.
func (d *DataSet) MaxBy(field any) *DataSet { return d.whole().MaxBy(field) }

// ReduceGroup is that of Grouping, for all records.
func (d *DataSet) ReduceGroup(f any) *DataSet { return d.whole().ReduceGroup(f) }

// First keeps the first n records.
func (d *DataSet) First(n int) *DataSet { return d.whole().First(n) }
