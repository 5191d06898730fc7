//go:build integration

package flink

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/testkit/parts"
)

// clickCells define three streams and a data set. While the file slow exists, the
// long input is read slowly; the short one ends at once, and its subtask with it.
var clickCells = []string{
	`type Click struct { User string; At time.Time; Text string }
type Count struct { Word string; N int }
type Visit struct { User string; End int64; Clicks int }`,
	`here, _ := os.Getwd()
word, ignored := regexp.MustCompile("[a-z0-9]+"), map[string]bool{"the": true}`,
	`func dawdle(c Click) Click {
	if _, err := os.Stat(here + "/slow"); err == nil { time.Sleep(5 * time.Millisecond) }
	return c
}
func split(c Click, emit func(Count)) {
	for _, w := range word.FindAllString(strings.ToLower(c.Text), -1) {
		if !ignored[w] { emit(Count{w, 1}) }
	}
}`,
	`gap := 3 * time.Second
visits := stream.Function{
	Call: func(ctx *stream.RuntimeContext, c Click, emit func(Visit)) {
		end := c.At.Truncate(gap).Add(gap)
		ctx.ListState("ends").Add(end)
		ctx.SetEventTimer(end)
	},
	OnTimer: func(ctx *stream.RuntimeContext, timer stream.Timer, emit func(Visit)) {
		var ends []time.Time
		ctx.ListState("ends").Load(&ends)
		all, total := len(ends), 0
		ends = slices.DeleteFunc(ends, timer.Time.Equal)
		ctx.ListState("ends").Store(ends)
		ctx.ValueState("total").Load(&total)
		total += all - len(ends)
		ctx.ValueState("total").Store(total)
		emit(Visit{ctx.Key().(string), timer.Time.Unix(), total})
	},
}`,
	`func streams(into string) {
	timed := stream.WatermarkStrategy{Timestamp: func(c Click) time.Time { return c.At }, Delay: time.Second}
	clicks := env.ReadJSON("clicks", Click{}).SetParallelism(2).Map(dawdle).SetParallelism(2).AssignTimestampsAndWatermarks(timed).SetParallelism(2)
	early := env.FromElements(Click{User: "u1", At: time.Date(2026, 1, 1, 0, 5, 0, 0, time.UTC)}).AssignTimestampsAndWatermarks(timed)
	clicks.FlatMap(split).KeyBy("Word").Sum("N").WriteAsCSV(into + "/words").SetParallelism(1)
	clicks.KeyBy("User").Window(stream.Tumbling(10 * time.Second)).Process(func(w stream.Window, all []Click) Visit {
		return Visit{all[0].User, w.End.Unix(), len(all)}
	}).WriteAsCSV(into + "/windows").SetParallelism(1)
	clicks.Union(early).KeyBy("User").Process(visits).WriteAsCSV(into + "/timers")
}
func dataSet(into string) {
	benv.ReadJSON("clicks", Click{}).Map(dawdle).FlatMap(split).GroupBy("Word").Sum("N").WriteAsCSV(into + "/totals")
}`,
}

const longClicks, shortClicks = 30_000, 20

// withClicks makes a working folder with the input, and the local results under "here".
func withClicks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("clicks", 0o777))
	for file, count := range []int{longClicks, shortClicks} {
		var text []byte
		for i := range count {
			millis := 1000 + 20*i - i%7*90
			text = fmt.Appendf(text, `{"User":"u%d","At":"2026-01-01T00:%02d:%02d.%03dZ","Text":"The w%d, W%d"}`+"\n",
				i%23, millis/60000, millis/1000%60, millis%1000, i%101, i%3)
		}
		must(t, os.WriteFile(fmt.Sprintf("clicks/%d.json", file), text, 0o666))
	}
	clickSession(t).run(`streams("here"); env.Execute("streams")`, `dataSet("here"); benv.Execute("data set")`)
	must(t, os.WriteFile("slow", nil, 0o666))
}

func clickSession(t *testing.T, settings ...string) *cells {
	c := newCells(t, append([]string{"parallelism.default", "2", "runnel.batch-size", "50", "execution.checkpointing.interval", "500 ms"}, settings...)...)
	c.run(clickCells...)
	return c
}

func checkSameAsHere(t *testing.T, folders ...string) {
	t.Helper()
	for _, folder := range folders {
		if got, want := parts.Lines(t, "there/"+folder), parts.Lines(t, "here/"+folder); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: %d rows on Flink and %d locally, and they differ", folder, len(got), len(want))
		}
	}
}

