package flow

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/internal/diagram"
)

// Packed is a job as it would go to Flink.
type Packed struct {
	Files     map[string][]byte
	Report    func(accumulators map[string]string, ended bool) map[string]any
	Notes     func() []string
	Steps     func(*time.Location) (*diagram.Plan, []StepMetrics)
	Watermark func(*time.Location) time.Time
	Explain   func(trace string) error
}

// Pack packs the job of the pending sinks.
func (e *Env) Pack(ctx context.Context) (Packed, error) {
	var queries []opt.Query
	for _, sink := range e.pending {
		if sink.Err() != nil {
			return Packed{}, sink.Err()
		}
		queries = append(queries, sink.query)
	}
	s, err := e.newOrder("test", queries, toExecute).packRecords(ctx, e)
	return Packed{s.program.Files, s.report, s.workers.notes, s.workers.steps, s.workers.watermark, s.explain}, err
}
