package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

var newFixture = flag.String("new-fixture", "", "write a savepoint of this name under testdata/savepoints")

const ticks = 600

type tick struct{ N, Key, At int }

type tally struct {
	count int
	Seen  map[string]time.Time
}

// drill is a job with each kind of state, over ticks that a test lets through.
type drill struct {
	out string
	// limit is the first tick to be held back, and failAt one that fails once.
	limit, failAt atomic.Int64
	emitted       atomic.Int64
}

func newDrill(t *testing.T, limit int) *drill {
	d := &drill{out: t.TempDir()}
	d.limit.Store(int64(limit))
	d.failAt.Store(-1)
	return d
}

func (d *drill) read(ctx *stream.RuntimeContext, emit func(tick)) error {
	for n, _ := strconv.Atoi(ctx.Position()); n < ticks; n++ {
		for int64(n) >= d.limit.Load() && ctx.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		if d.failAt.CompareAndSwap(int64(n), -1) {
			return errors.New("the line is down")
		}
		if n%50 == 0 {
			ctx.SetPosition(fmt.Sprint(n))
		}
		emit(tick{n, n * 7 % 13, n*10 - n*n%47})
		d.emitted.Store(int64(n + 1))
	}
	return nil
}

func (d *drill) build(t *testing.T, env *stream.Environment, tenv *table.Environment) {
	source := env.AddSource(d.read).UID("ticks").AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At", Delay: 20 * time.Millisecond})
	keyed := source.KeyBy("Key")
	counted := keyed.Process(stream.Function{
		Call: func(ctx *stream.RuntimeContext, x tick, emit func(string)) {
			var sofar tally
			ctx.ValueState("tally").Load(&sofar)
			ctx.ValueState("tally").Store(tally{sofar.count + 1, map[string]time.Time{"last": ctx.Timestamp()}})
			ctx.MapState("by").Store(struct{ rest int }{x.N % 3}, x)
			ctx.ListState("all").Add(x.N)
			ctx.SetEventTimer(ctx.Timestamp().Add(time.Second))
			emit(fmt.Sprint("count ", x.N, sofar.count, sofar.Seen["last"].UnixMilli(), ctx.MapState("by").Len()))
		},
		OnTimer: func(ctx *stream.RuntimeContext, timer stream.Timer, emit func(string)) {
			var all []int
			ctx.ListState("all").Load(&all)
			emit(fmt.Sprint("timer ", timer.Key, timer.Time.UnixMilli(), all[0]))
		},
	}).UID("counter")
	sessions := keyed.Window(stream.Session(140 * time.Millisecond)).Process(func(all []tick) string { return fmt.Sprint("session ", all) })
	sums := keyed.Sum("N").Map(func(x tick) string { return fmt.Sprint("sum ", x) })
	pairs := keyed.IntervalJoin(keyed).Between(time.Millisecond, 300*time.Millisecond).Process(func(a, b tick) string { return fmt.Sprint("pair ", a.N, b.N) })
	counted.Union(sessions, sums, pairs).WriteAsCSV(filepath.Join(d.out, "go"))

	must(t, tenv.RegisterDataStream("ticks", source))
	execute(t, tenv, fmt.Sprintf("CREATE TABLE out_ (s STRING) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", filepath.ToSlash(filepath.Join(d.out, "sql"))))
	must(t, tenv.SQLUpdate(`INSERT INTO out_ SELECT CONCAT_WS(' ', 'window', CAST(window_end AS STRING), CAST(k AS STRING), CAST(SUM(N) AS STRING), CAST(COUNT(DISTINCT MOD(N, 4)) AS STRING))
		FROM (SELECT *, MOD(N, 3) AS k FROM TUMBLE(TABLE ticks, DESCRIPTOR(rowtime), INTERVAL '1' SECOND)) GROUP BY window_start, window_end, k
		UNION ALL SELECT CONCAT_WS(' ', 'join', CAST(a.N AS STRING), CAST(b.N AS STRING)) FROM ticks a JOIN ticks b ON a.N = b.N * 2`))
}

func (d *drill) start(t *testing.T, settings ...string) (*engine.Job, error) {
	t.Helper()
	env, tenv := newEnvironments(t, append([]string{"runnel.batch-size", "16", "execution.buffer-timeout", "1 ms"}, settings...)...)
	d.build(t, env, tenv)
	job, err := env.ExecuteAsync("drill")
	if err == nil {
		t.Cleanup(func() { job.Cancel(); <-job.Done() })
	}
	return job, err
}

