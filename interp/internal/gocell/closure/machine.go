// Package closure compiles typed syntax trees to trees of Go closures.
//
// Values are laid out as compiled Go lays them out, in types that package rtype
// makes, so they pass to compiled code, to yaegi and back without conversion.
//
// An expression compiles to some statements, which make its calls and receives
// in order, and a value, which reads variables when it is asked for. That is the
// order of evaluation that the Go compiler picks where the language leaves it open.
//
// Some functions that make closures are marked noinline, because Go inlines
// nothing into a closure whose maker has itself been inlined.
package closure

import (
	"errors"
	"go/ast"
	"go/types"
	"io"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// Options are the surroundings of compiled cells.
type Options struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Overrides replaces compiled functions, by "import/path.Func".
	Overrides  map[string]any
	BeforeCall func(site diag.Span)
	AfterCall  func(result any) error
}

// Machine holds the variables, code and types of a session. It compiles one
// cell at a time, but what it has compiled may run on any goroutine at any time.
type Machine struct {
	options   Options
	types     *typeMap
	console   *console
	overrides map[string]any
	globals   map[*types.Var]unsafe.Pointer
	// pinned holds the variables that declared functions use. Any cell may have
	// to compile those again.
	pinned  map[*types.Var]bool
	bodies  map[*types.Func]body
	history *history
	// concurrent is set once cell code may run on several goroutines at once.
	concurrent atomic.Bool
}

// body is the code of a declared function.
type body struct {
	decl      *ast.FuncDecl
	signature *types.Signature
	source    source
}

// source is the origin of some syntax.
type source struct {
	info *types.Info
	cell *check.Cell // nil for the library's generic functions
}

// NewMachine returns a machine without variables.
func NewMachine(options Options) *Machine {
	m := &Machine{
		options: options,
		history: newHistory(),
		console: newConsole(options),
		globals: map[*types.Var]unsafe.Pointer{},
		pinned:  map[*types.Var]bool{},
		bodies:  map[*types.Func]body{},
	}
	m.types, m.overrides = &typeMap{history: m.history}, m.replacements()
	return m
}

// Define makes a variable that holds value. Its number tells it from others of its name.
func (m *Machine) Define(pkg *types.Package, number int, name string, value any) *types.Var {
	held := reflect.ValueOf(&value).Elem()
	t := types.Universe.Lookup("any").Type()
	if value != nil {
		if known, ok := m.types.lookup(reflect.TypeOf(value)); ok {
			t, held = known, held.Elem()
		}
	}
	storage := reflect.New(held.Type())
	storage.Elem().Set(held)
	v := types.NewVar(0, pkg, name, t)
	m.globals[v], m.history.given[v] = storage.UnsafePointer(), givenVariable{number, held.Type()}
	return v
}

var errNoValue = errors.New("not a variable or constant")

// Value returns what a variable or constant of the session holds.
func (m *Machine) Value(obj types.Object) (any, error) {
	u := m.newUnit()
	var held reflect.Value
	err := u.build(func() {
		switch obj := obj.(type) {
		case *types.Var:
			held = u.Variable(obj).Elem()
		case *types.Const:
			held = constantValue(obj.Val(), u.Type(obj.Type()))
		default:
			u.fail(errNoValue)
		}
	})
	if err != nil {
		return nil, err
	}
	return held.Interface(), nil
}

// Collect frees the variables that are no longer current, unless code uses them.
func (m *Machine) Collect(current func(*types.Var) bool) {
	for v := range m.globals {
		if !m.pinned[v] && !current(v) {
			delete(m.globals, v)
		}
	}
}

// Abandon forgets a cell that has failed.
func (m *Machine) Abandon(cell *check.Cell) {
	m.history.abandon(cell)
	m.types.renew(cell.Extended)
	for _, fn := range cell.Funcs {
		delete(m.bodies, fn.Object)
	}
	for _, v := range cell.Globals {
		delete(m.pinned, v)
	}
}

// Compile compiles a cell's declarations, and calls statements to have the
// pieces of its statements compiled.
func (m *Machine) Compile(cell *check.Cell, statements func(*Unit)) error {
	if err := rtype.Verify(); err != nil {
		return diag.Errorf(cell.Span, diag.Unsupported, "Go cells are not supported: %w", err).Hintf("build runnel with Go 1.26")
	}
	u := m.newUnit()
	u.source = source{cell.Info, cell}
	m.history.begin(cell)
	defer func() { m.history.compiling = nil }()
	m.types.renew(cell.Extended)
	for _, fn := range cell.Funcs {
		m.bodies[fn.Object] = body{fn.Decl, fn.Signature, u.source}
	}
	err := u.build(func() {
		for _, v := range cell.Globals {
			u.Variable(v)
		}
		for _, fn := range cell.Funcs {
			m.pinUses(fn.Decl, cell.Info)
			if fn.Signature.TypeParams().Len()+fn.Signature.RecvTypeParams().Len() == 0 {
				u.declared(fn.Object, fn.Object.Signature(), nil)
			}
		}
		statements(u)
	})
	return diag.At(cell.Span, diag.Internal, err)
}

func (m *Machine) pinUses(decl *ast.FuncDecl, info *types.Info) {
	for node := range ast.Preorder(decl) {
		if name, ok := node.(*ast.Ident); ok {
			if v, ok := info.Uses[name].(*types.Var); ok && m.globals[v] != nil {
				m.pinned[v] = true
			}
		}
	}
}
