package gofn

import (
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// maxRecordText bounds how much of a record an error shows.
const maxRecordText = 200

// Show writes a record for an error message or a sample.
func Show(record any) string {
	text := []rune(gotype.Sprint(record))
	if len(text) > maxRecordText {
		text = append(text[:maxRecordText], '…')
	}
	if _, isText := record.(string); isText {
		return `"` + string(text) + `"`
	}
	return string(text)
}

// Failure reports an error that a step's function returned for an input.
func Failure(site diag.Span, step, input string, err error) error {
	return diag.Errorf(site, diag.Data, "%s failed on %s: %w", step, input, err)
}

// Panic reports the value that a step's function panicked with, on an input.
// It points into the function if that was typed into a cell.
func Panic(site diag.Span, step, input string, value any) error {
	if placed, ok := value.(interface {
		PanicSpan() diag.Span
		PanicValue() any
	}); ok {
		if value = placed.PanicValue(); placed.PanicSpan().Known() {
			site = placed.PanicSpan()
		}
	}
	return diag.Errorf(site, diag.Panic, "%s panicked on %s: %s", step, input, gotype.Sprint(value)).
		Hintf("handle this input in the function, or filter it out before")
}
