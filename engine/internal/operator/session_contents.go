package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// sessionTallies aggregates the rows of each session.
type sessionTallies struct {
	*sessions
	slots *agg.Slots
	out   *batch.Batch
	// The output's columns: the keys and the results, and the window's own.
	filled           []*batch.Vector
	bounds           windowBounds
	fired, firedKeys []int32
}

func newSessionAggregate(step *physical.Step, env *Env) *sessions {
	spec, window := step.Grouping, step.Node.Inputs[0].Columns[step.WindowStart].Window
	t := &sessionTallies{sessions: newSessions(spec.Input, spec.Keys, step.WindowStart, window, env), slots: agg.NewSlots(spec), out: newBatch(step.Columns)}
	t.filled, t.bounds = splitBounds(step.Node, window, t.out, false)
	t.contents, t.streaming = t, true
	t.allWait = spec.Retracts || slices.ContainsFunc(spec.Calls, func(call agg.Call) bool {
		return call.Binding.Ordered || call.Binding.Result.IsApproximate()
	})
	return t.sessions
}

func (t *sessionTallies) grow(limit int)                        { t.slots.Grow(limit) }
func (t *sessionTallies) add(b *batch.Batch, rows, ids []int32) { t.slots.Add(b, rows, ids) }
func (t *sessionTallies) move(from, to int32)                   { t.slots.Move(from, to) }

func (t *sessionTallies) close(ids []int32, fire bool) error {
	t.out.Reset(0)
	t.fired, t.firedKeys = t.fired[:0], t.firedKeys[:0]
	for _, id := range ids {
		if closed := t.all[id]; !fire {
			dropUnfired(t.env, t.slots.Rows(id), closed.end)
		} else if t.slots.Rows(id) > 0 {
			t.fired, t.firedKeys = append(t.fired, id), append(t.firedKeys, closed.key)
			t.bounds.add(t.window, closed.start, closed.end, 1)
			t.out.Size, t.out.Marks = t.out.Size+1, append(t.out.Marks, t.window.CloseTime(closed.end)-1)
		}
	}
	width := len(t.keys.columns)
	t.keys.Read(t.firedKeys, t.filled[:width])
	t.slots.Results(t.fired, t.filled[width:])
	for _, id := range ids {
		t.slots.Clear(id)
	}
	if err := t.slots.Err(); err != nil {
		return err
	}
	return t.env.Emit(t.out)
}

func (t *sessionTallies) table() state.Table {
	saved := slices.Concat(t.keys.fields, t.slots.SavedColumns())
	width, columns := len(t.keys.fields), withNumbers(saved, "window_start", "window_end")
	return state.Table{
		Name: "open sessions", Columns: columns, Keys: plan.Leading(width),
		Size: func() (int64, int64) { return int64(len(t.all) - len(t.free) - 1), t.bytes() + t.slots.Bytes() },
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(t.each, columns, emit, func(id int32, out []*batch.Vector) {
				t.keys.write(t.all[id].key, out)
				t.slots.Save([]int32{id}, out[width:len(saved)])
				appendNumbers(out, t.all[id].start, t.all[id].end)
			})
		},
		Load: func(b *batch.Batch) error {
			keys, ids := t.keys.ofDumped(b), make([]int32, b.Size)
			for _, i := range b.Rows() {
				ids[i] = t.restore(b, i, keys[i])
			}
			t.slots.Merge(b.Columns[width:len(saved)], b.Rows(), ids)
			return nil
		},
	}
}

// sessionRows keeps the rows of each session, to emit them with its bounds.
type sessionRows struct {
	*sessions
	columns   []types.Field
	kept      *state.Rows
	bySession state.Lists
	encoder   state.Encoder
	out       *batch.Batch
	bounds    windowBounds
}

