package stream

import (
	"time"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/logic"
)

func pairOf(step string, first, second Stream) flow.Pair {
	return flow.Pair{Step: step, Inputs: [2]flow.Flow{flow.Of(first), flow.Of(second)}}
}

// JoinedStreams is two streams on their way to a window join or CoGroup.
type JoinedStreams struct{ pair flow.Pair }

// Join pairs the records of two streams that have one key and are in one window.
// Follow it with Where, EqualTo, Window and Apply.
func (s *DataStream) Join(other Stream) *JoinedStreams {
	return &JoinedStreams{pairOf("Join", s, other)}
}

// CoGroup is like Join, but its function gets all of a key's records in a window
// at once, even if one stream has none.
func (s *DataStream) CoGroup(other Stream) *JoinedStreams {
	pair := pairOf("CoGroup", s, other)
	pair.Groups = true
	return &JoinedStreams{pair}
}

// Err returns the first mistake that was made on the way.
func (j *JoinedStreams) Err() error { return j.pair.Err() }

// Where gives the first stream's key, as for KeyBy.
func (j *JoinedStreams) Where(key ...any) *JoinedStreams { return &JoinedStreams{j.pair.KeyBy(0, key)} }

// EqualTo gives the second stream's key, which must have the same types.
func (j *JoinedStreams) EqualTo(key ...any) *JoinedStreams {
	return &JoinedStreams{j.pair.KeyBy(1, key)}
}

// Window gives the windows.
func (j *JoinedStreams) Window(assigner WindowAssigner) *WindowedJoin {
	return &WindowedJoin{j.pair.Window(assigner.spec)}
}

// WindowedJoin is a window join or CoGroup, waiting for its function.
type WindowedJoin struct{ windows flow.Windows }

// Err returns the first mistake that was made on the way.
func (w *WindowedJoin) Err() error { return w.windows.Flow.Err }

// Trigger adds early and late firings.
func (w *WindowedJoin) Trigger(t Trigger) *WindowedJoin {
	return &WindowedJoin{w.windows.Trigger(logic.Trigger(t))}
}

// AllowedLateness is that of WindowedStream.
func (w *WindowedJoin) AllowedLateness(d time.Duration) *WindowedJoin {
	return &WindowedJoin{w.windows.AllowedLateness(d)}
}

// Apply takes a func(A, B) U for a Join, and a func([]A, []B) U for a CoGroup.
// Either may take a Window first, and an emit function in place of its result.
func (w *WindowedJoin) Apply(f any) *DataStream { return streamOf(w.windows.Process(f)) }

// IntervalJoin is two keyed streams whose records pair if they are near in event time.
type IntervalJoin struct {
	pair         flow.Pair
	lower, upper time.Duration
}

// IntervalJoin pairs records of one key. Without Between, their timestamps must be equal.
func (k *KeyedStream) IntervalJoin(other *KeyedStream) *IntervalJoin {
	return &IntervalJoin{pair: pairOf("IntervalJoin", k, other)}
}

// Err returns the first mistake that was made on the way.
func (j *IntervalJoin) Err() error { return j.pair.Err() }

// Between pairs a with b if b's timestamp is from lower to upper after a's. Both
// bounds are included, and may be negative.
func (j *IntervalJoin) Between(lower, upper time.Duration) *IntervalJoin {
	return &IntervalJoin{j.pair, lower, upper}
}

// Process calls a func(A, B) U or a func(a A, b B, emit func(U)) on each pair. A
// result has the later timestamp. A record behind the watermark is dropped as late.
func (j *IntervalJoin) Process(f any) *DataStream {
	return streamOf(j.pair.Between(j.lower, j.upper, f))
}
