package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a dashboard, and an environment whose jobs it shows.
type fixture struct {
	*testing.T
	ui  *Dashboard
	env *stream.Environment
}

func newFixture(t *testing.T, settings ...string) fixture {
	ui, err := Start(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ui.Close)
	env := stream.NewLocalEnvironment(1, engine.WithContext(t.Context()), engine.WithJobListener(ui.Add))
	for pair := range slices.Chunk(settings, 2) {
		if err := env.Config().Set(pair[0], pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	return fixture{t, ui, env}
}

func (f fixture) execute(name string) *engine.Job {
	job, err := f.env.ExecuteAsync(name)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { <-job.Done() })
	return job
}

type bid struct {
	Auction, Price int
	Millis         int64
}

// executeBids starts a job that sums two of three bids, and then waits for more.
func (f fixture) executeBids(name string) *engine.Job {
	bids := make(chan bid, 3)
	bids <- bid{1, 5, 1000}
	bids <- bid{1, 0, 2000}
	bids <- bid{2, 7, 3001}
	f.env.FromCollection(bids).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "Millis"}).
		Filter(func(b bid) bool { return b.Price > 0 }).KeyBy("Auction").Sum("Price").Name("total").Discard()
	return f.execute(name)
}

// request sends the token, unless change takes it away.
func (f fixture) request(route string, change func(*http.Request)) (int, http.Header, string) {
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequest(method, fmt.Sprint("http://127.0.0.1:", f.ui.Port(), path), nil)
	if err != nil {
		f.Fatal(err)
	}
	r.Close = true
	r.Header.Set("Authorization", "Bearer "+f.ui.token)
	if change != nil {
		change(r)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		f.Fatal(err)
	}
	return response.StatusCode, response.Header, string(body)
}

func (f fixture) wantStatus(want int, route string, change func(*http.Request)) {
	f.Helper()
	if status, _, body := f.request(route, change); status != want {
		f.Errorf("%s: got %d %q, want %d", route, status, body, want)
	}
}

// await returns the first job's figures once they are ready.
func (f fixture) await(ready func(detail) bool) detail {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		var job detail
		_, _, body := f.request("GET /api/jobs/1", nil)
		if err := json.Unmarshal([]byte(body), &job); err != nil || time.Now().After(deadline) {
			f.Fatalf("%v: %s", err, body)
		}
		if ready(job) {
			return job
		}
	}
}

func TestOnlyTheTokenReadsOrCancelsJobs(t *testing.T) {
	f := newFixture(t)
	job := f.executeBids("bids")
	token := f.ui.token
	for _, route := range []string{"GET /api/jobs", "GET /api/jobs/1", "GET /api/jobs/9", "GET /metrics", "POST /api/jobs/1/cancel"} {
		for _, given := range []string{"", "Bearer", "Bearer " + token[1:], "Bearer " + token + "x", "Basic " + token, token} {
			f.wantStatus(http.StatusUnauthorized, route+"?token="+token, func(r *http.Request) { r.Header.Set("Authorization", given) })
		}
	}
	f.wantStatus(http.StatusMethodNotAllowed, "GET /api/jobs/1/cancel", nil)
	f.wantStatus(http.StatusMethodNotAllowed, "OPTIONS /api/jobs/1/cancel", nil) // so no other page may send the header
	f.wantStatus(http.StatusNotFound, "POST /api/jobs/2/cancel", nil)
	f.await(func(d detail) bool { return d.State == running && d.RowsWritten == 2 })

	f.wantStatus(http.StatusAccepted, "POST /api/jobs/1/cancel", nil)
	if _, err := job.Wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("the job ended with %v", err)
	}
	f.await(func(d detail) bool { return d.State == cancelled && len(d.Failures) == 0 })
}

func TestOnlyLoopbackNamesAreAnswered(t *testing.T) {
	f := newFixture(t)
	for host, want := range map[string]int{
		"localhost:9000": http.StatusOK, "127.0.0.1": http.StatusOK, "[::1]:80": http.StatusOK,
		"other.test": http.StatusForbidden, "localhost.other.test:80": http.StatusForbidden, "127.0.0.1.other.test": http.StatusForbidden,
	} {
		for _, route := range []string{"GET /", "GET /api/jobs"} {
			f.wantStatus(want, route, func(r *http.Request) { r.Host = host })
		}
	}
}

func TestThePageIsServedUnderAStrictPolicy(t *testing.T) {
	f := newFixture(t)
	for path, kind := range map[string]string{"/": "text/html", "/main.js": "javascript", "/style.css": "text/css"} {
		status, header, body := f.request("GET "+path, func(r *http.Request) { r.Header.Del("Authorization") })
		if status != http.StatusOK || !strings.Contains(header.Get("Content-Type"), kind) || strings.Contains(body, f.ui.token) ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: %d %v", path, status, header)
		}
	}
}

func TestStartingChecksThePortAndTheToken(t *testing.T) {
	first, second := newFixture(t).ui, newFixture(t).ui
	if first.token == second.token {
		t.Error("two dashboards have one token")
	}
	if _, err := Start(first.Port()); err == nil || !strings.Contains(err.Error(), "cannot start the dashboard") {
		t.Errorf("on a port in use: %v", err)
	}
	t.Setenv(tokenVariable, "short")
	if _, err := Start(0); err == nil {
		t.Error("a short token was taken")
	}
	t.Setenv(tokenVariable, "a-token-that-stays")
	if address := newFixture(t).ui.URL(); !strings.HasSuffix(address, "/#token=a-token-that-stays") {
		t.Error(address)
	}
}

