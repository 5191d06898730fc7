// Package gocell runs cells of Go in a live session.
package gocell

import (
	"io"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// Options configure an Interpreter.
type Options struct {
	// Stdout and Stderr take what cells print. Goroutines may write to them at
	// any time, but one at a time.
	Stdout, Stderr io.Writer
	Stdin          io.Reader
	// Variables are declared before the first cell.
	Variables []Variable
	// Overrides maps "import/path.Func" to a replacement of the same signature.
	Overrides map[string]any
	// BeforeCall runs just before a cell calls a function or method of the
	// engine, once receiver and arguments are evaluated. The span runs from the
	// function's name to the closing parenthesis. Calls made by other
	// goroutines, or by functions that the engine calls, are not reported.
	BeforeCall func(site diag.Span)
	// AfterCall gets each result of such a call, unless .Err() follows the call.
	// An error ends the cell, and recover cannot catch it.
	AfterCall func(result any) error
}

// Variable is a predeclared variable, of the dynamic type of its value.
type Variable struct {
	Name  string
	Value any
}

// Result is what a cell leaves to be shown.
type Result struct {
	// Values are those of a final expression statement. A call that prints has
	// none.
	Values []Value
	// Notes tell of earlier declarations that the cell has left out of date, and of likely slips.
	Notes []string
	// Cell is the code, which is set for a cell that was interrupted too.
	Cell *check.Cell
}

// Value is a value with its static type, as the user would write it.
type Value struct {
	Value any
	Type  string
}

// Binding is a variable of the session.
type Binding struct {
	Name  string
	Type  string
	Value any
}

// Completion is a name that could be typed at the cursor.
type Completion struct {
	Text string
	// Kind is "variable", "constant", "function", "type", "package", "field",
	// "method" or "keyword".
	Kind string
	// Detail is the type or signature, or a package's import path.
	Detail string
}
