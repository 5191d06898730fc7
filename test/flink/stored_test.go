//go:build integration

package flink

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var add = flag.String("add", "", "store a savepoint of Flink as testdata/stored/`RELEASE`")

// storedJob prints nothing before its end. Pause slows it down for the savepoint.
const storedJob = `type Number struct { Rest, N int }
env.FromSequence(1, 3000).Map(func(n int) Number { time.Sleep(pause); return Number{n % 3, n} }).
	AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "N"}).
	KeyBy("Rest").Window(stream.Tumbling(time.Hour)).Sum("N").Print()
result, err := env.Execute("stored")`

// These savepoints are never written again: users have ones like them.
func TestSavepointsOfEarlierReleasesOpenOnFlink(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(projectFolder, "test", "flink", "testdata", "stored")
	if *add != "" {
		c := newCells(t, "runnel.cluster.jobmanager", jobManager(t), "parallelism.default", "1", "runnel.batch-size", "10")
		c.run("pause := 20 * time.Millisecond")
		job, wait := c.start(storedJob)
		eventually(t, "the job has read some numbers", func() bool { return job.Progress().RowsRead > 100 })
		path, err := job.StopWithSavepoint(t.Context(), t.TempDir())
		must(t, errors.Join(err, wait()))
		must(t, os.CopyFS(filepath.Join(folder, *add), os.DirFS(path)))
	}
	releases, err := os.ReadDir(folder)
	must(t, err)
	for _, release := range releases {
		path := t.TempDir()
		must(t, os.CopyFS(path, os.DirFS(filepath.Join(folder, release.Name()))))
		c := newCells(t, "runnel.cluster.jobmanager", jobManager(t), "parallelism.default", "2", "execution.state-recovery.path", path)
		c.run("var pause time.Duration", storedJob, "fmt.Println(result.RowsRead < 3000, err)")
		got := slices.Sorted(strings.Lines(c.output()))
		if want := []string{"true <nil>\n", "{0 1501500}\n", "{1 1499500}\n", "{2 1500500}\n"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", release.Name(), got, want)
		}
	}
}
