package stream_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// newEnv applies settings, given as keys and values in turn.
func newEnv(t testing.TB, settings ...any) *stream.Environment {
	t.Helper()
	env := stream.NewEnvironment(engine.WithOutput(io.Discard), engine.WithContext(t.Context()))
	for pair := range slices.Chunk(settings, 2) {
		must(t, env.Config().Set(pair[0].(string), fmt.Sprint(pair[1])))
	}
	return env
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// gathered is a sink that keeps each record as text.
type gathered struct {
	mu    sync.Mutex
	lines []string
}

func gather(s *stream.DataStream) *gathered {
	g := &gathered{}
	s.AddSink(func(record any) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.lines = append(g.lines, fmt.Sprint(record))
	})
	return g
}

func (g *gathered) inOrder() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.lines)
}

func (g *gathered) sorted() []string { return slices.Sorted(slices.Values(g.inOrder())) }

// await returns the records once there are n.
func (g *gathered) await(t testing.TB, job *engine.Job, n int) string {
	t.Helper()
	for len(g.inOrder()) < n {
		select {
		case <-job.Done():
			if _, err := job.Wait(); len(g.inOrder()) < n {
				t.Fatalf("the job ended with %v after %v", err, g.inOrder())
			}
		case <-time.After(time.Millisecond):
		}
	}
	return strings.Join(g.inOrder(), " ")
}

func execute(t testing.TB, env *stream.Environment) *engine.Result {
	t.Helper()
	result, err := env.Execute("test")
	must(t, err)
	return result
}

// start runs the job until the test ends.
func start(t testing.TB, env *stream.Environment) *engine.Job {
	t.Helper()
	job, err := env.ExecuteAsync("test")
	must(t, err)
	t.Cleanup(func() {
		job.Cancel()
		<-job.Done()
	})
	return job
}

func expect(t testing.TB, s *stream.DataStream, want string) {
	t.Helper()
	if got, err := s.Collect(); err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func failure(s *stream.DataStream) error {
	_, err := s.Collect()
	return err
}

// event happens at a millisecond.
type event struct{ ID, Key, At int }

func timed(s *stream.DataStream, delay int) *stream.DataStream {
	return s.AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At", Delay: millis(delay)})
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

func ids(events []event) (list []int) {
	for _, e := range events {
		list = append(list, e.ID)
	}
	return slices.Sorted(slices.Values(list))
}
