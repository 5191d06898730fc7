// Package stored checks that what earlier releases have stored still opens.
//
// Each zip file of testdata is the folder of a job that a release stopped halfway: its input,
// its checkpoints, and what it had printed. Never write one again. A test that fails
// here means that users' jobs would not go on after an upgrade. What they depend on
// includes how plans describe a step, as a step without a UID is known by that.
package stored

import (
	"archive/zip"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

var add = flag.String("add", "", "store the jobs that testdata/`RELEASE` lacks")

const (
	events      = 60
	stateFolder = "state"
	printedName = "printed.txt"
)

// A job prints its results. It passes each event to pace.
type job func(t *testing.T, env *stream.Environment, pace func(id int) bool)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, build job, output io.Writer, pause time.Duration, settings ...string) (*engine.Job, error) {
	env := stream.NewEnvironment(engine.WithOutput(output), engine.WithContext(t.Context()))
	for pair := range slices.Chunk(append([]string{
		"table.local-time-zone", "UTC", "execution.runtime-mode", "streaming", "execution.checkpointing.interval", "1 h", "parallelism.default", "1",
	}, settings...), 2) {
		must(t, env.Config().Set(pair[0], pair[1]))
	}
	build(t, env, func(int) bool { time.Sleep(pause); return true })
	return env.ExecuteAsync("stored")
}

func finish(t *testing.T, build job, output io.Writer, settings ...string) *engine.Result {
	running, err := start(t, build, output, 0, settings...)
	must(t, err)
	result, err := running.Wait()
	must(t, err)
	return result
}

// writeEvents makes two files of events that come somewhat out of order.
func writeEvents(t *testing.T) {
	must(t, os.Mkdir("events", 0o777))
	var files [2][]byte
	for id := range events {
		file := &files[id/(events-10)]
		*file = fmt.Appendf(*file, "%d,k%d,%d,%d\n", id, id*id%7, id*37%11, 1000*(id+3-id*id%4))
	}
	for i, content := range files {
		must(t, os.WriteFile(fmt.Sprintf("events/%d.csv", i), content, 0o666))
	}
}

func store(t *testing.T, build job, path string) {
	t.Chdir(t.TempDir())
	writeEvents(t)
	var printed, packed bytes.Buffer
	running, err := start(t, build, &printed, 30*time.Millisecond,
		"execution.checkpointing.dir", stateFolder, "runnel.batch-size", "1", "execution.buffer-timeout.interval", "0")
	must(t, err)
	for running.Progress().RowsRead < events/2 {
		time.Sleep(time.Millisecond)
	}
	if running.Mode() == "streaming" {
		_, err = running.StopWithSavepoint(t.Context(), t.TempDir())
		must(t, err)
	}
	_, err = running.Wait()
	must(t, cmp.Or(err, os.WriteFile(printedName, printed.Bytes(), 0o666)))
	archive := zip.NewWriter(&packed)
	must(t, cmp.Or(archive.AddFS(os.DirFS(".")), archive.Close(), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, packed.Bytes(), 0o666)))
}

// unpack makes a stored job's folder the working one.
func unpack(t *testing.T, path string) {
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	t.Chdir(t.TempDir())
	must(t, os.CopyFS(".", archive))
}

// fold counts the copies of each row that are left after printed changes.
func fold(printed string) map[string]int {
	copies := map[string]int{}
	for line := range strings.Lines(printed) {
		switch line[:min(3, len(line))] {
		case "-U[", "-D[":
			copies[line[2:]]--
		case "+I[", "+U[":
			copies[line[2:]]++
		default:
			copies[line]++
		}
	}
	maps.DeleteFunc(copies, func(_ string, n int) bool { return n == 0 })
	return copies
}

func storedPaths(t *testing.T, release, name string) []string {
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	paths, err := filepath.Glob(filepath.Join(testdata, release, name+".zip"))
	must(t, err)
	return paths
}

func TestStoredJobsGoOn(t *testing.T) {
	jobs := sqlJobs()
	maps.Copy(jobs, goJobs())
	for name, build := range jobs {
		if *add != "" && storedPaths(t, *add, name) == nil {
			path, _ := filepath.Abs(filepath.Join("testdata", *add, name+".zip"))
			t.Run("add "+name, func(t *testing.T) { store(t, build, path) })
		}
		if storedPaths(t, "*", name) == nil {
			t.Errorf("no release has stored %s; run this test with -add RELEASE", name)
		}
	}
	for _, path := range storedPaths(t, "*", "*") {
		name := strings.TrimSuffix(filepath.Base(path), ".zip")
		t.Run(filepath.Base(filepath.Dir(path))+"/"+name, func(t *testing.T) {
			if jobs[name] == nil {
				t.Fatal("no job has this name")
			}
			unpack(t, path)
			before, err := os.ReadFile(printedName)
			must(t, err)
			var whole, after bytes.Buffer
			undisturbed := finish(t, jobs[name], &whole)
			resumed := finish(t, jobs[name], &after, "execution.state-recovery.path", stateFolder, "parallelism.default", "3")
			wentOn := strings.Contains(resumed.String(), "resumed from") && after.Len() > 0 && resumed.RowsRead < undisturbed.RowsRead
			if !wentOn && !strings.Contains(resumed.String(), "finished before") {
				t.Errorf("it did not go on from halfway: %v", resumed)
			}
			if got, want := fold(string(before)+after.String()), fold(whole.String()); len(want) == 0 || !maps.Equal(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
		})
	}
}

// A later release may change all but the start of these files.
func TestWhatALaterReleaseHasStoredIsRefused(t *testing.T) {
	for pattern, content := range map[string]string{"*/run-*/format": "runnel checkpoints 2\n", "*/run-*/chk-*/manifest": "runnel state 2 in another form\n"} {
		t.Run(filepath.Base(pattern), func(t *testing.T) {
			unpack(t, storedPaths(t, "v1", "aggregates")[0])
			paths, err := filepath.Glob(filepath.Join(stateFolder, pattern))
			must(t, err)
			must(t, os.WriteFile(paths[0], []byte(content), 0o666))
			_, err = start(t, sqlJobs()["aggregates"], io.Discard, 0, "execution.state-recovery.path", stateFolder)
			if !strings.Contains(fmt.Sprint(err), "a later release of runnel") {
				t.Errorf("got %v", err)
			}
		})
	}
}
