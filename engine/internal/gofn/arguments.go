package gofn

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// signature is the SQL side of a table or aggregate function.
type signature struct {
	name   string
	params []mapping
	result mapping
}

func newSignature(name string, params []reflect.Type, result reflect.Type, zone *time.Location) (signature, error) {
	s := signature{name: name}
	for _, t := range append(slices.Clip(params), result) {
		mapped, ok := mapper{zone: zone}.of(t)
		if !ok {
			return s, diag.Errorf(diag.Span{}, diag.Type, "function %s uses %s, which SQL has no type for", name, gotype.Name(t)).
				Hintf("use %s", supportedTypes)
		}
		s.params = append(s.params, mapped)
	}
	s.params, s.result = s.params[:len(params)], s.params[len(params)]
	return s, nil
}

// sqlParams returns the types to which arguments are cast.
func (s signature) sqlParams() []types.Type {
	list := make([]types.Type, len(s.params))
	for i, param := range s.params {
		list[i] = param.sql.Optional()
	}
	return list
}

func (s signature) usage() string {
	names := make([]string, len(s.params))
	for i, param := range s.params {
		names[i] = param.sql.String()
	}
	return s.name + "(" + strings.Join(names, ", ") + ")"
}

// load reads a row into a call's arguments. It reports false for a NULL that
// its parameter cannot hold.
func (s signature) load(from []*batch.Vector, i int, to []reflect.Value) (bool, error) {
	for c, arg := range from {
		if arg.IsNull(i) && !takesNull(to[c].Type()) {
			return false, nil
		}
	}
	for c, arg := range from {
		if err := s.params[c].load(arg, i, to[c]); err != nil {
			return false, err
		}
	}
	return true, nil
}

// withSlots gives each of a caller's arguments a variable to be loaded into.
func withSlots(c *Caller) *Caller {
	for i, t := range c.f.params {
		c.args[i] = newSlot(t).Value
	}
	return c
}
