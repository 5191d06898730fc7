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
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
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
	s.jobs.add(jobEntry{name: shorten(render.Redact(from.span.Text()), 50), job: live.Job(), live: live})
	s.show(render.Note(s.jobs.describe(live.Job())))
	return nil
}

// shorten puts text on one line of at most limit characters.
func shorten(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

func (s *Session) listJobs(ctx context.Context, _ call) error {
	var rows [][]string
	for _, entry := range s.jobs.all() {
		p := entry.job.Progress()
		rows = append(rows, []string{
			strconv.Itoa(entry.id), entry.name, entry.state(), render.Duration(p.Elapsed),
			rowCount(p.RowsRead), rowCount(p.RowsWritten), entry.job.ClusterID(),
		})
	}
	rows = append(rows, s.otherJobs(ctx)...)
	headings := []string{"id", "job", "state", "time", "read", "written", "id on Flink"}
	if last := len(headings) - 1; !slices.ContainsFunc(rows, func(row []string) bool { return row[last] != "" }) {
		headings = headings[:last]
		for i := range rows {
			rows[i] = rows[i][:last]
		}
	}
	s.showListing(headings, rows, "no job has run yet")
	for _, entry := range s.jobs.all() {
		if entry.state() == "failed" && entry.job.ClusterID() != "" {
			_, err := entry.job.Wait()
			s.show(render.Note(render.Redact(fmt.Sprintf("job %d: %v", entry.id, err))))
		}
	}
	return ctx.Err()
}

// rowCount is empty for a number that the cluster does not tell.
func rowCount(n int64) string {
	if n < 0 {
		return ""
	}
	return render.Count(n, "row")
}

// clusterIDLength tells Flink's id of a job from the session's.
const clusterIDLength = 32

func (s *Session) findJob(ctx context.Context, c call) (jobEntry, error) {
	if len(c.argument.Text()) == clusterIDLength {
		return s.attach(ctx, c.argument)
	}
	id, err := strconv.Atoi(c.argument.Text())
	if err != nil {
		return jobEntry{}, c.wrongUsage()
	}
	for _, entry := range s.jobs.all() {
		if entry.id == id {
			return entry, nil
		}
	}
	return jobEntry{}, diag.Errorf(c.argument, diag.UnknownName, "no job %d", id).Hintf("%%jobs lists them")
}

func (s *Session) cancelJob(ctx context.Context, c call) error {
	entry, err := s.findJob(ctx, c)
	if err != nil {
		return err
	}
	running := !hasEnded(entry.job)
	entry.job.Cancel()
	select {
	case <-entry.job.Done():
		if s.show(render.Note(s.jobs.describe(entry.job))); running && entry.state() == "failed" {
			_, err := entry.job.Wait() // on a cluster it may not have been stopped
			return err
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Session) watchJob(ctx context.Context, c call) error {
	entry, err := s.findJob(ctx, c)
	if err != nil {
		return err
	}
	view := render.View{Done: entry.job.Done(), Draw: func(int) render.Output { return entry.status() }}
	if entry.live != nil {
		view = entry.live.View()
	}
	if err := s.options.Display.Watch(ctx, view); err != nil || entry.state() != "failed" {
		return err
	}
	_, err = entry.job.Wait()
	return err
}

func (e jobEntry) status() render.Footer {
	p := e.job.Progress()
	status := render.Footer{fmt.Sprint("job ", e.id, " ", e.state())}
	if p.RowsRead >= 0 {
		status = append(status, rowCount(p.RowsRead)+" read")
	}
	if p.RowsWritten >= 0 {
		status = append(status, rowCount(p.RowsWritten)+" written")
	}
	return append(append(status, e.job.Mode(), render.Duration(p.Elapsed)), e.job.Notes()...)
}
