package diag

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Bug reports a panic of runnel's own, or another state that should be
// impossible. Called while the panic unwinds, it names the line at fault, which
// is all that a report needs of the stack.
func Bug(value any) *Error {
	return Errorf(Span{}, Internal, "internal error: %v%s", value, panicSite()).
		Hintf("this is a bug in runnel; please report it with the statement that caused it")
}

func panicSite() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	unwinding := false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if unwinding && !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(" (%s:%d)", path.Base(frame.File), frame.Line)
		}
		unwinding = unwinding || frame.Function == "runtime.gopanic"
	}
	return ""
}
