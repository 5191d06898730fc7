// Package diag holds errors that name their place, cause and next step.
package diag

import (
	"errors"
	"fmt"
)

// Code is the kind of a mistake.
type Code string

// The kinds of mistake.
const (
	Syntax      Code = "syntax"
	UnknownName Code = "unknown-name" // no such table, column, function or option
	Type        Code = "type"         // a value or function of the wrong type or shape
	Invalid     Code = "invalid"      // well-formed, but breaks a rule
	Unsupported Code = "unsupported"  // valid in Flink or Go, but runnel lacks it
	Data        Code = "data"         // a record or value that cannot be read or computed
	IO          Code = "io"
	Panic       Code = "panic"    // the user's Go code panicked
	Internal    Code = "internal" // a bug in runnel
)

// Error is a mistake that the user can mend.
type Error struct {
	Span    Span
	Code    Code
	Message string
	// Hint is the next step, if there is an obvious one.
	Hint string

	cause error
}

// Errorf returns an error at span. A %w verb records the cause.
func Errorf(span Span, code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Span: span, Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Hintf sets the next step and returns e.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Suggest hints at the candidate nearest to a misspelt or shortened name, if one is near.
// Otherwise it leaves the hint alone.
func (e *Error) Suggest(name string, candidates []string) *Error {
	near, ok := Nearest(name, candidates)
	if !ok {
		near, ok = wholeOrPart(name, candidates)
	}
	if ok {
		return e.Hintf("did you mean %q?", near)
	}
	return e
}

func (e *Error) Error() string {
	text := e.Message
	if e.Span.Known() {
		text = e.Span.String() + ": " + text
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

func (e *Error) Unwrap() error { return e.cause }

// At gives err a place and a code, unless it has them already. It lets a
// caller that knows the place adopt the error of one that does not.
func At(span Span, code Code, err error) error {
	if err == nil {
		return nil
	}
	known, ok := errors.AsType[*Error](err)
	if !ok {
		return Errorf(span, code, "%w", err)
	}
	if known.Span.Known() {
		return err
	}
	placed := *known
	placed.Span = span
	return &placed
}
