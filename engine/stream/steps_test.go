package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

func same[T any](value T) T { return value }

func TestRollingAggregates(t *testing.T) {
	keyed := newEnv(t).FromElements(event{1, 0, 5}, event{2, 0, 3}, event{3, 0, 9}, event{4, 0, 3}).KeyBy("Key")
	expect(t, keyed.Min("At"), "[{1 0 5} {1 0 3} {1 0 3} {1 0 3}]")
	expect(t, keyed.Max("At"), "[{1 0 5} {1 0 5} {1 0 9} {1 0 9}]")
	expect(t, keyed.MinBy("At"), "[{1 0 5} {2 0 3} {2 0 3} {2 0 3}]")
	expect(t, keyed.MaxBy(2), "[{1 0 5} {1 0 5} {3 0 9} {3 0 9}]")
}

func TestBatchModeHasOnlyFinalResultsAndNoLateRecords(t *testing.T) {
	env := newEnv(t, "execution.runtime-mode", "batch")
	keyed := timed(env.FromElements(event{1, 0, 25}, event{2, 0, 3}, event{4, 0, 1}), 0).KeyBy("Key")
	id := func(e event) int { return e.ID }
	expect(t, keyed.Sum("ID").Map(id), "[7]")
	expect(t, keyed.Window(stream.Tumbling(millis(10))).Sum("ID").Map(id), "[6 1]")
	expect(t, keyed.Window(stream.Tumbling(time.Duration(1<<20)*time.Hour).InProcessingTime()).Sum("ID").Map(id), "[7]")
	expect(t, keyed.Map(func(_ *stream.RuntimeContext, e event) int { return e.At }), "[1 3 25]")
}

func TestTriggers(t *testing.T) {
	env := newEnv(t)
	var events []event
	for i, at := range []int{1, 2, 7, 12, 3, 4, 5, 30} {
		events = append(events, event{ID: i + 1, At: at})
	}
	source := timed(env.FromCollection(events), 0)
	fired := func(w *stream.WindowedStream, trigger stream.Trigger) *stream.DataStream {
		return w.Trigger(trigger).Process(func(w stream.Window, events []event) string {
			return fmt.Sprint(map[bool]string{true: "early"}[w.Early], map[bool]string{true: "late"}[w.Late], ids(events))
		})
	}
	tens := source.WindowAll(stream.Tumbling(millis(10)))
	expect(t, fired(tens, stream.Trigger{EveryEventTime: millis(5)}), "[early[1 2 3] [1 2 3] early[4] [4] early[8] [8]]")
	expect(t, fired(tens, stream.Trigger{When: func(e event) bool { return e.ID == 2 }, Purge: true}), "[early[1 2] [3] [4] [8]]")
	expect(t, fired(tens.AllowedLateness(millis(5)), stream.Trigger{LateCount: 2, Purge: true}), "[[1 2 3] late[5 6] late[7] [4] [8]]")
	expect(t, fired(source.WindowAll(stream.Global()), stream.Trigger{Count: 5}), "[[1 2 3 4 5]]")
	expect(t, fired(source.WindowAll(stream.Count(5)), stream.Trigger{AtEnd: true}), "[[1 2 3 4 5] [6 7 8]]")

	source.WindowAll(stream.Count(5)).Sum(0).Print()
	if notes := execute(t, env).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "3 rows left in windows") {
		t.Errorf("notes %q", notes)
	}
}

func TestARecordCanVouchForAWatermark(t *testing.T) {
	strategy := stream.WatermarkStrategy{Timestamp: func(e event) time.Time { return time.UnixMilli(int64(e.At)) }, Watermark: "Key"}
	expect(t, newEnv(t).FromElements(event{1, 0, 50}, event{2, 9, 1}, event{4, 0, 2}).AssignTimestampsAndWatermarks(strategy).
		WindowAll(stream.Tumbling(millis(10))).Sum("ID"), "[{2 9 1} {1 0 50}]")
}

func TestARepeatingTimerCanStopAtTheEnd(t *testing.T) {
	expect(t, timed(newEnv(t).FromElements(event{At: 0}, event{At: 25}), 0).KeyBy("Key").Process(stream.Function{
		Call: func(ctx *stream.RuntimeContext, e event, _ func(int64)) {
			if e.At == 0 {
				ctx.SetEventTimer(time.UnixMilli(10))
			}
		},
		OnTimer: func(ctx *stream.RuntimeContext, t stream.Timer, emit func(int64)) {
			if emit(ctx.Watermark().UnixMilli()); !t.InputEnded {
				ctx.SetEventTimer(t.Time.Add(millis(10)))
			}
		},
	}), "[10 20 30]")
}