// awaitMidway returns once a job has committed output, and Flink has seen the short input end.
func awaitMidway(t *testing.T, job *engine.Job) {
	t.Helper()
	var before int
	eventually(t, "the job has committed some timers' rows", func() bool {
		select {
		case <-job.Done():
			_, err := job.Wait()
			t.Fatal("the job has ended early: ", err)
		default:
		}
		before = job.LastCheckpoint().Number
		return len(parts.Lines(t, "there/timers")) > 0
	})
	eventually(t, "it has taken two more checkpoints", func() bool { return job.LastCheckpoint().Number >= before+2 })
	if done, all := len(parts.Lines(t, "there/words")), len(parts.Lines(t, "here/words")); done >= all {
		t.Fatalf("the job is not midway: it has written %d of %d rows", done, all)
	}
}

func TestGoJobsSurviveTheLossOfATaskManager(t *testing.T) {
	withClicks(t)
	onFlink := []string{"runnel.cluster.jobmanager", jobManager(t), "restart-strategy.type", "fixed-delay", "restart-strategy.fixed-delay.attempts", "200"}
	streams, awaitStreams := clickSession(t, onFlink...).start(`streams("there"); env.Execute("killed streams")`)
	dataSet, awaitDataSet := clickSession(t, onFlink...).start(`dataSet("there"); benv.Execute("killed data set")`)
	awaitMidway(t, streams)
	eventually(t, "the data set is being read", func() bool { return dataSet.Progress().RowsRead > shortClicks })

	victim, others := busyTaskManager(t, "killed data set"), busyTaskManagers(t, "killed streams")
	relaunch := kill(t, victim)
	if !slices.Contains(others, victim) {
		kill(t, others[0])()
	}
	relaunch()
	must(t, os.Remove("slow"))
	must(t, errors.Join(awaitStreams(), awaitDataSet()))
	if streams.Progress().Restarts == 0 || dataSet.Progress().Restarts == 0 {
		t.Errorf("the jobs have started again %d and %d times", streams.Progress().Restarts, dataSet.Progress().Restarts)
	}
	// The stream went on from its checkpoint, and the data set began anew.
	if resumed, anew := streams.Progress().RowsRead, dataSet.Progress().RowsRead; resumed >= longClicks || anew != longClicks+shortClicks {
		t.Errorf("since then they have read %d and %d rows", resumed, anew)
	}
	checkSameAsHere(t, "words", "windows", "timers", "totals")
}

func TestGoJobsGoOnFromASavepointAtAnotherParallelism(t *testing.T) {
	withClicks(t)
	c := clickSession(t, "runnel.cluster.jobmanager", jobManager(t), "parallelism.default", "1")
	job, wait := c.start(`streams("there"); env.Execute("stopped streams")`)
	awaitMidway(t, job)
	path, err := job.StopWithSavepoint(t.Context(), "savepoints")
	must(t, errors.Join(err, wait()))
	if committed := len(parts.Lines(t, "there/words")); int64(committed) != 2*(job.Progress().RowsRead-1) {
		t.Errorf("it stopped after %d clicks, all but one of two words, with %d words committed", job.Progress().RowsRead, committed)
	}

	c = clickSession(t, "runnel.cluster.jobmanager", jobManager(t), "parallelism.default", "3", "execution.state-recovery.path", path)
	before := len(parts.Lines(t, "there/timers"))
	job, wait = c.start(`streams("there"); env.Execute("resumed streams")`)
	// Flink does not run the source that had finished, and time must go on without it.
	eventually(t, "more timers have fired", func() bool { return len(parts.Lines(t, "there/timers")) > before })
	if read := job.Progress().RowsRead; read > longClicks/2 {
		t.Errorf("they fired only after %d clicks", read)
	}
	must(t, errors.Join(os.Remove("slow"), wait()))
	checkSameAsHere(t, "words", "windows", "timers")
}

