package operator

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

func newForRecords(step *physical.Step, env *Env) Operator {
	switch op := step.Node.Op.(type) {
	case *plan.Box:
		return &box{env: env, out: newBatch(step.Columns)}
	case *plan.Apply:
		return newApply(step, op, env)
	case *plan.Extract:
		return newExtract(step, op, env)
	case *plan.Reduce:
		return newReduce(step, op, env)
	default:
		panic(fmt.Sprintf("operator: none for %T", op))
	}
}
