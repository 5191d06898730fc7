package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/insight"
)

func isLeftBehind(err error) bool { return errors.Is(err, local.ErrLeftBehind) }

func (f *facts) dropped(reason account.Reason) account.Drop {
	if at := slices.IndexFunc(f.Drops, func(d account.Drop) bool { return d.Reason == reason }); at >= 0 {
		return f.Drops[at]
	}
	return account.Drop{}
}

// check returns what is amiss at a step, or "".
type check func(*physical.Step, *facts) string

// findings puts the causes that lose rows for good before those that only hold them.
func (s *survey) findings(over bool) []string {
	checks := []check{s.unreadable, s.lateRows, s.tardyRows, s.emptyFilter, s.lonelyKeys, s.unfired}
	if !over {
		checks = append(checks, s.waiting)
	}
	return s.apply(append(checks, s.silentSource)...)
}

// causesOfEmptiness puts first what keeps all rows back. The loss of some explains
// an empty result only if nothing else does.
func (s *survey) causesOfEmptiness() []string {
	return s.apply(s.emptyFilter, s.lonelyKeys, s.allUnreadable, s.waiting, s.unreadable, s.lateRows, s.tardyRows, s.silentSource)
}

func (s *survey) allUnreadable(step *physical.Step, f *facts) string {
	if f.Out > f.dropped(account.NullField).Rows {
		return ""
	}
	return s.unreadable(step, f)
}

func (s *survey) apply(checks ...check) (findings []string) {
	for _, check := range checks {
		for _, step := range s.steps {
			if text := check(step, s.facts[step]); text != "" {
				findings = append(findings, text)
			}
		}
	}
	if findings == nil && s.facts[s.steps[len(s.steps)-1]].In == 0 {
		findings = s.deadEnd()
	}
	return findings
}

// deadEnd names the last step that rows have reached, if nothing else explains an empty result.
func (s *survey) deadEnd() []string {
	for _, step := range slices.Backward(s.steps) {
		f := s.facts[step]
		if f.In == 0 || f.Out > 0 {
			continue
		}
		text := fmt.Sprintf("%s has taken %s, and given none.", title(step), rows(f.In))
		switch op := step.Node.Op.(type) {
		case *plan.Match:
			text += " No rows have matched its pattern."
		case *plan.Join:
			if lonely, _ := f.keys.lonely(plan.Left); op.Kind == plan.Pairs && f.keys != nil && lonely < f.keys[plan.Left].total() {
				text += " Some keys are on both sides, so it is the rest of its condition that no pair meets."
			}
		}
		return []string{text}
	}
	return nil
}

func (s *survey) tardyRows(step *physical.Step, f *facts) string {
	if f.tardy.Rows == 0 {
		return ""
	}
	return fmt.Sprintf("%s too late for some of the overlapping windows of %s, and only the later ones count them. The first is %s. A longer delay in the watermark helps.",
		counted(f.tardy.Rows, "row came", "rows came"), step.Name(), f.tardy.Samples[0])
}

func (s *survey) unreadable(step *physical.Step, f *facts) string {
	if drop := f.dropped(account.Malformed); drop.Rows > 0 {
		return fmt.Sprintf("%s of %s malformed, and skipped. The first: %s", rows(drop.Rows), sourceOf(step)+isOrAre(drop.Rows), drop.Samples[0])
	}
	if drop := f.dropped(account.NullField); drop.Rows > 0 {
		return fmt.Sprintf("%s of %s got NULL for a field that cannot be read. The first: %s", rows(drop.Rows), sourceOf(step), drop.Samples[0])
	}
	return ""
}

func isOrAre(n int64) string {
	if n == 1 {
		return " is"
	}
	return " are"
}

