package local

import (
	"math"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// guestSink is a sink whose other subtasks commit for themselves, in other processes.
type guestSink struct {
	*stage
	// parts is nil for a sink that has no transactions.
	parts connector.Apart
	// pending is output that Flink may have in a checkpoint, so it stays even if the task fails.
	pending []preparedOutput
	// leftovers may belong to another subtask now, until a checkpoint shows that all have started.
	leftovers []string
	// final is the first checkpoint after the last row, or 0.
	final     int64
	committed bool
}

type preparedOutput struct {
	checkpoint int64
	name       string
}

// lastCheckpoint stands for the end of a job that takes no checkpoints.
const lastCheckpoint = math.MaxInt64

func (g *guest) openSinks() (err error) {
	for _, s := range g.stages {
		op, ok := s.step.Node.Op.(*plan.Sink)
		if !ok {
			continue
		}
		if s.sink, err = g.job.beginWriting(s.step, op, s.id); err != nil {
			return err
		}
		sink := &guestSink{stage: s}
		g.sinks = append(g.sinks, sink)
		if err = sink.rejoin(); err == nil {
			s.env.Writer, err = s.sink.Writer(g.index)
		}
		if err != nil {
			return s.sink.place(err)
		}
	}
	return nil
}

// rejoin finishes what the restored state had begun.
func (s *guestSink) rejoin() (err error) {
	if _, twoPhase := s.sink.Transaction.(connector.TwoPhase); !twoPhase {
		return nil
	}
	if s.parts, _ = s.sink.Transaction.(connector.Apart); s.parts == nil {
		return diag.Errorf(diag.Span{}, diag.Unsupported, "a job with Go records cannot write to this sink on a cluster").Hintf("write to files")
	}
	saved := s.owner.job.saved(s.id)
	if saved != nil && len(saved.Prepared) > 0 {
		if err := s.parts.Publish(saved.Prepared); err != nil {
			return err
		}
	}
	s.leftovers, err = s.parts.Rejoin(s.owner.index, saved == nil)
	return err
}

// prepareSinks returns, for each, all output that is not yet visible.
func (g *guest) prepareSinks(checkpoint int64) (map[*stage][]string, error) {
	names := map[*stage][]string{}
	for _, s := range g.sinks {
		if s.committed {
			continue
		}
		if err := s.prepareOutput(); err != nil {
			return nil, s.sink.place(err)
		}
		for _, name := range s.sink.prepared {
			s.pending = append(s.pending, preparedOutput{checkpoint, name})
		}
		if s.sink.prepared = nil; g.ended && s.final == 0 {
			s.final = max(checkpoint, 1)
		}
		for _, output := range s.pending {
			names[s.stage] = append(names[s.stage], output.name)
		}
	}
	return names, nil
}

// publish makes visible what was prepared up to a checkpoint.
func (g *guest) publish(checkpoint int64) error {
	for _, s := range g.sinks {
		var due []string
		for ; len(s.pending) > 0 && s.pending[0].checkpoint <= checkpoint; s.pending = s.pending[1:] {
			due = append(due, s.pending[0].name)
		}
		if len(due) > 0 {
			if err := s.parts.Publish(due); err != nil {
				return s.sink.place(err)
			}
		}
		if len(s.leftovers) > 0 && checkpoint != lastCheckpoint {
			_ = s.parts.Discard(s.leftovers) // those that are gone have been published
			s.leftovers = nil
		}
		if s.final > 0 && s.final <= checkpoint && !s.committed {
			if err := s.sink.Commit(); err != nil {
				return s.sink.place(err)
			}
			s.committed = true
		}
	}
	return nil
}
