package flink

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/runnel/runnel/internal/diag"
)

// Gateway is a client of a SQL gateway. Each job has a session of its own, with
// its own definitions, so nothing is lost when the gateway forgets an idle one.
type Gateway struct {
	*client

	mu sync.Mutex
	// asking is the session for questions about jobs, or nil.
	asking *session
	// insert waits for its job's end, if only so its failure can be learnt.
	insert *operation
}

func (g *Gateway) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.asking != nil {
		g.asking.close()
	}
	if g.insert != nil {
		g.insert.close()
	}
	g.asking, g.insert = nil, nil
	g.http.CloseIdleConnections()
}

func mayPass(err error) bool { return IsLost(err) || isExpired(err) }

// prepare returns a session in which the setup has run. As that starts no job, it
// is done again in a new session after a fault.
func (g *Gateway) prepare(ctx context.Context, statements Statements) (s *session, err error) {
	err = g.retry(ctx, mayPass, func() error {
		if s, err = g.openSession(ctx); err != nil {
			return err
		}
		for _, statement := range statements.Setup {
			if _, err = s.run(ctx, statement, statements.Config); err != nil {
				s.close()
				return err
			}
		}
		return nil
	})
	return s, err
}

// Insert starts the job of statements that write to sinks under an id, through the gateway.
func (c *Cluster) Insert(ctx context.Context, id string, statements Statements) error {
	g := c.Gateway
	if err := g.expect(ctx, true); err != nil {
		return err
	}
	config := with(statements.Config, jobIDKey, id)
	if config["table.dml-sync"] = "true"; c.JobManager != nil {
		config["table.dml-sync"] = "false"
		if err := c.JobManager.expect(ctx, false); err != nil {
			return err
		}
	}
	return c.submitOnce(ctx, id, func(lasting context.Context) error {
		s, err := g.prepare(ctx, statements)
		if err != nil {
			return err
		}
		o, err := s.post(lasting, statements.Main, config)
		if err == nil && c.JobManager == nil {
			return g.awaitJob(lasting, id, o)
		}
		if err == nil {
			_, err = o.await(lasting, false)
		}
		s.close()
		return err
	})
}

