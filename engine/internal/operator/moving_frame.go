package operator

import (
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// movingFrame computes the calls of a timeOver that share a frame, or one LAG.
// Unless the frame has no start, it keeps its rows, to take each back as it leaves.
type movingFrame struct {
	over    *timeOver
	calls   []int // indexes of the timeOver's
	columns []types.Field
	// reach is how far back the frame starts: in rows, or else in ticks.
	reach                 int64
	countsRows, unbounded bool
	// seesPeers gives the rows of one instant the result of the last of them.
	seesPeers bool
	slots     *agg.Slots // by key; nil for a LAG

	rows  *state.Rows
	byKey state.Lists
	times []int64 // by id
	sizes []int64 // by key

	encoder state.Encoder
	// changes are the rows that enter and leave, or those that a LAG finds.
	changes         *batch.Batch
	ids, keys, left []int32
	kinds           []batch.Kind
	// values are the results of the last move, and at their places by position.
	values []*batch.Vector
	at     []int32
}

func reachOf(call plan.OverCall) int64 {
	if call.Frame.Start.Offset == nil {
		return call.Distance
	}
	return min(-call.Frame.Start.Offset.Value.Ints[0], math.MaxInt64/4)
}

func newMovingFrames(o *timeOver, input []types.Field) (frames []*movingFrame) {
	for c, call := range o.calls {
		isLag := call.Function == plan.Lag
		sameFrame := func(f *movingFrame) bool {
			first := o.calls[f.calls[0]]
			return first.Function == plan.Aggregated && first.Frame.String() == call.Frame.String()
		}
		if at := slices.IndexFunc(frames, sameFrame); call.Function == plan.Aggregated && at >= 0 {
			frames[at].calls = append(frames[at].calls, c)
		} else if isLag || call.Function == plan.Aggregated {
			frames = append(frames, &movingFrame{
				over: o, calls: []int{c}, columns: input, reach: reachOf(call), countsRows: isLag || call.Frame.Rows,
				unbounded: call.Frame.Start.Unbounded, seesPeers: !call.Frame.Rows, rows: state.NewRows(false), changes: newBatch(input),
			})
		}
	}
	for _, f := range frames {
		spec := agg.Spec{Input: input, Retracts: !f.unbounded}
		for _, c := range f.calls {
			spec.Calls = append(spec.Calls, o.calls[c].Call)
		}
		if o.calls[f.calls[0]].Function == plan.Aggregated {
			f.slots = agg.NewSlots(spec)
		}
	}
	return frames
}

func (f *movingFrame) grow() {
	if f.sizes = state.Extend(f.sizes, f.over.keys.Limit()); f.slots != nil {
		f.slots.Grow(len(f.sizes))
	}
}

// move takes in rows, and leaves their results in f.values.
func (f *movingFrame) move(b *batch.Batch, rows, keys []int32) error {
	f.grow()
	if f.unbounded {
		f.values, f.at = f.slots.Run(&batch.Batch{Columns: b.Columns, Size: b.Size, Selection: rows}, keys), batch.All(b.Size)
		return f.slots.Err()
	}
	f.ids, f.keys, f.kinds, f.left, f.at = f.ids[:0], f.keys[:0], f.kinds[:0], f.left[:0], batch.Resize(f.at, b.Size)
	f.encoder.Encode(b.Columns, rows)
	for k, i := range rows {
		f.enter(keys[i], f.encoder.Row(k), b.Columns[f.over.time.column].Ints[i])
		if f.at[i] = int32(len(f.ids) - 1); f.slots == nil && f.sizes[keys[i]] <= f.reach {
			f.at[i] = state.None
		}
	}
	fill(f.changes, f.ids, f.rows.Read)
	f.changes.Kinds = append(f.changes.Kinds, f.kinds...)
	for _, id := range f.left {
		f.rows.Remove(id)
	}
	if f.slots == nil {
		f.values = f.changes.Pick(f.over.calls[f.calls[0]].Args[:1], f.values)
		return nil
	}
	f.values = f.slots.Run(f.changes, f.keys)
	return f.slots.Err()
}

// enter adds a row to the frame of a key, after those that it pushes out.
func (f *movingFrame) enter(key int32, row []byte, ticks int64) {
	change := func(id int32, kind batch.Kind) {
		f.ids, f.keys, f.kinds = append(f.ids, id), append(f.keys, key), append(f.kinds, kind)
	}
	for first := f.byKey.First(key); first != state.None; first = f.byKey.First(key) {
		if f.countsRows && f.sizes[key] <= f.reach || !f.countsRows && f.times[first] >= ticks-f.reach {
			break
		}
		f.byKey.Remove(key, first)
		f.left, f.sizes[key] = append(f.left, first), f.sizes[key]-1
		change(first, batch.Delete)
	}
	id, _ := f.rows.Add(row)
	f.byKey.Add(key, id)
	f.times = state.Extend(f.times, f.rows.Limit())
	if f.times[id], f.sizes[key] = ticks, f.sizes[key]+1; f.slots == nil {
		id = f.byKey.First(key)
	}
	change(id, batch.Insert)
}

// write puts the results of the last move in the timeOver's.
func (f *movingFrame) write(b *batch.Batch, rows []int32) {
	for k, c := range f.calls {
		for _, i := range rows {
			from := i
			if f.seesPeers {
				from = f.over.lastPeer[i]
			}
			if at := f.at[from]; at != state.None {
				f.over.results[c].Set(int(i), f.values[k], int(at))
			} else {
				f.over.results[c].Set(int(i), b.Columns[f.over.calls[c].Args[2]], int(from))
			}
		}
	}
}

func (f *movingFrame) clear(key int32) {
	for id := f.byKey.First(key); id != state.None; id = f.byKey.First(key) {
		f.byKey.Remove(key, id)
		f.rows.Remove(id)
	}
	if f.sizes[key] = 0; f.slots != nil {
		f.slots.Clear(key)
	}
}

func (f *movingFrame) size() (entries, bytes int64) {
	if bytes = f.rows.Bytes() + f.byKey.Bytes() + int64(8*(cap(f.times)+cap(f.sizes))); f.slots != nil {
		bytes += f.slots.Bytes()
	}
	return int64(f.rows.Len()), bytes
}

// table presents the frame's rows, from which the rest follows, or else its tallies.
func (f *movingFrame) table() state.Table {
	keys := &f.over.keys
	if !f.unbounded {
		return state.Table{
			Name: "rows in frames", Columns: f.columns, Keys: keys.columns, Size: f.size,
			Dump: func(emit func(*batch.Batch) error) error {
				return dumpEach(keys.listed(&f.byKey), f.columns, emit, func(id int32, out []*batch.Vector) { f.rows.Read([]int32{id}, out) })
			},
			Load: func(b *batch.Batch) error { return f.move(b, b.Rows(), keys.of(b, b.Rows())) },
		}
	}
	width, columns := len(keys.fields), slices.Concat(keys.fields, f.slots.SavedColumns())
	return state.Table{
		Name: "running results", Columns: columns, Keys: plan.Leading(width), Size: f.size,
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(keys.all, columns, emit, func(key int32, out []*batch.Vector) {
				keys.write(key, out)
				f.slots.Save([]int32{key}, out[width:])
			})
		},
		Load: func(b *batch.Batch) error {
			slots := keys.ofDumped(b)
			f.grow()
			f.slots.Merge(b.Columns[width:], b.Rows(), slots)
			return nil
		},
	}
}
