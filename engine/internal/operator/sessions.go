package operator

import (
	"cmp"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// sessions takes every change kind, and inserts what a session holds when the
// watermark closes it. A row opens a session that lasts one gap, and merges all
// of its key's that this touches. It is late if the result had closed by its own
// watermark.
//
// A row that is ahead of its watermark can touch only open sessions, and is added
// at once. Any other waits until exactly the sessions before that have closed.
type sessions struct {
	defaults
	env    *Env
	window *plan.Window
	// time holds instants in zone, or wall times if that is nil.
	time      timeColumn
	zone      *time.Location
	streaming bool
	// allWait is set if the order of the rows matters to the contents.
	allWait  bool
	contents sessionContents
	waiting  *timeQueue

	keys  keyed
	all   []session // all[0] is a probe
	free  []int32
	byKey *state.Sorted[int32]
	// closing has one entry for each session, at or before its end.
	closing state.Timeline

	// The rows that contents has yet to take, and their sessions by position.
	rows, ids                       []int32
	prompt, behind, closed, emptied []int32
}

type session struct {
	start, end int64
	key        int32 // state.None once it has merged into another
}

// sessionContents keeps what the rows of each session amount to.
type sessionContents interface {
	grow(limit int)
	add(b *batch.Batch, rows, ids []int32)
	move(from, to int32)
	// close emits sessions, or else accounts for them as unfired, and empties them.
	close(ids []int32, fire bool) error
	table() state.Table
}

func newSessions(input []types.Field, keys []int, timeColumn int, window *plan.Window, env *Env) *sessions {
	s := &sessions{
		env: env, window: window, time: newTimeColumn(input, timeColumn),
		waiting: newTimeQueue(input, keys), keys: newKeyed(input, keys), all: make([]session, 1),
	}
	s.byKey = state.NewSorted(func(a, b int32) int { return cmp.Compare(s.all[a].start, s.all[b].start) })
	return s
}

func (s *sessions) start(b *batch.Batch, i int32) int64 {
	if s.zone != nil {
		return datetime.ToWall(s.time.at(b, i), s.zone)
	}
	return s.time.at(b, i)
}

func (s *sessions) Push(_ int, b *batch.Batch) error {
	timed := b.Columns[s.time.column].WithoutNulls(b.Rows(), &s.prompt)
	s.env.dropAllBut(account.Filtered, b, timed)
	s.prompt, s.behind = s.prompt[:0], s.behind[:0]
	for _, i := range timed {
		if s.streaming && (s.allWait || s.window.CloseTime(s.start(b, i)) <= b.Mark(i)) {
			s.behind = append(s.behind, i)
		} else {
			s.prompt = append(s.prompt, i)
		}
	}
	s.waiting.add(b, s.behind, func(i int32) (int64, int64) { return max(b.Mark(i), batch.Idle) + 1, 0 })
	keys := s.begin(b, s.prompt)
	for _, i := range s.prompt {
		s.place(b, i, keys[i], batch.NoWatermark)
	}
	s.flush(b)
	return nil
}

func (s *sessions) begin(b *batch.Batch, rows []int32) (keys []int32) {
	s.ids = batch.Resize(s.ids, b.Size)
	return s.keys.of(b, rows)
}

func (s *sessions) flush(b *batch.Batch) {
	if len(s.rows) > 0 {
		s.contents.add(b, s.rows, s.ids)
		s.rows = s.rows[:0]
	}
}

// place finds the session of a row.
func (s *sessions) place(b *batch.Batch, i, key int32, mark int64) {
	start := s.start(b, i)
	end, id := start+s.window.Size, state.None
	s.all[0].start = end
	for rank := s.byKey.Rank(key, 0) - 1; rank >= 0; rank-- {
		earlier := s.byKey.At(key, rank)
		if s.all[earlier].end < start {
			break
		}
		if end = max(end, s.all[earlier].end); id != state.None {
			s.flush(b)
			s.contents.move(id, earlier)
			s.byKey.Add(key, id, -1)
			s.all[id].key = state.None
		}
		id = earlier
	}
	switch {
	case id != state.None:
		s.all[id].start, s.all[id].end = min(start, s.all[id].start), end
	case s.window.CloseTime(end) <= mark:
		s.env.drop(account.Late, b, []int32{i})
		s.emptied = append(s.emptied, key)
		return
	default:
		id = s.open(session{start, end, key})
	}
	s.rows, s.ids[i] = append(s.rows, i), id
}

func (s *sessions) open(opened session) int32 {
	id := int32(len(s.all))
	if last := len(s.free) - 1; last >= 0 {
		id, s.free = s.free[last], s.free[:last]
	}
	s.all = state.Extend(s.all, int(id)+1)
	s.all[id] = opened
	s.contents.grow(len(s.all))
	s.byKey.Add(opened.key, id, 1)
	s.closing.Add(s.window.CloseTime(opened.end), opened.start, id)
	return id
}

func (s *sessions) Advance(watermark int64) error {
	if !s.streaming && watermark != batch.FinalWatermark {
		return nil
	}
	if err := s.waiting.release(watermark, s.env.BatchRows, s.takeWaiting); err != nil {
		return err
	}
	err := s.close(watermark)
	for _, key := range s.emptied {
		if s.byKey.Len(key) == 0 && s.keys.Has(key) {
			s.keys.Remove(key)
		}
	}
	s.emptied = s.emptied[:0]
	return err
}

func (s *sessions) takeWaiting(b *batch.Batch) error {
	keys := s.begin(b, b.Rows())
	for _, i := range b.Rows() {
		if s.closing.Due(b.Mark(i)) {
			s.flush(b)
			if err := s.close(b.Mark(i)); err != nil {
				return err
			}
		}
		s.place(b, i, keys[i], b.Mark(i))
	}
	s.flush(b)
	return nil
}

func (s *sessions) close(watermark int64) error {
	for s.closing.Due(watermark) {
		for s.closed = s.closed[:0]; s.closing.Due(watermark) && len(s.closed) < s.env.BatchRows; {
			e := s.closing.Take()
			switch ended := s.all[e.ID]; {
			case ended.key == state.None:
				s.free = append(s.free, e.ID)
			case s.window.CloseTime(ended.end) > e.At:
				s.closing.Add(s.window.CloseTime(ended.end), ended.start, e.ID)
			default:
				s.byKey.Add(ended.key, e.ID, -1)
				s.closed, s.emptied = append(s.closed, e.ID), append(s.emptied, ended.key)
			}
		}
		if err := s.contents.close(s.closed, !s.window.ByClock || watermark != batch.FinalWatermark); err != nil {
			return err
		}
		s.free = append(s.free, s.closed...)
	}
	return nil
}

// each yields the open sessions.
func (s *sessions) each(yield func(int32) bool) {
	for _, e := range s.closing.Sorted() {
		if s.all[e.ID].key != state.None && !yield(e.ID) {
			return
		}
	}
}

// restore returns the session of a dumped row, whose last columns are its bounds.
func (s *sessions) restore(b *batch.Batch, i, key int32) int32 {
	bounds := b.Columns[len(b.Columns)-2:]
	s.all[0] = session{bounds[0].Ints[i], bounds[1].Ints[i], key}
	if rank := s.byKey.Rank(key, 0) - 1; rank >= 0 && s.all[s.byKey.At(key, rank)] == s.all[0] {
		return s.byKey.At(key, rank)
	}
	return s.open(s.all[0])
}

func (s *sessions) bytes() int64 {
	return s.keys.Bytes() + s.byKey.Bytes() + s.closing.Bytes() + int64(24*cap(s.all))
}

func (s *sessions) State() []state.Table {
	return []state.Table{s.contents.table(), s.waiting.table("waiting rows")}
}
