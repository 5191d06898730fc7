package dataset

import (
	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
)

// DataSet is a bounded collection of Go values of one type. It is immutable,
// and may feed any number of steps.
type DataSet struct{ handle }

func setOf(f flow.Flow) *DataSet { return &DataSet{f.Handle()} }

// Err returns the first mistake that was made in building the data set.
func (d *DataSet) Err() error { return flow.Of(d).Err }

// Map turns each record into another, with a func(T) U.
func (d *DataSet) Map(f any) *DataSet { return setOf(flow.Of(d).Map(f)) }

// Filter keeps the records for which a func(T) bool is true.
func (d *DataSet) Filter(f any) *DataSet { return setOf(flow.Of(d).Filter(f)) }

// FlatMap turns each record into any number, with a func(in T, emit func(U)).
func (d *DataSet) FlatMap(f any) *DataSet { return setOf(flow.Of(d).FlatMap(f)) }

// Reduce combines all records into one, with a func(T, T) T.
func (d *DataSet) Reduce(f any) *DataSet { return setOf(flow.Of(d).Reduce(f)) }

// GroupBy groups the records by a key: field names such as "Word" or
// "Seller.City", field positions, or one func(T) K.
func (d *DataSet) GroupBy(key ...any) *Grouping {
	return &Grouping{handle: flow.Of(d).Handle(), keyed: flow.Of(d).Keyed("GroupBy", key)}
}

// Print adds a sink that prints each record on a line, as fmt.Println would.
func (d *DataSet) Print() *engine.Sink { return (*engine.Sink)(flow.Of(d).Print()) }

// WriteAsCSV adds a sink that writes each record's fields as a line of CSV, to
// files in a folder. They appear, in place of an earlier run's, when the job
// has finished.
func (d *DataSet) WriteAsCSV(folder string) *engine.Sink {
	return (*engine.Sink)(flow.Of(d).WriteAsCSV(folder))
}

// Collect runs the steps that lead to the data set, and returns its records.
func (d *DataSet) Collect() ([]any, error) { return flow.Of(d).Collect() }

// Grouping is a data set whose records meet by key.
type Grouping struct {
	handle // the records without their keys, for a preview
	keyed  flow.Flow
}

// Err returns the first mistake that was made in building the grouping.
func (g *Grouping) Err() error { return g.keyed.Err }

// Reduce combines each group into one record, with a func(T, T) T.
func (g *Grouping) Reduce(f any) *DataSet { return setOf(g.keyed.Reduce(f)) }

// Sum is a Reduce that adds up a field, given by name or position. The other
// fields keep the values of the group's first record.
func (g *Grouping) Sum(field any) *DataSet { return setOf(g.keyed.Sum(field)) }
