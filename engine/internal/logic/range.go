package logic

import (
	"math/rand/v2"
	"reflect"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
)

// Range partitioning takes three steps. Sample draws from the records. Locate
// is given all samples, and finds where each record stands among them, which
// says where it goes. Unwrap takes the record out again.

const samplesPerSubtask = 1000

// SampleSet names the broadcast variable through which Locate gets the samples.
const SampleSet = "samples"

// Sample emits some of each subtask's records, each with the same chance.
func Sample(record reflect.Type) *Step {
	return &Step{Name: "Sample", Out: record, Samples: true, New: func(ctx *task.Context) Logic {
		return &sample{ctx: ctx, held: ctx.Cell("sample"), random: rand.New(rand.NewPCG(1, uint64(ctx.Info().Subtask)))}
	}}
}

type sample struct {
	defaults
	ctx    *task.Context
	held   *task.Cell
	random *rand.Rand
}

type reservoir struct {
	records []any
	seen    int
}

func (s *sample) Record(_ int, record any) error {
	held := task.Ensure[reservoir](s.held)
	if held.seen++; len(held.records) < samplesPerSubtask {
		held.records = append(held.records, record)
	} else if at := s.random.IntN(held.seen); at < samplesPerSubtask {
		held.records[at] = record
	}
	return nil
}

func (s *sample) End() error {
	return s.ctx.EachKey(func() error {
		for _, record := range task.Ensure[reservoir](s.held).records {
			s.ctx.Output().Emit(record)
		}
		return nil
	})
}

// Located is a record, and how many of the samples come before it.
type Located struct {
	record      any
	rank, among int
}

// Partition returns which of n ranges holds the record.
func (l Located) Partition(n int) int { return min(l.rank*n/l.among, n-1) }

// Locate emits each record as a Located.
func Locate(order gofn.Order) *Step {
	return &Step{Name: "LocateRange", Out: reflect.TypeFor[Located](), Funcs: order.Funcs(), New: func(ctx *task.Context) Logic {
		var samples []any
		sorter := order.NewSorter(ctx)
		return eachRecord(func(record any) error {
			if samples == nil {
				ctx.LoadVariable(SampleSet, &samples)
				if _, err := sorter.Sort(samples); err != nil {
					return err
				}
			}
			rank, err := sorter.Rank(record)
			ctx.Output().Emit(Located{record, rank, len(samples)})
			return err
		})
	}}
}

// Unwrap emits the record of each Located.
func Unwrap(name string, record reflect.Type) *Step {
	step := Convert(name, record, func() func(any) (any, error) {
		return func(located any) (any, error) { return located.(Located).record, nil }
	})
	step.Distributes = true
	return step
}
