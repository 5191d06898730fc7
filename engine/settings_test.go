package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/runnel/runnel/engine"
)

func TestWhereAndHowManySnapshotsAreKept(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	job := newDrill(t, 0).mustStart(t, "execution.checkpointing.dir", "~/checkpoints", "execution.checkpointing.savepoint-dir", "~/saved",
		"execution.checkpointing.num-retained", "3")
	for range 5 {
		_, err := job.Savepoint(t.Context(), "")
		must(t, err)
	}
	saved, _ := os.ReadDir(filepath.Join(home, "saved"))
	if kept, _ := filepath.Glob(filepath.Join(home, "checkpoints", "*", "run-*", "chk-*")); len(kept) != 3 || len(saved) != 5 {
		t.Errorf("there are %d savepoints, and the checkpoints %v", len(saved), kept)
	}
}

func TestUnclaimedStateIsDroppedOnlyIfAsked(t *testing.T) {
	d := newDrill(t, 0)
	job := d.mustStart(t)
	d.reach(t, job, 100, 0)
	path, err := job.StopWithSavepoint(t.Context(), t.TempDir())
	must(t, err)
	for ignores, want := range map[string]string{"false": "this job has no such step", "true": "<nil>"} {
		env, _ := newEnvironments(t, from, path, "execution.state-recovery.ignore-unclaimed-state", ignores)
		env.FromElements(1).Discard()
		if _, err := env.Execute("another"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %s: got %v, want %s", ignores, err, want)
		}
	}
}

// One input of a union is stuck while a checkpoint is due. Only exactly-once holds the other back for it.
func TestAtLeastOnceMakesNoRowWaitForACheckpoint(t *testing.T) {
	for mode, waits := range map[string]bool{"EXACTLY_ONCE": true, "AT_LEAST_ONCE": false} {
		synctest.Test(t, func(t *testing.T) {
			env, _ := newEnvironments(t, "execution.checkpointing.interval", "1 s", "execution.checkpointing.mode", mode, "runnel.batch-size", "1", "parallelism.default", "1")
			slow := func(pause time.Duration) func(int) int { return func(n int) int { time.Sleep(pause); return n } }
			start, last := time.Now(), time.Duration(0)
			env.FromSequence(1, 10).Map(slow(time.Second / 2)).Union(env.FromSequence(0, 0).Map(slow(time.Minute))).Rebalance().AddSink(func(n int) {
				if n == 10 {
					last = time.Since(start)
				}
			})
			_, err := env.Execute("union")
			if must(t, err); last >= time.Minute != waits {
				t.Errorf("with %s, the last row came after %v", mode, last)
			}
		})
	}
}

func TestTablesHaveAParallelismOfTheirOwn(t *testing.T) {
	_, tenv := newEnvironments(t, "parallelism.default", "2", "table.exec.resource.default-parallelism", "5", "execution.runtime-mode", "streaming")
	execute(t, tenv, "CREATE TABLE t (n INT) WITH ('connector' = 'datagen')")
	execute(t, tenv, "CREATE TABLE o (n INT, c BIGINT) WITH ('connector' = 'blackhole')")
	plan, err := tenv.PlanSQL("INSERT INTO o SELECT n, COUNT(*) FROM t GROUP BY n", engine.PlanOptions{})
	if must(t, err); !strings.Contains(fmt.Sprint(plan), "×5") {
		t.Errorf("no step has five subtasks:\n%s", plan)
	}
}
