// Package interp is the live session behind every front end: it runs cells of
// Go, SQL and % commands against one set of environments.
package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/parcel"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp/internal/export"
	"github.com/runnel/runnel/interp/internal/gocell"
)

// Options configure a session. By default it uses the standard streams, and writes
// its results to Stdout as text.
type Options struct {
	Display Display
	// Stdout and Stderr take what cells print, and Printed what print sinks do.
	// Jobs and goroutines may write to them at any time.
	Stdout, Stderr, Printed io.Writer
	Stdin                   io.Reader
	// Configure applies the user's settings, at the start and after %reset.
	Configure func(*engine.Config) error
	// Init is the path of a script that runs after that, or empty.
	Init string
	// DryRun shows the plan of each job instead of running it.
	DryRun bool
	// PlansAsRows shows an EXPLAIN as a table of one value, as Flink does.
	PlansAsRows bool
	// ShortValues shows only the start of a huge Go value.
	ShortValues bool
}

// Cell is a piece of input.
type Cell struct {
	// Name is how errors refer to it. The default is "cell N".
	Name string
	Text string
	// ID identifies a notebook's cell. When it runs again, the sinks that it had
	// left pending are dropped.
	ID string
	// OnlySQL takes all that is no command for SQL, unless %%go says otherwise.
	OnlySQL bool
	// Unrecorded keeps the cell out of the history and its numbering.
	Unrecorded bool
	// Last says that no cell will follow, so that its last query keeps nothing for another.
	Last bool
}

// Session runs one cell at a time.
type Session struct {
	options Options
	jobs    jobList
	ui      webUI
	history []string
	runs    map[string][]*host.Cell // by Cell.ID
	loading int                     // the depth of %load
	// initializing is set while the init script runs.
	initializing bool
	attempt      *attempt // at a lesson's exercise, or nil

	*workspace

	mu      sync.Mutex
	current activity // guarded by mu, since users' goroutines may ask for it
}

