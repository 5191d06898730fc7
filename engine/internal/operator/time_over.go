package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// timeOver takes inserts in the order of their time, and emits each once with
// the results of calls that look only back.
type timeOver struct {
	defaults
	env   *Env
	calls []plan.OverCall
	time  timeColumn
	// byArrival is set if each row is later than the last, whatever its time says.
	byArrival bool
	frames    []*movingFrame
	// lifetime is how long after its last row a partition can be forgotten, or 0.
	lifetime int64

	keys       keyed
	partitions []overPartition // by key
	// expiries has an entry for each key if there is a lifetime, at or before its end.
	expiries state.Timeline

	rows     []int32
	lastPeer []int32 // by position
	results  []*batch.Vector
	view     batch.Batch
}

type overPartition struct {
	progress
	rank, denseRank int64
	// peer is the position, plus one, of the last row seen in a backward pass.
	peer    int32
	expires bool // it has an entry in expiries
}

// As in Flink, a frame without a start drops each row that is not later than its
// watermark, and others only those not later than their partition's last.
func newTimeOver(step *physical.Step, op *plan.Over, env *Env) Operator {
	input := step.Inputs[0].From.Columns
	o := &timeOver{
		env: env, calls: op.Calls, time: newTimeColumn(input, op.Order[0].Column), byArrival: op.Pace == plan.ByArrival,
		keys: newKeyed(input, op.Partition), results: newBatch(step.Columns[len(input):]).Columns,
	}
	o.frames = newMovingFrames(o, input)
	lateBy, lasting := int64(neverLate), false
	for _, call := range op.Calls {
		switch start := call.Frame.Start; {
		case call.Function != plan.Aggregated || start.Unbounded:
			lateBy, lasting = 0, true
		case call.Frame.Rows:
			lasting = true
		default:
			o.lifetime = max(o.lifetime, reachOf(call)/o.time.ticksPerMilli*3/2+1)
		}
	}
	if lasting {
		o.lifetime = 0
	}
	if o.byArrival {
		return o
	}
	return newInOrder(step, op.Partitioning, lateBy, o, env)
}

func (o *timeOver) grow() {
	o.partitions = state.Extend(o.partitions, o.keys.Limit())
}

func (o *timeOver) Push(_ int, b *batch.Batch) error {
	keys := o.keys.of(b, b.Rows())
	o.grow()
	o.begin(b)
	for _, i := range b.Rows() {
		p, at := &o.partitions[keys[i]], o.time.at(b, i)
		if o.lifetime > 0 && p.rows > 0 && p.time+o.lifetime <= b.Mark(i) && at <= b.Mark(i) { // it would have expired
			if err := o.emit(b, keys); err != nil {
				return err
			}
			o.begin(b)
			o.clear(keys[i])
		}
		if !o.byArrival && !p.admits(at, b.Mark(i)) {
			o.env.drop(account.Late, b, []int32{i})
			continue
		}
		if o.byArrival || p.rows == 0 || at > p.time {
			p.rank, p.denseRank = p.rows+1, p.denseRank+1
		}
		p.progress, o.rows = progress{at, b.Mark(i), p.rows + 1}, append(o.rows, i)
		o.watch(keys[i])
		o.number(p, i)
	}
	return o.emit(b, keys)
}

func (o *timeOver) begin(b *batch.Batch) {
	o.rows = o.rows[:0]
	for _, result := range o.results {
		result.Reset(b.Size)
	}
}

func (o *timeOver) watch(key int32) {
	if p := &o.partitions[key]; o.lifetime > 0 && !p.expires {
		p.expires = true
		o.expiries.Add(p.time+o.lifetime, 0, key)
	}
}

func (o *timeOver) number(p *overPartition, i int32) {
	for c := range o.calls {
		switch o.calls[c].Function {
		case plan.RowNumber:
			o.results[c].Ints[i] = p.rows
		case plan.SparseRank:
			o.results[c].Ints[i] = p.rank
		case plan.DenseRank:
			o.results[c].Ints[i] = p.denseRank
		}
	}
}

// emit computes the frames of o.rows.
func (o *timeOver) emit(b *batch.Batch, keys []int32) error {
	if len(o.rows) == 0 {
		return nil
	}
	o.findPeers(b, keys)
	for _, frame := range o.frames {
		if err := frame.move(b, o.rows, keys); err != nil {
			return err
		}
		frame.write(b, o.rows)
	}
	widened := *b
	widened.Columns = slices.Concat(b.Columns, o.results)
	return o.env.emitRows(&o.view, &widened, o.rows)
}

// findPeers finds for each row the last one with its key and time.
func (o *timeOver) findPeers(b *batch.Batch, keys []int32) {
	o.lastPeer = batch.Resize(o.lastPeer, b.Size)
	for _, i := range slices.Backward(o.rows) {
		p := &o.partitions[keys[i]]
		if p.peer == 0 || o.byArrival || o.time.at(b, p.peer-1) != o.time.at(b, i) {
			p.peer = i + 1
		}
		o.lastPeer[i] = p.peer - 1
	}
	for _, i := range o.rows {
		o.partitions[keys[i]].peer = 0
	}
}

func (o *timeOver) clear(key int32) {
	o.partitions[key] = overPartition{expires: o.partitions[key].expires}
	for _, frame := range o.frames {
		frame.clear(key)
	}
}

func (o *timeOver) Advance(watermark int64) error {
	for o.expiries.Due(watermark) {
		key := o.expiries.Take().ID
		if o.partitions[key].expires = false; o.partitions[key].time+o.lifetime > watermark {
			o.watch(key)
		} else {
			o.clear(key)
			o.keys.Remove(key)
		}
	}
	return nil
}

func (o *timeOver) forgetKeys(_ int, b *batch.Batch) {
	for _, key := range o.keys.Find(b.Columns, b.Rows()) {
		if key != state.None && o.lifetime == 0 {
			o.clear(key)
			o.keys.Remove(key)
		}
	}
}

func (o *timeOver) State() []state.Table {
	width, columns := len(o.keys.fields), withNumbers(o.keys.fields, "time", "watermark", "rows", "rank", "dense_rank")
	tables := []state.Table{{
		Name: "partitions", Columns: columns, Keys: plan.Leading(width),
		Size: func() (int64, int64) {
			return int64(o.keys.Len()), o.keys.Bytes() + o.expiries.Bytes() + int64(48*cap(o.partitions))
		},
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(o.keys.all, columns, emit, func(key int32, out []*batch.Vector) {
				p := o.partitions[key]
				o.keys.write(key, out)
				appendNumbers(out, p.time, p.mark, p.rows, p.rank, p.denseRank)
			})
		},
		Load: func(b *batch.Batch) error {
			keys, v := o.keys.ofDumped(b), b.Columns[width:]
			o.grow()
			for _, i := range b.Rows() {
				o.partitions[keys[i]] = overPartition{progress: progress{v[0].Ints[i], v[1].Ints[i], v[2].Ints[i]}, rank: v[3].Ints[i], denseRank: v[4].Ints[i]}
				o.watch(keys[i])
			}
			return nil
		},
	}}
	for _, frame := range o.frames {
		tables = append(tables, frame.table())
	}
	return tables
}
