package gocell

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/closure"
	"github.com/runnel/runnel/interp/internal/gocell/script"
)

// Interpreter holds the names that cells have declared. It runs one cell at a
// time. Its other methods may be called at any time, also from the hooks.
type Interpreter struct {
	options Options
	calls   *callWatcher

	mu      sync.Mutex // not held while a cell runs
	scope   *check.Scope
	machine *closure.Machine // nil until it is needed
	// undeclared holds the variables that no cell has needed yet. Declaring one
	// loads the package of its type.
	undeclared []Variable
	scopes     []*gotype.Scope // of the cells that have run
	running    *check.Cell     // or nil
	// compiled numbers the cells, and defined the variables that no cell declares.
	compiled, defined int
}

// New returns an interpreter. It loads nothing until the first cell.
func New(options Options) *Interpreter {
	calls := &callWatcher{options: options, dropping: map[callEnd]bool{}}
	return &Interpreter{options: options, calls: calls, scope: check.NewScope(), undeclared: options.Variables}
}

// lock takes the interpreter's lock and makes it ready for use.
func (in *Interpreter) lock() {
	in.mu.Lock()
	if o := in.options; in.machine == nil {
		in.machine = closure.NewMachine(closure.Options{
			Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr,
			Overrides: o.Overrides, BeforeCall: in.calls.before, AfterCall: in.calls.after,
		})
	}
	for _, v := range in.undeclared {
		in.defined++
		in.scope.Insert(in.machine.Define(in.scope.Package(), in.defined, v.Name, v.Value))
	}
	in.undeclared = nil
}

// Run runs a cell. Its errors are of type *diag.Error, except that it returns
// the error of ctx if that is cancelled. A cell that fails declares nothing.
func (in *Interpreter) Run(ctx context.Context, span diag.Span) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	cell, compiled, err := in.compile(span)
	if err != nil {
		return Result{}, err
	}
	scope, err := guard(ctx, compiled.Run)
	exited := errors.Is(err, closure.ErrExit)

	in.lock()
	defer in.mu.Unlock()
	in.scopes, in.running = append(in.scopes, scope), nil
	defer in.machine.Collect(func(v *types.Var) bool { return in.scope.Lookup(v.Name()) == v })
	if err != nil && !exited {
		in.abandon(cell)
		if ctx.Err() != nil {
			return Result{Cell: cell}, ctx.Err()
		}
		return Result{}, diag.At(span, diag.Panic, err)
	}
	result := Result{Notes: append(cell.Commit(), printedPlans(cell)...), Cell: cell}
	for _, value := range compiled.Results {
		if !exited {
			result.Values = append(result.Values, Value{value.Pointer.Elem().Interface(), check.TypeString(value.Type)})
		}
	}
	return result, nil
}

func (in *Interpreter) compile(span diag.Span) (*check.Cell, *script.Script, error) {
	in.lock()
	defer in.mu.Unlock()
	cell, err := in.scope.Check(span)
	if err != nil {
		return nil, nil, err
	}
	in.compiled++
	cell.Number = in.compiled
	in.calls.add(cell)
	compiled, err := script.Compile(in.machine, cell)
	if err != nil {
		in.abandon(cell)
		return nil, nil, err
	}
	in.running = cell
	return cell, compiled, nil
}

func (in *Interpreter) abandon(cell *check.Cell) {
	cell.Abandon()
	in.machine.Abandon(cell)
}

// Close ends the goroutines that cells have left running, at their next call,
// turn of a loop, sleep or channel operation in cell code.
func (in *Interpreter) Close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, scope := range in.scopes {
		scope.Kill(context.Canceled)
	}
	in.scopes = nil
}

// Variable returns the value of a variable or constant. While a cell runs, that
// is the one which the name means at its call of the engine. For a local one,
// which cannot be reached, the value is an error.
func (in *Interpreter) Variable(name string) (any, bool) {
	in.lock()
	defer in.mu.Unlock()
	obj := in.scope.Lookup(name)
	if in.running != nil {
		switch own, local := in.running.DeclaredAt(name, in.calls.site()); {
		case local:
			return diag.Errorf(diag.Span{}, diag.Unsupported, "%s is a local variable, and SQL sees only those at the top level", name).
				Hintf("assign it to one that is declared there"), true
		case own != nil:
			obj = own
		}
	}
	value, err := in.machine.Value(obj)
	return value, err == nil
}

// Variables lists the session's variables by name.
func (in *Interpreter) Variables() (bindings []Binding) {
	in.lock()
	defer in.mu.Unlock()
	for _, name := range in.scope.Names() {
		if v, ok := in.scope.Lookup(name).(*types.Var); ok {
			value, _ := in.machine.Value(v) // a value that cannot be had is listed as nil
			bindings = append(bindings, Binding{name, check.TypeString(v.Type()), value})
		}
	}
	return bindings
}

// Define declares a variable of the value's type, or of type any if cells cannot
// name that.
func (in *Interpreter) Define(name string, value any) error {
	if !token.IsIdentifier(name) || name == "_" {
		return diag.Errorf(diag.Span{}, diag.Invalid, "%q cannot be the name of a Go variable", name).
			Hintf("use letters, digits and underscores, and no keyword")
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.undeclared = append(slices.Clip(in.undeclared), Variable{name, value})
	return nil
}