// workspace is what %reset replaces.
type workspace struct {
	config *engine.Config
	env    *stream.Environment
	benv   *dataset.Environment
	tenv   *table.Environment
	golang *gocell.Interpreter
	// host is that of env, and walk the last %step or nil.
	host *host.Host
	walk *insight.Walk
	// previewed is the last result shown, which %check takes for the answer.
	previewed engine.Dataflow
	// hosts holds those of env and benv, journal what has run, and setup the settings before that.
	hosts   []*host.Host
	journal []*entry
	setup   export.Setup
	// initialized is set once the init script has run.
	initialized bool
	// ctx ends everything that runs in the workspace.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// activity is the statement that is running.
type activity struct {
	ctx  context.Context
	run  *host.Cell
	site diag.Span
	// entry is what will be kept of the statement.
	entry *entry
	// async is set if the call at site does not wait for the job that it starts.
	async bool
	// isLast is set for a query that ends the session.
	isLast bool
}

// New returns a session. It is cheap: Go support loads at the first Go cell.
func New(options Options) (*Session, error) {
	s := &Session{options: options.withDefaults(), runs: map[string][]*host.Cell{}, current: activity{ctx: context.Background()}}
	return s, s.openWorkspace()
}

func (s *Session) openWorkspace() error {
	w := &workspace{config: engine.NewConfig()}
	w.ctx, w.cancel = context.WithCancelCause(context.Background())
	// An environment that a cell makes for itself belongs to the session too, and a default one starts with its cluster.
	following := []engine.Option{host.With(func(h *host.Host) {
		if w.host != nil {
			h.Follows = w.host.Config
		}
	})}
	newStream := func(options ...engine.Option) *stream.Environment {
		return stream.NewEnvironment(slices.Concat(s.hostOptions(w), following, options)...)
	}
	newLocal := func(parallelism int, options ...engine.Option) *stream.Environment {
		return stream.NewLocalEnvironment(parallelism, append(s.hostOptions(w), options...)...)
	}
	newBatch := func(options ...engine.Option) *dataset.Environment {
		return dataset.NewEnvironment(slices.Concat(s.hostOptions(w), following, options)...)
	}
	newRemote := func(url string, options ...engine.Option) *stream.Environment {
		return stream.NewRemoteEnvironment(url, append(s.hostOptions(w), options...)...)
	}
	newRemoteBatch := func(url string, options ...engine.Option) *dataset.Environment {
		return dataset.NewRemoteEnvironment(url, append(s.hostOptions(w), options...)...)
	}
	w.env, w.benv = newStream(engine.WithConfig(w.config)), newBatch(engine.WithConfig(w.config))
	w.tenv = table.NewEnvironment(w.env)
	w.golang = gocell.New(gocell.Options{
		Stdout: s.options.Stdout, Stderr: s.options.Stderr, Stdin: s.options.Stdin,
		Variables: []gocell.Variable{{Name: "env", Value: w.env}, {Name: "benv", Value: w.benv}, {Name: "tenv", Value: w.tenv}},
		Overrides: map[string]any{
			enginePackage + "/stream.NewEnvironment": newStream, enginePackage + "/stream.NewLocalEnvironment": newLocal,
			enginePackage + "/dataset.NewEnvironment":      newBatch,
			enginePackage + "/stream.NewRemoteEnvironment": newRemote, enginePackage + "/dataset.NewRemoteEnvironment": newRemoteBatch,
		},
		BeforeCall: s.announce, AfterCall: mistakeIn,
	})
	if s.workspace = w; s.options.Configure == nil {
		return nil
	}
	err := s.options.Configure(w.config)
	w.setup = s.currentSetup()
	return err
}

func (s *Session) hostOptions(w *workspace) []engine.Option {
	return []engine.Option{
		engine.WithContext(w.ctx), engine.WithOutput(s.options.Printed), engine.WithJobListener(s.jobStarted),
		host.With(func(h *host.Host) {
			if w.host = cmp.Or(w.host, h); len(w.hosts) < 2 {
				w.hosts = append(w.hosts, h)
			}
			h.Starting = func(job host.Frozen) { s.noteWork(job, false) }
			h.Reading = func(query host.Frozen) { s.noteWork(query, true) }
			h.Executing = func(runs []*host.Cell) { s.amend(func(e *entry) { e.Executed = append(e.Executed, runs...) }) }
			h.Foreground = func() context.Context { return s.activity().ctx }
			h.Site = func() diag.Span { return s.activity().site }
			h.Cell = func() *host.Cell { return s.activity().run }
			h.IsExploring = func() bool { return !s.activity().isLast }
			h.Variable = func(name string) (any, bool) { return w.golang.Variable(name) }
			h.Cells = func() parcel.Cells { return w.golang.Cells() }
			h.Warn = func(warning string) { s.show(render.Problem{Err: errors.New(warning), Warning: true}) }
			if s.options.DryRun {
				h.DryRun = func(plan *engine.Plan) { s.show(render.Diagram{Plan: plan}) }
			}
		}),
	}
}

func (s *Session) activity() activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// announce tells the environments where the next call on them was written.
func (s *Session) announce(site diag.Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current.site = site
	s.current.async = strings.HasPrefix(site.Text(), "ExecuteAsync") || strings.HasPrefix(site.Text(), "ExecuteSQLAsync")
}

// Close stops every job and goroutine of the session, and waits for the jobs.
// Those that write to sinks on a cluster go on there.
func (s *Session) Close() {
	s.cancel(host.ErrLeft)
	s.ui.stop()
	s.golang.Close()
	s.jobs.waitAll()
	s.tellOfJobsLeft()
}

// Run runs a cell's statements, one each time the loop asks, and yields the
// outcome of each. Cancelling ctx interrupts the one that is running.
func (s *Session) Run(ctx context.Context, cell Cell) iter.Seq[error] {
	return func(yield func(error) bool) {
		if err := s.Init(ctx); err != nil {
			s.show(render.Problem{Err: err, Warning: true})
		}
		if cell.Text = asTyped(cell.Text, cell.OnlySQL); !cell.Unrecorded {
			s.history = append(s.history, cell.Text)
		}
		if cell.Name == "" {
			cell.Name = fmt.Sprint("cell ", len(s.history))
		}
		for _, earlier := range s.runs[cell.ID] {
			earlier.Superseded.Store(true)
		}
		delete(s.runs, cell.ID)
		s.runStatements(ctx, cell, yield)
	}
}

func (s *Session) runStatements(ctx context.Context, cell Cell, yield func(error) bool) {
	statements, waiting := split(&diag.Source{Name: cell.Name, Text: cell.Text}, cell.OnlySQL)
	var done int             // the length of the text whose statements have run
	var background diag.Span // a %%bg whose statements have started no job yet
	for i, next := range statements {
		next.endsSession = cell.Last && i == len(statements)-1
		run := &host.Cell{}
		if cell.ID != "" {
			s.runs[cell.ID] = append(s.runs[cell.ID], run)
		}
		next.background = cmp.Or(next.background, background)
		jobs := s.jobs.started()
		e, w := &entry{statement: next, cell: next.span.Source, text: cell.Text[done:next.span.End], ofInit: s.initializing}, s.workspace
		e.Statement, done = export.Statement{Span: next.span, Name: next.bindTo.Text(), Background: next.background.Known(), Run: run}, next.span.End
		err := s.runStatement(ctx, e)
		w.keep(e, err)
		if !yield(err) || ctx.Err() != nil || errors.Is(err, ErrExit) {
			return
		}
		if background = next.background; err != nil || s.jobs.started() > jobs || s.options.DryRun {
			background = diag.Span{}
		}
	}
	if unused := cmp.Or(background, waiting); unused.Known() {
		s.show(render.Problem{Err: unusedDirective(unused), Warning: true})
	}
}

func unusedDirective(line diag.Span) error {
	switch line.Text() {
	case "%%bg":
		return diag.Errorf(line, diag.Invalid, "nothing ran in the background").Hintf("put a query, an INSERT or an Execute after it")
	case "%%go", "%%sql":
		return diag.Errorf(line, diag.Invalid, "no code follows %s", line.Text())
	default:
		return diag.Errorf(line, diag.Invalid, "%s was not defined", line.Text()).Hintf("put a query after it")
	}
}

func (s *Session) runStatement(ctx context.Context, e *entry) (err error) {
	next, run, earlierJobs := e.statement, e.Run, s.jobs.started()
	s.mu.Lock()
	outer := s.current
	s.current = activity{ctx: ctx, run: run, site: next.span, entry: e, async: next.background.Known(), isLast: next.endsSession && next.language == sqlCode}
	s.mu.Unlock()
	defer func() {
		if value := recover(); value != nil {
			err = diag.At(next.span, diag.Internal, diag.Bug(value))
		}
		// A failed statement leaves no sink behind to surprise the next Execute.
		if s.jobs.stopTracking(); err != nil {
			run.Superseded.Store(true)
		}
		if errors.Is(err, context.Canceled) && next.language != command {
			s.tellOfInterrupted(earlierJobs)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.current = outer
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	switch next.language {
	case sqlCode:
		return s.runSQL(ctx, next)
	case command:
		return s.runCommand(ctx, next)
	default:
		return s.runGo(ctx, next)
	}
}

// show first clears away any progress, which would be drawn over the output.
func (s *Session) show(output render.Output) {
	s.jobs.stopTracking()
	s.options.Display.Show(output)
}
