//go:build integration

package flink

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
)

func TestMain(m *testing.M) {
	interp.ServeIfWorker() // the test binary travels in the jars
	os.Exit(m.Run())
}

// cells is a session that keeps what is printed, and shows nothing.
type cells struct {
	t       testing.TB
	session *interp.Session
	// awaited is given each job that a cell waits for, if it is empty.
	awaited chan *engine.Job

	mu      sync.Mutex
	printed strings.Builder
}

// newCells applies settings, given as keys and values in turn.
func newCells(t testing.TB, settings ...string) *cells {
	c := &cells{t: t, awaited: make(chan *engine.Job, 1)}
	var err error
	c.session, err = interp.New(interp.Options{Display: c, Stdout: c, Stderr: c, Printed: c})
	must(t, err)
	t.Cleanup(c.session.Close)
	for i := 0; i < len(settings); i += 2 {
		c.run(fmt.Sprintf("SET '%s' = '%s';", settings[i], settings[i+1]))
	}
	return c
}

func (c *cells) try(text string) error {
	for err := range c.session.Run(c.t.Context(), interp.Cell{Text: text}) {
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cells) run(texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		must(c.t, c.try(text))
	}
}

// start runs a cell that waits for a job, and returns that job. Wait follows the cell's end.
func (c *cells) start(text string) (job *engine.Job, wait func() error) {
	c.t.Helper()
	select {
	case <-c.awaited:
	default:
	}
	ended := make(chan error, 1)
	go func() { ended <- c.try(text) }()
	select {
	case job = <-c.awaited:
	case err := <-ended:
		c.t.Fatalf("the cell has ended before its job was seen: %v", err)
	}
	return job, func() error { return <-ended }
}

func (c *cells) output() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.printed.String()
}

func (c *cells) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.printed.Write(text)
}

func (c *cells) Progress(_ context.Context, job *engine.Job) {
	select {
	case c.awaited <- job:
	default:
	}
}

func (*cells) Show(render.Output)                       {}
func (*cells) Rows(context.Context, render.Query) error { return nil }
func (*cells) Watch(context.Context, render.View) error { return nil }
