package logic

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
)

// Window gathers the records of each key into windows, and fires those.
func Window(w Windowing, contents Contents) (*Step, error) {
	if w.Kind == Session && !contents.merges {
		return nil, mistake("give the aggregator a Merge", "sessions grow together, so their accumulators must be merged")
	}
	if w.Kind == Counted {
		w.trigger.Count, w.trigger.Purge = w.CountSlide, w.Count == w.CountSlide
	}
	funcs := contents.Funcs
	if w.when != nil {
		funcs = append(slices.Clip(funcs), w.when)
	}
	return &Step{
		Name: "Window" + contents.Name, Detail: w.String(), Windows: w.String(), WindowsOf: w.eventTimeSpans,
		Lateness: w.Lateness.Milliseconds(), LateOutput: w.LateOutput.Name, Out: contents.Out, Funcs: funcs,
		SeesTime: true, Alone: true, VisitsKeys: !w.InEventTime(), Untimed: w.Domain == task.ProcessingTime,
		New: func(ctx *task.Context) Logic {
			l := &windows{Windowing: w, ctx: ctx, holder: contents.open(ctx), open: ctx.Cell("windows"), when: w.when.NewCaller(ctx)}
			if w.Count != w.CountSlide {
				l.holder = lastOf(w.Count, l.holder)
			}
			return l
		},
	}, w.check()
}

func (w Windowing) eventTimeSpans(timestamp int64) []task.Span {
	if !w.InEventTime() {
		return nil
	}
	return w.spans(nil, timestamp)
}

// windows follows Flink. A window in time fires when time reaches its last
// millisecond, and lasts for the allowed lateness beyond that.
type windows struct {
	Windowing
	holder
	ctx   *task.Context
	open  *task.Cell // *panes
	when  *gofn.Caller
	spans []task.Span
}

func (w *windows) Record(input int, record any) error {
	timestamp := w.ctx.Moment().Timestamp
	switch {
	case w.Domain == task.ProcessingTime:
		timestamp = w.ctx.Now()
	case timestamp == batch.NoTime && (w.InTime() || w.trigger.EveryEventTime > 0):
		return errNoTimestamp
	}
	wanted, err := w.wantsFiring(record)
	if err != nil {
		return err
	}
	all, taken := task.Ensure[panes](w.open), false
	defer w.releaseIfEmpty(all)
	w.spans = w.Assigner.spans(w.spans[:0], timestamp)
	for _, span := range w.spans {
		p, err := w.paneFor(all, span)
		if p != nil && err == nil {
			taken, err = true, w.take(all, p, input, record, timestamp, wanted)
		}
		if err != nil {
			return err
		}
	}
	if !taken {
		w.reject(record, timestamp)
	}
	return nil
}

func (w *windows) wantsFiring(record any) (bool, error) {
	if w.when == nil {
		return false, nil
	}
	wanted, err := w.when.Call(record)
	return err == nil && wanted.Bool(), err
}

func (w *windows) releaseIfEmpty(all *panes) {
	if len(*all) == 0 {
		w.open.Set(nil)
	}
}

// paneFor returns nil if the window has closed for the record at hand.
func (w *windows) paneFor(all *panes, span task.Span) (*pane, error) {
	from, to := all.find(span, w.Kind == Session)
	for _, p := range (*all)[from:to] {
		span = task.Span{Start: min(span.Start, p.Start), End: max(span.End, p.End)}
	}
	if w.InEventTime() && w.closeTime(span) <= w.ctx.Moment().Mark {
		return nil, nil
	}
	if to == from+1 && (*all)[from].Span == span {
		return (*all)[from], nil
	}
	merged := newPane(span)
	for _, p := range (*all)[from:to] {
		w.deleteTimers(p)
		if err := merged.absorb(p, w.merge); err != nil {
			return nil, err
		}
	}
	*all = slices.Replace(*all, from, to, merged)
	w.setTimers(merged)
	return merged, nil
}

func (w *windows) take(all *panes, p *pane, input int, record any, timestamp int64, wanted bool) (err error) {
	if p.held, err = w.add(p.held, p.empty, input, record); err != nil {
		return err
	}
	p.empty, p.latest = false, max(p.latest, timestamp)
	p.unfired++
	switch t := w.trigger; {
	case p.due && p.unfired >= t.LateCount:
		return w.firePane(all, p, true)
	case p.due:
		return nil
	case wanted || t.Count > 0 && p.unfired >= t.Count:
		return w.firePane(all, p, false)
	default:
		w.planEarlyFirings(p, timestamp)
		return nil
	}
}

// reject disposes of a record that is late, or falls between two windows.
func (w *windows) reject(record any, timestamp int64) {
	switch out := w.ctx.Output(); {
	case !w.InEventTime() || timestamp+w.Lateness.Milliseconds() > w.ctx.Moment().Mark:
		out.Drop(account.Filtered, 1, record)
	case w.LateOutput.Type == nil || !out.EmitSide(w.LateOutput, record):
		out.Drop(account.Late, 1, record)
	default:
		out.Drop(account.Diverted, 1, record)
	}
}

func (w *windows) Timer(t task.Timer) (err error) {
	all := task.Ensure[panes](w.open)
	defer w.releaseIfEmpty(all)
	at, _ := all.find(t.Window, false)
	p := (*all)[at]
	if p.early[t.Domain] == t.Time {
		if p.early[t.Domain] = batch.NoTime; p.unfired > 0 && !p.due {
			return w.firePane(all, p, false)
		}
	}
	if !w.InTime() || t.Domain != w.Domain {
		return nil
	}
	if t.Time == p.End-1 {
		p.due = true
		err = w.firePane(all, p, false)
	}
	if err == nil && t.Time == w.closeTime(p.Span) {
		if p.unfired > 0 {
			err = w.firePane(all, p, true)
		}
		w.deleteTimers(p)
		all.remove(at)
	}
	return err
}

func (w *windows) firePane(all *panes, p *pane, late bool) error {
	if p.empty {
		return nil
	}
	held, timestamp := p.held, p.latest
	if w.InTime() {
		timestamp = p.End - 1
	}
	if w.Domain == task.ProcessingTime {
		timestamp = batch.NoTime
	}
	if w.ctx.SetTimestamp(timestamp); w.InTime() {
		w.ctx.Output().Fired(p.Span, !p.due, late)
	} else {
		w.ctx.Output().Fired(task.Span{}, false, false)
	}
	w.cancelEarlyFirings(p)
	if p.unfired = 0; w.trigger.Purge {
		p.held, p.empty = nil, true
	}
	if p.empty && !w.InTime() {
		all.remove(0)
	}
	return w.fire(held, func() gofn.Window {
		window := gofn.Window{Key: w.ctx.Key(), Early: w.InTime() && !p.due, Late: late}
		if w.InTime() {
			window.Start, window.End = time.UnixMilli(p.Start).UTC(), time.UnixMilli(p.End).UTC()
		}
		return window
	})
}

// End finds only windows that no watermark closes. As in Flink's batch mode,
// processing time then runs to its end.
func (w *windows) End() error {
	return w.ctx.EachKey(func() error {
		all := task.Ensure[panes](w.open)
		defer w.open.Set(nil)
		for _, p := range slices.Clone(*all) {
			w.deleteTimers(p)
			if p.due = true; p.unfired == 0 {
				continue
			}
			if !w.trigger.AtEnd && (!w.ctx.Batch() || !w.InTime()) {
				w.ctx.Output().Drop(account.Unfired, p.unfired, w.ctx.Key())
			} else if err := w.firePane(all, p, false); err != nil {
				return err
			}
		}
		return nil
	})
}
