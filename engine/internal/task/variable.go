package task

import (
	"fmt"
	"reflect"
)

// variable is a data set that every subtask has whole.
type variable struct {
	records []any
	// typed is the slice that the last Load made. Functions share it, as
	// copying a set for each record would take quadratic time.
	typed reflect.Value `state:"-"`
}

// AddToVariable adds records to a broadcast variable.
func (c *Context) AddToVariable(name string, records ...any) {
	v, ok := c.shared["set "+name].(*variable)
	if !ok {
		v = &variable{}
		c.shared["set "+name] = v
	}
	v.records = append(v.records, records...)
}

// LoadVariable sets the slice that a pointer leads to.
func (c *Context) LoadVariable(name string, pointer any) {
	v, known := c.shared["set "+name].(*variable)
	to, ok := c.target(pointer, name)
	switch {
	case !known:
		c.Fail(fmt.Sprintf("follow the step with WithBroadcastSet(set, %q)", name), "the step has no broadcast variable %q", name)
	case !ok:
	case v.typed.IsValid() && v.typed.Type() == to.Type():
		to.Set(v.typed)
	default:
		c.loadSlice(pointer, name, len(v.records), func(i int) *any { return &v.records[i] })
		v.typed = reflect.ValueOf(to.Interface())
	}
}
