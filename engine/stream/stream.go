package stream

import (
	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
)

// DataStream is a sequence of Go values of one type. It is immutable, and may
// feed any number of steps.
type DataStream struct{ handle }

func streamOf(f flow.Flow) *DataStream { return &DataStream{f.Handle()} }

// Err returns the first mistake that was made in building the stream.
func (s *DataStream) Err() error { return flow.Of(s).Err }

// Map turns each record into another, with a func(T) U.
func (s *DataStream) Map(f any) *DataStream { return streamOf(flow.Of(s).Map(f)) }

// Filter keeps the records for which a func(T) bool is true.
func (s *DataStream) Filter(f any) *DataStream { return streamOf(flow.Of(s).Filter(f)) }

// FlatMap turns each record into any number, with a func(in T, emit func(U)).
func (s *DataStream) FlatMap(f any) *DataStream { return streamOf(flow.Of(s).FlatMap(f)) }

// KeyBy partitions the records by a key: field names such as "Word" or
// "Seller.City", field positions, or one func(T) K.
func (s *DataStream) KeyBy(key ...any) *KeyedStream {
	return &KeyedStream{handle: flow.Of(s).Handle(), keyed: flow.Of(s).Keyed("KeyBy", key)}
}

// Print adds a sink that prints each record on a line, as fmt.Println would.
func (s *DataStream) Print() *engine.Sink { return (*engine.Sink)(flow.Of(s).Print()) }

// WriteAsCSV adds a sink that writes each record's fields as a line of CSV, to
// files in a folder. They appear, in place of an earlier run's, when the job
// has finished.
func (s *DataStream) WriteAsCSV(folder string) *engine.Sink {
	return (*engine.Sink)(flow.Of(s).WriteAsCSV(folder))
}

// Collect runs the steps that lead to the stream, and returns its records.
func (s *DataStream) Collect() ([]any, error) { return flow.Of(s).Collect() }

// KeyedStream is a stream whose records meet by key. The records of one key
// from one source keep their order.
type KeyedStream struct {
	handle // the records without their keys, for a preview
	keyed  flow.Flow
}

// Err returns the first mistake that was made in building the stream.
func (k *KeyedStream) Err() error { return k.keyed.Err }

// Reduce combines each record with its key's result so far, with a
// func(T, T) T, and emits the new result. In batch mode it emits only the last.
func (k *KeyedStream) Reduce(f any) *DataStream { return streamOf(k.keyed.Reduce(f)) }

// Sum is a Reduce that adds up a field, given by name or position. The other
// fields keep the values of the key's first record.
func (k *KeyedStream) Sum(field any) *DataStream { return streamOf(k.keyed.Sum(field)) }
