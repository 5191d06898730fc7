package flow

import (
	"context"

	"github.com/runnel/runnel/engine/internal/opt"
)

// Packed is a job as it would go to Flink.
type Packed struct {
	Files   map[string][]byte
	Report  func(accumulators map[string]string, ended bool) map[string]any
	Notes   func() []string
	Explain func(trace string) error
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
	return Packed{s.program.Files, s.report, s.remarks, s.explain}, err
}
