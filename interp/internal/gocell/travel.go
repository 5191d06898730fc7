package gocell

import (
	"reflect"
	"unsafe"

	"github.com/runnel/runnel/internal/parcel"
	"github.com/runnel/runnel/interp/internal/gocell/closure"
	"github.com/runnel/runnel/interp/internal/gocell/script"
)

// Cells returns the interpreter's code, for one parcel to take from or add to.
func (in *Interpreter) Cells() parcel.Cells {
	in.lock()
	defer in.mu.Unlock()
	return &cells{in: in, journey: in.machine.NewJourney(), given: map[int]bool{}}
}

// cells guards a journey with the interpreter's lock.
type cells struct {
	in      *Interpreter
	journey *closure.Journey
	given   map[int]bool
	// scripts keeps alive the functions of statements that never run.
	scripts []*script.Script
}

func locked[In, Out any](c *cells, find func(In) (Out, bool), in In) (Out, bool) {
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	return find(in)
}

func (c *cells) TypeID(t reflect.Type) (string, bool)     { return locked(c, c.journey.TypeID, t) }
func (c *cells) Type(id string) (reflect.Type, bool)      { return locked(c, c.journey.Type, id) }
func (c *cells) Variable(id string) (reflect.Value, bool) { return locked(c, c.journey.Variable, id) }

func (c *cells) Function(word unsafe.Pointer) (parcel.Function, bool) {
	return locked(c, c.journey.Function, word)
}

func (c *cells) NewFunction(id string) (parcel.Function, bool) {
	return locked(c, c.journey.NewFunction, id)
}

func (c *cells) Used() []parcel.Variable { return c.journey.Used() }

func (c *cells) Needed() []parcel.Cell {
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	return c.journey.Needed()
}

func (c *cells) Compile(sent parcel.Cell) error {
	in := c.in
	for _, v := range sent.Given {
		if !c.given[v.Number] {
			c.given[v.Number] = true
			in.scope.Insert(in.machine.Define(in.scope.Package(), v.Number, v.Name, reflect.Zero(v.Type).Interface()))
		}
	}
	in.compiled = sent.Number - 1
	cell, compiled, err := in.compile(sent.Span)
	switch c.scripts, in.running = append(c.scripts, compiled), nil; {
	case err != nil && !sent.Failed:
		return err
	case err != nil:
	case sent.Failed:
		in.abandon(cell)
	default:
		cell.Commit()
	}
	return nil
}