// awaitJob waits until the job of an INSERT that waits for its end is there.
func (g *Gateway) awaitJob(ctx context.Context, id string, insert *operation) error {
	g.mu.Lock()
	if g.insert != nil {
		g.insert.close()
	}
	g.insert = insert
	g.mu.Unlock()
	for {
		if _, ready, err := insert.fetch(ctx); ready || err != nil {
			return err
		}
		if _, err := g.Look(ctx, id); !errors.Is(err, ErrNoJob) && !IsLost(err) {
			return err
		}
		if err := Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

// Rows are those of a running query.
type Rows struct {
	cluster *Cluster
	id      string
	query   *operation
	// ended is set after the last row, and flowing after the first or an error.
	ended, flowing bool
}

// Query starts the job of a SELECT under an id.
func (c *Cluster) Query(ctx context.Context, id string, statements Statements) (*Rows, error) {
	g := c.Gateway
	if err := g.expect(ctx, true); err != nil {
		return nil, err
	}
	r := &Rows{cluster: c, id: id}
	var s *session
	// Only a session that had expired is sure not to have run the statement.
	err := g.retry(ctx, isExpired, func() (err error) {
		if s, err = g.prepare(ctx, statements); err == nil {
			if r.query, err = s.post(context.WithoutCancel(ctx), statements.Main, with(statements.Config, jobIDKey, id)); err != nil {
				s.close()
			}
		}
		return err
	})
	if err != nil {
		if s != nil {
			r.cancelJob()
		}
		return nil, err
	}
	return r, nil
}

// Next waits for rows. After the last it returns io.EOF.
func (r *Rows) Next(ctx context.Context) ([]Change, error) {
	rows, err := r.query.await(ctx, true)
	r.flowing = r.flowing || len(rows) > 0 || err != nil && ctx.Err() == nil
	switch r.ended = errors.Is(err, io.EOF); {
	case mentions(err, "JobCancellationException"):
		return nil, fault(diag.IO, "the query's job was cancelled on the cluster").Hintf("run it again")
	case isExpired(err):
		return nil, fault(diag.IO, "%s has lost the query's session: it expired, or the gateway was started again", r.query).Hintf("run the query again")
	case IsLost(err):
		return nil, fault(diag.IO, "the rows broke off: %s", Message(err)).Hintf("run the query again when it is back")
	case mentions(err, "JobExecutionException"):
		exception, _ := errors.AsType[Exception](err)
		return nil, exception.Failed()
	}
	return rows, err
}

// awaitStart waits until the job's tasks have started, as Flink 2.2 takes down a
// TaskManager on which a query's last task is cancelled while it starts.
func (r *Rows) awaitStart() {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	if rows, err := r.query.await(ctx, false); err != nil || len(rows) > 0 {
		return
	}
	const usualStart = 5 * time.Second // for a gateway, which tells nothing of tasks
	isStarting := func(t Task) bool { return t.State == "DEPLOYING" || t.State == "INITIALIZING" }
	isRunning := func(t Task) bool { return t.State == "RUNNING" }
	for since := time.Now(); ; {
		status, err := r.cluster.Look(ctx, r.id)
		isOld := time.Since(status.Started) > usualStart && r.cluster.JobManager == nil || time.Since(since) > usualStart
		started := !slices.ContainsFunc(status.Tasks, isStarting) && (isOld || slices.ContainsFunc(status.Tasks, isRunning))
		if err != nil || status.Ended() || started || Sleep(ctx, 100*time.Millisecond) != nil {
			return
		}
	}
}

// Close ends the query's job.
func (r *Rows) Close() {
	if !r.flowing {
		r.awaitStart()
	}
	if r.query.close(); !r.ended { // a gateway that has lost the session has not cancelled it
		r.cancelJob()
	}
}

func (r *Rows) cancelJob() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if status, err := r.cluster.Look(ctx, r.id); err == nil && !status.Ended() {
		_ = r.cluster.Cancel(ctx, r.id) // there is nobody left to tell
	}
}

// ask runs a statement about jobs, and returns the texts of its rows.
func (g *Gateway) ask(ctx context.Context, statement string, config map[string]string) (texts [][]string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var rows []Change
	for range 2 {
		if g.asking == nil {
			if err = g.expect(ctx, true); err != nil {
				return nil, err
			}
			if g.asking, err = g.openSession(ctx); err != nil {
				return nil, err
			}
		}
		if rows, err = g.asking.run(ctx, statement, config); !isExpired(err) {
			break
		}
		g.asking.close()
		g.asking = nil
	}
	for _, row := range rows {
		fields := make([]string, max(len(row.Fields), 4))
		for i, field := range row.Fields {
			_ = json.Unmarshal(field, &fields[i]) // all are strings
		}
		texts = append(texts, fields)
	}
	return texts, err
}

func (g *Gateway) list(ctx context.Context, statement string) ([]Status, error) {
	rows, err := g.ask(ctx, statement, nil)
	jobs := make([]Status, len(rows))
	for i, row := range rows {
		started, _ := time.Parse(time.RFC3339Nano, row[3])
		jobs[i] = Status{ID: row[0], Name: row[1], State: row[2], Started: started, RowsRead: Uncounted, RowsWritten: Uncounted}
	}
	return jobs, err
}

// Jobs implements control.
func (g *Gateway) Jobs(ctx context.Context) ([]Status, error) { return g.list(ctx, "SHOW JOBS") }

// Look implements control.
func (g *Gateway) Look(ctx context.Context, id string) (Status, error) {
	jobs, err := g.list(ctx, "DESCRIBE JOB '"+id+"'")
	switch {
	case mentions(err, "does not exist in the cluster") || err == nil && len(jobs) == 0:
		return Status{}, ErrNoJob
	case errors.As(err, new(Exception)): // it cannot reach its JobManager
		return Status{}, g.lostTo(errors.New(Message(err)))
	case err != nil:
		return Status{}, err
	}
	return jobs[0], nil
}

// Detail implements control. A gateway tells only why a job of its own has failed.
func (g *Gateway) Detail(ctx context.Context, s *Status) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if s.State != Failed || g.insert == nil {
		return nil
	}
	_, err := g.insert.all(ctx)
	if exception, ok := errors.AsType[Exception](err); ok && !isExpired(err) && !mentions(err, "DuplicateJobSubmissionException") {
		s.Failures = []Failure{{exception, time.Now()}}
	}
	return nil
}

func (g *Gateway) cancel(ctx context.Context, id string) error {
	return g.retry(ctx, IsLost, func() error {
		_, err := g.ask(ctx, "STOP JOB '"+id+"'", nil)
		return err
	})
}

func (g *Gateway) savepoint(ctx context.Context, id, folder string, stop bool) (string, error) {
	if !stop {
		return "", fault(diag.Unsupported, "a SQL gateway takes a savepoint only as it stops the job").Hintf("stop it with one, or %%connect to the JobManager too")
	}
	config := map[string]string{}
	if folder != "" {
		config["execution.checkpointing.savepoint-dir"] = folder
	}
	rows, err := g.ask(ctx, "STOP JOB '"+id+"' WITH SAVEPOINT", config)
	if err != nil {
		return "", err
	} else if len(rows) == 0 {
		return "", g.stranger()
	}
	return rows[0][0], nil
}