func TestFiguresAreThoseOfTheRunningJob(t *testing.T) {
	f := newFixture(t, "execution.checkpointing.interval", "1 ms")
	f.executeBids("bids")
	job := f.await(func(d detail) bool {
		return d.RowsWritten == 2 && d.Checkpoints > 25 && d.Steps[len(d.Steps)-1].Watermark == "1970-01-01 00:00:03.000"
	})
	total := job.Steps[slices.IndexFunc(job.Steps, func(s step) bool { return s.Name == "total" })]
	if job.RowsRead != 3 || total.RowsIn != 2 || total.StateEntries != 2 || total.StateBytes == 0 {
		t.Errorf("%+v", job)
	}
	if recent := job.RecentCheckpoints; len(recent) != 20 || recent[0].Number != recent[19].Number+19 || recent[0].Bytes == 0 {
		t.Errorf("%+v", recent)
	}
	if _, _, list := f.request("GET /api/jobs", nil); !strings.HasPrefix(list, `[{"id":1,"name":"bids","state":"running"`) {
		t.Error(list)
	}
}

func TestBackpressureGrowsWhileATaskIsStuck(t *testing.T) {
	f := newFixture(t)
	f.env.DisableOperatorChaining()
	f.env.FromSequence(1, 1e9).Filter(func(int) bool {
		<-t.Context().Done()
		return true
	}).Discard()
	f.execute("stuck")
	job := f.await(func(d detail) bool { return d.Steps[0].Backpressure[0] > 0.1 })
	if waited := job.Steps[1].Backpressure[0]; waited != 0 {
		t.Errorf("the slow task itself has waited %v s", waited)
	}
}

func TestFailuresHaveTheirPlaceAndNoPassword(t *testing.T) {
	f := newFixture(t, "restart-strategy.type", "fixed-delay", "restart-strategy.fixed-delay.delay", "1 ms")
	f.env.FromElements(1).Map(func(int) (int, error) { return 0, errors.New("no db://me:hunter2@shop") }).Name("db://me:hunter2@shop").Discard()
	f.execute("to db://me:hunter2@shop")
	failures := f.await(func(d detail) bool { return d.State == failed }).Failures
	placed := regexp.MustCompile(`dashboard_test.go:\d+.*no db://me:\*\*\*@shop`)
	if len(failures) != 2 || failures[0].Restarted || !failures[1].Restarted || !placed.MatchString(failures[0].Text) {
		t.Errorf("%+v", failures)
	}
	for _, route := range []string{"GET /api/jobs", "GET /api/jobs/1", "GET /metrics"} {
		if _, _, body := f.request(route, nil); strings.Contains(body, "hunter2") {
			t.Errorf("%s: %s", route, body)
		}
	}
}

func TestMetricsAreInPrometheusFormat(t *testing.T) {
	f := newFixture(t, "execution.checkpointing.interval", "5 ms")
	f.executeBids("a \"b\" \\ c\nd")
	f.executeBids("second")
	f.await(func(d detail) bool {
		return d.RowsWritten == 2 && d.Checkpoints > 0 && d.Steps[len(d.Steps)-1].Watermark == "1970-01-01 00:00:03.000"
	})
	_, _, text := f.request("GET /metrics", nil)
	job := regexp.QuoteMeta(`{job_id="1",job_name="a \"b\" \\ c\\nd"`)
	for _, want := range []string{
		`job_rows_read_total` + job + `} 3`, `job_state` + job + `,state="running"} 1`, `job_state` + job + `,state="failed"} 0`,
		`job_last_checkpoint_bytes` + job + `} [1-9]\d*`, `step_rows_dropped_total` + job + `.*,reason="filtered"} 1`,
		`step_state_entries` + job + `.*,step_name="total"} 2`, `step_watermark_timestamp_seconds` + job + `.*} 3`,
		`task_backpressure_seconds_total` + job + `,task="1",subtask="0"} [\d.]+`,
	} {
		if !regexp.MustCompile(`(?m)^runnel_` + want + `$`).MatchString(text) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	sample := regexp.MustCompile(`^((\w+)\{(?:\w+="(?:[^"\\]|\\[\\"n])*",?)+\}) -?[\d.]+\n$`)
	declared, seen := "", map[string]bool{}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "# ") {
			declared = strings.Fields(line)[2]
		} else if parts := sample.FindStringSubmatch(line); parts == nil || parts[2] != declared || seen[parts[1]] {
			t.Errorf("malformed, misplaced or repeated: %s", line)
		} else {
			seen[parts[1]] = true
		}
	}
}

func TestOldJobsLeaveTheListOnceTheyHaveEnded(t *testing.T) {
	f := newFixture(t)
	f.executeBids("endless")
	for range endedJobsKept + 5 {
		f.env.FromElements(1).Discard()
		<-f.execute("short").Done()
	}
	if jobs := f.ui.addedJobs(); len(jobs) != endedJobsKept+1 || jobs[0].Name != "endless" {
		t.Errorf("%d jobs, from %s", len(jobs), jobs[0].Name)
	}
}