func (s *survey) silentSource(step *physical.Step, f *facts) string {
	switch {
	case len(step.Inputs) > 0 || f.Out > 0 || f.dropped(account.Malformed).Rows > 0:
		return ""
	case f.dropped(account.Skipped).Rows > 0 || len(step.Node.Op.(*plan.Scan).Conditions) > 0 && !f.waits:
		return fmt.Sprintf("No row of %s can pass the filter, so none was read: Scan %s.", sourceOf(step), step.Detail())
	case f.waits:
		return sourceOf(step) + " has given no rows so far."
	default:
		return sourceOf(step) + " has no rows."
	}
}

func (s *survey) lateRows(step *physical.Step, f *facts) string {
	if drop := f.dropped(account.Late); drop.Rows > 0 {
		return s.late.finding(step, drop.Rows)
	}
	if drop := f.dropped(account.Diverted); drop.Rows > 0 {
		return fmt.Sprintf("%s too late for %s, and went to its side output.", counted(drop.Rows, "row came", "rows came"), step.Name())
	}
	return ""
}

func (s *survey) emptyFilter(step *physical.Step, f *facts) string {
	drop := f.dropped(account.Filtered)
	if drop.Rows == 0 || drop.Rows < f.In || f.Out > 0 {
		return ""
	}
	name := title(step)
	if step.Node.HasRecords() {
		name += " at " + step.Node.Span.String()
	}
	return fmt.Sprintf("%s matches nothing: it has dropped all of its %s, such as %s.", name, rows(f.In), strings.Join(slices.Compact(slices.Clone(drop.Samples)), ", "))
}

func (s *survey) lonelyKeys(step *physical.Step, f *facts) string {
	if f.keys == nil {
		return ""
	}
	return f.keys.finding(step, f.Out)
}

func (s *survey) unfired(step *physical.Step, f *facts) string {
	drop := f.dropped(account.Unfired)
	if drop.Rows == 0 {
		return ""
	}
	text := fmt.Sprintf("%s left in windows of %s (%s) that had not fired when the input ended.", rows(drop.Rows)+isOrAre(drop.Rows), step.Name(), step.Node.Windows())
	if step.Node.HasRecords() {
		return text + " A Trigger with AtEnd fires them."
	}
	return text + " The end of the input does not end processing time; use an event time."
}

// waiting tells what a step holds until the watermark rises, and what keeps that from rising.
func (s *survey) waiting(step *physical.Step, f *facts) string {
	var text string
	switch {
	case len(f.windows) > 0:
		first := slices.MinFunc(slices.Collect(maps.Keys(f.windows)), func(a, b task.Span) int { return cmp.Compare(a.End, b.End) })
		if text = "1 window is open. It ends at "; len(f.windows) > 1 {
			text = insight.Number(int64(len(f.windows))) + " windows are open. The first ends at "
		}
		text += s.calendar.Spell(first.End) + ", but "
	case f.firstTimer != batch.FinalWatermark:
		text = fmt.Sprintf("The first timer of %s is set for %s, but ", step.Name(), s.time(f.firstTimer))
	case f.waits && f.Held > 0 && step.Streaming && step.Node.WaitsForWatermark():
		if window := windowOfStep(step.Node); window != nil && window.ByClock {
			return fmt.Sprintf("%s gives its results when the clock reaches the end of a window of %s.", step.Name(), span(window.Size))
		}
		if !s.isHeldUp(step) {
			return "" // time passes as it should
		}
		text = fmt.Sprintf("%s holds %s until the watermark rises, but ", step.Name(), rows(f.Held))
	case f.waits && f.Held > 0 && f.Out == 0 && step.Node.Windows() != "":
		return fmt.Sprintf("No window of %s (%s) has fired yet.", step.Name(), step.Node.Windows())
	default:
		return ""
	}
	return text + s.holdup(step)
}

// timeSource is an origin of watermarks, with its step.
type timeSource struct {
	local.Origin
	step *physical.Step
}

