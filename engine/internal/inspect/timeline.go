package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/insight"
)

// chronicler observes a job that reads one row at a time.
type chronicler struct {
	blind
	*speller
	insight.Timeline
	times eventTimes
	limit int
	// arrivals has an entry for each point.
	arrivals arrivals
	// draining is set from the end of a split until the next row.
	draining bool
	firings  map[task.Span][]int
}

// Timeline implements insight.Subject.
func (subject Subject) Timeline(ctx context.Context, rows int) (*insight.Timeline, error) {
	p, err := subject(ctx, RowByRow)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(p.Graph.Steps, makesTime) {
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "no step here uses event time, so there is no timeline").
			Hintf("give it a window over a table with a WATERMARK, or call AssignTimestampsAndWatermarks")
	}
	c := &chronicler{speller: newSpeller(p.Graph.Steps, p.Options.Zone), times: eventTimes{}, limit: rows, firings: map[task.Span][]int{}}
	if _, c.Ended, err = p.run(ctx, c); err != nil {
		return nil, err
	}
	for span, firings := range c.firings {
		c.Windows = append(c.Windows, insight.Window{Start: span.Start, End: span.End, Firings: firings})
	}
	slices.SortFunc(c.Windows, func(a, b insight.Window) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	return &c.Timeline, nil
}

func (c *chronicler) Watcher(step *physical.Step) operator.Watcher {
	return watcher{
		late: func(b *batch.Batch, i int32) {
			d, _ := deadlineOf(step, b, i)
			at := c.arrivals.markLate(d, b.Mark(i))
			if at < 0 { // its watermark was raised on its way, so it is the one that is passing
				at = len(c.Points) - 1
			}
			if at >= 0 {
				c.Points[at].Late = true
			}
		},
		fired: func(window task.Span, _, _ bool) { c.fired(window) },
	}
}

func (c *chronicler) Stamped(step *physical.Step, split string, b *batch.Batch, _ int64) {
	name := originName(step, split)
	if !slices.Contains(c.Origins, name) {
		c.Origins = append(c.Origins, name)
	}
	times := c.times.of(step, b)
	for _, i := range b.Rows() {
		if times != nil {
			c.arrivals.add(c.speller, b, i, times[i])
			c.Points = append(c.Points, insight.Point{Time: c.wall(times[i]), Origin: slices.Index(c.Origins, name)})
		}
	}
	c.draining = false
}

func (c *chronicler) Drained(*physical.Step, string) { c.draining = true }

func (c *chronicler) Emitted(step *physical.Step, b *batch.Batch) {
	for _, i := range b.Rows() {
		if span, window := windowAt(step.Node, b, i); window != nil && firesWindows(step) {
			c.fired(span)
		}
	}
}

func (c *chronicler) fired(window task.Span) {
	arrival := len(c.Points)
	if c.draining {
		arrival++
	}
	if window != (task.Span{}) && !slices.Contains(c.firings[window], arrival) {
		c.firings[window] = append(c.firings[window], arrival)
	}
}

func (c *chronicler) Rest(job *local.Job) error {
	watermark, ok := jobWatermark(job)
	if n := len(c.Watermarks); ok && (n == 0 || c.wall(watermark) > c.Watermarks[n-1].Time) {
		c.Watermarks = append(c.Watermarks, insight.Moment{Arrival: len(c.Points), Time: c.wall(watermark)})
	}
	if len(c.Points) >= c.limit {
		return errSeenEnough
	}
	return nil
}

func (c *chronicler) Left(job *local.Job) {
	open := map[task.Span]bool{}
	job.Stages(func(stage local.Stage) { openWindows(stage, open) })
	for window := range open {
		if c.firings[window] == nil {
			c.firings[window] = []int{}
		}
	}
}