func TestPartitioning(t *testing.T) {
	for want, partition := range map[string]func(*stream.DataStream) *stream.DataStream{
		"[0:1 1:2 2:0 3:1 4:2 5:0]": func(s *stream.DataStream) *stream.DataStream {
			return s.PartitionCustom(func(n, partitions int) int { return (n + 1) % partitions })
		},
		"[0:0 1:1 2:2 3:0 4:1 5:2]": (*stream.DataStream).Rebalance,
		"[0:0 1:0 2:0 3:0 4:0 5:0]": (*stream.DataStream).Global,
		"[0:0 0:1 0:2]": func(s *stream.DataStream) *stream.DataStream {
			return s.Filter(func(n int) bool { return n == 0 }).Broadcast()
		},
	} {
		env := newEnv(t, "parallelism.default", 3)
		placed := partition(env.FromCollection([]int{0, 1, 2, 3, 4, 5})).Map(place)
		got := gather(placed)
		previewed, err := placed.Collect()
		if execute(t, env); fmt.Sprint(got.sorted()) != want || err != nil || len(previewed) != len(got.sorted()) {
			t.Errorf("executed %v, previewed %v, %v; want %s", got.sorted(), previewed, err, want)
		}
	}
	env := newEnv(t, "parallelism.default", 4)
	rescaled := gather(env.FromSequence(0, 7).SetParallelism(2).Rescale().Map(place))
	shuffled := gather(env.FromCollection(make([]int, 200)).Shuffle().Map(place))
	widened := gather(env.FromElements(0, 1).Map(place).SetParallelism(2))
	execute(t, env)
	if got := fmt.Sprint(rescaled.sorted(), slices.Compact(shuffled.sorted()), widened.sorted()); got != "[0:0 1:1 2:0 3:1 4:3 5:2 6:3 7:2] [0:0 0:1 0:2 0:3] [0:0 1:1]" {
		t.Error(got)
	}
	expectError(t, failure(env.FromElements(7).PartitionCustom(func(n, _ int) int { return n })), "PartitionCustom failed on 7: it chose partition 7, but they run from 0 to 3")
}

func place(ctx *stream.RuntimeContext, n int) string { return fmt.Sprint(n, ":", ctx.SubtaskIndex()) }

func TestConnectedStreamsShareStateAndReadPlainInputsFirst(t *testing.T) {
	env := newEnv(t, "parallelism.default", 3, "runnel.batch-size", 2)
	slowly := func(n int) int { time.Sleep(time.Millisecond); return n }
	events := timed(env.FromElements(event{1, 1, 1}, event{2, 2, 2}, event{3, 1, 3}), 0)
	store := func(ctx *stream.RuntimeContext, n int, _ func(string)) { ctx.ValueState("n").Store(10 * n) }
	load := func(ctx *stream.RuntimeContext, e event, emit func(string)) {
		n := -1
		ctx.ValueState("n").Load(&n)
		emit(fmt.Sprint(e.ID, n))
	}
	keyed := gather(events.Connect(env.FromElements(5, 4, 1).Map(slowly)).KeyBy("Key", 0).Process(load, store))
	broadcast := gather(events.KeyBy("Key").Connect(env.FromElements(5, 4, 2).Map(slowly).Broadcast()).Process(
		func(ctx *stream.RuntimeContext, e event, emit func(bool)) {
			emit(ctx.BroadcastState("keys").Contains(e.Key))
		},
		func(ctx *stream.RuntimeContext, n int, _ func(bool)) { ctx.BroadcastState("keys").Store(n, true) }))
	if execute(t, env); fmt.Sprint(keyed.sorted(), broadcast.sorted()) != "[1 10 2 -1 3 10] [false false true]" {
		t.Errorf("got %q and %q", keyed.sorted(), broadcast.sorted())
	}
}

