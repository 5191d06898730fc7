package dataset

import (
	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/source"
)

// DataSet is a bounded collection of Go values of one type. It may feed any
// number of steps.
type DataSet struct{ handle }

func setOf(f flow.Flow) *DataSet { return &DataSet{f.Handle()} }

// Set is a *DataSet, or a *Joined.
type Set interface {
	engine.Dataflow
	isSet()
}

func (*DataSet) isSet() {}

// Err returns the first mistake that was made in building the data set.
func (d *DataSet) Err() error { return flow.Of(d).Err }

// Map turns each record into another, with a func(T) U.
func (d *DataSet) Map(f any) *DataSet { return setOf(flow.Of(d).Apply(flow.Map, f)) }

// Filter keeps the records for which a func(T) bool is true.
func (d *DataSet) Filter(f any) *DataSet { return setOf(flow.Of(d).Filter(f)) }

// FlatMap turns each record into any number, with a func(in T, emit func(U)).
func (d *DataSet) FlatMap(f any) *DataSet { return setOf(flow.Of(d).Apply(flow.FlatMap, f)) }

// Union returns the records of all the data sets, which must have one type.
func (d *DataSet) Union(others ...Set) *DataSet {
	flows := make([]flow.Flow, len(others))
	for i, other := range others {
		flows[i] = flow.Of(other)
	}
	return setOf(flow.Of(d).Union(flows))
}

// Distinct keeps one record of each key, which is given as for GroupBy. Without
// one, it keeps one of all records that are equal.
func (d *DataSet) Distinct(key ...any) *DataSet { return setOf(flow.Of(d).Distinct(key)) }

// WithBroadcastSet lets the last step's functions read all of another data set,
// through RuntimeContext.LoadBroadcastVariable. It is there when they open.
func (d *DataSet) WithBroadcastSet(set Set, name string) *DataSet {
	return setOf(flow.Of(d).WithBroadcastSet(flow.Of(set), name))
}

// Name sets the name that plans, errors and RuntimeContext give the last step.
func (d *DataSet) Name(name string) *DataSet { return setOf(flow.Of(d).Name(name)) }

// SetParallelism sets the number of the last step's subtasks.
func (d *DataSet) SetParallelism(n int) *DataSet { return setOf(flow.Of(d).SetParallelism(n)) }

// WithForwardedFields declares the fields that the last step's function passes on
// unchanged, as "Word", or as "Word->Text" if the output calls it otherwise. Records
// that already lie by such fields are not shuffled by them again.
func (d *DataSet) WithForwardedFields(fields ...string) *DataSet {
	return setOf(flow.Of(d).WithForwardedFields(fields))
}

// Print adds a sink that prints each record on a line, as fmt.Println would.
func (d *DataSet) Print() *engine.Sink { return (*engine.Sink)(flow.Of(d).Print()) }

// WriteAsCSV adds a sink that writes each record's fields as a line of CSV, to
// files in a folder. They appear, in place of an earlier run's, when the job
// has finished.
func (d *DataSet) WriteAsCSV(folder string, options ...engine.CSVOption) *engine.Sink {
	return (*engine.Sink)(flow.Of(d).WriteAsCSV(folder, source.CSVOptionsOf(options)))
}

// Output adds a sink that calls a func(T) on each record.
func (d *DataSet) Output(f any) *engine.Sink { return (*engine.Sink)(flow.Of(d).Consume("Output", f)) }

// Collect runs the steps that lead to the data set, and returns its records.
func (d *DataSet) Collect() ([]any, error) { return flow.Of(d).Collect() }

// Count runs the steps that lead to the data set, and returns the number of its records.
func (d *DataSet) Count() (int, error) {
	total, err := d.Map(func(any) int { return 1 }).Sum(0).Collect()
	if len(total) == 0 {
		return 0, err
	}
	return total[0].(int), nil
}
