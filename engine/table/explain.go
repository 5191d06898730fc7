package table

import (
	"slices"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// PlanSQL returns a stage of the job that a query, an INSERT, a statement set or
// a CREATE TABLE AS would run.
func (e *Environment) PlanSQL(sql string, options engine.PlanOptions) (*engine.Plan, error) {
	statement, err := syntax.Parse(e.env.Host.Locate(sql))
	if err != nil {
		return nil, err
	}
	return e.planOf(statement, options)
}

func (e *Environment) planOf(statement syntax.Statement, options engine.PlanOptions) (*engine.Plan, error) {
	if create, ok := statement.(*syntax.CreateTable); ok && create.Query == nil {
		return nil, diag.Errorf(statement.Span(), diag.Invalid, "only a statement that runs a query has a plan")
	}
	flows, err := e.flowsOf(statement)
	if err != nil {
		return nil, err
	}
	return e.env.Plan(options, flows...)
}

func (e *Environment) explain(s *syntax.Explain) (*Result, error) {
	asks := func(detail string) bool { return slices.Contains(s.Details, detail) }
	plan, err := e.planOf(s.Statement, engine.PlanOptions{
		Analyze: s.Analyze, Costs: asks("ESTIMATED_COST"), Changes: asks("CHANGELOG_MODE"), Rules: asks("PLAN_ADVICE"),
	})
	if err != nil {
		return nil, err
	}
	if asks("JSON_EXECUTION_PLAN") {
		return e.textResult(s, plan.JSON())
	}
	result, err := e.textResult(s, plan.String())
	if err == nil {
		result.Plan = plan
	}
	return result, err
}
