package closure

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unsafe"
	"weak"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// history gives types, functions and variables IDs. They follow from the text and
// the numbers of cells, so that a machine which compiles only some gives the same.
type history struct {
	cells  []*check.Cell
	failed map[*check.Cell]bool
	// compiling is nil between cells.
	compiling *check.Cell
	// extended holds the moment at which the methods of each type last changed.
	extended map[*types.Named]int
	given    map[*types.Var]givenVariable

	forms     map[reflect.Type]form
	formsByID map[string]reflect.Type
	// functions holds those that can be values. It must not keep their variables alive.
	functions map[string]weak.Pointer[function]
	// methods holds the code that an interface may lead to.
	methods map[*types.Named][]*function
}

// givenVariable is one that no cell declares.
type givenVariable struct {
	number int
	rt     reflect.Type
}

// form is a run-time type that a cell has made.
type form struct {
	id   string
	t    types.Type
	cell *check.Cell // nil if it was made between cells
}

// origin is what a function needs in order to be made again elsewhere.
type origin struct {
	// path tells it from the others that were compiled with cell.
	path  string
	cell  *check.Cell
	inner int // the functions made within it so far
	// captured lists the variables of its closures, and globals the session's that it uses.
	captured, globals []usedVariable
	// replaced is the moment from which new code no longer reaches a method, or 0.
	replaced int
	mentions map[types.Type]bool
}

type usedVariable struct {
	v    *types.Var // nil for a bound receiver
	rt   reflect.Type
	site diag.Span
	// at is set for a variable of the session.
	at unsafe.Pointer
}

func newHistory() *history {
	return &history{
		failed: map[*check.Cell]bool{}, extended: map[*types.Named]int{}, given: map[*types.Var]givenVariable{},
		forms: map[reflect.Type]form{}, formsByID: map[string]reflect.Type{},
		functions: map[string]weak.Pointer[function]{}, methods: map[*types.Named][]*function{},
	}
}

func (h *history) begin(cell *check.Cell) {
	h.cells, h.compiling = append(h.cells, cell), cell
	for _, t := range cell.Extended {
		h.extend(t, 2*cell.Number)
	}
}

func (h *history) abandon(cell *check.Cell) {
	h.failed[cell] = true
	for _, t := range cell.Extended {
		h.extend(t, 2*cell.Number+1)
	}
}

// extend takes a moment: twice the number of a cell as it compiles, and one more as it fails.
func (h *history) extend(t *types.Named, moment int) {
	h.extended[t] = moment
	for _, method := range h.methods[t] {
		method.origin.replaced = cmp.Or(method.origin.replaced, moment)
	}
}

// cellAt returns the cell that a position lies in, or nil.
func (h *history) cellAt(pos token.Pos) *check.Cell {
	if at, found := slices.BinarySearchFunc(h.cells, pos, (*check.Cell).Compare); found {
		return h.cells[at]
	}
	return nil
}

func (h *history) objectID(obj types.Object) string {
	if v, ok := obj.(*types.Var); ok && h.given[v].rt != nil {
		return fmt.Sprint("given ", h.given[v].number)
	}
	if cell := h.cellAt(obj.Pos()); cell != nil {
		return fmt.Sprint(cell.Number, "+", cell.SpanOf(obj.Pos(), obj.Pos()).Start)
	}
	return types.ObjectString(obj, nil)
}

// typeID tells apart the declarations of one name, and the forms of one declaration.
func (h *history) typeID(t types.Type) string {
	var declarations []string
	extended := 0
	check.Walk(t, map[types.Type]bool{}, func(part types.Type) {
		if named, ok := part.(*types.Named); ok && check.InCell(named.Obj()) {
			declarations, extended = append(declarations, h.objectID(named.Obj())), max(extended, h.extended[named.Origin()])
		}
	})
	return fmt.Sprint(types.TypeString(t, nil), " ", types.TypeString(t.Underlying(), nil), " ", strings.Join(declarations, ","), " ", extended)
}

// addForm leaves out the types that any program can put together.
func (h *history) addForm(t types.Type, rt reflect.Type) {
	switch t := t.(type) {
	case *types.Named:
		if isCompiled(t) {
			return
		}
	case *types.Struct, *types.Interface:
		if rt == reflect.TypeFor[any]() || rt == reflect.TypeFor[struct{}]() || rt.Name() != "" {
			return
		}
	default:
		return
	}
	id := h.typeID(t)
	h.forms[rt], h.formsByID[id] = form{id, t, h.compiling}, rt
}

func (h *history) instancePath(obj *types.Func, args []types.Type) string {
	path := []string{h.objectID(obj)}
	for _, arg := range args {
		path = append(path, h.typeID(arg))
	}
	return strings.Join(path, ";")
}

func (fn *function) identity() string {
	if fn.origin.cell == nil {
		return fn.origin.path
	}
	return fmt.Sprint(fn.origin.cell.Number, " ", fn.origin.path)
}

// addValue notes that a function may become a value.
func (h *history) addValue(fn *function) { h.functions[fn.identity()] = weak.Make(fn) }

// pathWithin returns the path of the next function that is made within fn.
func (fn *function) pathWithin() string {
	fn.origin.inner++
	return fmt.Sprint(fn.origin.path, ".", fn.origin.inner)
}

// noteGlobal records a use of a variable of the session.
func (c *compiler) noteGlobal(v *types.Var, found value, at unsafe.Pointer) {
	for in := c; in != nil; in = in.parent {
		if o := &in.fn.origin; !slices.ContainsFunc(o.globals, func(known usedVariable) bool { return known.v == v }) {
			o.globals = append(o.globals, usedVariable{v, found.rt, c.at, at})
		}
	}
}

// noteType records a type whose methods the function may reach through an interface.
func (c *compiler) noteType(t types.Type) {
	if _, basic := t.(*types.Basic); basic || t == nil {
		return
	}
	for in := c; in != nil && !in.fn.origin.mentions[t]; in = in.parent {
		if in.fn.origin.mentions == nil {
			in.fn.origin.mentions = map[types.Type]bool{}
		}
		in.fn.origin.mentions[t] = true
	}
}
