package operator

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

func newForRecords(step *physical.Step, env *Env) Operator {
	switch op := step.Node.Op.(type) {
	case *plan.SideOutput:
		return &pass{env: env}
	case *plan.Build:
		return &build{env: env, site: step.Node.Span, spec: op, out: newBatch(step.Columns)}
	case *plan.Interpret:
		return newInterpret(step, op, env)
	case *plan.Process:
		return newProcess(step, op, env)
	case *plan.Stamp:
		return newStamp(step, op, env)
	case *plan.Extract:
		return newExtract(step, op, env)
	default:
		panic(fmt.Sprintf("operator: none for %T", op))
	}
}
