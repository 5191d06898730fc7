package operator

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// sweepSlack is how long, in milliseconds, expired state may lie while no row
// comes that could see it.
const sweepSlack = 1000

// forgetful is an operator whose state can be given a time to live.
type forgetful interface {
	Operator
	// forgetKeys drops what it has for some keys of an input, and emits nothing.
	// The keys of a join are whole rows.
	forgetKeys(input int, keys *batch.Batch)
}

// expiring makes an operator forget the keys that have not been written for a
// time. Like Flink, it takes back nothing that was emitted for them.
type expiring struct {
	forgetful
	env  *Env
	ages []*ages // by input; nil for state that is kept
	// once is set where only a key's first row is ever written.
	once bool
}

// ages lists keys in the order in which they expire.
type ages struct {
	keyed
	ttl int64
	// shuffled lists the key's columns by which the input is partitioned.
	shuffled []int
	order    state.Timeline // an entry for each key, at or before its expiry
	expires  []int64        // by key; 0 for a new one
	expired  []int32
	out      *batch.Batch
}

func newExpiring(step *physical.Step, inner forgetful, env *Env) *expiring {
	e := &expiring{forgetful: inner, env: env, ages: make([]*ages, len(step.Inputs))}
	for input, edge := range step.Inputs {
		var key []int
		switch op := step.Node.Op.(type) {
		case *plan.Aggregate:
			key = op.Keys
		case *plan.Normalize:
			key = op.Keys
		case *plan.Over:
			key = op.Partition
		case *plan.Rank:
			key, e.once = op.Partition, op.Last == 1 && !step.Updating
		case *plan.Join:
			key = plan.Leading(len(edge.From.Columns))
		}
		if ttl := step.TTL[input]; ttl > 0 {
			a := &ages{keyed: newKeyed(edge.From.Columns, key), ttl: max(ttl.Milliseconds(), 1), shuffled: plan.Leading(len(key))}
			if op, ok := step.Node.Op.(*plan.Join); ok {
				a.shuffled = op.KeyColumns(input)
			}
			a.out, e.ages[input] = newBatch(a.fields), a
		}
	}
	return e
}

func (e *expiring) Push(input int, b *batch.Batch) error {
	now := e.env.Clock.Now().UnixMilli()
	e.expire(now)
	if a := e.ages[input]; a != nil {
		keys := a.of(b, b.Rows())
		for _, i := range b.Rows() {
			a.touch(keys[i], now+a.ttl, !e.once)
		}
	}
	return e.forgetful.Push(input, b)
}

func (a *ages) touch(key int32, expires int64, renew bool) {
	a.expires = state.Extend(a.expires, a.Limit())
	if a.expires[key] == 0 {
		a.order.Add(expires, 0, key)
	} else if !renew {
		return
	}
	a.expires[key] = expires
}

func (e *expiring) expire(now int64) {
	for input, a := range e.ages {
		for a != nil && a.order.Due(now) {
			for a.expired = a.expired[:0]; a.order.Due(now) && len(a.expired) < batch.DefaultRows; {
				if key := a.order.Take().ID; a.expires[key] > now {
					a.order.Add(a.expires[key], 0, key)
				} else {
					a.expired = append(a.expired, key)
				}
			}
			e.forgetKeys(input, fill(a.out, a.expired, a.Read))
			for _, key := range a.expired {
				a.expires[key] = 0
				a.Remove(key)
			}
		}
	}
}

func (e *expiring) Alarm() (at int64, ok bool) {
	for _, a := range e.ages {
		if a != nil && a.Len() > 0 && (!ok || a.order.First().At < at) {
			at, ok = a.order.First().At, true
		}
	}
	return at + sweepSlack, ok
}

func (e *expiring) Wake(now int64) error {
	e.expire(now)
	return nil
}

func (e *expiring) State() []state.Table {
	tables := e.forgetful.State()
	for input, a := range e.ages {
		if a != nil {
			tables = append(tables, a.table(fmt.Sprint("expiries of input ", input+1)))
		}
	}
	return tables
}

func (a *ages) table(name string) state.Table {
	columns := withNumbers(a.fields, "expires")
	return state.Table{
		Name: name, Columns: columns, Keys: a.shuffled,
		Size: func() (int64, int64) { return 0, a.Bytes() + a.order.Bytes() + int64(8*cap(a.expires)) },
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(a.all, columns, emit, func(key int32, out []*batch.Vector) {
				a.write(key, out)
				appendNumbers(out, a.expires[key])
			})
		},
		Load: func(b *batch.Batch) error {
			keys := a.ofDumped(b)
			for _, i := range b.Rows() {
				a.touch(keys[i], b.Columns[len(a.fields)].Ints[i], true)
			}
			return nil
		},
	}
}
