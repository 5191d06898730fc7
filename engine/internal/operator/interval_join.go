package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// intervalJoin takes inserts, and pairs the rows whose times are near. It keeps a
// row until the watermark passes the last time of a partner, and then emits it
// with NULLs if it is outer and has had none.
//
// Two rows miss each other if either had expired by the other's own watermark,
// so it does not matter which arrives first.
type intervalJoin struct {
	defaults
	pairing
	op       *plan.Join
	times    [2]timeColumn
	held     [2][]heldRow // by id
	expiries [2]state.Timeline

	ids                []int32 // by position
	expired, unmatched []int32
	scratch            [2]*batch.Batch
}

type heldRow struct {
	time, mark int64
	key        int32
	matched    bool
}

func newIntervalJoin(step *physical.Step, op *plan.Join, env *Env) *intervalJoin {
	j := &intervalJoin{pairing: newPairing(step, op, env), op: op}
	for side, s := range j.sides {
		j.times[side], j.scratch[side] = newTimeColumn(s.columns, op.Times[side]), newBatch(s.columns)
	}
	return j
}

func (j *intervalJoin) Delay() int64 { return j.op.Delay() }

// partners returns the first and the last time that match one of a side.
func (j *intervalJoin) partners(side int, time int64) (first, last int64) {
	if side == plan.Left {
		return time + j.op.Low, time + j.op.High
	}
	return time - j.op.High, time - j.op.Low
}

// add adds an output row that comes about at a watermark of the inputs.
func (j *intervalJoin) add(current, kept int32, mark int64) {
	j.output.add(current, kept, batch.Insert)
	j.watermarks = append(j.watermarks, max(mark, batch.NoWatermark+j.Delay())-j.Delay())
}

func (j *intervalJoin) Push(side int, b *batch.Batch) error {
	j.b, j.side = b, side
	_, keyed := j.sides[side].keyOf(b)
	j.hold(side, b, keyed)
	j.unmatched = j.unmatched[:0]
	for _, i := range b.Rows() {
		switch {
		case len(keyed) > 0 && keyed[0] == i:
			keyed = keyed[1:]
			if err := j.probeNear(i); err != nil {
				return err
			}
		case j.sides[side].outer:
			j.add(i, state.None, b.Mark(i))
		default:
			j.unmatched = append(j.unmatched, i)
		}
	}
	j.env.drop(account.Unmatched, b, j.unmatched)
	return j.flush(j)
}

func (j *intervalJoin) hold(side int, b *batch.Batch, rows []int32) {
	own := j.sides[side]
	own.key, j.ids = b.Pick(own.keyColumns, own.key), batch.Resize(j.ids, b.Size)
	keys := j.keys.Insert(own.key, rows)
	own.encoder.Encode(b.Columns[:len(own.columns)], rows)
	for k, i := range rows {
		id, at := own.add(keys[i], k), j.times[side].at(b, i)
		j.held[side] = state.Extend(j.held[side], int(id)+1)
		j.ids[i], j.held[side][id] = id, heldRow{time: at, mark: b.Mark(i), key: keys[i]}
		_, last := j.partners(side, at)
		j.expiries[side].Add(max(last, b.Mark(i))+1, 0, id)
	}
}

func (j *intervalJoin) probeNear(i int32) error {
	row, others, list := j.held[j.side][j.ids[i]], j.held[1-j.side], &j.sides[1-j.side].byKey
	first, last := j.partners(j.side, row.time)
	for kept := list.First(row.key); kept != state.None; kept = list.Next(kept) {
		other := &others[kept]
		if _, othersLast := j.partners(1-j.side, other.time); other.time < first || other.time > last || othersLast < row.mark || last < other.mark {
			continue
		}
		j.candidates.current, j.candidates.kept = append(j.candidates.current, i), append(j.candidates.kept, kept)
		if len(j.candidates.kept) < j.env.BatchRows {
			continue
		}
		if err := j.flush(j); err != nil {
			return err
		}
	}
	return nil
}

func (j *intervalJoin) match(i, kept int32) {
	row, other := &j.held[j.side][j.ids[i]], &j.held[1-j.side][kept]
	row.matched, other.matched = true, true
	j.add(i, kept, max(row.mark, other.mark))
}

func (*intervalJoin) endRow(int32) {}

func (j *intervalJoin) Advance(watermark int64) error {
	for side := range j.sides {
		for j.expiries[side].Due(watermark) {
			if err := j.expire(side, watermark); err != nil {
				return err
			}
		}
	}
	return nil
}

// expire lets go of up to a batch of rows.
func (j *intervalJoin) expire(side int, watermark int64) error {
	own, line := j.sides[side], &j.expiries[side]
	j.b, j.side, j.expired, j.unmatched = nil, 1-side, j.expired[:0], j.unmatched[:0]
	var late []int32
	for line.Due(watermark) && len(j.expired) < j.env.BatchRows {
		e := line.Take()
		switch row := j.held[side][e.ID]; {
		case row.matched:
		case own.outer:
			j.add(state.None, e.ID, e.At-1)
		case row.time < row.mark:
			if late = append(late, e.ID); j.env.Watcher != nil {
				j.env.Watcher.Late(markAll(fill(j.scratch[side], []int32{e.ID}, own.rows.Read), row.mark), 0)
			}
		default:
			j.unmatched = append(j.unmatched, e.ID)
		}
		j.expired = append(j.expired, e.ID)
	}
	j.env.dropKept(account.Late, own.rows, late, j.scratch[side])
	j.env.dropKept(account.Unmatched, own.rows, j.unmatched, j.scratch[side])
	err := j.emit()
	for _, id := range j.expired {
		key := j.held[side][id].key
		own.rows.Remove(id)
		if own.byKey.Remove(key, id); own.byKey.First(key) == state.None && j.sides[1-side].byKey.First(key) == state.None {
			j.keys.Remove(key)
		}
	}
	return err
}

func (j *intervalJoin) State() []state.Table {
	return []state.Table{j.table(plan.Left, "left rows"), j.table(plan.Right, "right rows")}
}

func (j *intervalJoin) table(side int, name string) state.Table {
	own := j.sides[side]
	width, columns := len(own.columns), withNumbers(own.columns, "watermark", "matched")
	return state.Table{
		Name: name, Columns: columns, Keys: own.keyColumns,
		Size: func() (int64, int64) {
			return int64(own.rows.Len()), own.rows.Bytes() + own.byKey.Bytes() + j.expiries[side].Bytes() + int64(24*cap(j.held[side])) + j.keys.Bytes()/2
		},
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(slices.Values(j.expiries[side].Sorted()), columns, emit, func(e state.Entry, out []*batch.Vector) {
				own.rows.Read([]int32{e.ID}, out[:width])
				appendNumbers(out, j.held[side][e.ID].mark, number(j.held[side][e.ID].matched))
			})
		},
		Load: func(b *batch.Batch) error {
			j.hold(side, &batch.Batch{Columns: b.Columns, Size: b.Size, Marks: b.Columns[width].Ints}, b.Rows())
			for _, i := range b.Rows() {
				j.held[side][j.ids[i]].matched = b.Columns[width+1].Ints[i] == 1
			}
			return nil
		},
	}
}
