package interp

import (
	"context"
	"errors"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/interp/internal/export"
)

// entry is a statement that has run, as %export needs it.
type entry struct {
	statement
	export.Statement
	// cell tells the statements of one cell from those of the next. Text is the
	// statement with the comments and %% lines before it.
	cell *diag.Source
	text string
	// ofInit is set for a statement of the init script.
	ofInit bool
	// work holds the jobs that it has started and the queries that it has read.
	work []host.Frozen
	jobs []*engine.Job
	// previews counts the results that it has shown, and recorded those that are in
	// work: a display may read one again.
	previews, recorded int
}

// noteWork gives the running statement a query that it reads, or a job that it starts.
func (s *Session) noteWork(work host.Frozen, reads bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.current.entry
	switch {
	case e == nil || e.language == command || reads && e.language == sqlCode && !isQuery(e.span.Text()):
	case reads && e.previews > 0 && e.recorded == e.previews:
	default:
		e.work, e.recorded = append(e.work, work), e.previews
	}
}

// amend changes the entry of the running statement, if there is one.
func (s *Session) amend(change func(*entry)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current.entry != nil {
		change(s.current.entry)
	}
}

// keep puts an entry into the journal, unless it has failed. To stop an endless job is no failure.
func (w *workspace) keep(e *entry, err error) {
	if e.Ran = e.work != nil; err == nil || e.Ran && errors.Is(err, context.Canceled) && (e.Go != nil || e.language == sqlCode) {
		w.journal = append(w.journal, e)
	}
}