func TestAGoJobReportsToItsSession(t *testing.T) {
	c := newCells(t, "runnel.cluster.jobmanager", jobManager(t), "parallelism.default", "2")
	c.run(`type Range struct{ low, high int }
func (r Range) String() string { return fmt.Sprint(r.low, "..", r.high) }`,
		`env.FromSequence(1, 4).Map(func(ctx *stream.RuntimeContext, n int) Range {
	ctx.Accumulate("range", Range{n, n}, func(a, b Range) Range { return Range{min(a.low, b.low), max(a.high, b.high)} })
	return Range{0, n}
}).Print()
result, err := env.Execute("reports")
fmt.Println(result.RowsRead, result.RowsWritten, result.Accumulators, err)`)
	lines := strings.Split(c.output(), "\n")
	if slices.Sort(lines); !slices.Equal(lines, []string{"", "0..1", "0..2", "0..3", "0..4", "4 4 map[range:1..4] <nil>"}) {
		t.Errorf("it printed %q", lines)
	}

	// With checkpoints Flink would start again, were it not told that the fault lasts.
	c.run("SET 'execution.checkpointing.interval' = '1 s';", "names := []string{\"a\"}\nfunc name(i int) string { return names[i] }")
	job, wait := c.start(`env.FromElements(0, 7).Map(name).Discard(); env.Execute("fails")`)
	failure, ok := errors.AsType[*diag.Error](wait())
	if !ok || failure.Span.Text() != "names[i]" || !strings.HasPrefix(failure.Message, "Map panicked on 7: ") || job.Progress().Restarts > 0 {
		t.Errorf("got %v, after %d restarts", failure, job.Progress().Restarts)
	}

	err := c.try("seen := make(chan int, 1)\nenv.FromElements(1).AddSink(func(n int) { seen <- n })\nenv.Execute(\"refused\")")
	if failure, ok = errors.AsType[*diag.Error](err); !ok || failure.Span.Text() != "seen <- n" || len(jobsNamed(t, "refused")) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestACompiledProgramIsItsOwnWorker(t *testing.T) {
	program := filepath.Join(t.TempDir(), "wordcount")
	build := exec.Command("go", "build", "-ldflags=-s", "-o", program, "./test/flink/testdata/wordcount")
	build.Dir = projectFolder
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := exec.Command(program, "-shortest", "3", jobManager(t)).CombinedOutput()
	lines := strings.Split(string(out), "\n")
	if slices.Sort(lines); err != nil || !slices.Equal(lines, []string{"", "starting", "{be, 1}", "{not 2}"}) {
		t.Errorf("got %v:\n%s", err, out)
	}
}

// cpuSeconds is what this process, the cluster's and their ended workers have used.
func cpuSeconds(b *testing.B) (seconds float64) {
	port := serverURL(0)[strings.LastIndexByte(serverURL(0), ':')+1:]
	files, _ := filepath.Glob(fmt.Sprintf("%s/runnel-test-flink-%d-%s/*manager*.pid", os.TempDir(), os.Getuid(), port))
	if len(files) != 3 {
		b.Fatalf("the cluster's processes are known by %q", files)
	}
	processes := []string{"self"}
	for _, file := range files {
		id, err := os.ReadFile(file)
		must(b, err)
		processes = append(processes, strings.TrimSpace(string(id)))
	}
	for _, id := range processes {
		stat, err := os.ReadFile("/proc/" + id + "/stat")
		must(b, err)
		for _, field := range strings.Fields(string(stat))[13:17] {
			ticks, _ := strconv.ParseFloat(field, 64)
			seconds += ticks / 100
		}
	}
	return seconds
}

// BenchmarkGoWordCount gives the words that a stream counts in a second of CPU time, less what a job of one word takes.
func BenchmarkGoWordCount(b *testing.B) {
	for _, where := range [][2]string{{"here", ""}, {"on Flink", jobManager(b)}} {
		b.Run(where[0], func(b *testing.B) {
			c := newCells(b, "runnel.cluster.jobmanager", where[1], "parallelism.default", "2", "execution.checkpointing.interval", "1 s")
			c.run(`type Count struct { Word string; N int }
words := make([]string, 10_000)
for i := range words { words[i] = fmt.Sprint("word", i) }`)
			count := func(n int) float64 {
				start := cpuSeconds(b)
				c.run(fmt.Sprintf(`env.FromSequence(1, %d).Map(func(i int) Count { return Count{words[i%%len(words)], 1} }).
	KeyBy("Word").Sum("N").Discard()
env.Execute("benchmark")`, n))
				return cpuSeconds(b) - start
			}
			const many = 5_000_000
			count(many / 10) // warms the JVMs up
			var took float64
			for b.Loop() {
				took += count(many) - count(1)
			}
			b.ReportMetric(float64(many*b.N)/took, "rows/cpu-s")
		})
	}
}
