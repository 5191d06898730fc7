package dashboard

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"strconv"
)

//go:embed page
var embedded embed.FS

// jobList returns the jobs to show, oldest first.
type jobList func() []Entry

// routes serves the page's files to anyone, as they tell nothing of any job.
func routes(jobs jobList, token string) http.Handler {
	page, _ := fs.Sub(embedded, "page") // it fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.FileServerFS(page))
	mux.Handle("GET /{file}", http.FileServerFS(page))
	mux.Handle("GET /api/jobs", needToken(token, jobs.serveSummaries))
	mux.Handle("GET /api/jobs/{id}", needToken(token, jobs.serveDetail))
	mux.Handle("POST /api/jobs/{id}/cancel", needToken(token, jobs.serveCancel))
	mux.Handle("GET /metrics", needToken(token, jobs.serveMetrics))
	return withStrictHeaders(needLoopbackName(mux))
}

func (jobs jobList) serveSummaries(w http.ResponseWriter, _ *http.Request) {
	summaries := []summary{}
	for _, entry := range jobs() {
		summaries = append(summaries, summarize(entry))
	}
	writeJSON(w, summaries)
}

func (jobs jobList) serveDetail(w http.ResponseWriter, r *http.Request) {
	if entry, ok := jobs.find(w, r); ok {
		writeJSON(w, describe(entry))
	}
}

func (jobs jobList) serveCancel(w http.ResponseWriter, r *http.Request) {
	if entry, ok := jobs.find(w, r); ok {
		entry.Job.Cancel()
		w.WriteHeader(http.StatusAccepted)
	}
}

// find answers the request itself if there is no such job.
func (jobs jobList) find(w http.ResponseWriter, r *http.Request) (Entry, bool) {
	for _, entry := range jobs() {
		if strconv.Itoa(entry.ID) == r.PathValue("id") {
			return entry, true
		}
	}
	http.Error(w, "no such job", http.StatusNotFound)
	return Entry{}, false
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the reader has left
}