// originsBefore lists those that have not ended. It also returns a source of rows that have no watermark, or nil.
func (s *survey) originsBefore(step *physical.Step) (origins []timeSource, untimed *physical.Step) {
	if makesTime(step) {
		for _, origin := range s.facts[step].origins {
			origins = append(origins, timeSource{origin, step})
		}
		return origins, nil
	}
	if len(step.Inputs) == 0 && s.facts[step].waits {
		return nil, step
	}
	for _, edge := range step.Inputs {
		more, without := s.originsBefore(edge.From)
		origins, untimed = append(origins, more...), cmp.Or(untimed, without)
	}
	return origins, untimed
}

// noticeable is the silence from which an origin is taken to be idle.
const noticeable = 500 * time.Millisecond

// isHeldUp reports whether a step of SQL follows an event time that stands still.
func (s *survey) isHeldUp(step *physical.Step) bool {
	origins, _ := s.originsBefore(step)
	return slices.ContainsFunc(origins, func(o timeSource) bool { return !isKnown(o.Watermark) || o.Silence >= noticeable })
}

func (s *survey) holdup(step *physical.Step) string {
	all, untimed := s.originsBefore(step)
	awaited := slices.DeleteFunc(slices.Clone(all), func(o timeSource) bool { return o.Idle })
	switch {
	case untimed != nil && (len(all) == 0 || !step.Node.HasRecords()):
		return fmt.Sprintf("no watermark comes from %s. Declare a WATERMARK for it, or call AssignTimestampsAndWatermarks.", sourceOf(untimed))
	case len(awaited) == 0:
		return "all inputs are idle, and only new rows move the watermark."
	}
	byWatermark := func(a, b timeSource) int { return cmp.Compare(a.Watermark, b.Watermark) }
	slowest, fastest := slices.MinFunc(awaited, byWatermark), slices.MaxFunc(awaited, byWatermark)
	name, silence := originName(slowest.step, slowest.Split), slowest.Silence.Round(time.Second/10).Milliseconds()
	switch isHolding := slowest.Silence >= noticeable && fastest.Watermark > slowest.Watermark; {
	case slowest.Watermark == batch.NoWatermark && slowest.Rows > 0:
		return fmt.Sprintf("there is no watermark: %s has given %s, and none has made one. %s", name, rows(slowest.Rows), missingMark(slowest.step))
	case slowest.Rows == 0 && fastest.Rows > 0 && slowest.step == fastest.step && len(slowest.step.Inputs) > 0:
		return fmt.Sprintf("there is no watermark until %s has had a row. Lower that step's parallelism, or give its WatermarkStrategy an Idleness.", name)
	case isHolding && slowest.Rows == 0:
		return fmt.Sprintf("there is no watermark until %s has given a row, and it has been silent for %s. %s", name, span(silence), idleAdvice(slowest.step))
	case isHolding:
		return fmt.Sprintf("the watermark is held at %s by %s, silent for %s. %s", s.time(slowest.Watermark), name, span(silence), idleAdvice(slowest.step))
	case slowest.Watermark == batch.NoWatermark:
		return fmt.Sprintf("there is no watermark until %s has given a row.", name)
	case slowest.Silence >= noticeable:
		return fmt.Sprintf("the watermark stands at %s. Only a row with a later time moves it, and %s has been silent for %s.", s.time(slowest.Watermark), name, span(silence))
	default:
		return fmt.Sprintf("the watermark, which follows %s, has only reached %s. Wait, or use a shorter window or delay.", name, s.time(slowest.Watermark))
	}
}

func idleAdvice(step *physical.Step) string {
	if step.Node.HasRecords() {
		return "Try Idleness: 5 * time.Second in its WatermarkStrategy."
	}
	return "Try: SET 'table.exec.source.idle-timeout' = '5 s';"
}

func missingMark(step *physical.Step) string {
	if step.Node.HasRecords() {
		return "See to it that its WatermarkStrategy returns one."
	}
	return "Its WATERMARK expression has been NULL for all of them."
}
