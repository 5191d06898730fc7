package flink

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// Exception is a failure in Flink. Its text is that of the root cause.
type Exception struct {
	// Trace is Java's stack trace.
	Trace string
	// status is that of the answer that held it, or 0.
	status int
}

// thrown is one exception of a chain.
type thrown struct{ class, message string }

var (
	traceHeading = regexp.MustCompile(`^(?:Caused by: )?((?:[\w$]+\.)+[A-Z][\w$]*)(?::\s*|$)`)
	// wrappers are the classes whose names add nothing to their messages.
	wrappers = []string{"Exception", "RuntimeException", "IOException", "IllegalArgumentException", "IllegalStateException", "UnsupportedOperationException"}
)

// chain returns the exceptions from the outermost to the root.
func (e Exception) chain() []thrown {
	chain, inMessage := []thrown{{}}, true
	for line := range strings.Lines(e.Trace) {
		line = strings.TrimRight(line, "\r\n")
		heading := traceHeading.FindStringSubmatch(line)
		switch {
		case heading != nil:
			next := thrown{message: line}
			for ; heading != nil; heading = traceHeading.FindStringSubmatch(next.message) { // one may quote its cause
				next = thrown{heading[1], next.message[len(heading[0]):]}
			}
			chain, inMessage = append(chain, next), true
		case strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "End of exception on server side"):
			inMessage = false
		case inMessage:
			chain[len(chain)-1].message += "\n" + line
		}
	}
	return chain
}

func (t thrown) String() string {
	name := t.class[strings.LastIndexAny(t.class, ".$")+1:]
	// Flink goes on with what it would have accepted, at length.
	message, _, _ := strings.Cut(strings.TrimSpace(t.message), "Was expecting one of")
	message = strings.Join(strings.Fields(message), " ")
	if runes := []rune(message); len(runes) > longestCause {
		message = string(runes[:longestCause]) + "…"
	}
	message = strings.TrimSuffix(message, ".")
	if message == "" || strings.HasPrefix(t.class, "java.") && !slices.Contains(wrappers, name) {
		return strings.TrimSuffix(name+": "+message, ": ")
	}
	return message
}

const longestCause = 600

func (e Exception) Error() string {
	chain := e.chain()
	root := chain[len(chain)-1]
	// Java's own exceptions seldom say what was being done.
	if len(chain) > 2 && strings.HasPrefix(root.class, "java.") && !slices.Contains(wrappers, root.class[strings.LastIndexByte(root.class, '.')+1:]) {
		if outer := chain[len(chain)-2]; outer.message != "" && !strings.Contains(outer.message, root.message) && !strings.HasPrefix(outer.class, "org.apache.flink.runtime.") {
			return root.String() + " (" + outer.String() + ")"
		}
	}
	return cmp.Or(root.String(), "it gave no reason")
}

// Failed returns the error of a job that the exception made fail.
func (e Exception) Failed() error { return e.explain("the job failed on Flink") }

func (e Exception) explain(what string) error {
	err := fault(diag.Data, "%s: %w", what, e)
	for _, known := range [][2]string{
		{"Could not find any factory for identifier", "put that connector's or format's jar into the lib folder of Flink's servers"},
		{"Could not find any format factory", "put that format's jar into the lib folder of Flink's servers"},
		{"NoResourceAvailableException", "lower 'parallelism.default', or free or add slots"},
		{"Cannot map checkpoint/savepoint state", "start the job that was saved, or SET 'execution.state-recovery.ignore-unclaimed-state' = 'true'"},
		{"FileNotFoundException", "the path must exist on the cluster's machines"},
	} {
		if strings.Contains(e.Trace, known[0]) {
			return err.Hintf("%s", known[1])
		}
	}
	return err
}

// mentions reports whether err is an exception with one of some texts in its trace.
func mentions(err error, texts ...string) bool {
	e, ok := errors.AsType[Exception](err)
	return ok && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(e.Trace, text) })
}

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[Exception](err)
	return ok && e.status == status
}
