// Package parcel copies Go values into another process of the same program:
// functions, with the variables that they use, and unexported fields included.
//
// Unlike package govalue, it is exact and knows every type, but what it writes
// can be read only by the same release, so nothing of it is stored.
package parcel

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
)

// Cells is the code that was typed into a session. The IDs that it gives mean
// the same in any process that has compiled the cells that are Needed.
type Cells interface {
	// TypeID reports false for a type that no cell has made.
	TypeID(reflect.Type) (string, bool)
	Type(id string) (reflect.Type, bool)
	// Function takes the content of a func variable. It reports false for a compiled function.
	Function(word unsafe.Pointer) (Function, bool)
	// NewFunction returns a function whose captured variables are still to be set.
	NewFunction(id string) (Function, bool)
	// Used returns the session's variables that the types and functions asked about may
	// read, each only once. Variable finds one by its ID.
	Used() []Variable
	Variable(id string) (reflect.Value, bool)
	// Needed returns the cells behind all that was asked about, in order.
	Needed() []Cell
	// Compile declares what a cell does, and runs none of its statements.
	Compile(Cell) error
}

// Function is a function value that a cell has made.
type Function struct {
	ID       string
	Word     unsafe.Pointer
	Site     diag.Span
	Captured []Variable
	// Changes names a variable outside it that it writes to, if there is one.
	Changes string
}

// Variable is a variable that a function uses at Site. Its Value is addressable.
type Variable struct {
	ID, Name string
	Site     diag.Span
	Value    reflect.Value
}

// Cell is a cell of Go that has run, or is running.
type Cell struct {
	Number int
	Span   diag.Span
	Failed bool
	// Given lists the variables that it uses and no cell declares.
	Given []Given
}

// Given is a variable that the session has declared itself.
type Given struct {
	Number int
	Name   string
	Type   reflect.Type
}

// envelope is a whole parcel.
type envelope struct {
	Sources []diag.Source
	Zone    []byte
	// Cells has a message for each, as it may name the types of those before.
	Cells  [][]byte
	Values []byte
}

// The kinds of entry in Values.
const (
	entryValue = iota
	entryVariable
)

// Packer makes a parcel.
type Packer struct {
	writer *Writer
}

// NewPacker returns a packer. Cells is nil in a compiled program.
func NewPacker(cells Cells) *Packer {
	w := NewWriter(cells)
	w.detached, w.places = true, &Places{}
	return &Packer{writer: w}
}

// Add adds a value as it is now, and the variables that its functions use. If
// something cannot travel, the error is placed where that is used, or else at site.
func (p *Packer) Add(site diag.Span, value any) error {
	w := p.writer
	w.number(entryValue)
	w.Write(value)
	for w.cells != nil && w.err == nil {
		used := w.cells.Used()
		if len(used) == 0 {
			break
		}
		for _, v := range used {
			w.number(entryVariable)
			w.text(v.ID)
			w.variable(v)
		}
	}
	w.refuseOverlaps()
	return diag.At(site, diag.Unsupported, w.err)
}

// Seal returns the parcel, and the places that it names.
func (p *Packer) Seal() ([]byte, *Places, error) {
	e, places := envelope{Values: p.writer.buf, Zone: zoneData(time.Local)}, p.writer.places
	if cells := p.writer.cells; cells != nil {
		w := NewWriter(cells)
		w.places = places
		for _, cell := range cells.Needed() {
			w.Reset()
			if w.Write(cell); w.err != nil {
				return nil, nil, w.err
			}
			e.Cells = append(e.Cells, slices.Clone(w.buf))
		}
	}
	e.Sources = places.excerpts()
	var data bytes.Buffer
	err := cmp.Or(p.writer.err, gob.NewEncoder(&data).Encode(e))
	return data.Bytes(), places, err
}

// Opened is the content of a parcel.
type Opened struct {
	// Values are in the order in which they were added.
	Values []any
	Places *Places
}

// Open compiles a parcel's cells, sets their variables, and returns its values.
// It is for a process that does nothing else: the sender's time zone becomes the local one.
func Open(data []byte, cells Cells) (Opened, error) {
	var e envelope
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&e); err != nil {
		return Opened{}, errDamaged
	}
	r, opened := NewReader(cells), Opened{Places: &Places{}}
	for i := range e.Sources {
		opened.Places.sources = append(opened.Places.sources, &e.Sources[i])
	}
	r.places = opened.Places
	if !bytes.Equal(e.Zone, zoneData(time.Local)) { // any goroutine may be reading it
		time.Local = zoneFrom(string(e.Zone))
	}
	for _, message := range e.Cells {
		r.Reset(message)
		cell, _ := r.Read().(Cell)
		if cells == nil {
			r.fail(errMissing("Go cells"))
		}
		if r.Err() == nil {
			r.fail(cells.Compile(cell))
		}
		if r.Err() != nil {
			return opened, r.Err()
		}
	}
	for r.Reset(e.Values); r.Err() == nil && len(r.in.Data) > 0; {
		if r.number() == entryValue {
			opened.Values = append(opened.Values, r.Read())
		} else if v, ok := cells.Variable(r.text()); ok {
			r.value(v)
		} else {
			r.fail(errMissing("a variable of the session"))
		}
	}
	return opened, r.Err()
}

var errDamaged = diag.Errorf(diag.Span{}, diag.Data, "Go values were damaged on their way")

func errMissing(what string) error {
	return diag.Errorf(diag.Span{}, diag.Invalid, "the worker's program lacks %s", what).
		Hintf("build the binary of 'runnel.cluster.worker' from the same source as the program that submits the job")
}
