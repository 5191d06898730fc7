package flink

import (
	"bytes"
	"context"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/diag"
)

// JobManager is a client of a cluster's REST API.
type JobManager struct{ *client }

// IsFull reports whether the JobManager says that it has no free slot.
func (m *JobManager) IsFull(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	found, err := m.probe(ctx)
	return err == nil && !found.IsGateway && found.FreeSlots == 0
}

// Run starts a program's job under an id, through the JobManager.
func (c *Cluster) Run(ctx context.Context, id string, p Program) error {
	m := c.JobManager
	if err := m.expect(ctx, false); err != nil {
		return err
	}
	jar, err := p.Jar(!IsLoopback(m.url))
	if err != nil {
		return err
	}
	var stored string
	err = m.retry(ctx, IsLost, func() error {
		stored, err = m.upload(ctx, "runnel-"+id+".jar", jar)
		return err
	})
	if err != nil {
		return err
	}
	defer m.tidy(ctx, stored) // the job has its own copy
	request := map[string]any{"entryClass": p.EntryClass, "jobId": id, "flinkConfiguration": with(p.Config, jobIDKey, id)}
	return c.submitOnce(ctx, id, func(ctx context.Context) error { return m.call(ctx, http.MethodPost, stored+"/run", request, nil) })
}

// upload returns the path of the jar's resource.
func (m *JobManager) upload(ctx context.Context, name string, jar []byte) (string, error) {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_, _ = form.CreateFormFile("jarfile", name) // a buffer takes all
	head := frame.Len()
	_ = form.Close()
	body := io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), bytes.NewReader(jar), bytes.NewReader(frame.Bytes()[head:]))

	const slowestBytesPerSecond = 100_000
	ctx, cancel := context.WithTimeoutCause(ctx, m.patience+time.Duration(len(jar)/slowestBytesPerSecond)*time.Second, errSilent)
	defer cancel()
	var answer struct{ Filename string }
	err := m.send(ctx, http.MethodPost, "/jars/upload", form.FormDataContentType(), body, &answer)
	if hasStatus(err, http.StatusNotFound) {
		return "", fault(diag.IO, "%s takes no jars", m).Hintf("it must be that of a session cluster, with web.submit.enable: true")
	}
	return "/jars/" + url.PathEscape(path.Base(strings.ReplaceAll(answer.Filename, `\`, "/"))), err
}

// listedJob is how the JobManager tells of a job. A list has only the first fields.
type listedJob struct {
	ID          string `json:"jid"`
	Name, State string
	Started     int64 `json:"start-time"`
	Duration    int64
	Type        string `json:"job-type"`
	Vertices    []struct {
		ID, Name, Status string
		Parallelism      int
		Metrics          struct {
			In  int64 `json:"read-records"`
			Out int64 `json:"write-records"`
		}
	}
	Plan struct {
		Nodes []struct {
			ID, Description string
			Inputs          []Input
		}
	}
}

func (j listedJob) status() Status {
	s := Status{ID: j.ID, Name: j.Name, State: j.State, Started: time.UnixMilli(j.Started), Batch: j.Type == "BATCH", RowsRead: Uncounted, RowsWritten: Uncounted}
	s.Took = time.Duration(j.Duration) * time.Millisecond
	for _, v := range j.Vertices {
		task := Task{ID: v.ID, Name: v.Name, State: v.Status, Parallelism: v.Parallelism, RowsIn: v.Metrics.In, RowsOut: v.Metrics.Out}
		for _, node := range j.Plan.Nodes {
			if node.ID == v.ID {
				task.Description, task.Inputs = node.Description, node.Inputs
			}
		}
		s.Tasks = append(s.Tasks, task)
	}
	return s
}

// Jobs implements control.
func (m *JobManager) Jobs(ctx context.Context) ([]Status, error) {
	var answer struct{ Jobs []listedJob }
	err := m.call(ctx, http.MethodGet, "/jobs/overview", nil, &answer)
	jobs := make([]Status, len(answer.Jobs))
	for i, job := range answer.Jobs {
		jobs[i] = job.status()
	}
	return jobs, err
}

// Look implements control.
func (m *JobManager) Look(ctx context.Context, id string) (Status, error) {
	var job listedJob
	err := m.call(ctx, http.MethodGet, "/jobs/"+id, nil, &job)
	if hasStatus(err, http.StatusNotFound) {
		err = ErrNoJob
	} else if hasStatus(err, http.StatusInternalServerError) { // as when it is too busy to ask its own parts
		err = m.lostTo(err)
	}
	return job.status(), err
}

func (m *JobManager) cancel(ctx context.Context, id string) error {
	return m.insist(ctx, http.MethodPatch, "/jobs/"+id+"?mode=cancel", nil, nil)
}

func (m *JobManager) savepoint(ctx context.Context, id, folder string, stop bool) (string, error) {
	trigger := NewID() // with which the request may be repeated
	action, folderKey, request := "/savepoints", "target-directory", map[string]any{"triggerId": trigger}
	if stop {
		action, folderKey, request["drain"] = "/stop", "targetDirectory", false
	}
	if folder != "" {
		request[folderKey] = folder
	}
	err := m.insist(ctx, http.MethodPost, "/jobs/"+id+action, request, nil)
	for err == nil {
		var answer struct {
			Operation *struct {
				Location string
				Cause    *struct {
					Trace string `json:"stack-trace"`
				} `json:"failure-cause"`
			}
		}
		switch err = m.insist(ctx, http.MethodGet, "/jobs/"+id+"/savepoints/"+trigger, nil, &answer); {
		case err != nil:
		case answer.Operation == nil:
			err = Sleep(ctx, 100*time.Millisecond)
		case answer.Operation.Cause != nil:
			err = Exception{Trace: answer.Operation.Cause.Trace}.explain("the savepoint failed")
		default:
			return answer.Operation.Location, nil
		}
	}
	return "", err
}
