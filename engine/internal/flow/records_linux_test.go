package flow_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/parts"
)

type event struct {
	Key string
	At  int64
	N   int
}

type summary struct {
	Key  string
	At   int64
	N, M int
}

const eventsInFile = 12_000

// inFolder makes a working folder with three files of events, which come somewhat out of order.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("in", 0o777))
	for file, count := range []int{eventsInFile, 10, eventsInFile} {
		var text []byte
		for i := range count {
			text = fmt.Appendf(text, "key %d,%d,%d\n", (i*7+file)%41, 10*i-i%13*19+300, i%5+1)
		}
		must(t, os.WriteFile(fmt.Sprintf("in/%d.csv", file), text, 0o666))
	}
}

func checkSame(t *testing.T) {
	t.Helper()
	got, want := parts.Lines(t, "there"), parts.Lines(t, "here")
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%d rows there and %d here, which start with %q and %q", len(got), len(want), got[:min(3, len(got))], want[:min(3, len(want))])
	}
}

func configure(t *testing.T, c *engine.Config, parallelism int) {
	must(t, c.Set("parallelism.default", strconv.Itoa(parallelism)))
	must(t, c.Set("runnel.batch-size", "200"))
}

func timed(s *stream.DataStream) *stream.DataStream {
	return s.AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: func(e event) time.Time { return time.UnixMilli(e.At) }, Delay: 300 * time.Millisecond})
}

func events(env *stream.Environment) *stream.DataStream {
	return timed(env.ReadCSV("in", event{}, engine.Header(false)).SetParallelism(3))
}

func summarize(w stream.Window, list []event) summary {
	s := summary{Key: fmt.Sprint(w.Key), At: w.End.UnixMilli(), M: len(list)}
	for _, e := range list {
		s.N += e.N
	}
	return s
}

// countBySecond emits how many events of its key each second had.
var countBySecond = stream.Function{
	Call: func(ctx *stream.RuntimeContext, _ event, _ func(summary)) {
		end, n := ctx.Timestamp().Truncate(time.Second).Add(time.Second), 0
		ctx.MapState("counts").Load(end.UnixMilli(), &n)
		ctx.MapState("counts").Store(end.UnixMilli(), n+1)
		ctx.SetEventTimer(end)
	},
	OnTimer: func(ctx *stream.RuntimeContext, timer stream.Timer, emit func(summary)) {
		s := summary{Key: ctx.Key().(string), At: timer.Time.UnixMilli()}
		ctx.MapState("counts").Load(s.At, &s.N)
		ctx.MapState("counts").Delete(s.At)
		emit(s)
	},
}

var odd = stream.NewOutputTag("odd", event{})

// streams give rows that do not depend on the order in which subtasks meet.
var streams = map[string]func(*stream.Environment) *stream.DataStream{
	"running counts": func(env *stream.Environment) *stream.DataStream {
		return events(env).Map(func(e event) event { return event{Key: e.Key, N: 1} }).KeyBy("Key").Sum("N")
	},
	"sliding windows": func(env *stream.Environment) *stream.DataStream {
		return events(env).KeyBy("Key").Window(stream.Sliding(4*time.Second, 2*time.Second)).Process(summarize)
	},
	"late rows of one window for all": func(env *stream.Environment) *stream.DataStream {
		hasty := stream.WatermarkStrategy{Timestamp: func(e event) time.Time { return time.UnixMilli(e.At) }}
		return env.ReadCSV("in/0.csv", event{}, engine.Header(false)).AssignTimestampsAndWatermarks(hasty).
			KeyBy("Key").WindowAll(stream.Tumbling(time.Second)).Process(summarize)
	},
	"timers": func(env *stream.Environment) *stream.DataStream {
		return events(env).KeyBy(func(e event) string { return e.Key }).Process(countBySecond).UID("seconds")
	},
	"a side output, a union and an input that has ended": func(env *stream.Environment) *stream.DataStream {
		even := events(env).Process(func(ctx *stream.RuntimeContext, e event, emit func(event)) {
			if emit(e); e.N%2 == 1 {
				ctx.Output(odd, e)
			}
		})
		return even.SideOutput(odd).Rescale().Union(even.Shuffle(), timed(env.FromElements(event{"once", 5, 1}))).
			KeyBy("Key").Window(stream.Session(time.Minute)).Process(summarize)
	},
	"an interval join": func(env *stream.Environment) *stream.DataStream {
		all := events(env).KeyBy("Key")
		return all.IntervalJoin(all).Between(time.Millisecond, 300*time.Millisecond).Process(func(a, b event) summary { return summary{a.Key, a.At, a.N, b.N} })
	},
	"a sequence and a broadcast": func(env *stream.Environment) *stream.DataStream {
		return env.FromSequence(1, 200_000).Connect(env.FromCollection([]int{7}).Broadcast()).FlatMap(
			func(ctx *stream.RuntimeContext, n int, emit func(int)) {
				if divisor := 0; ctx.BroadcastState("by").Load(0, &divisor) && n%divisor == 0 {
					emit(n)
				}
			},
			func(ctx *stream.RuntimeContext, n int, _ func(int)) { ctx.BroadcastState("by").Store(0, n) })
	},
}

