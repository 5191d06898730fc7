//go:build integration

package flink

import (
	"errors"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

var (
	allCases = flag.Bool("all-cases", false, "run every case on Flink, and not a sample")
	caseSeed = flag.Uint64("case-seed", 1, "picks the sample of cases")
)

// sampledCases is how many queries CI has time for.
const sampledCases = 24

// newTables returns an environment whose statements go to the gateway, as with --gateway.
func newTables(t *testing.T, settings ...string) *table.Environment {
	env := stream.NewEnvironment(engine.WithOutput(io.Discard), engine.WithContext(t.Context()))
	for pair := range slices.Chunk(append([]string{"parallelism.default", "1", "table.local-time-zone", "UTC"}, settings...), 2) {
		must(t, env.Config().Set(pair[0], pair[1]))
	}
	return table.NewEnvironment(env)
}

const gatewayKey = "runnel.cluster.gateway"

// isRefusal reports whether runnel has declined to send a statement, and has said where and what to do.
func isRefusal(err error) bool {
	mistake, ok := errors.AsType[*diag.Error](err)
	return ok && mistake.Code == "unsupported" && mistake.Span.Known() && mistake.Hint != ""
}

// TestCases has Flink run the SQL that runnel generates for the cases whose answers it once gave.
func TestCases(t *testing.T) {
	url, files := gateway(t), conformance.Files(t, filepath.Join(projectFolder, "engine", "testdata", "flink"))
	chosen := sampleOf(t, files)
	var right, refused, wrong atomic.Int64
	t.Run("of", func(t *testing.T) {
		for name, lines := range chosen {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				tenv := newTables(t, "execution.runtime-mode", "streaming")
				for _, c := range conformance.Prepare(t, files[name], t.TempDir()) {
					// For a sample, what sets the stage runs here.
					where := ""
					if lines[c.Line] || *allCases && c.Heading == "statement ok" {
						where = url
					} else if c.IsQuery() {
						continue
					}
					must(t, tenv.Config().Set(gatewayKey, where))
					header, changes, err := conformance.Run(tenv, c.SQL)
					switch fault := c.Check(header, changes, err); {
					case fault == "" && c.IsQuery():
						right.Add(1)
					case fault == "":
					case isRefusal(err) && c.IsQuery():
						refused.Add(1)
						t.Logf("%s:%d is refused: %v", name, c.Line, err)
					default:
						wrong.Add(1)
						t.Errorf("%s:%d: %s\n%s", name, c.Line, c.SQL, fault)
					}
				}
			})
		}
	})
	total := right.Load() + refused.Load() + wrong.Load()
	if t.Logf("%d right, %d refused, %d wrong", right.Load(), refused.Load(), wrong.Load()); right.Load()*100 < total*95 {
		t.Errorf("fewer than 95%% of %d queries gave Flink's answer", total)
	}
}

// sampleOf returns the lines of the queries to run, by file.
func sampleOf(t *testing.T, files map[string]string) map[string]map[int]bool {
	type place struct {
		file string
		line int
	}
	var queries []place
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, c := range conformance.Read(t, files[name]) {
			if c.IsQuery() && (*allCases || !strings.HasPrefix(c.Body[0], "SHOW") && !strings.HasPrefix(c.Body[0], "DESC")) {
				queries = append(queries, place{name, c.Line})
			}
		}
	}
	if !*allCases {
		rand.New(rand.NewPCG(*caseSeed, 0)).Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
		queries = queries[:sampledCases]
	}
	chosen := map[string]map[int]bool{}
	for _, q := range queries {
		if chosen[q.file] == nil {
			chosen[q.file] = map[int]bool{}
		}
		chosen[q.file][q.line] = true
	}
	return chosen
}
