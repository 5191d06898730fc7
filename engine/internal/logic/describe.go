package logic

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/insight"
)

// The types of this file implement task.Described.

func (r *result) Describe() string   { return task.Describe(r.record) }
func (p *partners) Describe() string { return task.DescribeAll(p.records, task.Describe) }

func (l *lists) Describe() string {
	text := task.DescribeAll(l[0], task.Describe)
	if len(l[1]) > 0 {
		text += " and " + task.DescribeAll(l[1], task.Describe)
	}
	return text
}

func (w *waiting) Describe() string {
	record := func(r timedRecord) string { return task.Describe(r.record) }
	return task.DescribeAll(w[0], record) + " and " + task.DescribeAll(w[1], record)
}

// DescribeIn takes the place of Describe, as it has times to spell.
func (all *panes) DescribeIn(calendar *insight.Calendar) string {
	texts := make([]string, len(*all))
	for i, p := range *all {
		if texts[i] = task.Describe(p.held); p.empty {
			texts[i] = "empty"
		} else if last, ok := p.held.([]arrival); ok {
			texts[i] = task.DescribeAll(last, func(a arrival) string { return task.Describe(a.record) })
		}
		if p.Span != forever {
			texts[i] = calendar.Spell(p.Start) + "–" + calendar.Spell(p.End) + " " + texts[i]
		}
	}
	return strings.Join(texts, ", ")
}
