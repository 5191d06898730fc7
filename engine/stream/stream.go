package stream

import (
	"reflect"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/task"
)

// DataStream is a sequence of Go values of one type. It may feed any number of steps.
type DataStream struct{ handle }

func streamOf(f flow.Flow) *DataStream { return &DataStream{f.Handle()} }

// Stream is a *DataStream or a *KeyedStream.
type Stream interface {
	engine.Dataflow
	isStream()
}

func (*DataStream) isStream() {}

// Err returns the first mistake that was made in building the stream.
func (s *DataStream) Err() error { return flow.Of(s).Err }

// Function is a function with hooks. It can stand wherever a step takes a
// function for its records. Each hook may take a *RuntimeContext first, and
// return an error.
type Function struct {
	// Open is a func() that each subtask calls before its first record.
	Open any
	// Call is the function itself.
	Call any
	// OnTimer is a func(t Timer, emit func(U)), for Process on a keyed stream.
	OnTimer any
	// Close is a func() that each subtask calls at its end, also if the job fails
	// or is cancelled. Code from a cell then has 150 ms.
	Close any
}

// Map turns each record into another, with a func(T) U.
func (s *DataStream) Map(f any) *DataStream { return streamOf(flow.Of(s).Apply(flow.Map, f)) }

// Filter keeps the records for which a func(T) bool is true.
func (s *DataStream) Filter(f any) *DataStream { return streamOf(flow.Of(s).Filter(f)) }

// FlatMap turns each record into any number, with a func(in T, emit func(U)).
func (s *DataStream) FlatMap(f any) *DataStream { return streamOf(flow.Of(s).Apply(flow.FlatMap, f)) }

// Process is like FlatMap, but on a keyed stream it may have timers: pass a
// Function with OnTimer.
func (s *DataStream) Process(f any) *DataStream { return streamOf(flow.Of(s).Apply(flow.Process, f)) }

// AssignTimestampsAndWatermarks puts the stream into event time.
func (s *DataStream) AssignTimestampsAndWatermarks(strategy WatermarkStrategy) *DataStream {
	return streamOf(flow.Of(s).Stamp(gofn.Strategy(strategy)))
}

// Union returns the records of all the streams, which must have one type. It has
// timestamps if they all do.
func (s *DataStream) Union(others ...Stream) *DataStream {
	flows := make([]flow.Flow, len(others))
	for i, other := range others {
		flows[i] = flow.Of(other)
	}
	return streamOf(flow.Of(s).Union(flows))
}

// OutputTag names a side output.
type OutputTag struct{ tag task.Tag }

// NewOutputTag returns the tag of a side output whose records have the type of example.
func NewOutputTag(name string, example any) OutputTag {
	return OutputTag{task.Tag{Name: name, Type: reflect.TypeOf(example)}}
}

// SideOutput returns the records that the last step sends to a tag.
func (s *DataStream) SideOutput(tag OutputTag) *DataStream {
	return streamOf(flow.Of(s).SideOutput(tag.tag))
}

// Print adds a sink that prints each record on a line, as fmt.Println would.
func (s *DataStream) Print() *engine.Sink { return (*engine.Sink)(flow.Of(s).Print()) }

// WriteAsCSV adds a sink that writes each record's fields as a line of CSV, to
// files in a folder. They appear, in place of an earlier run's, when the job
// has finished.
func (s *DataStream) WriteAsCSV(folder string, options ...engine.CSVOption) *engine.Sink {
	return (*engine.Sink)(flow.Of(s).WriteAsCSV(folder, source.CSVOptionsOf(options)))
}

// AddSink adds a sink that calls a func(T) on each record.
func (s *DataStream) AddSink(f any) *engine.Sink {
	return (*engine.Sink)(flow.Of(s).Consume("AddSink", f))
}

// Discard adds a sink that only counts the records, for steps that are run for
// their effects.
func (s *DataStream) Discard() *engine.Sink { return (*engine.Sink)(flow.Of(s).Discard()) }

// Collect runs the steps that lead to the stream, and returns its records.
func (s *DataStream) Collect() ([]any, error) { return flow.Of(s).Collect() }
