package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
)

// ingestionTick is how often, in milliseconds, ingestion time moves on without records.
const ingestionTick = 200

// stamp gives each record its timestamp, and the watermark that the records
// before it have made. Watermarks from its input mean nothing to it.
type stamp struct {
	defaults
	userStep
	spec   *plan.Stamp
	timeOf func(record any) (timestamp, watermark int64, err error)

	watermark int64
	// lastHeard is the processing time of the last records, or tick.
	lastHeard int64
	idle      bool
	out       batch.Batch
}

func newStamp(step *physical.Step, op *plan.Stamp, env *Env) *stamp {
	ctx := task.New(env.Task, task.Abilities{})
	return &stamp{
		userStep: userStep{env: env, site: step.Node.Span, name: op.Step},
		spec:     op, timeOf: op.Open(ctx), watermark: batch.NoWatermark, lastHeard: ctx.Now(),
	}
}

func (s *stamp) Push(_ int, b *batch.Batch) error {
	times, marks := batch.Resize(s.out.Times, b.Size), batch.Resize(s.out.Marks, b.Size)
	err := s.each(b, func(i int32, record any) error {
		timestamp, vouched, err := s.timeOf(record)
		times[i], marks[i], s.watermark = timestamp, s.watermark, max(s.watermark, vouched)
		return err
	})
	if err != nil {
		return err
	}
	s.out = *b
	s.out.Times, s.out.Marks = times, marks
	err = s.env.Emit(&s.out)
	s.lastHeard, s.idle = s.env.Clock.Now().UnixMilli(), false
	return err
}

func (s *stamp) Watermark() int64 {
	if s.idle {
		return batch.Idle
	}
	return s.watermark
}

func (s *stamp) Raise(watermark int64) { s.watermark, s.idle = max(s.watermark, watermark), false }

func (s *stamp) Alarm() (int64, bool) {
	if s.spec.Time == nil {
		return s.lastHeard + ingestionTick, true
	}
	return s.lastHeard + s.spec.Idleness.Milliseconds(), s.spec.Idleness > 0 && !s.idle
}

func (s *stamp) Wake(now int64) error {
	if s.spec.Time == nil {
		s.lastHeard, s.watermark = now, max(s.watermark, now-1)
	} else {
		s.idle = true
	}
	return nil
}

// State gives a subtask that takes over from several the least of their watermarks.
func (s *stamp) State() []state.Table {
	columns, loaded := []types.Field{{Name: "watermark", Type: types.BigInt}}, false
	return []state.Table{{
		Name: "watermarks", Columns: columns,
		Size: func() (int64, int64) { return 0, 0 },
		Dump: func(emit func(*batch.Batch) error) error {
			if s.watermark == batch.NoWatermark {
				return nil
			}
			return emit(&batch.Batch{Columns: []*batch.Vector{batch.Of(types.BigInt, s.watermark)}, Size: 1})
		},
		Load: func(b *batch.Batch) error {
			if saved := b.Columns[0].Ints[0]; !loaded || saved < s.watermark {
				s.watermark, loaded = saved, true
			}
			return nil
		},
	}}
}
