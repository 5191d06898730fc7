// Package flink tests runnel against a fake cluster and, with the tag integration, against
// the real one that "test/setup.sh start-flink" starts. The tests share that, so those
// that kill a server must not run in parallel.
package flink

import (
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl"
)

// patience is generous, as four JVMs may share two cores with the tests.
const patience = 3 * time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for something that a server is to bring about.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("waited in vain until ", what)
		}
	}
}

// outcome is what a script has given.
type outcome struct {
	t           testing.TB
	status      int
	rows, notes string
}

// runScript runs code as "runnel run --format csv" does, with settings written key=value.
func runScript(t testing.TB, code string, settings ...string) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return runScriptUntil(ctx, t, code, settings...)
}

func runScriptUntil(ctx context.Context, t testing.TB, code string, settings ...string) outcome {
	var rows, notes strings.Builder
	script := repl.Script{Streams: repl.Streams{Stdin: strings.NewReader(""), Stdout: &rows, Stderr: &notes}, Format: render.CSV}
	script.Configure = func(config *engine.Config) (err error) {
		for _, setting := range settings {
			key, value, _ := strings.Cut(setting, "=")
			err = errors.Join(err, config.Set(key, value))
		}
		return err
	}
	status := script.Run(ctx, interp.ScriptCell("job", code))
	return outcome{t, status, rows.String(), notes.String()}
}

func viaJobManager(url string) string { return "runnel.cluster.jobmanager=" + url }
func viaGateway(url string) string    { return "runnel.cluster.gateway=" + url }

// expect checks the exit status, and that the output holds some texts, and no secret or Java stack.
func (o outcome) expect(status int, texts ...string) outcome {
	o.t.Helper()
	all := o.rows + o.notes
	lacks := func(text string) bool { return !strings.Contains(all, text) }
	if o.status != status || slices.ContainsFunc(texts, lacks) || !lacks("sesame") || !lacks("\tat ") {
		o.t.Fatalf("want status %d and %q, got status %d and\n%s", status, texts, o.status, all)
	}
	return o
}

// find returns the first group of a pattern in the notes.
func (o outcome) find(pattern string) string {
	o.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(o.notes)
	if match == nil {
		o.t.Fatalf("no %s in\n%s", pattern, o.notes)
	}
	return match[1]
}

// cut is what a proxy does to a connection.
type cut uint8

const (
	noCut cut = iota
	cutRequest
	cutAnswer // once the server has acted
)

// newProxy returns a server, not yet started, that passes requests on to another as decide says.
func newProxy(t testing.TB, target string, decide func(r *http.Request, body string) cut) *httptest.Server {
	to, err := url.Parse(target)
	must(t, err)
	forward, quiet := httputil.NewSingleHostReverseProxy(to), log.New(io.Discard, "", 0)
	forward.ErrorLog = quiet
	var turns sync.Mutex
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		turns.Lock()
		what := decide(r, string(body))
		turns.Unlock()
		switch what {
		case noCut:
			forward.ServeHTTP(w, r)
			return
		case cutAnswer:
			forward.ServeHTTP(httptest.NewRecorder(), r)
		case cutRequest:
		}
		panic(http.ErrAbortHandler)
	}))
	proxy.Config.ErrorLog = quiet
	proxy.Config.SetKeepAlivesEnabled(false) // or Go's client would hide some cuts by itself
	t.Cleanup(proxy.Close)
	return proxy
}

func startProxy(t testing.TB, target string, decide func(r *http.Request, body string) cut) string {
	proxy := newProxy(t, target, decide)
	proxy.Start()
	return proxy.URL
}

// cutting cuts the first few requests that hold a text in their path or body. Tests ask
// whether it has, so that they cannot pass for want of a fault.
func cutting(t testing.TB, target string, how cut, times int, text string) string {
	var left atomic.Int32
	left.Store(int32(times))
	t.Cleanup(func() {
		if left.Load() == int32(times) {
			t.Errorf("no request held %q", text)
		}
	})
	return startProxy(t, target, func(r *http.Request, body string) cut {
		if (strings.HasSuffix(r.URL.Path, text) || strings.HasPrefix(body, "{") && strings.Contains(body, text)) && left.Add(-1) >= 0 {
			return how
		}
		return noCut
	})
}

// secure puts TLS and a password before a server, and returns the URL and the CA file.
func secure(t testing.TB, target string) (address, caFile string) {
	proxy := newProxy(t, target, func(*http.Request, string) cut { return noCut })
	forward := proxy.Config.Handler
	proxy.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		http.StripPrefix("/flink", forward).ServeHTTP(w, r)
	})
	proxy.StartTLS()
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600))
	return proxy.URL + "/flink", caFile
}
