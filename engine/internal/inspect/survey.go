package inspect

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/insight"
)

// samplesShown is how many rows of each kind a report shows.
const samplesShown = 3

// survey is all that is known of a run. As an observer it gathers what the books
// and the state cannot tell afterwards.
type survey struct {
	blind
	*speller
	steps []*physical.Step
	facts map[*physical.Step]*facts
	late  *lateWatch
}

// facts are those of one step.
type facts struct {
	local.Account
	keys *joinKeys // nil unless it is a join
	// tardy counts the rows that came after some of their windows had closed, but not all.
	tardy account.Drop
	// waits is set if it had not ended. The rest then tells what it held.
	waits      bool
	state      []*insight.State
	windows    map[task.Span]bool
	firstTimer int64
	origins    []local.Origin
}

func newSurvey(steps []*physical.Step, zone *time.Location) *survey {
	s := &survey{speller: newSpeller(steps, zone), steps: steps, facts: map[*physical.Step]*facts{}}
	s.late = newLateWatch(s.speller)
	for _, step := range steps {
		s.facts[step] = &facts{windows: map[task.Span]bool{}, firstTimer: batch.FinalWatermark}
		if len(keyColumns(step, 0)) > 0 {
			s.facts[step].keys = &joinKeys{}
		}
	}
	return s
}

// mostWholeBytes is the input up to which samples are worth reading every column for.
const mostWholeBytes = 64 << 20

// Why implements insight.Subject. With an error, the report tells what came before it.
func (subject Subject) Why(ctx context.Context) (*insight.Report, error) {
	p, err := subject(ctx, WholeRows)
	if err != nil {
		return nil, err
	}
	if p.bytes() <= mostWholeBytes {
		// A fault may lie in a column that the query does not read.
		if report, err := p.survey(ctx); err == nil || ctx.Err() != nil || isLeftBehind(err) || p.Graph.Steps[0].Node.HasRecords() {
			return report, err
		}
	}
	if p, err = subject(ctx, AsPreviewed); err != nil {
		return nil, err
	}
	return p.survey(ctx)
}

func (p Plan) bytes() (bytes int64) {
	for _, step := range p.Graph.Steps {
		if scan, ok := step.Node.Op.(*plan.Scan); ok {
			bytes += scan.Traits.Bytes
		}
	}
	return bytes
}

func (p Plan) survey(ctx context.Context) (*insight.Report, error) {
	s, began := newSurvey(p.Graph.Steps, p.Options.Zone), time.Now()
	job, ended, err := p.run(ctx, s)
	if job == nil || !s.tookStock(job, err) {
		return nil, err
	}
	return &insight.Report{Findings: s.findings(ended || err != nil), Plan: s.accounts(), Ended: ended, Elapsed: time.Since(began)}, err
}

// WhyEmpty tells why a running job has given no rows. It reports false if it cannot tell in time.
func WhyEmpty(ctx context.Context, job *local.Job, zone *time.Location) (string, bool) {
	s := newSurvey(job.Graph().Steps, zone)
	seen := job.Visit(ctx, func(stage local.Stage) {
		s.examine(stage)
		s.readKeys(stage)
	})
	s.tookStock(job, nil)
	if findings := s.causesOfEmptiness(); seen && len(findings) > 0 {
		return findings[0], true
	}
	return "", false
}

// tookStock reports false if the job's goroutine may still be at work on the survey.
func (s *survey) tookStock(job *local.Job, outcome error) bool {
	if isLeftBehind(outcome) {
		return false
	}
	for _, account := range job.Accounts() {
		s.facts[account.Step].Account = account
	}
	return true
}

func (s *survey) Watcher(step *physical.Step) operator.Watcher {
	return watcher{late: func(b *batch.Batch, i int32) { s.late.late(step, b, i) }}
}

func (s *survey) Stamped(step *physical.Step, split string, b *batch.Batch, watermark int64) {
	s.late.stamped(step, split, b, watermark)
}

func (s *survey) Pushed(step *physical.Step, input int, b *batch.Batch) {
	if keys := s.facts[step].keys; keys != nil && input < len(keys) {
		keys[input].add(s.speller, step, b, keyColumns(step, input))
	}
	if !hasOverlappingWindows(step) {
		return
	}
	tardy := &s.facts[step].tardy
	for _, i := range b.Rows() {
		if d, _ := deadlineOf(step, b, i); d.firstMark != 0 && d.firstMark <= b.Mark(i) && b.Mark(i) < d.mark {
			if tardy.Rows++; tardy.Samples == nil {
				tardy.Samples = []string{s.late.spell(step, b, i) + " at watermark " + s.time(b.Mark(i))}
			}
		}
	}
}

func (s *survey) Left(job *local.Job) { job.Stages(s.examine) }

func (s *survey) examine(stage local.Stage) {
	if stage.Ended {
		return
	}
	f := s.facts[stage.Step]
	f.waits, f.origins = true, append(f.origins, stage.Origins...)
	f.firstTimer = min(f.firstTimer, openWindows(stage, f.windows))
	f.state = append(f.state, s.stateOf(stage, stage.Step.Name(), samplesShown)...)
}

// readKeys finds the keys of a join that has had no observer, in the rows that it keeps.
func (s *survey) readKeys(stage local.Stage) {
	keys := s.facts[stage.Step].keys
	if keys == nil || stage.Step.Node.HasRecords() || stage.Step.Strategy != physical.StreamJoin || len(stage.State) < len(keys) {
		return
	}
	for side := range keys {
		table := stage.State[side]
		seen := eachRow(table, mostExamined, func(b *batch.Batch, i int32) {
			row := *b
			row.Selection = []int32{i}
			keys[side].add(s.speller, stage.Step, &row, table.Keys)
		})
		keys[side].overflowed = keys[side].overflowed || seen == mostExamined
	}
}
