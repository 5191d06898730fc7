// Package dashboard serves a web page of a program's jobs, and their metrics
// for Prometheus. It listens only on loopback, and needs a token.
package dashboard

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
)

// endedJobsKept bounds the list in a program that runs job after job.
const endedJobsKept = 50

// Dashboard is a running web server. Its methods are safe for concurrent use.
type Dashboard struct {
	server  *http.Server
	serving sync.WaitGroup
	port    int
	token   string

	mu     sync.Mutex
	added  []Entry
	lastID int
}

// Entry is a job as a dashboard lists it.
type Entry struct {
	ID   int
	Name string
	Job  *engine.Job
}

// Start serves a dashboard on a port of 127.0.0.1, or on a free one if port is 0.
// To show an environment's jobs, make it with engine.WithJobListener(d.Add).
//
// The token is that of the environment variable RUNNEL_UI_TOKEN, or else random.
func Start(port int) (*Dashboard, error) {
	d := &Dashboard{}
	return d.start(port, d.addedJobs)
}

// StartFor is like Start, for a program that keeps its own list of jobs. The
// dashboard shows just what jobs returns, which it may call from any goroutine.
func StartFor(port int, jobs func() []Entry) (*Dashboard, error) {
	return new(Dashboard).start(port, jobs)
}

func (d *Dashboard) start(port int, jobs jobList) (_ *Dashboard, err error) {
	if d.token, err = chooseToken(); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, diag.Errorf(diag.Span{}, diag.IO, "cannot start the dashboard on port %d: %w", port, errors.Unwrap(err)).
			Hintf("choose another port, or 0 for any free one")
	}
	d.port = listener.Addr().(*net.TCPAddr).Port
	d.server = &http.Server{
		Handler: routes(jobs, d.token), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute,
		ErrorLog: log.New(io.Discard, "", 0), // it would write across the user's prompt
	}
	d.serving.Go(func() { _ = d.server.Serve(listener) }) // it returns when it is closed
	return d, nil
}

// URL returns the address to open, with the token. That stands in the fragment,
// which a browser neither sends nor passes on as a referrer.
func (d *Dashboard) URL() string {
	return fmt.Sprintf("http://127.0.0.1:%d/#token=%s", d.port, d.token)
}

// Port returns the port that the dashboard listens on.
func (d *Dashboard) Port() int { return d.port }

// Add lists a job, under the next number.
func (d *Dashboard) Add(job *engine.Job) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastID++
	d.added = slices.DeleteFunc(append(d.added, Entry{ID: d.lastID, Name: job.Name(), Job: job}), func(e Entry) bool {
		return e.ID <= d.lastID-endedJobsKept && stateOf(e.Job) != running
	})
}

func (d *Dashboard) addedJobs() []Entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.added)
}

// Close stops the server. The jobs go on.
func (d *Dashboard) Close() {
	_ = d.server.Close() // nothing is lost if a socket objects
	d.serving.Wait()
}
