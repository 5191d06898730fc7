package task

import (
	"cmp"
	"container/heap"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
)

// Domain is the kind of time that a timer waits for.
type Domain uint8

// The domains.
const (
	EventTime Domain = iota
	ProcessingTime
)

// Span is the milliseconds from Start up to, but excluding, End.
type Span struct{ Start, End int64 }

// Timer is a wake-up call for a key. Equal timers of one key are one.
type Timer struct {
	Domain Domain
	Time   int64
	// Window tells apart the timers of a key's windows.
	Window Span
}

type keyedTimer struct {
	Timer
	key int32
}

type queuedTimer struct {
	keyedTimer
	// order keeps timers of one time in the order in which they were set.
	order int64
	index int
}

// timerQueue is a heap, with the next timer first.
type timerQueue struct {
	heap  []*queuedTimer
	known map[keyedTimer]*queuedTimer
	added int64
}

func (q *timerQueue) Len() int           { return len(q.heap) }
func (q *timerQueue) Less(i, j int) bool { return compareTimers(q.heap[i], q.heap[j]) < 0 }

func compareTimers(a, b *queuedTimer) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.order, b.order))
}

func (q *timerQueue) Swap(i, j int) {
	q.heap[i], q.heap[j] = q.heap[j], q.heap[i]
	q.heap[i].index, q.heap[j].index = i, j
}

func (q *timerQueue) Push(x any) {
	t := x.(*queuedTimer)
	t.index, q.heap = len(q.heap), append(q.heap, t)
}

func (q *timerQueue) Pop() any {
	last := len(q.heap) - 1
	t := q.heap[last]
	q.heap[last], q.heap = nil, q.heap[:last]
	return t
}

// SetTimer sets a timer for the key at hand.
func (c *Context) SetTimer(t Timer) {
	q, id := &c.timers[t.Domain], keyedTimer{t, c.keys.current}
	if q.known[id] != nil {
		return
	}
	if q.known == nil {
		q.known = map[keyedTimer]*queuedTimer{}
	}
	q.added++
	queued := &queuedTimer{keyedTimer: id, order: q.added}
	q.known[id] = queued
	heap.Push(q, queued)
	c.keys.uses[id.key]++
}

// DeleteTimer removes a timer of the key at hand, if it is set.
func (c *Context) DeleteTimer(t Timer) {
	q, id := &c.timers[t.Domain], keyedTimer{t, c.keys.current}
	if queued := q.known[id]; queued != nil {
		delete(q.known, id)
		heap.Remove(q, queued.index)
		c.keys.uses[id.key]--
	}
}

// NextTimer returns the earliest timer of a domain, and its key.
func (c *Context) NextTimer(domain Domain) (t Timer, key int32, ok bool) {
	q := &c.timers[domain]
	if len(q.heap) == 0 {
		return Timer{}, state.None, false
	}
	return q.heap[0].Timer, q.heap[0].key, true
}

// SetUserTimer is SetTimer for a user's function, which may be mistaken.
func (c *Context) SetUserTimer(t Timer) {
	switch {
	case !c.needsKey("a timer"):
	case !c.abilities.OnTimer:
		c.Fail("pass Process a stream.Function with Call and OnTimer", "a timer was set, but the step has no OnTimer to call")
	case t.Domain == EventTime && !c.abilities.EventTime:
		c.Fail("call AssignTimestampsAndWatermarks before KeyBy", "an event-time timer needs watermarks, and this stream has none")
	default:
		c.SetTimer(t)
	}
}

// LastTimer returns the time of the latest timer of a domain, or batch.NoTime.
func (c *Context) LastTimer(domain Domain) int64 {
	last := batch.NoTime
	for _, t := range c.timers[domain].heap {
		last = max(last, t.Time)
	}
	return last
}

// DeleteUserTimer is DeleteTimer for a user's function.
func (c *Context) DeleteUserTimer(t Timer) {
	if c.needsKey("a timer") {
		c.DeleteTimer(t)
	}
}
