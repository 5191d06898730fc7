package local

import (
	"fmt"
	"math/rand/v2"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
)

// router deals the rows of b out to n consumers. The lists are valid until its
// next call.
type router func(b *batch.Batch, n int) ([][]int32, error)

// newRouter returns that of one sender on an edge into a step.
func newRouter(edge physical.Edge, into *physical.Step, sender *stage) router {
	switch index := sender.owner.index; edge.Ship {
	case plan.Hash:
		partitioner := state.Partitioner{Groups: sender.env.Task.Job.KeyGroups}
		var keys []*batch.Vector
		return func(b *batch.Batch, n int) ([][]int32, error) {
			keys = b.Pick(edge.Keys, keys)
			return partitioner.Split(keys, b.Rows(), n), nil
		}
	case plan.Shuffle:
		random := rand.New(rand.NewPCG(1, uint64(index)))
		return rowByRow(func(_ *batch.Batch, _ int32, n int) (int, error) { return random.IntN(n), nil })
	case plan.Global:
		return rowByRow(func(*batch.Batch, int32, int) (int, error) { return 0, nil })
	case plan.Custom, plan.Range:
		return rowByRow(userRoute(edge.Route, into, task.New(sender.env.Task, task.Abilities{})))
	default:
		turn := index - 1
		return rowByRow(func(_ *batch.Batch, _ int32, n int) (int, error) {
			turn = (turn + 1) % n
			return turn, nil
		})
	}
}

func rowByRow(choose func(b *batch.Batch, i int32, n int) (int, error)) router {
	var parts [][]int32
	return func(b *batch.Batch, n int) ([][]int32, error) {
		parts = state.Extend(parts, n)
		for k := range parts {
			parts[k] = parts[k][:0]
		}
		for _, i := range b.Rows() {
			k, err := choose(b, i, n)
			if err != nil {
				return nil, err
			}
			parts[k] = append(parts[k], i)
		}
		return parts, nil
	}
}

func userRoute(f *gofn.Func, into *physical.Step, ctx *task.Context) func(*batch.Batch, int32, int) (int, error) {
	caller := f.NewCaller(ctx)
	return func(b *batch.Batch, i int32, n int) (_ int, err error) {
		record := b.Columns[0].Records[i]
		defer func() {
			if value := recover(); value != nil {
				err = gofn.Panic(into.Node.Span, f.Step, gofn.Show(record), value)
			} else if err != nil {
				err = gofn.Failure(into.Node.Span, f.Step, gofn.Show(record), err)
			}
		}()
		chosen, err := caller.Call(record, n)
		if err != nil {
			return 0, err
		}
		if chosen.Int() < 0 || chosen.Int() >= int64(n) {
			return 0, fmt.Errorf("it chose partition %d, but they run from 0 to %d", chosen.Int(), n-1)
		}
		return int(chosen.Int()), nil
	}
}

// routed sends each row to one of its consumers.
type routed struct {
	fanout
	route router
	part  batch.Batch
}

func (r *routed) push(b *batch.Batch) error {
	parts, err := r.route(b, len(r.consumers))
	if err != nil {
		return err
	}
	return r.each(func(k int, c consumer) error {
		if len(parts[k]) == 0 {
			return nil
		}
		r.part = *b
		r.part.Selection = parts[k]
		return c.push(&r.part)
	})
}
