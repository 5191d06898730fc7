package interp

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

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
	if len(c.text("ID")) == clusterIDLength {
		return s.attach(ctx, c.operands["ID"])
	}
	id, err := strconv.Atoi(c.text("ID"))
	if err != nil {
		return jobEntry{}, diag.Errorf(c.operands["ID"], diag.Invalid, "%q is no id of a job", c.text("ID")).Hintf("%%jobs lists them")
	}
	for _, entry := range s.jobs.all() {
		if entry.id == id {
			return entry, nil
		}
	}
	return jobEntry{}, diag.Errorf(c.operands["ID"], diag.UnknownName, "no job %d", id).Hintf("%%jobs lists them")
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
	return append(append(status, e.job.Mode(), render.Duration(p.Elapsed)), render.StatusOf(e.job).Notes...)
}

// tellOfInterrupted says how far the jobs after a number had come, and how they can go on.
func (s *Session) tellOfInterrupted(after int) {
	for _, entry := range s.jobs.all() {
		if entry.id <= after || entry.state() != "cancelled" {
			continue
		}
		s.show(entry.status())
		if entry.job.LastCheckpoint().Number > 0 {
			s.show(render.Note(s.howToResume()))
		}
	}
}

func (s *Session) howToResume() string {
	from, _ := s.config.Get("execution.state-recovery.path") // both are known keys
	folder, _ := s.config.Get("execution.checkpointing.dir")
	switch {
	case from != "":
		return "run it again, and it goes on from its last checkpoint"
	case folder != "":
		return "to go on from its last checkpoint, run it again after " + recoverySetting(folder)
	default:
		return "its checkpoints are gone; to keep them, SET 'execution.checkpointing.dir' first"
	}
}
