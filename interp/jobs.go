package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
)

const (
	// backgroundRows is how many rows of a background query are kept.
	backgroundRows = 10_000
	// endedJobsKept bounds the list, and the rows that old queries hold.
	endedJobsKept = 50
)

// jobList numbers the session's jobs, and keeps the progress of the newest on
// display while its statement runs.
type jobList struct {
	mu      sync.Mutex
	entries []jobEntry
	lastID  int
	untrack func() // nil if no progress is on display
}

type jobEntry struct {
	id   int
	name string
	job  *engine.Job
	live *render.Live // set for a background query
	// async is set if no statement waits for the job, or gets its error.
	async bool
}

func hasEnded(job *engine.Job) bool {
	select {
	case <-job.Done():
		return true
	default:
		return false
	}
}

func (l *jobList) add(entry jobEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID++
	entry.id = l.lastID
	l.entries = slices.DeleteFunc(append(l.entries, entry), func(e jobEntry) bool {
		return e.id <= l.lastID-endedJobsKept && hasEnded(e.job)
	})
}

// started returns how many jobs there have been.
func (l *jobList) started() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastID
}

func (l *jobList) all() []jobEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

func (l *jobList) completions() []Completion {
	var ids []Completion
	for _, entry := range l.all() {
		ids = append(ids, Completion{Text: strconv.Itoa(entry.id), Kind: "job", Detail: entry.name})
	}
	return ids
}

func (l *jobList) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
}

func (l *jobList) waitAll() {
	for _, entry := range l.all() {
		<-entry.job.Done()
	}
}

func (l *jobList) describe(job *engine.Job) string {
	for _, entry := range l.all() {
		switch {
		case entry.job != job:
		case hasEnded(job):
			return fmt.Sprintf("job %d: %s", entry.id, entry.state())
		case job.ClusterID() != "":
			return fmt.Sprintf("job %d is running on Flink as %s: %%watch %[1]d follows it, %%cancel %[1]d stops it", entry.id, job.ClusterID())
		default:
			return fmt.Sprintf("job %d is running: %%watch %[1]d follows it, %%cancel %[1]d stops it", entry.id)
		}
	}
	return job.Name()
}

func (e jobEntry) state() string {
	if !hasEnded(e.job) {
		return "running"
	}
	switch _, err := e.job.Wait(); {
	case err == nil:
		return "finished"
	case errors.Is(err, context.Canceled) || errors.Is(err, host.ErrCancelledElsewhere):
		return "cancelled"
	default:
		return "failed"
	}
}

func (s *Session) jobStarted(job *engine.Job) {
	current := s.activity()
	s.amend(func(e *entry) { e.jobs = append(e.jobs, job) })
	s.jobs.add(jobEntry{name: job.Name(), job: job, async: current.async})
	if current.run != nil && !current.async {
		s.jobs.track(current.ctx, job, s.options.Display)
	}
}

func (l *jobList) track(ctx context.Context, job *engine.Job, display Display) {
	ctx, cancel := context.WithCancel(ctx)
	var shown sync.WaitGroup
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.untrack != nil {
		l.untrack()
	}
	shown.Go(func() { display.Progress(ctx, job) })
	shown.Go(func() {
		select {
		case <-job.Done():
			cancel()
		case <-ctx.Done():
		}
	})
	l.untrack = func() {
		cancel()
		shown.Wait()
	}
}

func (l *jobList) stopTracking() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.untrack != nil {
		l.untrack()
		l.untrack = nil
	}
}

// Wait waits for the jobs that write to sinks in the background, as a script
// must before it ends, and returns the error of the first that failed.
func (s *Session) Wait(ctx context.Context) error {
	for _, entry := range s.jobs.all() {
		if !entry.async {
			continue
		}
		select {
		case <-entry.job.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
		if _, err := entry.job.Wait(); err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
	}
	return nil
}

func (s *Session) followInBackground(q render.Query, from statement) error {
	live, err := render.Follow(s.ctx, q, backgroundRows)
	if err != nil {
		return err
	}
	s.jobs.add(jobEntry{name: oneLine(render.Redact(from.span.Text()), 50), job: live.Job(), live: live})
	s.show(render.Note(s.jobs.describe(live.Job())))
	return nil
}

// oneLine puts text on one line of at most limit characters.
func oneLine(text string, limit int) string {
	return insight.Shorten(strings.Join(strings.Fields(text), " "), limit)
}
