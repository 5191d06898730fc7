package local

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
)

// identify names a step if it remembers something. A step without a UID goes by
// what it does, so it keeps its state when other steps are added or changed. The
// two phases of one step share a name.
func (j *Job) identify(step *physical.Step) string {
	id := step.Tuning.UID
	switch op := step.Node.Op.(type) {
	case *plan.Scan:
		id = cmp.Or(id, "Scan "+op.Table)
	case *plan.Sink:
		id = cmp.Or(id, "Sink "+op.Table)
	default:
		if step.Phase == physical.Global {
			return j.stages[step.Inputs[0].From][0].id
		}
		if len(j.stages[step][0].state) == 0 {
			return ""
		}
		id = cmp.Or(id, strings.TrimSpace(op.Name()+" "+step.Detail()))
	}
	if j.named[id]++; j.named[id] > 1 {
		return fmt.Sprint(id, " #", j.named[id])
	}
	return id
}

// goTypes returns the types that the stage's state may hold in interfaces.
func (s *stage) goTypes() *govalue.Types {
	if s.values != nil {
		return s.values
	}
	known := append(logic.StateTypes(), task.StateTypes()...)
	for _, f := range s.step.Node.Funcs() {
		known = append(known, f.Types()...)
	}
	for _, n := range append([]*plan.Node{s.step.Node}, s.step.Node.Inputs...) {
		known = appendGoTypes(known, n.Fields())
	}
	for _, table := range s.state {
		known = appendGoTypes(known, table.Columns)
	}
	s.values = govalue.NewTypes(known...)
	return s.values
}

func appendGoTypes(list []reflect.Type, fields []types.Field) []reflect.Type {
	for _, field := range fields {
		list = appendGoTypes(append(list, field.Type.Go), field.Type.Fields)
	}
	return list
}