func streamJob(t *testing.T, build func(*stream.Environment) *stream.DataStream, parallelism int, folder string) *stream.Environment {
	env := stream.NewEnvironment()
	configure(t, env.Config(), parallelism)
	must(t, env.EnableCheckpointing(stream.CheckpointConfig{Interval: time.Hour})) // so that a local job too gives each file to one subtask
	build(env).WriteAsCSV(folder)
	return env
}

func pack(t *testing.T, env *flow.Env) flow.Packed {
	t.Helper()
	job, err := env.Pack(t.Context())
	must(t, err)
	return job
}

func TestStreamsGoOnFromACheckpointAtAnotherParallelism(t *testing.T) {
	for name, build := range streams {
		for _, parallelism := range [][2]int{{1, 3}, {2, 1}} {
			t.Run(fmt.Sprint(name, parallelism), func(t *testing.T) {
				inFolder(t)
				local, err := streamJob(t, build, 2, "here").Execute("here")
				must(t, err)

				first := launch(t, pack(t, flow.EnvOf(streamJob(t, build, parallelism[0], "there"))), nil, true)
				saved, read := first.firstCheckpoint()
				if read == 0 || read >= local.RowsRead {
					t.Fatalf("the checkpoint came after %d of %d rows", read, local.RowsRead)
				}
				// What follows the checkpoint is lost, and so is the news that it is complete.
				first.drain()
				first.kill()
				if visible := parts.Lines(t, "there"); len(visible) > 0 {
					t.Errorf("%d rows are visible before their checkpoint is complete", len(visible))
				}

				_, err = launch(t, pack(t, flow.EnvOf(streamJob(t, build, parallelism[1], "there"))), saved, true).finish(true)
				must(t, err)
				checkSame(t)
			})
		}
	}
}

// Flink forgets the state of a subtask that has finished.
func TestTheSplitsOfAFinishedSubtaskAreNotReadAgain(t *testing.T) {
	inFolder(t)
	build := streams["timers"]
	_, err := streamJob(t, build, 2, "here").Execute("here")
	must(t, err)
	job := pack(t, flow.EnvOf(streamJob(t, build, 2, "there")))
	first := launch(t, job, nil, true)
	first.await(first.subtasks[0][1].started)
	saved, _ := first.firstCheckpoint()
	first.kill()
	source := saved[first.tasks[0].UID]
	source.own = slices.DeleteFunc(source.own, func(piece []byte) bool { return bytes.Contains(piece, []byte(`1.csv","done":true`)) })
	if len(source.own) != 2 || !saved.holds("counts") {
		t.Fatalf("the source has %d pieces left, and the keyed state is missing or not: %v", len(source.own), saved.holds("counts"))
	}
	_, err = launch(t, job, saved, true).finish(true)
	must(t, err)
	checkSame(t)
}

func TestDataSetsGiveTheSameEvenIfTheyStartAgain(t *testing.T) {
	for name, build := range map[string]func(events *dataset.DataSet) *dataset.DataSet{
		"sums": func(d *dataset.DataSet) *dataset.DataSet {
			return d.Map(func(e event) event { return event{Key: e.Key, N: e.N} }).GroupBy("Key").Sum("N")
		},
		"sorted groups, joined": func(d *dataset.DataSet) *dataset.DataSet {
			return &d.GroupBy("Key").SortGroup("At", dataset.Descending).SortGroup("N", dataset.Ascending).First(2).
				Join(d).Where("At").EqualTo("At").ProjectFirst("Key").ProjectSecond("N").DataSet
		},
		"ranges and a broadcast set": func(d *dataset.DataSet) *dataset.DataSet {
			return d.Distinct().PartitionByRange("At").SortPartition("At", dataset.Ascending).Filter(func(ctx *stream.RuntimeContext, e event) bool {
				var most []event
				ctx.LoadBroadcastVariable("most", &most)
				return e.N == most[0].N
			}).WithBroadcastSet(d.MaxBy("N"), "most")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t)
			job := func(folder string) *dataset.Environment {
				env := dataset.NewEnvironment()
				configure(t, env.Config(), 2)
				build(env.ReadCSV("in", event{}, engine.Header(false))).WriteAsCSV(folder)
				return env
			}
			_, err := job("here").Execute("here")
			must(t, err)
			packed := pack(t, flow.EnvOf(job("there")))
			must(t, os.WriteFile("in/later.csv", []byte("unseen,1,1\n"), 0o666))
			for range 2 {
				_, err = launch(t, packed, nil, false).finish(false)
				must(t, err)
				checkSame(t)
			}
		})
	}
}

