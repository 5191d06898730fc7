package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/insight"
)

// graphOf returns a node for each step that does more than pick columns, and those steps.
func graphOf(steps []*physical.Step) (p *diagram.Plan, shown []*physical.Step) {
	p, ids := &diagram.Plan{}, map[*physical.Step]int{}
	for _, step := range steps {
		if onlyPicks(step) {
			ids[step] = ids[step.Inputs[0].From]
			continue
		}
		node := diagram.Node{ID: len(p.Nodes), Name: step.Name(), Detail: step.Detail()}
		if _, ok := step.Node.Op.(*plan.Sink); ok {
			node.Name, node.Detail = "Result", ""
		}
		for _, edge := range step.Inputs {
			node.Inputs = append(node.Inputs, diagram.Edge{From: ids[edge.From]})
		}
		ids[step], p.Nodes, shown = node.ID, append(p.Nodes, node), append(shown, step)
	}
	return p, shown
}

func onlyPicks(step *physical.Step) bool {
	project, ok := step.Node.Op.(*plan.Project)
	return ok && !slices.ContainsFunc(project.Exprs, (*expr.Expr).IsComputed)
}

func (s *survey) accounts() *diagram.Plan {
	p, steps := graphOf(s.steps)
	for id, step := range steps {
		f, node := s.facts[step], &p.Nodes[id]
		if len(step.Inputs) > 0 {
			node.Properties = append(node.Properties, diagram.Property{Name: "in", Text: insight.Number(f.In) + " in", Value: float64(f.In)})
		}
		if id < len(steps)-1 {
			node.Properties = append(node.Properties, diagram.Property{Name: "out", Text: insight.Number(f.Out) + " out", Value: float64(f.Out)})
		}
		node.Remarks = slices.Concat(s.drops(step, f), s.partnerless(step, f), s.held(step, f))
	}
	return p
}

func fate(name string, n int64, text string, alarming bool, samples []string) []diagram.Property {
	remarks := []diagram.Property{{Name: name, Text: text, Value: float64(n), Alarming: alarming}}
	for _, sample := range samples {
		remarks = append(remarks, diagram.Property{Name: "sample", Text: "· " + sample})
	}
	return remarks
}

func isLoss(reason account.Reason) bool {
	return !slices.Contains([]account.Reason{account.Filtered, account.Unmatched, account.BeyondLimit, account.Skipped, account.Diverted}, reason)
}

func (s *survey) drops(step *physical.Step, f *facts) (remarks []diagram.Property) {
	for _, drop := range f.Drops {
		samples := drop.Samples
		if l := s.late.steps[step]; drop.Reason == account.Late && l != nil {
			samples = nil
			for _, row := range l.samples {
				samples = append(samples, s.late.explain(row))
			}
		}
		remarks = append(remarks, fate(string(drop.Reason), drop.Rows, insight.Number(drop.Rows)+" "+string(drop.Reason), isLoss(drop.Reason), samples)...)
	}
	return remarks
}

// partnerless tells of the rows that a join keeps in case a partner comes, and so never drops.
func (s *survey) partnerless(step *physical.Step, f *facts) (remarks []diagram.Property) {
	join, ok := step.Node.Op.(*plan.Join)
	if !ok || f.keys == nil || join.Timing != plan.Regular || join.Kind != plan.Pairs {
		return nil
	}
	for side, name := range []string{"left", "right"} {
		n, keys := f.keys.lonely(side)
		if n == 0 || step.Strategy != physical.StreamJoin && side != step.BuildSide && !join.Outer[side] {
			continue
		}
		var samples []string
		for _, key := range keys[:min(len(keys), samplesShown)] {
			if sample, ok := f.keys[side].samples[key]; ok {
				samples = append(samples, sample)
			}
		}
		text := insight.Number(n) + " on the " + name + " with a key that the other side lacks"
		if join.Outer[side] {
			text += ", padded with NULL"
		}
		remarks = append(remarks, fate(name+" without partner", n, text, false, samples)...)
	}
	return remarks
}

func (s *survey) held(step *physical.Step, f *facts) (remarks []diagram.Property) {
	if _, ok := step.Node.Op.(*plan.Aggregate); ok && f.In > 0 {
		taken := f.In
		for _, drop := range f.Drops {
			taken -= drop.Rows
		}
		remarks = fate("aggregated", taken, insight.Number(taken)+" aggregated", false, nil)
	}
	for _, table := range f.state {
		var samples []string
		for _, row := range table.Rows {
			samples = append(samples, "("+strings.Join(row, ", ")+")")
		}
		text := insight.Number(table.Total) + " still held in its " + table.Name + " (" + strings.Join(table.Columns, ", ") + ")"
		remarks = append(remarks, fate("held", table.Total, text, false, samples)...)
	}
	for _, origin := range f.origins[:min(len(f.origins), 4*samplesShown)] {
		text := cmp.Or(origin.Split, "it") + " has given " + rows(origin.Rows) + ", and no watermark"
		if isKnown(origin.Watermark) {
			text = strings.TrimSuffix(text, "no watermark") + "the watermark " + s.time(origin.Watermark)
		}
		if origin.Idle {
			text += "; it is idle"
		}
		remarks = append(remarks, diagram.Property{Name: "origin", Text: text})
	}
	return remarks
}
