package stream

import (
	"cmp"

	"github.com/runnel/runnel/engine/internal/flow"
)

// ConnectedStreams is two streams of any types that one step reads, with a
// function for each. The functions share the step's state and timers.
//
// A bounded stream without timestamps is read to its end before the other one. If
// both are, a broadcast one is read first, or else the first.
type ConnectedStreams struct{ first, second flow.Flow }

// Connect pairs the stream with another. Either both have keys, or neither, or
// one is broadcast.
func (s *DataStream) Connect(other Stream) *ConnectedStreams {
	return &ConnectedStreams{flow.Of(s), flow.Of(other)}
}

// Err returns the first mistake that was made on the way.
func (c *ConnectedStreams) Err() error { return cmp.Or(c.first.Err, c.second.Err) }

// KeyBy gives each stream a key: a field's name or position, or a function.
func (c *ConnectedStreams) KeyBy(first, second any) *ConnectedStreams {
	return &ConnectedStreams{c.first.KeyBy("KeyBy", []any{first}), c.second.KeyBy("KeyBy", []any{second})}
}

// Map takes a func(A) U and a func(B) U.
func (c *ConnectedStreams) Map(first, second any) *DataStream {
	return streamOf(c.first.ApplyBoth(flow.Map, c.second, first, second))
}

// FlatMap takes a func(in A, emit func(U)) and a func(in B, emit func(U)).
func (c *ConnectedStreams) FlatMap(first, second any) *DataStream {
	return streamOf(c.first.ApplyBoth(flow.FlatMap, c.second, first, second))
}

// Process is like FlatMap, but one of the two may be a Function with OnTimer.
func (c *ConnectedStreams) Process(first, second any) *DataStream {
	return streamOf(c.first.ApplyBoth(flow.Process, c.second, first, second))
}
