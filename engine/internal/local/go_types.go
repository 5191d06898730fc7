package local

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
)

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
