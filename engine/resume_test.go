package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

// builder adds sinks to a stream of ticks.
type builder func(*stream.DataStream, *table.Environment)

// savedAfterOneTick returns a function that restores a job of another builder, and runs it to its end.
func savedAfterOneTick(t *testing.T, before builder) func(builder, ...string) (*engine.Job, error) {
	start := func(build builder, ends bool, settings ...string) (*engine.Job, error) {
		env, tenv := newEnvironments(t, settings...)
		in := make(chan tick, 1)
		if in <- (tick{1, 2, 3}); ends {
			close(in)
		}
		build(env.FromCollection(in).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At"}), tenv)
		return env.ExecuteAsync("job")
	}
	job, err := start(before, false)
	must(t, err)
	await(t, job, func() bool { return job.Progress().RowsRead == 1 })
	path, err := job.StopWithSavepoint(t.Context(), t.TempDir())
	must(t, err)
	return func(after builder, settings ...string) (*engine.Job, error) {
		job, err := start(after, true, append(settings, from, path)...)
		if err == nil {
			_, err = job.Wait()
		}
		return job, err
	}
}

func TestStateDoesNotPassToOtherWindowsOrKeys(t *testing.T) {
	inSQL := func(seconds int) builder {
		return func(s *stream.DataStream, tenv *table.Environment) {
			must(t, tenv.RegisterDataStream("ticks", s))
			execute(t, tenv, "CREATE TABLE hole (n BIGINT) WITH ('connector' = 'blackhole')")
			must(t, tenv.SQLUpdate(fmt.Sprintf(`INSERT INTO hole SELECT COUNT(*)
				FROM TUMBLE(TABLE ticks, DESCRIPTOR(rowtime), INTERVAL '%d' SECOND) GROUP BY window_start, window_end`, seconds)))
		}
	}
	_, err := savedAfterOneTick(t, inSQL(10))(inSQL(3))
	expectError(t, err, `its windows were "TUMBLE 10s", and are now "TUMBLE 3s"`)

	inGo := func(key string, size time.Duration) builder {
		return func(s *stream.DataStream, _ *table.Environment) {
			s.KeyBy(key).Window(stream.Tumbling(size)).Sum("N").UID("sums").Discard()
		}
	}
	restore := savedAfterOneTick(t, inGo("Key", time.Second))
	_, err = restore(inGo("Key", time.Minute))
	expectError(t, err, `its windows were "tumbling 1s"`)
	_, err = restore(inGo("At", time.Second))
	expectError(t, err, "now needs (At BIGINT")
	_, err = restore(inGo("Key", time.Second))
	must(t, err)
}

func TestARenamedStateIsReported(t *testing.T) {
	keeping := func(name string) builder {
		return func(s *stream.DataStream, _ *table.Environment) {
			s.KeyBy("Key").Map(func(ctx *stream.RuntimeContext, x tick) int {
				ctx.ValueState(name).Store(x.N)
				return x.N
			}).Discard()
		}
	}
	restore := savedAfterOneTick(t, keeping("old"))
	for name, reported := range map[string]bool{"old": false, "new": true} {
		job, err := restore(keeping(name))
		must(t, err)
		if strings.Contains(fmt.Sprint(job.Notes()), `the saved state "old" was never asked for`) != reported {
			t.Errorf("as %s: %v", name, job.Notes())
		}
	}
}

func TestOnlyTheJobThatFinishedIsSkipped(t *testing.T) {
	folder := t.TempDir()
	insert := func(path, values string) error {
		_, tenv := newEnvironments(t, from, filepath.Join(folder, "state"))
		execute(t, tenv, fmt.Sprintf("CREATE TABLE o (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')", filepath.Join(folder, path)))
		result, err := tenv.ExecuteSQL("INSERT INTO o VALUES " + values)
		if err == nil {
			_, err = result.Job.Wait()
		}
		return err
	}
	must(t, insert("out", "(1)"))
	must(t, insert("out", "  (1)"))
	expectError(t, insert("out", "(2)"), "it was written differently or wrote elsewhere")
	expectError(t, insert("elsewhere", "(1)"), "it was written differently or wrote elsewhere")
	if parts, _ := os.ReadDir(filepath.Join(folder, "out")); len(parts) != 1 {
		t.Errorf("got %v, want one part", parts)
	}
}

func TestARunIsResumedByOneJobAtATime(t *testing.T) {
	d, folder := newDrill(t, 10), t.TempDir()
	d.mustStart(t, from, folder)
	_, err := d.start(t, from, folder)
	expectError(t, err, "this job is running already")
}

func TestAFileMayOnlyGrowBeforeItIsResumed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lines.txt")
	text := strings.Repeat("a line\n", 10_000)
	start := func(pause time.Duration, settings ...string) (*engine.Job, error) {
		env, _ := newEnvironments(t, append(settings, "runnel.batch-size", "1", "execution.checkpointing.interval", "1 h")...)
		env.ReadTextFile(path).Filter(func(string) bool { time.Sleep(pause); return true }).Discard()
		return env.ExecuteAsync("lines")
	}
	writeFile(t, path, text)
	job, err := start(10 * time.Millisecond)
	must(t, err)
	await(t, job, func() bool { return job.Progress().RowsRead > 0 })
	savepoint, err := job.StopWithSavepoint(t.Context(), t.TempDir())
	must(t, err)

	writeFile(t, path, "another "+text)
	_, err = start(0, from, savepoint)
	expectError(t, err, "lines.txt has changed since the job was saved")

	writeFile(t, path, text+"one more\n")
	_, err = start(0, from, savepoint, "execution.runtime-mode", "batch")
	expectError(t, err, "a job in batch mode cannot start from a savepoint")
	resumed, err := start(0, from, savepoint)
	must(t, err)
	if _, err = resumed.Wait(); err != nil || job.Progress().RowsRead+resumed.Progress().RowsRead != 10_001 {
		t.Errorf("read %d and %d rows: %v", job.Progress().RowsRead, resumed.Progress().RowsRead, err)
	}
}
