package flink

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// fakeCluster answers as a JobManager and a gateway do. Unlike Flink it starts a job
// with an id that it knows a second time, so that only runnel can prevent that.
type fakeCluster struct {
	jobManager, gateway string

	mu sync.Mutex
	// A job that is started is in the state outcome. With refusesRuns, the answer is an error all the same.
	outcome     string
	refusesRuns bool
	// started has the settings of each job, and states is by id.
	started  []map[string]string
	states   map[string]string
	sessions map[string]bool
	// results holds the pages of each operation.
	results    [][][]any
	heartbeats int
}

const fakeTrace = "org.apache.flink.runtime.JobException: Recovery is suppressed\n\tat a.B.c(B.java:1)\n" +
	"Caused by: java.io.IOException: the disk is full\n\tat d.E.f(E.java:2)\n"

type object = map[string]any

func newFakeCluster(t testing.TB, outcome string) *fakeCluster {
	f := &fakeCluster{outcome: outcome, states: map[string]string{}, sessions: map[string]bool{}}
	f.jobManager, f.gateway = f.serve(t, f.jobManagerRoutes()), f.serve(t, f.gatewayRoutes())
	return f
}

// routes give an answer, or the status and the text of an error.
type routes map[string]func(r *http.Request) (status int, answer any)

func (f *fakeCluster) serve(t testing.TB, all routes) string {
	mux := http.NewServeMux()
	all["/"] = func(*http.Request) (int, any) { return http.StatusNotFound, "Not found" }
	for pattern, handle := range all {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			status, answer := handle(r)
			if session := r.PathValue("session"); session != "" && !f.sessions[session] && r.Method != http.MethodDelete {
				status, answer = http.StatusInternalServerError, "org.apache.flink.table.gateway.api.utils.SqlGatewayException: Session '"+session+"' does not exist."
			}
			if w.WriteHeader(status); status != http.StatusOK {
				answer = object{"errors": []any{answer}}
			}
			_ = json.NewEncoder(w).Encode(answer)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func (f *fakeCluster) start(settings map[string]string) {
	f.started, f.states[settings["$internal.pipeline.job-id"]] = append(f.started, settings), f.outcome
}

func (f *fakeCluster) change(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fakeCluster) expectJobs(t testing.TB, want int) (last map[string]string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.started) != want {
		t.Fatalf("%d jobs were started, want %d", len(f.started), want)
	} else if want > 0 {
		last = f.started[want-1]
	}
	return last
}

func (f *fakeCluster) describe(id string) object {
	return object{"jid": id, "name": "a job", "state": f.states[id], "start-time": time.Now().UnixMilli()}
}

//nolint:unparam // all routes have one type
func (f *fakeCluster) jobManagerRoutes() routes {
	always := func(answer object) func(*http.Request) (int, any) {
		return func(*http.Request) (int, any) { return http.StatusOK, answer }
	}
	return routes{
		"GET /overview":               always(object{"flink-version": "2.2.0", "taskmanagers": 2, "slots-total": 4, "slots-available": 3}),
		"POST /jars/upload":           always(object{"filename": "/uploads/1_job.jar"}),
		"DELETE /jars/1_job.jar":      always(nil),
		"GET /jobs/{id}/accumulators": always(nil),
		"GET /jobs/{id}/checkpoints":  always(nil),
		"POST /jars/1_job.jar/run": func(r *http.Request) (int, any) {
			var request struct{ FlinkConfiguration map[string]string }
			_ = json.NewDecoder(r.Body).Decode(&request)
			if f.start(request.FlinkConfiguration); f.refusesRuns {
				return http.StatusBadRequest, fakeTrace
			}
			return http.StatusOK, nil
		},
		"GET /jobs/overview": func(*http.Request) (int, any) {
			var jobs []object
			for id := range f.states {
				jobs = append(jobs, f.describe(id))
			}
			return http.StatusOK, object{"jobs": jobs}
		},
		"GET /jobs/{id}": func(r *http.Request) (int, any) {
			if f.states[r.PathValue("id")] == "" {
				return http.StatusNotFound, "Job not found"
			}
			return http.StatusOK, f.describe(r.PathValue("id"))
		},
		"PATCH /jobs/{id}": func(r *http.Request) (int, any) {
			f.states[r.PathValue("id")] = "CANCELED"
			return http.StatusOK, nil
		},
		"GET /jobs/{id}/exceptions": func(r *http.Request) (int, any) {
			if f.states[r.PathValue("id")] != "FAILED" {
				return http.StatusOK, nil
			}
			return http.StatusOK, object{"exceptionHistory": object{"entries": []object{{"stacktrace": fakeTrace}}}}
		},
	}
}

// gatewayRoutes answer any query with the rows 1, 2 and 3, a page for each.
//
//nolint:unparam // all routes have one type
func (f *fakeCluster) gatewayRoutes() routes {
	const session = "/v2/sessions/{session}"
	return routes{
		"GET /v1/info": func(*http.Request) (int, any) {
			return http.StatusOK, object{"productName": "Apache Flink", "version": "2.2.0"}
		},
		"POST /v2/sessions": func(*http.Request) (int, any) {
			handle := fmt.Sprint("s", len(f.sessions))
			f.sessions[handle] = true
			return http.StatusOK, object{"sessionHandle": handle}
		},
		"DELETE " + session: func(r *http.Request) (int, any) {
			f.sessions[r.PathValue("session")] = false
			return http.StatusOK, nil
		},
		"POST " + session + "/heartbeat": func(*http.Request) (int, any) {
			f.heartbeats++
			return http.StatusOK, nil
		},
		"POST " + session + "/statements": func(r *http.Request) (int, any) {
			if f.sessions[r.PathValue("session")] {
				f.results = append(f.results, f.execute(r))
			}
			return http.StatusOK, object{"operationHandle": fmt.Sprint(len(f.results) - 1)}
		},
		"GET " + session + "/operations/{operation}/result/{page}": func(r *http.Request) (int, any) {
			operation, _ := strconv.Atoi(r.PathValue("operation"))
			page, _ := strconv.Atoi(r.PathValue("page"))
			if page == len(f.results[operation]) {
				return http.StatusOK, object{"resultType": "EOS"}
			}
			rows, next := []object{{"kind": "INSERT", "fields": f.results[operation][page]}}, fmt.Sprint(path.Dir(r.URL.Path), "/", page+1)
			return http.StatusOK, object{"resultType": "PAYLOAD", "results": object{"data": rows}, "nextResultUri": next}
		},
	}
}

func (f *fakeCluster) execute(r *http.Request) (pages [][]any) {
	var request struct {
		Statement       string
		ExecutionConfig map[string]string
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	id := strings.Split(request.Statement+"'", "'")[1]
	switch verb := strings.Fields(request.Statement)[0]; {
	case verb == "INSERT" || verb == "SELECT":
		f.start(request.ExecutionConfig)
		return [][]any{{1}, {2}, {3}}
	case verb == "DESCRIBE" && f.states[id] != "":
		return [][]any{{id, "a job", f.states[id], "2026-01-01T00:00:00Z"}}
	case verb == "STOP":
		f.states[id] = "CANCELED"
	}
	return nil
}

// forgetSessions is what an expiry does.
func (f *fakeCluster) forgetSessions() {
	f.change(func() {
		for handle := range f.sessions {
			f.sessions[handle] = false
		}
	})
}