func newSessionWindows(step *physical.Step, op *plan.AssignWindows, env *Env) *sessions {
	input := step.Inputs[0].From
	r := &sessionRows{
		sessions: newSessions(input.Columns, op.Partition, op.Time, op.Window, env),
		columns:  input.Columns, kept: state.NewRows(input.Updating), out: newBatch(step.Columns),
	}
	_, r.bounds = splitBounds(step.Node, op.Window, r.out, false)
	r.contents, r.zone, r.streaming, r.allWait = r, op.Window.Zone, step.Streaming, true
	return r.sessions
}

func (*sessionRows) grow(int) {}

func (r *sessionRows) add(b *batch.Batch, rows, ids []int32) {
	r.encoder.Encode(b.Columns[:len(r.columns)], rows)
	for k, i := range rows {
		if !b.Kind(i).Retracts() {
			if row, isNew := r.kept.Add(r.encoder.Row(k)); isNew {
				r.bySession.Add(ids[i], row)
			}
		} else if row := r.kept.Find(r.encoder.Row(k)); row == state.None {
			r.env.drop(account.Absent, b, []int32{i})
		} else if r.kept.Remove(row) {
			r.bySession.Remove(ids[i], row)
		}
	}
}

func (r *sessionRows) move(from, to int32) {
	for row := r.bySession.First(from); row != state.None; row = r.bySession.First(from) {
		r.bySession.Remove(from, row)
		r.bySession.Add(to, row)
	}
}

func (r *sessionRows) close(ids []int32, fire bool) error {
	for _, id := range ids {
		closed := r.all[id]
		for row := r.bySession.First(id); row != state.None; row = r.bySession.First(id) {
			if fire {
				r.kept.Read([]int32{row}, r.out.Columns[:len(r.columns)])
				r.bounds.add(r.window, closed.start, closed.end, 1)
				r.out.Size, r.out.Marks = r.out.Size+1, append(r.out.Marks, r.window.CloseTime(closed.end)-1)
			} else {
				dropUnfired(r.env, 1, closed.end)
			}
			if r.kept.Remove(row) {
				r.bySession.Remove(id, row)
			}
			if r.out.Size < r.env.BatchRows {
				continue
			}
			if err := r.emit(); err != nil {
				return err
			}
		}
	}
	return r.emit()
}

func (r *sessionRows) emit() error {
	defer r.out.Reset(0)
	return r.env.Emit(r.out)
}

// A session whose rows were all retracted still joins its neighbours, so it is
// dumped as one row with no copies.
func (r *sessionRows) table() state.Table {
	type member struct{ session, row int32 }
	members := func(yield func(member) bool) {
		for id := range r.each {
			row := r.bySession.First(id)
			for more := true; more; more = row != state.None {
				if !yield(member{id, row}) {
					return
				}
				if row != state.None {
					row = r.bySession.Next(row)
				}
			}
		}
	}
	width := len(r.keys.fields)
	columns := withNumbers(slices.Concat(r.keys.fields, r.columns), "copies", "window_start", "window_end")
	return state.Table{
		Name: "rows of open sessions", Columns: columns, Keys: plan.Leading(width),
		Size: func() (int64, int64) { return int64(r.kept.Len()), r.bytes() + r.kept.Bytes() + r.bySession.Bytes() },
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(members, columns, emit, func(m member, out []*batch.Vector) {
				var copies int64
				if m.row != state.None {
					copies = int64(r.kept.Copies(m.row))
				}
				r.keys.write(r.all[m.session].key, out)
				r.kept.Read([]int32{m.row}, out[width:][:len(r.columns)])
				appendNumbers(out, copies, r.all[m.session].start, r.all[m.session].end)
			})
		},
		Load: func(b *batch.Batch) error {
			keys, ids, rows := r.keys.ofDumped(b), make([]int32, b.Size), &batch.Batch{Columns: b.Columns[width:], Size: b.Size}
			for _, i := range b.Rows() {
				ids[i] = r.restore(b, i, keys[i])
				for range rows.Columns[len(r.columns)].Ints[i] {
					r.add(rows, []int32{i}, ids)
				}
			}
			return nil
		},
	}
}
