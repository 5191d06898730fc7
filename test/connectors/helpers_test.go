// Package connectors tests the connectors to servers through SQL. The tests that
// need a real one have the tag integration.
package connectors

import (
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// session is a table environment with two subtasks to a step.
type session struct {
	*table.Environment
	t testing.TB
}

func newSession(t testing.TB, statements ...string) session {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := session{table.NewEnvironment(stream.NewEnvironment(engine.WithOutput(io.Discard), engine.WithContext(ctx))), t}
	s.run("SET 'table.local-time-zone' = 'UTC'", "SET 'parallelism.default' = '2'")
	s.run(statements...)
	return s
}

func (s session) run(statements ...string) {
	s.t.Helper()
	for _, sql := range statements {
		if _, err := s.try(sql); err != nil {
			s.t.Fatalf("%s\n%v", sql, err)
		}
	}
}

// try runs a statement to its end, and returns its rows in their order.
func (s session) try(sql string) (texts []string, _ error) {
	result, err := s.ExecuteSQL(sql)
	switch {
	case err != nil:
		return nil, err
	case len(result.Warnings) > 0:
		return nil, result.Warnings[0]
	case result.Table == nil:
		return nil, nil
	}
	rows, err := result.Table.Collect()
	for _, row := range rows {
		texts = append(texts, strings.TrimPrefix(row.String(), "+I"))
	}
	return texts, err
}

// start runs a statement until the test ends, unless it ends by itself.
func (s session) start(sql string) <-chan error {
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		_, err := s.try(sql)
		ended <- err
	}()
	s.t.Cleanup(func() { s.t.Log("the statement ended with:", <-ended) })
	return ended
}

// rows returns a query's rows, sorted.
func (s session) rows(sql string) string {
	s.t.Helper()
	texts, err := s.try(sql)
	if err != nil {
		s.t.Fatalf("%s\n%v", sql, err)
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func (s session) expect(sql, want string) {
	s.t.Helper()
	if got := s.rows(sql); got != want {
		s.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func (s session) fails(sql string, parts ...string) {
	s.t.Helper()
	_, err := s.try(sql)
	expectError(s.t, err, parts...)
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want an error with %q and no password", err, part)
		}
	}
}

// live is a running query.
type live struct {
	*engine.Cursor
	t       testing.TB
	waiting []engine.Row
}

func (s session) preview(sql string) *live {
	s.t.Helper()
	cursor, err := engine.Preview(s.t.Context(), s.SQLQuery(sql), engine.PreviewOptions{Changelog: true})
	must(s.t, err)
	s.t.Cleanup(cursor.Close)
	return &live{Cursor: cursor, t: s.t}
}

func (l *live) next() (text string) {
	l.t.Helper()
	for len(l.waiting) == 0 {
		var err error
		l.waiting, err = l.Next()
		must(l.t, err)
	}
	text, l.waiting = l.waiting[0].String(), l.waiting[1:]
	return text
}

func (l *live) expect(rows ...string) {
	l.t.Helper()
	for _, want := range rows {
		if got := l.next(); got != want {
			l.t.Fatalf("got %s, want %s", got, want)
		}
	}
}

// failure passes over the rows, and returns what ends them.
func (l *live) failure() (err error) {
	for err == nil {
		_, err = l.Next()
	}
	return err
}

// eventually waits for something that a running job is to bring about.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("waited in vain until ", what)
		}
	}
}

// relay is a server of the test's own. It passes connections on to a target, or
// without one, accepts them and says nothing.
type relay struct {
	net.Listener
	mu    sync.Mutex
	conns []net.Conn
	done  sync.WaitGroup
}

func newRelay(t testing.TB, address, target string) *relay {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	r := &relay{Listener: listener}
	r.done.Go(func() {
		for in, err := r.Accept(); err == nil; in, err = r.Accept() {
			r.pass(in, target)
		}
		r.drop()
	})
	t.Cleanup(r.stop)
	return r
}

func (r *relay) pass(in net.Conn, target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conns = append(r.conns, in); target == "" {
		return
	}
	out, err := net.Dial("tcp", target)
	if err != nil {
		in.Close()
		return
	}
	r.conns = append(r.conns, out)
	for _, ends := range [][2]net.Conn{{in, out}, {out, in}} {
		r.done.Go(func() {
			_, _ = io.Copy(ends[0], ends[1])
			ends[0].Close()
		})
	}
}

// drop cuts the connections so far.
func (r *relay) drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.conns {
		c.Close()
	}
}

func (r *relay) stop() {
	r.Close()
	r.done.Wait()
}

// deadAddress returns that of a server which the test has stopped.
func deadAddress(t testing.TB) string {
	r := newRelay(t, "127.0.0.1:0", "")
	r.stop()
	return r.Addr().String()
}
