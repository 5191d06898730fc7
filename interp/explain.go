package interp

import (
	"context"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/render"
)

var explainWords = []string{"api", "logical", "optimized", "physical", "job", "all", "why", "analyze", "json", "dot"}

// explanation is what the words before the X of %explain ask for.
type explanation struct {
	engine.PlanOptions
	stages []engine.Stage
	format string
}

func (e *explanation) take(word string) {
	switch word {
	case "all":
		e.stages = diagram.Stages()
	case "why":
		e.Costs, e.Rules = true, true
	case "analyze":
		e.Analyze = true
	case "json", "dot":
		e.format = word
	default:
		e.stages = append(e.stages, engine.Stage(word))
	}
}

func (s *Session) explain(ctx context.Context, c call) error {
	var e explanation
	for word := range strings.FieldsSeq(c.option) {
		e.take(word)
	}
	if e.stages == nil {
		e.stages = []engine.Stage{engine.PhysicalStage}
	}
	if word, rest := firstWord(c.argument.Text()); strings.HasPrefix(rest, " ") && !looksLikeSQL(c.argument.Text()) && looksLikeSQL(strings.TrimSpace(rest)) {
		return diag.Errorf(c.argument.Slice(0, len(word)), diag.UnknownName, "%%explain has no option %q", word).Suggest(word, explainWords)
	}
	planOf, err := s.plannerOf(ctx, c.argument)
	if err != nil {
		return err
	}
	for _, stage := range e.stages {
		options := e.PlanOptions
		options.Stage, options.Analyze = stage, e.Analyze && (stage == engine.PhysicalStage || !slices.Contains(e.stages, engine.PhysicalStage))
		plan, err := planOf(options)
		switch {
		case err != nil:
			return diag.At(c.whole, diag.Invalid, err)
		case e.format == "json":
			s.show(render.Value(render.Redact(plan.JSON())))
		case e.format == "dot":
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
