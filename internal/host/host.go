// Package host is what an environment knows of the program around it. A
// compiled program gets the defaults; a session supplies its own.
package host

import (
	"context"
	"io"
	"os"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/parcel"
)

// Host is the program that uses an environment.
type Host struct {
	// Context ends all of the environment's jobs.
	Context context.Context
	// Foreground returns a context that ends the jobs for which the caller waits.
	Foreground func() context.Context
	// Output is where print sinks write.
	Output io.Writer
	// Site returns the place of the user's call that is being served.
	Site func() diag.Span
	// Variable returns the value of ${name} in SQL.
	Variable func(name string) (any, bool)
	// Cell returns the run of a cell that is under way, or nil outside a session.
	Cell func() *Cell
	// IsExploring reports whether further queries are likely, for which to keep what this one reads.
	IsExploring func() bool
	// JobStarted is given the internal form of each job that writes to sinks.
	JobStarted func(job any)
	// DryRun, if set, is given the plan of each job, which then does not run.
	DryRun func(*diagram.Plan)
	// Inspect is set by the environment. It takes a stream, a data set or a table.
	Inspect func(dataflow any) insight.Subject
	// Cells returns the session's Go code, and is nil in a compiled program. NewCells
	// is set if a worker can compile such code, which then prints to output.
	Cells    func() parcel.Cells
	NewCells func(output io.Writer) parcel.Cells
	// Starting, if set, is given each job that writes to sinks, and Reading each query
	// whose rows are read, before it starts.
	Starting, Reading func(Frozen)
	// Executing, if set, is given the runs of cells whose sinks an Execute takes.
	Executing func([]*Cell)
	// Exporter is set by the environment.
	Exporter Exporter
	// Config is the internal form of a configuration to share, or nil.
	Config any
	// Follows is that of one whose cluster a new configuration starts with, or nil.
	Follows any
	// Warn, if set, shows a warning about a job that is starting. Otherwise it is among the job's notes.
	Warn func(string)
	// Cluster is set by the environment.
	Cluster Cluster
}

// Frozen is the internal form of a query or a job, with the settings that it had.
type Frozen interface {
	// MayRead reports whether it could read what an earlier job has written.
	MayRead(earlier Frozen) bool
}

// Exporter tells a session what it needs of an environment to export its work.
type Exporter interface {
	// Settings returns the keys that were set, and the job parameters.
	Settings() (values, params map[string]string)
	// Pending returns the job that Execute would start, and the runs that added its sinks.
	Pending() (Frozen, []*Cell)
	// FlinkSQL returns one script, and how it may behave differently on Flink.
	FlinkSQL(work ...Frozen) (script string, notes []string, err error)
}

// Cell is one run of a cell.
type Cell struct {
	// Superseded is set when the cell fails or runs again. The sinks that this
	// run left pending are then void.
	Superseded atomic.Bool
	// AddedSink is set once the run has left a sink pending.
	AddedSink atomic.Bool
}

// Option changes a host.
type Option struct{ change func(*Host) }

// With returns the option that makes a change.
func With(change func(*Host)) Option { return Option{change} }

// New returns the host of a compiled program, with options applied.
func New(options ...Option) *Host {
	h := &Host{
		Context:     context.Background(),
		Foreground:  context.Background,
		Output:      os.Stdout,
		Site:        caller,
		Variable:    func(string) (any, bool) { return nil, false },
		Cell:        func() *Cell { return nil },
		IsExploring: func() bool { return false },
		JobStarted:  func(any) {},
	}
	for _, option := range options {
		if option.change != nil {
			option.change(h)
		}
	}
	return h
}

// Locate returns the place of a text that the user passed, such as a query:
// within the call if it stands there literally, and otherwise on its own.
func (h *Host) Locate(text string) diag.Span {
	site := h.Site()
	if at := strings.Index(site.Text(), text); at >= 0 && site.Known() {
		return site.Slice(at, at+len(text))
	}
	return (&diag.Source{Name: "SQL", Text: text}).Whole()
}

const enginePackages = "github.com/runnel/runnel/engine"

// caller finds the innermost call from outside the engine.
func caller() diag.Span {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		isOurs := strings.HasPrefix(frame.Function, enginePackages) || strings.Contains(frame.Function, "runnel/internal/host.")
		if !isOurs || strings.HasSuffix(frame.File, "_test.go") {
			return (&diag.Source{Name: frame.File, LinesBefore: frame.Line - 1}).Whole()
		}
	}
	return diag.Span{}
}

// Waiting returns the context under which to wait for a server on the caller's
// behalf: that of the foreground if it can be interrupted, or else Context.
func (h *Host) Waiting() context.Context {
	if ctx := h.Foreground(); ctx != nil && ctx.Done() != nil && ctx.Err() == nil {
		return ctx
	}
	return h.Context
}