func TestABroadcastRecordReachesEveryKey(t *testing.T) {
	env, commands := newEnv(t, "parallelism.default", 3), make(chan string)
	reports := gather(env.FromElements("a", "b", "a").KeyBy(0).Connect(env.FromCollection(commands).Broadcast()).Process(
		func(ctx *stream.RuntimeContext, name string, _ func(string)) { ctx.ListState("seen").Add(name) },
		func(ctx *stream.RuntimeContext, command string, emit func(string)) {
			ctx.ForEachKey(func() { emit(fmt.Sprint(command, ctx.Key(), ctx.ListState("seen").Len())) })
		}))
	job := start(t, env)
	commands <- "count "
	if reports.await(t, job, 2); fmt.Sprint(reports.sorted()) != "[count a2 count b1]" {
		t.Errorf("got %q", reports.sorted())
	}
}

func TestMapAndListState(t *testing.T) {
	expect(t, newEnv(t).FromElements("b", "a", "b", "-b", "clear").KeyBy(func(string) int { return 0 }).Map(func(ctx *stream.RuntimeContext, word string) string {
		counts, words := ctx.MapState("counts"), ctx.ListState("words")
		var n int
		switch {
		case word == "clear":
			counts.Clear()
			words.Clear()
		case word[0] == '-':
			counts.Delete(word[1:])
			words.Store([]string{"x"})
		default:
			counts.Load(word, &n)
			counts.Store(word, n+1)
			words.Add(word)
		}
		var all map[string]int
		var list []string
		counts.LoadAll(&all)
		words.Load(&list)
		return fmt.Sprint(all, list)
	}), "[map[b:1] [b] map[a:1 b:1] [b a] map[a:1 b:2] [b a b] map[a:1] [x] map[] []]")
}

func TestHooksRunOnceInEachSubtaskHoweverTheJobEnds(t *testing.T) {
	for ending, want := range map[string]error{"finish": nil, "fail": fs.ErrClosed, "cancel": context.Canceled} {
		env, in := newEnv(t, "parallelism.default", 3), make(chan int, 1)
		var opened, closed atomic.Int64
		in <- 1
		got := gather(env.FromCollection(in).Rebalance().Map(stream.Function{
			Open: func(ctx *stream.RuntimeContext) { ctx.SetLocal(opened.Add(1) > 0) },
			Call: func(ctx *stream.RuntimeContext, n int) (any, error) {
				return ctx.Local(), map[int]error{2: fs.ErrClosed}[n]
			},
			Close: func() { closed.Add(1) },
		}))
		job := start(t, env)
		got.await(t, job, 1)
		switch ending {
		case "finish":
			close(in)
		case "fail":
			in <- 2
		default:
			job.Cancel()
		}
		if _, err := job.Wait(); !errors.Is(err, want) || opened.Load() != 3 || closed.Load() != 3 || got.inOrder()[0] != "true" {
			t.Errorf("%s: %v; %d opened, %d closed", ending, err, opened.Load(), closed.Load())
		}
	}
}

func TestTheContextDescribesItsSubtask(t *testing.T) {
	env := newEnv(t, "pipeline.global-job-parameters", "a:1, b:2", "pipeline.max-parallelism", 7, "parallelism.default", 2)
	env.Config().SetParam("b", "3")
	got := gather(env.FromSequence(1, 10).Map(func(ctx *stream.RuntimeContext, n int) string {
		ctx.Add("sum", n)
		ctx.Accumulate("greatest", n, func(a, b int) int { return max(a, b) })
		a, _ := ctx.Param("a")
		b, _ := ctx.Param("b")
		timeout, _ := ctx.Setting("execution.buffer-timeout")
		return fmt.Sprintln(ctx.JobName(), ctx.TaskName(), ctx.Parallelism(), ctx.MaxParallelism(), a, b, timeout)
	}).Name("look"))
	result := execute(t, env)
	if got := fmt.Sprint(slices.Compact(got.sorted()), result.Accumulators); got != "[test look 2 7 1 3 100 ms\n] map[greatest:10 sum:55]" {
		t.Error(got)
	}
}