func TestAccumulatorsNotesAndPrintedLinesComeBack(t *testing.T) {
	inFolder(t)
	var printed bytes.Buffer
	env := stream.NewEnvironment(engine.WithOutput(&printed))
	configure(t, env.Config(), 2)
	env.Config().SetParam("word", "hello")
	streams["late rows of one window for all"](env).Discard()
	env.FromSequence(1, 4).Map(func(ctx *stream.RuntimeContext, n int) string {
		ctx.Add("sum", n)
		ctx.Accumulate("most", n, func(a, b int) int { return max(a, b) })
		word, _ := ctx.Param("word")
		return fmt.Sprint(word, n)
	}).Print()
	job := pack(t, flow.EnvOf(env))
	totals, err := launch(t, job, nil, false).finish(false)
	must(t, err)
	if got := fmt.Sprint(totals, strings.Fields(printed.String())); got != "map[most:4 sum:10] [hello1 hello2 hello3 hello4]" {
		t.Errorf("got %s", got)
	}
	local, err := env.Execute("here")
	must(t, err)
	if notes := job.Notes(); len(notes) != 1 || !slices.Contains(local.Notes, notes[0]) {
		t.Errorf("the notes are %q there, and %q here", notes, local.Notes)
	}
}

func TestWorkersCountTheRowsOfEachStep(t *testing.T) {
	inFolder(t)
	job := pack(t, flow.EnvOf(streamJob(t, streams["sliding windows"], 2, "there")))
	_, err := launch(t, job, nil, false).finish(false)
	must(t, err)
	plan, steps := job.Steps(time.UTC)
	scan, sink := steps[0], steps[len(steps)-1]
	if len(steps) != len(plan.Nodes) || scan.RowsOut != 2*eventsInFile+10 || len(scan.Backpressure) != 3 || sink.RowsIn != int64(len(parts.Lines(t, "there"))) {
		t.Errorf("got %+v for\n%s", steps, plan)
	}
	if reached := job.Watermark(time.UTC); reached.Before(time.UnixMilli(9*eventsInFile)) || reached.After(time.UnixMilli(10*eventsInFile)) {
		t.Errorf("the last watermark is %v", reached)
	}
}

func TestAProcessingTimerFiresWithoutInput(t *testing.T) {
	inFolder(t)
	env := stream.NewEnvironment()
	env.Config().SetParam("flag", filepath.Join(t.TempDir(), "fired"))
	env.AddSource(func(ctx *stream.RuntimeContext, emit func(string)) {
		emit("key")
		for flag, _ := ctx.Param("flag"); ctx.Context().Err() == nil; time.Sleep(time.Millisecond) {
			if _, err := os.Stat(flag); err == nil {
				return
			}
		}
	}).KeyBy(strings.ToUpper).Process(stream.Function{
		Call: func(ctx *stream.RuntimeContext, _ string, _ func(string)) {
			ctx.SetProcessingTimer(ctx.ProcessingTime().Add(20 * time.Millisecond))
		},
		OnTimer: func(ctx *stream.RuntimeContext, _ stream.Timer, emit func(string)) { emit(ctx.Key().(string)) },
	}).Rebalance().AddSink(func(ctx *stream.RuntimeContext, key string) error {
		flag, _ := ctx.Param("flag")
		return os.WriteFile(flag, []byte(key), 0o666)
	})
	// The source ends only once the timer's row has reached the sink.
	_, err := launch(t, pack(t, flow.EnvOf(env)), nil, false).finish(false)
	must(t, err)
}

func TestAFailureComesBackWithItsPlaceAndRecord(t *testing.T) {
	env := stream.NewEnvironment()
	env.FromElements(2, 0).Rebalance().Map(func(n int) int { return 4 / n }).Discard()
	run := launch(t, pack(t, flow.EnvOf(env)), nil, false)
	_, there := run.finish(false)
	if _, here := env.Execute("here"); there == nil || there.Error() != here.Error() || !run.lasting {
		t.Errorf("got %v, which lasts: %v; want %v", there, run.lasting, here)
	}
}

func TestWhatCannotTravelIsRefused(t *testing.T) {
	limit := len(t.Name())
	for want, build := range map[string]func(*stream.Environment){
		"holds a channel": func(env *stream.Environment) { env.FromCollection(make(chan int)).Print() },
		"captures variables": func(env *stream.Environment) {
			env.FromElements(1).Filter(func(n int) bool { return n > limit }).Print()
		},
		"holds an open file": func(env *stream.Environment) { env.FromElements(os.Stdin).Print() },
		"pipe of this":       func(env *stream.Environment) { env.ReadTextFile("-").Print() },
		"no file or folder":  func(env *stream.Environment) { env.ReadTextFile("absent").Print() },
		"both tables and Go records": func(env *stream.Environment) {
			tenv := table.NewEnvironment(env)
			tenv.ToAppendStream(tenv.SQLQuery("SELECT 1"), 0).Print()
		},
		"is not a Go program": func(env *stream.Environment) {
			must(t, env.Config().Set("runnel.cluster.worker", "export_test.go"))
			env.FromElements(1).Print()
		},
	} {
		env := stream.NewEnvironment()
		build(env)
		if _, err := flow.EnvOf(env).Pack(t.Context()); !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(err), "_test.go:") {
			t.Errorf("got %v, want %s at its place", err, want)
		}
	}
}
