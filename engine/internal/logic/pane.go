package logic

import (
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/task"
)

// pane is one window of one key.
type pane struct {
	task.Span
	held  any
	empty bool
	// unfired counts the records since it last fired.
	unfired int
	// latest is the greatest timestamp in it.
	latest int64
	// due is set once time has reached its end.
	due bool
	// early holds, by domain, when it fires early, or batch.NoTime.
	early [2]int64
}

func newPane(span task.Span) *pane {
	return &pane{Span: span, empty: true, latest: batch.NoTime, early: [2]int64{batch.NoTime, batch.NoTime}}
}

// absorb takes over a session that starts after those absorbed before.
func (p *pane) absorb(other *pane, merge func(earlier, later any) (any, error)) (err error) {
	p.unfired, p.latest = p.unfired+other.unfired, max(p.latest, other.latest)
	for domain, at := range other.early {
		if at != batch.NoTime && (p.early[domain] == batch.NoTime || at < p.early[domain]) {
			p.early[domain] = at
		}
	}
	switch {
	case other.empty:
	case p.empty:
		p.held, p.empty = other.held, false
	default:
		p.held, err = merge(p.held, other.held)
	}
	return err
}

// panes are the windows of a key, in order of time.
type panes []*pane

// find returns the range of the panes that are span, or that touch it. An empty
// range is where it belongs.
func (all panes) find(span task.Span, touching bool) (from, to int) {
	if touching {
		from = sort.Search(len(all), func(i int) bool { return all[i].End >= span.Start })
		return from, sort.Search(len(all), func(i int) bool { return all[i].Start > span.End })
	}
	from = sort.Search(len(all), func(i int) bool { return all[i].End >= span.End })
	if from < len(all) && all[from].Span == span {
		return from, from + 1
	}
	return from, from
}

func (all *panes) remove(at int) {
	if at == 0 { // the usual case must not move the rest
		(*all)[0], *all = nil, (*all)[1:]
	} else {
		*all = slices.Delete(*all, at, at+1)
	}
}

func (w *windows) closeTime(span task.Span) int64 { return span.End - 1 + w.Lateness.Milliseconds() }

func (w *windows) setTimers(p *pane) {
	p.due = w.InEventTime() && p.End-1 <= w.ctx.Watermark()
	w.eachTimer(p, w.ctx.SetTimer)
}

func (w *windows) deleteTimers(p *pane) { w.eachTimer(p, w.ctx.DeleteTimer) }

func (w *windows) eachTimer(p *pane, do func(task.Timer)) {
	if w.InTime() && !p.due {
		do(task.Timer{Domain: w.Domain, Time: p.End - 1, Window: p.Span})
	}
	if w.InTime() && w.Lateness > 0 {
		do(task.Timer{Domain: w.Domain, Time: w.closeTime(p.Span), Window: p.Span})
	}
	for domain, at := range p.early {
		if at != batch.NoTime {
			do(task.Timer{Domain: task.Domain(domain), Time: at, Window: p.Span})
		}
	}
}

// planEarlyFirings sets a timer for the next tick of each of the trigger's intervals.
func (w *windows) planEarlyFirings(p *pane, timestamp int64) {
	if every := w.trigger.EveryEventTime.Milliseconds(); every > 0 {
		w.planEarlyFiring(p, task.EventTime, nextMultiple(max(timestamp, w.ctx.Watermark()), every))
	}
	if every := w.trigger.Every.Milliseconds(); every > 0 && !w.ctx.Batch() {
		w.planEarlyFiring(p, task.ProcessingTime, nextMultiple(w.ctx.Now(), every))
	}
}

func (w *windows) planEarlyFiring(p *pane, domain task.Domain, at int64) {
	if p.early[domain] == batch.NoTime && (domain != w.Domain || at < p.End-1) {
		p.early[domain] = at
		w.ctx.SetTimer(task.Timer{Domain: domain, Time: at, Window: p.Span})
	}
}

func (w *windows) cancelEarlyFirings(p *pane) {
	for domain, at := range p.early {
		if at != batch.NoTime {
			w.ctx.DeleteTimer(task.Timer{Domain: task.Domain(domain), Time: at, Window: p.Span})
			p.early[domain] = batch.NoTime
		}
	}
}
