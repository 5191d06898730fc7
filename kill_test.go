package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/repl"
)

var kills = flag.Int("kills", 8, "how often TestAKilledScriptLosesAndRepeatsNothing kills its process")

// asRunnel makes the test binary act as the command.
const asRunnel = "RUNNEL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asRunnel) != "" {
		os.Exit(run(os.Args[1:], repl.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
	}
	os.Exit(m.Run())
}

// killedScript has a batch job, and then a stream with a window, a join and a
// Go function with state and timers.
const killedScript = `
CREATE TABLE events (id INT, k INT, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts - INTERVAL '0.05' SECOND)
  WITH ('connector' = 'filesystem', 'path' = '../events', 'format' = 'csv');
CREATE TABLE totals (n BIGINT) WITH ('connector' = 'filesystem', 'path' = 'out/totals', 'format' = 'csv');
CREATE TABLE windows (e TIMESTAMP(3), k INT, n BIGINT, s INT) WITH ('connector' = 'filesystem', 'path' = 'out/windows', 'format' = 'csv');
CREATE TABLE pairs (a INT, b INT) WITH ('connector' = 'filesystem', 'path' = 'out/pairs', 'format' = 'json');
INSERT INTO totals SELECT COUNT(*) FROM read_csv('../events');

type Event struct{ ID, K, Ms int }
type Streak struct{ n, last int }
pause, _ := env.Config().Get("pipeline.global-job-parameters")
env.ReadCSV("../events/0.csv", Event{}).
	AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "Ms", Delay: 50 * time.Millisecond}).
	KeyBy("K").Process(stream.Function{
		Call: func(ctx *stream.RuntimeContext, e Event, emit func(string)) {
			var s Streak
			ctx.ValueState("streak").Load(&s)
			ctx.ValueState("streak").Store(Streak{s.n + 1, e.ID})
			ctx.SetEventTimer(ctx.Timestamp().Truncate(time.Second).Add(2 * time.Second))
			emit(fmt.Sprint(e.ID, s))
			if pause != "" && e.ID%20 == 0 {
				time.Sleep(time.Millisecond)
			}
		},
		OnTimer: func(ctx *stream.RuntimeContext, t stream.Timer, emit func(string)) {
			var s Streak
			ctx.ValueState("streak").Load(&s)
			emit(fmt.Sprint(t.Key, " at ", t.Time.Unix(), s))
		},
	}).WriteAsCSV("out/streaks")
tenv.SQLUpdate("INSERT INTO windows SELECT window_end, k, COUNT(*), SUM(id) FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end, k")
tenv.SQLUpdate("INSERT INTO pairs SELECT a.id, b.id FROM events a JOIN events b ON a.id = 2 * b.id")
env.Execute("streams")
`

func TestAKilledScriptLosesAndRepeatsNothing(t *testing.T) {
	root, random := t.TempDir(), rand.New(rand.NewPCG(1, uint64(*kills)))
	files := [2]bytes.Buffer{}
	for id := range 30_000 {
		fmt.Fprintf(&files[id%4/3], "%d,%d,%d\n", id, random.IntN(50), 1000+id*5-random.IntN(70))
	}
	write := func(name string, content []byte) {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777), os.WriteFile(filepath.Join(root, name), content, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	write("events/0.csv", files[0].Bytes())
	write("events/1.csv", files[1].Bytes())
	// attempt reports whether the script finished before it was killed.
	attempt := func(folder string, limit time.Duration, args ...string) bool {
		write(folder+"/job.runnel", []byte(killedScript))
		command := exec.Command(os.Args[0], append([]string{"run", "job.runnel", "--set=table.local-time-zone=UTC"}, args...)...)
		var output bytes.Buffer
		command.Dir, command.Env, command.Stderr = filepath.Join(root, folder), append(os.Environ(), asRunnel+"=1"), &output
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		killer := time.AfterFunc(limit, func() { _ = command.Process.Kill() })
		err := command.Wait()
		if killer.Stop() && err != nil {
			t.Fatalf("%v\n%s", err, &output)
		}
		return err == nil
	}
	began := time.Now()
	attempt("plain", time.Hour)
	startup, want := time.Since(began), committed(t, filepath.Join(root, "plain", "out"))

	for killed, round := 0, 0; killed < *kills; round++ {
		folder, limit := fmt.Sprint("round", round), startup
		for !attempt(folder, time.Duration(random.Int64N(int64(limit))), "--from=state", "--set=execution.checkpointing.interval=10ms", "--set=runnel.batch-size=64",
			"--set=pipeline.global-job-parameters=slow:1", fmt.Sprint("--set=parallelism.default=", 1+random.IntN(3))) {
			if killed++; killed >= *kills {
				limit = time.Hour
			}
		}
		if got := committed(t, filepath.Join(root, folder, "out")); !slices.Equal(got, want) || len(want) < 40_000 {
			t.Fatalf("after %d kills there are %d lines, and %d without any", killed, len(got), len(want))
		}
	}
}

// committed returns the lines of all files under a folder. A hidden one is a fault.
func committed(t *testing.T, folder string) (lines []string) {
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil || strings.HasPrefix(filepath.Base(file), ".") {
			t.Errorf("%s is left: %v", file, err)
		}
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	return slices.Sorted(slices.Values(lines))
}
