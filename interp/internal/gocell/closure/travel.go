package closure

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/parcel"
	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// Journey gathers what some types and functions need in order to travel. Its
// methods are those of parcel.Cells, and must not run while the machine compiles.
type Journey struct {
	m         *Machine
	cells     map[*check.Cell][]parcel.Given
	types     map[*check.Cell]map[types.Type]bool
	functions map[*function]bool
	globals   map[*types.Var]bool
	used      []parcel.Variable
}

// NewJourney returns a journey that needs nothing yet.
func (m *Machine) NewJourney() *Journey {
	return &Journey{
		m: m, cells: map[*check.Cell][]parcel.Given{},
		types: map[*check.Cell]map[types.Type]bool{}, functions: map[*function]bool{}, globals: map[*types.Var]bool{},
	}
}

// TypeID implements parcel.Cells.
func (j *Journey) TypeID(rt reflect.Type) (string, bool) {
	made, ok := j.m.history.forms[rt]
	if ok {
		j.needMaker(made.cell)
		j.reachType(made.t, made.cell)
	}
	return made.id, ok
}

// Type implements parcel.Cells.
func (j *Journey) Type(id string) (reflect.Type, bool) {
	rt, ok := j.m.history.formsByID[id]
	return rt, ok
}

// Function implements parcel.Cells.
func (j *Journey) Function(word unsafe.Pointer) (parcel.Function, bool) {
	cl := closureOf(word)
	if cl == nil {
		return j.replacement(word)
	}
	j.needMaker(cl.fn.origin.cell)
	j.reach(cl.fn)
	described := cl.describe()
	described.Changes = cl.writes(map[any]bool{}, false)
	return described, true
}

// replacement finds a function such as fmt.Println, of which each machine has its own.
func (j *Journey) replacement(word unsafe.Pointer) (parcel.Function, bool) {
	for name, fn := range j.m.overrides {
		if _, ofSession := j.m.options.Overrides[name]; funcWord(fn) == word && !ofSession {
			return parcel.Function{ID: name, Word: word}, true
		}
	}
	return parcel.Function{}, false
}

// NewFunction implements parcel.Cells.
func (j *Journey) NewFunction(id string) (parcel.Function, bool) {
	if replaced, ok := j.m.overrides[id]; ok {
		return parcel.Function{ID: id, Word: funcWord(replaced)}, true
	}
	fn := j.m.history.functions[id].Value()
	if fn == nil {
		return parcel.Function{}, false
	}
	captured := make([]unsafe.Pointer, len(fn.origin.captured))
	for i, v := range fn.origin.captured {
		captured[i] = reflect.New(v.rt).UnsafePointer()
	}
	return newClosure(fn, captured).describe(), true
}

func (cl *closure) describe() parcel.Function {
	described := parcel.Function{ID: cl.fn.identity(), Word: cl.word(), Site: *cmp.Or(cl.fn.site, &diag.Span{})}
	for i, v := range cl.fn.origin.captured {
		v.at = cl.captured[i]
		described.Captured = append(described.Captured, v.describe())
	}
	return described
}

func (v usedVariable) describe() parcel.Variable {
	described := parcel.Variable{Site: v.site, Value: reflect.NewAt(v.rt, v.at).Elem()}
	if v.v != nil {
		described.Name = v.v.Name()
	}
	return described
}

func (j *Journey) reach(fn *function) {
	if j.functions[fn] {
		return
	}
	j.functions[fn] = true
	for _, global := range fn.origin.globals {
		if !j.globals[global.v] {
			used := global.describe()
			used.ID = j.m.history.objectID(global.v)
			j.globals[global.v], j.used = true, append(j.used, used)
			j.need(j.m.history.cellAt(global.v.Pos()))
		}
	}
	for _, call := range fn.effects.calls {
		j.reach(call.fn)
	}
	for t := range fn.origin.mentions {
		j.reachType(t, fn.origin.cell)
	}
}

// reachType follows the methods of a type that a cell has used.
func (j *Journey) reachType(t types.Type, user *check.Cell) {
	if j.types[user] == nil {
		j.types[user] = map[types.Type]bool{}
	}
	check.Walk(t, j.types[user], func(part types.Type) {
		if named, ok := part.(*types.Named); ok {
			for _, method := range j.m.history.methods[named.Origin()] {
				if replaced := method.origin.replaced; replaced == 0 || user == nil || replaced > 2*user.Number {
					j.reach(method)
				}
			}
		}
	})
}

// Used implements parcel.Cells.
func (j *Journey) Used() []parcel.Variable {
	used := j.used
	j.used = nil
	return used
}

// Variable implements parcel.Cells.
func (j *Journey) Variable(id string) (held reflect.Value, ok bool) {
	for v := range j.m.globals {
		if j.m.history.objectID(v) == id {
			u := j.m.newUnit()
			err := u.build(func() { held = u.Variable(v).Elem() })
			return held, err == nil
		}
	}
	return held, false
}

// needMaker takes the cell that made something. If none did, any later one may use it.
func (j *Journey) needMaker(cell *check.Cell) {
	for _, other := range j.m.history.cells {
		if cell == nil || other == cell {
			j.need(other)
		}
	}
}

func (j *Journey) need(cell *check.Cell) {
	if _, known := j.cells[cell]; known || cell == nil {
		return
	}
	j.cells[cell] = nil
	for _, obj := range cell.Info.Uses {
		j.need(j.m.history.cellAt(obj.Pos()))
		v, _ := obj.(*types.Var)
		if given, ok := j.m.history.given[v]; ok && !slices.ContainsFunc(j.cells[cell], func(g parcel.Given) bool { return g.Number == given.number }) {
			j.cells[cell] = append(j.cells[cell], parcel.Given{Number: given.number, Name: v.Name(), Type: given.rt})
			j.needType(v.Type())
		}
	}
}

func (j *Journey) needType(t types.Type) {
	check.Walk(t, map[types.Type]bool{}, func(part types.Type) {
		if named, ok := part.(*types.Named); ok {
			j.need(j.m.history.cellAt(named.Obj().Pos()))
		}
	})
}

// Needed implements parcel.Cells.
func (j *Journey) Needed() (needed []parcel.Cell) {
	h := j.m.history
	isNeeded := func(t *types.Named) bool {
		_, known := j.cells[h.cellAt(t.Obj().Pos())]
		return known
	}
	// Methods and dot imports have effects that no use of a name shows.
	for before := 0; len(j.cells) > before; {
		before = len(j.cells)
		for _, cell := range h.cells {
			if cell.HasDotImport() || slices.ContainsFunc(cell.Extended, isNeeded) {
				j.need(cell)
			}
		}
	}
	for _, cell := range h.cells {
		if given, known := j.cells[cell]; known {
			needed = append(needed, parcel.Cell{Number: cell.Number, Span: cell.Span, Failed: h.failed[cell], Given: given})
		}
	}
	return needed
}