func TestMistakesAreReportedWhenTheStepIsBuilt(t *testing.T) {
	env := newEnv(t)
	plain := env.FromElements(event{})
	keyed := timed(plain, 0).KeyBy("Key")
	tens, second := keyed.Window(stream.Tumbling(millis(10))), stream.Tumbling(time.Second)
	nothing := func(event, func(int)) {}
	onTimer := stream.Function{Call: nothing, OnTimer: func(stream.Timer) {}}
	for want, err := range map[string]error{
		"a window in event time needs timestamps":            plain.KeyBy(0).Window(second).Err(),
		"windows cannot be tumbling 5ns; give whole":         keyed.Window(stream.Tumbling(5)).Err(),
		"the windows are not described":                      keyed.Window(stream.WindowAssigner{}).Err(),
		"only tumbling and sliding windows take an offset":   keyed.Window(stream.Count(2).Offset(time.Hour)).Err(),
		"a global window never fires by itself":              keyed.Window(stream.Global()).Sum(0).Err(),
		"AllowedLateness is for windows in event time":       keyed.Window(stream.Count(2)).AllowedLateness(time.Second).Err(),
		"the late records are event, but the tag is for int": tens.SideOutputLateData(stream.NewOutputTag("late", 0)).Err(),
		"has a LateCount, but no late record is allowed":     tens.Trigger(stream.Trigger{LateCount: 2}).Sum(0).Err(),
		"Process needs a func([]event) U or":                 tens.Process(func(event) int { return 0 }).Err(),
		"give the aggregator a Merge":                        keyed.Window(stream.Session(time.Second)).Aggregate(stream.Aggregator{Add: func(n int, _ event) int { return n }}).Err(),
		"OnTimer needs a key, and this stream has none":      plain.Process(onTimer).Err(),
		"FlatMap has no timers":                              keyed.FlatMap(onTimer).Err(),
		"only one of the connected streams has a key":        keyed.Connect(plain).FlatMap(nothing, nothing).Err(),
		"the first function gives int, but the second event": plain.Connect(plain).Map(func(event) int { return 0 }, same[event]).Err(),
		"one is (int) and the other (string)":                keyed.Join(keyed).Where(0).EqualTo(func(event) string { return "" }).Window(second).Apply(nil).Err(),
		"Join needs the keys of both inputs":                 timed(plain, 0).Join(keyed).Window(second).Apply(nil).Err(),
		"an interval join needs timestamps on both":          keyed.IntervalJoin(plain.KeyBy(0)).Process(nil).Err(),
		"Union needs records of one type":                    plain.Union(env.FromElements(1)).Err(),
		"two different environments":                         plain.Union(newEnv(t).FromElements(event{})).Err(),
		"Timestamp gives string, which is no time":           env.FromElements("").AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: 0}).Err(),
		"Scan has no side outputs":                           plain.SideOutput(stream.NewOutputTag("x", 0)).Err(),
		"FromElements is one sequence of records":            plain.SetParallelism(2).Err(),
		"WindowSum sees all records":                         plain.WindowAll(stream.Count(2)).Sum(0).SetParallelism(2).Err(),
		"Partition cannot be tuned":                          plain.Rebalance().Name("x").Err(),
		"the parallelism must be from 1 to 128, not 0":       plain.Print().SetParallelism(0).Err(),
	} {
		if expectError(t, err, want); err != nil && !strings.Contains(err.Error(), "steps_test.go:") {
			t.Errorf("%v does not name its call", err)
		}
	}
}

func TestAMisuseOfTheContextFailsTheJob(t *testing.T) {
	numbers := newEnv(t).FromElements(1)
	with := func(s stream.Stream, use func(*stream.RuntimeContext)) error {
		return failure(s.(interface{ Map(any) *stream.DataStream }).Map(func(ctx *stream.RuntimeContext, n int) int { use(ctx); return n }))
	}
	keyed := numbers.KeyBy(0)
	expectError(t, with(numbers, func(ctx *stream.RuntimeContext) { ctx.ValueState("n").Store(1) }), "ValueState needs a key")
	for want, use := range map[string]func(*stream.RuntimeContext){
		"holds int, not string":                  func(ctx *stream.RuntimeContext) { ctx.ValueState("n").Store(1); ctx.ValueState("n").Load(new("")) },
		"is loaded through a pointer":            func(ctx *stream.RuntimeContext) { ctx.ValueState("n").Load(1) },
		"as a ValueState and as a ListState":     func(ctx *stream.RuntimeContext) { ctx.ValueState("n"); ctx.ListState("n") },
		"the keys of \"m\" are int, not int64":   func(ctx *stream.RuntimeContext) { ctx.MapState("m").Store(1, 1); ctx.MapState("m").Contains(int64(1)) },
		"has no OnTimer":                         func(ctx *stream.RuntimeContext) { ctx.SetProcessingTimer(time.Now()) },
		"BroadcastState needs a broadcast":       func(ctx *stream.RuntimeContext) { ctx.BroadcastState("b") },
		"the side output \"x\" takes string":     func(ctx *stream.RuntimeContext) { ctx.Output(stream.NewOutputTag("x", ""), 1) },
		"the accumulator \"a\" holds int, not f": func(ctx *stream.RuntimeContext) { ctx.Add("a", 1); ctx.Add("a", 0.5) },
	} {
		expectError(t, with(keyed, use), want)
	}
	expectError(t, failure(timed(newEnv(t).FromElements(event{Key: 4}), 0).KeyBy("Key").Window(stream.Tumbling(time.Second)).
		Process(func([]event) int { panic("oops") })), "panicked on the window from 1970-01-01 00:00:00.000 to 1970-01-01 00:00:01.000 of the key 4: oops")
}