func (d *drill) mustStart(t *testing.T, settings ...string) *engine.Job {
	t.Helper()
	job, err := d.start(t, settings...)
	must(t, err)
	return job
}

func (d *drill) finish(t *testing.T, settings ...string) *engine.Result {
	t.Helper()
	d.limit.Store(ticks)
	result, err := d.mustStart(t, settings...).Wait()
	must(t, err)
	return result
}

// output returns the visible lines, and the number of hidden files.
func (d *drill) output(t *testing.T) (lines []string, hidden int) {
	files, _ := filepath.Glob(filepath.Join(d.out, "*", "*"))
	for _, file := range files {
		if filepath.Base(file)[0] == '.' {
			hidden++
			continue
		}
		text, err := os.ReadFile(file)
		must(t, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	return slices.Sorted(slices.Values(lines)), hidden
}

func undisturbed(t *testing.T) []string {
	d := newDrill(t, ticks)
	d.finish(t)
	lines, _ := d.output(t)
	return lines
}

func (d *drill) checkWhole(t *testing.T) {
	t.Helper()
	got, hidden := d.output(t)
	if want := undisturbed(t); !slices.Equal(got, want) || hidden > 0 || len(want) < 4*ticks {
		extra := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return slices.Contains(want, line) })
		t.Errorf("got %d lines and %d hidden files, want %d lines; unexpected: %q", len(got), hidden, len(want), extra[:min(5, len(extra))])
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, job *engine.Job, done func() bool) {
	t.Helper()
	for !done() {
		select {
		case <-job.Done():
			_, err := job.Wait()
			t.Fatalf("the job ended with %v", err)
		case <-time.After(time.Millisecond):
		}
	}
}

// reach lets n ticks through, and waits until the job has read them.
func (d *drill) reach(t *testing.T, job *engine.Job, n int, readBefore int) {
	t.Helper()
	d.limit.Store(int64(n))
	await(t, job, func() bool { return job.Progress().RowsRead >= int64(n-readBefore) })
}

func awaitCheckpoints(t *testing.T, job *engine.Job, n int) {
	t.Helper()
	want := job.LastCheckpoint().Number + n
	await(t, job, func() bool { return job.LastCheckpoint().Number >= want })
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

const from = "execution.state-recovery.path"

func TestSavepointsCarryAJobAcrossParallelisms(t *testing.T) {
	d, folder, path := newDrill(t, 0), t.TempDir(), ""
	for i, parallelism := range []string{"2", "5", "1", "3"} {
		job := d.mustStart(t, "parallelism.default", parallelism, "pipeline.max-parallelism", fmt.Sprint(10+i/2), from, path)
		d.reach(t, job, 130*(i+1), 130*i)
		var err error
		path, err = job.StopWithSavepoint(t.Context(), folder)
		must(t, err)
		if _, err := job.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	d.finish(t, from, path)
	d.checkWhole(t)
}

// savepointAt is where the stored savepoints were taken.
const savepointAt = 333

func TestSavepointsOfEarlierReleasesOpen(t *testing.T) {
	before := newDrill(t, 0)
	job := before.mustStart(t, "parallelism.default", "2")
	before.reach(t, job, savepointAt, 0)
	path, err := job.StopWithSavepoint(t.Context(), t.TempDir())
	must(t, err)
	if *newFixture != "" {
		must(t, os.CopyFS(filepath.Join("testdata", "savepoints", *newFixture), os.DirFS(path)))
	}
	stored, _ := filepath.Glob(filepath.Join("testdata", "savepoints", "*"))
	if len(stored) == 0 {
		t.Fatal("there is no stored savepoint")
	}
	for _, path := range stored {
		d := newDrill(t, ticks)
		d.finish(t, from, path, "parallelism.default", "3")
		// Only now, as a job removes files in its folder that another has written.
		for _, sink := range []string{"go", "sql"} {
			must(t, os.CopyFS(filepath.Join(d.out, sink+"-before"), os.DirFS(filepath.Join(before.out, sink))))
		}
		d.checkWhole(t)
	}
}

func TestAFailedJobRestartsFromItsLastCheckpoint(t *testing.T) {
	for _, mode := range []string{"parallel", "serial"} {
		d := newDrill(t, 0)
		settings := []string{"execution.checkpointing.interval", "2 ms", "restart-strategy.type", "fixed-delay", "restart-strategy.fixed-delay.attempts", "3", "restart-strategy.fixed-delay.delay", "0"}
		if mode == "serial" {
			settings = append(settings, "runnel.recovery-drill", "1000000")
		}
		job := d.mustStart(t, append(settings, "parallelism.default", "3")...)
		for i, n := range []int{110, 270, 480} {
			d.limit.Store(int64(n - 60))
			await(t, job, func() bool { return d.emitted.Load() == int64(n-60) })
			awaitCheckpoints(t, job, 2)
			d.failAt.Store(int64(n))
			d.limit.Store(int64(n + 1))
			await(t, job, func() bool { return job.Progress().Restarts == i+1 })
		}
		d.limit.Store(ticks)
		if result, err := job.Wait(); err != nil || !strings.Contains(result.String(), "restart 3 followed this failure") {
			t.Fatalf("%v, %v", result, err)
		}
		d.checkWhole(t)
	}
}

func TestRestartStrategiesGiveUp(t *testing.T) {
	for want, settings := range map[int][]string{
		1: {"execution.checkpointing.interval", "1 s"},
		3: {"restart-strategy", "fixed-delay", "restart-strategy.fixed-delay.attempts", "2", "restart-strategy.fixed-delay.delay", "1 ms"},
		4: {"restart-strategy", "failure-rate", "restart-strategy.failure-rate.max-failures-per-interval", "3", "restart-strategy.failure-rate.delay", "1 ms"},
		7: {"restart-strategy", "exponential-delay", "restart-strategy.exponential-delay.initial-backoff", "1 ms"},
	} {
		env, _ := newEnvironments(t, settings...)
		starts := 0
		env.FromElements(1).Map(func(int) int { starts++; panic("always") }).Print()
		_, err := env.Execute("hopeless")
		if expectError(t, err, "always"); starts != want {
			t.Errorf("%v: %d starts, want %d", settings, starts, want)
		}
	}
}

func TestADamagedCheckpoint(t *testing.T) {
	// interrupted leaves two checkpoints, of which the newer commits output if more is set.
	interrupted := func(more bool) (d *drill, folder, newest string) {
		d, folder = newDrill(t, 0), t.TempDir()
		job := d.mustStart(t, "execution.checkpointing.dir", folder)
		for i, n := range []int{200, 200 + map[bool]int{true: 100}[more]} {
			d.reach(t, job, n, 0)
			_, err := map[bool]func(context.Context, string) (string, error){false: job.Savepoint, true: job.StopWithSavepoint}[i == 1](t.Context(), t.TempDir())
			must(t, err)
		}
		return d, folder, job.LastCheckpoint().Path
	}
	for _, file := range []string{"manifest", "rows-1"} {
		d, folder, newest := interrupted(false)
		must(t, os.Truncate(filepath.Join(newest, file), 100))
		if notes := d.finish(t, from, folder).String(); !strings.Contains(notes, "chk-2 is damaged") || !strings.Contains(notes, "resumed from") {
			t.Error(notes)
		}
		if result := d.finish(t, from, folder); result.RowsRead != 0 || !strings.Contains(result.String(), "finished before") {
			t.Error(result)
		}
		d.checkWhole(t)
	}
	d, folder, newest := interrupted(true)
	committed, _ := d.output(t)
	must(t, os.WriteFile(filepath.Join(newest, "rows-1"), []byte("x"), 0o644))
	_, err := d.start(t, from, folder)
	expectError(t, err, "would repeat output that has been committed")
	if now, _ := d.output(t); !slices.Equal(now, committed) || len(now) == 0 {
		t.Errorf("%d lines were committed, and %d are left", len(committed), len(now))
	}
}

func TestAFolderThatCannotBeWritten(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	writeFile(t, blocked, "")
	d := newDrill(t, 0)
	_, err := d.start(t, "execution.checkpointing.dir", filepath.Join(blocked, "below"))
	expectError(t, err, "cannot create "+blocked)

	folder := t.TempDir()
	job := d.mustStart(t, "execution.checkpointing.dir", folder, "execution.checkpointing.interval", "2 ms")
	d.reach(t, job, 200, 0)
	awaitCheckpoints(t, job, 2)
	_, err = job.Savepoint(t.Context(), filepath.Join(blocked, "below"))
	expectError(t, err, "cannot create "+blocked)

	// The folder of the next checkpoints is taken by files, as if the disk refused it.
	last := job.LastCheckpoint()
	for n := range 1000 {
		_ = os.WriteFile(filepath.Join(filepath.Dir(last.Path), fmt.Sprint(".writing-chk-", last.Number+1000-n)), nil, 0o644)
	}
	_, err = job.Wait()
	expectError(t, err, "earlier checkpoints are whole")
	d.finish(t, from, folder)
	d.checkWhole(t)
}

func TestRestoringAnEditedJob(t *testing.T) {
	type total struct{ Key, Sum int }
	build := func(uid string, settings ...string) (*stream.Environment, chan<- int, *stream.KeyedStream) {
		env, _ := newEnvironments(t, settings...)
		in := make(chan int, 3)
		return env, in, env.FromCollection(in).UID(uid).Map(func(n int) total { return total{n % 2, n} }).KeyBy("Key")
	}
	env, in, keyed := build("in")
	keyed.Sum("Sum").UID("totals").Discard()
	job, err := env.ExecuteAsync("before")
	must(t, err)
	in <- 1
	in <- 3
	await(t, job, func() bool { return job.Progress().RowsRead == 2 })
	path, err := job.StopWithSavepoint(t.Context(), t.TempDir())
	must(t, err)

	env, in, keyed = build("in", from, path)
	var got []string
	keyed.Filter(func(total) bool { return true }).KeyBy("Key").Reduce(func(a, b total) total { return total{a.Key, a.Sum + 100*b.Sum} }).UID("totals").
		AddSink(func(x total) { got = append(got, fmt.Sprint(x)) })
	in <- 5
	close(in)
	if _, err := env.Execute("after"); err != nil || fmt.Sprint(got) != "[{1 504}]" {
		t.Errorf("got %v, %v", got, err)
	}

	for want, edit := range map[string]func(*stream.KeyedStream){
		`holds state of "totals", and this job has no such step`: func(k *stream.KeyedStream) { k.Sum("Sum").UID("sums").Discard() },
		`the saved keyed state of "totals" no longer fit: they are (Key BIGINT,`: func(k *stream.KeyedStream) {
			k.KeyBy(func(total) string { return "" }).Sum("Sum").UID("totals").Discard()
		},
		"a total was saved, and this step has no such type": func(k *stream.KeyedStream) {
			type other total
			k.Map(func(x total) other { return other(x) }).KeyBy("Key").Sum("Sum").UID("totals").Discard()
		},
	} {
		env, in, keyed = build("in", from, path)
		edit(keyed)
		close(in)
		_, err = env.Execute("after")
		expectError(t, err, want)
	}

	_, tenv := newEnvironments(t)
	expectError(t, tenv.SQLQuery(fmt.Sprintf("SELECT * FROM read_state('%s')", filepath.Dir(path))).Err(), "such as "+path)
	for query, want := range map[string]string{
		"SELECT step, state, entries FROM read_state('%s') ORDER BY step":                   "[+I[in, splits, 1] +I[totals, keyed state, 1]]",
		"SELECT `Key`, JSON_VALUE(`value`, '$.record.Sum') FROM read_state('%s', 'totals')": "[+I[1, 4]]",
	} {
		if rows, err := tenv.SQLQuery(fmt.Sprintf(query, path)).Collect(); err != nil || fmt.Sprint(rows) != want {
			t.Errorf("%s gave %v, %v", query, rows, err)
		}
	}
}

func TestCheckpointTiming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		count := func(settings ...string) (int, error) {
			env, _ := newEnvironments(t, append([]string{"execution.checkpointing.interval", "1 s", "restart-strategy", "none"}, settings...)...)
			env.FromSequence(1, 20).SetParallelism(1).Map(func(n int) int { time.Sleep(time.Second / 2); return n }).Discard()
			must(t, env.Config().Set("runnel.batch-size", "1"))
			job, err := env.ExecuteAsync("slow")
			must(t, err)
			_, err = job.Wait()
			return job.LastCheckpoint().Number, err
		}
		often, _ := count()
		seldom, _ := count("execution.checkpointing.min-pause", "4 s")
		if often < 9 || seldom > 4 {
			t.Errorf("%d checkpoints, and %d with a pause", often, seldom)
		}
		_, err := count("execution.checkpointing.interval", "1100 ms", "execution.checkpointing.timeout", "100 ms")
		expectError(t, err, "a checkpoint took longer than 100ms")
	})
}
