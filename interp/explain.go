package interp

import (
	"context"
	"slices"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/render"
)

// stagesOf returns those that %explain has been asked for.
func stagesOf(c call) []engine.Stage {
	if c.has("all") {
		return diagram.Stages()
	}
	if at := slices.IndexFunc(diagram.Stages(), func(stage engine.Stage) bool { return c.has(string(stage)) }); at >= 0 {
		return diagram.Stages()[at : at+1]
	}
	return []engine.Stage{engine.PhysicalStage}
}

func (s *Session) explain(ctx context.Context, c call) error {
	if c.has("why") && (c.has("api") || c.has("logical")) {
		return diag.Errorf(c.whole, diag.Invalid, "no rule or cost has shaped this stage yet").Hintf("leave out the stage, or the word why")
	}
	planOf, err := s.plannerOf(ctx, c.operands["X"])
	if err != nil {
		return err
	}
	stages := stagesOf(c)
	for _, stage := range stages {
		// Of all stages, only the physical one is worth running X for.
		analyze := c.has("analyze") && (len(stages) == 1 || stage == engine.PhysicalStage)
		options := engine.PlanOptions{Stage: stage, Costs: c.has("why"), Rules: c.has("why"), Analyze: analyze}
		plan, err := planOf(options)
		switch {
		case err != nil:
			return diag.At(c.whole, diag.Invalid, err)
		case c.has("json"):
			s.show(render.Value(render.Redact(plan.JSON())))
		case c.has("dot"):
			s.show(render.Value(render.Redact(plan.DOT())))
		default:
			s.show(render.Diagram{Plan: plan})
		}
	}
	return nil
}

// plannerOf evaluates the X of %explain, once for all stages.
func (s *Session) plannerOf(ctx context.Context, code diag.Span) (func(engine.PlanOptions) (*engine.Plan, error), error) {
	if word, _ := firstWord(code.Text()); among("INSERT CREATE EXECUTE", word) && looksLikeSQL(code.Text()) {
		return func(options engine.PlanOptions) (*engine.Plan, error) {
			s.announce(code)
			return s.tenv.PlanSQL(code.Text(), options)
		}, nil
	}
	if value, ok := s.golang.Variable(code.Text()); ok {
		if sink, ok := value.(*engine.Sink); ok && sink != nil {
			return sink.Plan, nil
		}
	}
	x, err := s.dataflowOf(ctx, code)
	return func(options engine.PlanOptions) (*engine.Plan, error) { return engine.PlanOf(x, options) }, err
}
