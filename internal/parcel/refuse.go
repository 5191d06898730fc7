package parcel

import (
	"cmp"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

const module = "github.com/runnel/runnel/"

// verdict is what a struct's type says about its travel.
type verdict struct {
	// what is empty unless it is refused.
	what, hint string
	// shared is set if it is there to be changed, and so is refused only if the sender would look.
	shared   bool
	standard bool
}

func judge(t reflect.Type) verdict {
	const open = "open it in the function's Open hook, and close it in Close"
	pkg := t.PkgPath()
	switch name := strings.TrimPrefix(pkg, module) + "." + t.Name(); {
	case name == "os.File":
		return verdict{what: "an open file", hint: open}
	case name == "net.netFD", name == "database/sql.DB", name == "internal/poll.FD":
		return verdict{what: "a connection", hint: open}
	case name == "engine/internal/flow.Env":
		return verdict{what: "an environment, a stream or a table", hint: "collect what the function needs into a slice or a map, or use a broadcast set"}
	case strings.HasPrefix(name, "interp/internal/gocell/closure."):
		return verdict{what: "the session's input or output", hint: "call fmt.Println or log.Println in the function"}
	case pkg == "sync/atomic", name == "sync.Map", name == "sync.WaitGroup":
		return verdict{what: "a value of type " + gotype.Name(t), hint: "the session would never see it change; count with an accumulator, or remember with keyed state", shared: true}
	}
	first, _, _ := strings.Cut(pkg, "/")
	return verdict{standard: pkg != "" && pkg != "main" && !strings.Contains(first, ".")}
}

// admit is called on the way into a struct.
func (w *Writer) admit(t reflect.Type) {
	v, known := w.verdicts[t]
	if !known {
		v = judge(t)
		w.verdicts[t] = v
	}
	// The counters inside a standard type, as in a sync.Once, are its own affair.
	if v.what != "" && (!v.shared || w.detached && w.standard == 0) {
		w.refuse(v.what, v.hint)
	}
	if v.standard {
		w.standard++
	}
}

func (w *Writer) refuse(what, hint string) {
	subject := "a value of this step holds"
	if w.within.Name != "" {
		subject = "the variable " + w.within.Name + " holds"
	}
	w.err = cmp.Or[error](w.err, diag.Errorf(w.within.Site, diag.Unsupported, "%s %s, which cannot travel to a cluster", subject, what).Hintf("%s", hint))
}

// refuseClosure refuses a compiled function that has captured variables, whose types are not known.
func (w *Writer) refuseClosure(word unsafe.Pointer) {
	if w.cells != nil {
		w.refuse("a function that a compiled package has made", "make it inside your function, or in its Open hook")
		return
	}
	var site diag.Span
	entry := *(*uintptr)(word)
	if file, line := runtime.FuncForPC(entry).FileLine(entry); strings.HasSuffix(file, ".go") && !strings.HasSuffix(functionAt(entry).Name(), "-fm") {
		site = (&diag.Source{Name: file, LinesBefore: line - 1}).Whole()
	}
	w.err = diag.Errorf(site, diag.Unsupported, "this function captures variables or a receiver, and a compiled one that does cannot travel to a cluster").
		Hintf("set job parameters with Config().SetParam and read them from the RuntimeContext, or use package variables")
}
