package logic

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
)

var errNoTimestamp = errors.New("the record has no timestamp; it came from a processing-time timer, or from a stream without timestamps")

// IntervalJoin calls a function on each pair of records of one key in which the
// second's timestamp is from lower to upper after the first's.
func IntervalJoin(f *gofn.Func, lower, upper time.Duration) *Step {
	return &Step{
		Name: "IntervalJoin", Detail: fmt.Sprintf("between %v and %v", lower, upper), Out: f.Out, Funcs: []*gofn.Func{f}, SeesTime: true,
		New: func(ctx *task.Context) Logic {
			from, to := lower.Milliseconds(), upper.Milliseconds()
			return &intervalJoin{ctx: ctx, caller: f.NewCaller(ctx), held: ctx.Cell("waiting"), reach: [2][2]int64{{from, to}, {-to, -from}}}
		},
	}
}

type intervalJoin struct {
	defaults
	ctx    *task.Context
	caller *gofn.Caller
	held   *task.Cell
	// reach holds, by input, how long after a record its partners stand: at
	// least and at most.
	reach [2][2]int64
}

// waiting holds a key's records by input, in the order of their timestamps.
type waiting [2][]timedRecord

type timedRecord struct {
	record    any
	timestamp int64
	matched   bool
}

func (j *intervalJoin) Record(input int, record any) error {
	now := j.ctx.Moment()
	if now.Timestamp == batch.NoTime {
		return errNoTimestamp
	}
	if now.Timestamp < now.Mark {
		j.ctx.Output().Drop(account.Late, 1, record)
		return nil
	}
	held, own := task.Ensure[waiting](j.held), timedRecord{record: record, timestamp: now.Timestamp}
	others := held[1-input]
	from, to := countBefore(others, own.timestamp+j.reach[input][0]), countBefore(others, own.timestamp+j.reach[input][1]+1)
	for i := from; i < to; i++ {
		var pair [2]any
		pair[input], pair[1-input] = record, others[i].record
		own.matched, others[i].matched = true, true
		j.ctx.SetTimestamp(max(own.timestamp, others[i].timestamp))
		if err := j.caller.Produce(pair[:]...); err != nil {
			return err
		}
	}
	held[input] = slices.Insert(held[input], countBefore(held[input], own.timestamp+1), own)
	j.ctx.SetTimer(task.Timer{Time: own.timestamp + j.lifetime(input)})
	return nil
}

// lifetime is how long after a record any partner of it would be late.
func (j *intervalJoin) lifetime(input int) int64 { return j.reach[input][1] + 1 }

func countBefore(records []timedRecord, timestamp int64) int {
	return sort.Search(len(records), func(i int) bool { return records[i].timestamp >= timestamp })
}

func (j *intervalJoin) Timer(t task.Timer) error {
	held := task.Ensure[waiting](j.held)
	for input, records := range held {
		expired := records[:countBefore(records, t.Time-j.lifetime(input)+1)]
		for _, r := range expired {
			if !r.matched {
				j.ctx.Output().Drop(account.Unmatched, 1, r.record)
			}
		}
		clear(expired)
		held[input] = records[len(expired):]
	}
	if len(held[0])+len(held[1]) == 0 {
		j.held.Set(nil)
	}
	return nil
}
