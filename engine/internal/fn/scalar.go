// Package fn holds the built-in scalar functions, operators and casts. Each is
// one entry that feeds type checking, execution, help and completion.
package fn

import (
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Scalar is a function that gives one value for each row.
type Scalar struct {
	// Name is in upper case. An operator has the name that the parser gives it.
	Name    string
	Aliases []string
	// Usage shows how it is written, such as "LPAD(text, length, padding)".
	Usage   string
	Doc     string
	Example Example
	// Bind checks one call and chooses how to compute it.
	Bind func(*Call) (Binding, error)
}

// Example is an expression and the text of its value.
type Example struct{ SQL, Want string }

// Call is what is known of a call before any row is read.
type Call struct {
	Name string
	Span diag.Span
	Args []Arg
	// Zone is the session's time zone, in which TIMESTAMP_LTZ is seen.
	Zone *time.Location
}

// Arg is an argument of a call: a value, or a keyword such as YEAR or BOTH.
type Arg struct {
	Span diag.Span
	Type types.Type
	// Constant holds the value at position 0 if all rows have the same.
	Constant *batch.Vector
	Symbol   string
}

// Binding says how to compute a call.
type Binding struct {
	// Params holds the type to which each argument is cast first. Keywords
	// have no entry, here or among the kernel's arguments.
	Params []types.Type
	Result types.Type
	// NewKernel returns a kernel for use by one goroutine.
	NewKernel func() Kernel
	// SeesNulls is false for the usual function, which is NULL if an argument
	// is. Its kernel is then not given those rows.
	SeesNulls bool
	// Volatile marks a result that depends on more than the arguments.
	Volatile bool
	// MayFail marks a kernel that some values make fail, so that the planner
	// never runs it on rows that the query would have kept from it.
	MayFail bool
	// Serial marks kernels that share something, so that only one may run.
	Serial bool
	// Go is what the user registered, or nil for a built-in function.
	Go any
}

// Kernel computes out at each of in.Rows, and touches no other position. It is
// given an out that is long enough and not NULL at those rows. The caller adds
// the call's place to an error.
type Kernel func(in *Input, out *batch.Vector) error

// Input is what a kernel reads.
type Input struct {
	Args []*batch.Vector
	Rows []int32
	// Marks is the batch's watermark at each position, or empty.
	Marks []int64
	Clock clock.Clock
}