// tasks names the steps of each of a stream's tasks.
func tasks(t *testing.T, s *stream.DataStream) string {
	t.Helper()
	plan, err := engine.PlanOf(s, engine.PlanOptions{Stage: engine.JobStage})
	must(t, err)
	var text strings.Builder
	for _, task := range plan.Nodes {
		text.WriteString("|")
		for _, step := range task.Remarks {
			text.WriteString(strings.Fields(step.Text)[1][:1])
		}
	}
	return text.String()
}

func TestChaining(t *testing.T) {
	for want, tune := range map[string]func(*stream.Environment, *stream.DataStream){
		"|SabC":    func(*stream.Environment, *stream.DataStream) {},
		"|S|a|b|C": func(env *stream.Environment, _ *stream.DataStream) { env.DisableOperatorChaining() },
		"|Sa|bC":   func(_ *stream.Environment, b *stream.DataStream) { b.StartNewChain() },
		"|Sa|b|C":  func(_ *stream.Environment, b *stream.DataStream) { b.DisableChaining() },
		"|Sa|bC|":  func(_ *stream.Environment, b *stream.DataStream) { b.SlotSharingGroup("other") },
	} {
		env := newEnv(t)
		b := env.FromElements(1).Map(same[int]).Name("a").Map(same[int]).Name("b")
		last := b.Map(same[int]).Name("C")
		if tune(env, b); tasks(t, last) != strings.TrimSuffix(want, "|") {
			t.Errorf("got %s, want %s", tasks(t, last), want)
		}
		expect(t, last, "[1]")
	}
}

func TestLimitsOnAJob(t *testing.T) {
	hoard := func(ctx *stream.RuntimeContext, n int) int {
		ctx.ListState("all").Add(strings.Repeat("x", 100))
		return n
	}
	run := func(group stream.SlotSharingGroup, settings ...any) error {
		env := newEnv(t, append([]any{"parallelism.default", 2, "taskmanager.cpu.cores", 3}, settings...)...)
		must(t, env.RegisterSlotSharingGroup(group))
		env.FromSequence(1, 5000).KeyBy(0).Map(hoard).SlotSharingGroup("heavy").Print()
		_, err := env.Execute("limits")
		return err
	}
	ample := stream.SlotSharingGroup{Name: "heavy", CPUCores: 1.5, HeapBytes: 64 << 20}
	must(t, run(ample, "taskmanager.numberOfTaskSlots", 4))
	expectError(t, run(ample, "taskmanager.numberOfTaskSlots", 3), "the job needs 4 slots, but there are 3")
	expectError(t, run(ample, "runnel.slot-sharing-groups", "default: 0.1 cores"), "claim 3.2 cores, but there are 3")
	expectError(t, run(stream.SlotSharingGroup{Name: "heavy", HeapBytes: 64 << 10}), `the group "heavy" has 64 kb of heap`)
	expectError(t, run(ample, "pipeline.max-parallelism", 1), "has a parallelism of 2, but the most allowed is 1")

	env := newEnv(t)
	env.FromElements(1).UID("x").Print().UID("x")
	_, err := env.Execute("twice")
	expectError(t, err, `this step has the UID "x", and so has the Scan`)
}

func TestMaxParallelismIsTheNumberOfKeyGroups(t *testing.T) {
	env := newEnv(t, "parallelism.default", 2)
	must(t, env.SetMaxParallelism(3))
	got := gather(env.FromSequence(1, 3000).KeyBy(0).Filter(func(ctx *stream.RuntimeContext, _ int) bool { return ctx.SubtaskIndex() == 0 }))
	if execute(t, env); len(got.inOrder())/200 != 10 && len(got.inOrder())/200 != 9 {
		t.Errorf("the first subtask has two groups of three, but got %d of 3000 keys", len(got.inOrder()))
	}
}
