package stream_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

type Bid struct {
	Lot   string
	Price int
	At    time.Time
}

func at(second int) time.Time { return time.Unix(int64(second), 0).UTC() }

// bids are up to two seconds out of order, except for the last one.
func bids(env *stream.Environment) *stream.DataStream {
	return env.FromElements(
		Bid{"vase", 10, at(1)}, Bid{"lamp", 5, at(4)}, Bid{"vase", 20, at(3)}, Bid{"vase", 30, at(14)}, Bid{"lamp", 6, at(8)},
	).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At", Delay: 2 * time.Second})
}

func price(b Bid) int { return b.Price }

func ExampleEnvironment() {
	env := stream.NewEnvironment()
	env.FromElements("to be", "or not").Map(strings.ToUpper).Print()
	if _, err := env.Execute("shout"); err != nil {
		fmt.Println(err)
	}
	// Output:
	// TO BE
	// OR NOT
}

func ExampleDataStream() {
	numbers := stream.NewEnvironment().FromSequence(1, 6)
	fmt.Println(numbers.Filter(func(n int) bool { return n%2 == 0 }).Map(func(n int) int { return n * n }).Collect())
	// Output: [4 16 36] <nil>
}

func ExampleStream() {
	env := stream.NewEnvironment()
	more := []stream.Stream{env.FromElements(2), env.FromElements(3)}
	fmt.Println(env.FromElements(1).Union(more...).Collect())
	// Output: [1 2 3] <nil>
}

func ExampleKeyedStream() {
	fmt.Println(bids(stream.NewEnvironment()).KeyBy("Lot").Sum("Price").Map(price).Collect())
	// Output: [10 5 30 60 11] <nil>
}

func ExampleFunction() {
	fmt.Println(stream.NewEnvironment().FromElements("a-b").Map(stream.Function{
		Open:  func(ctx *stream.RuntimeContext) { ctx.SetLocal(strings.NewReplacer("-", "+")) },
		Call:  func(ctx *stream.RuntimeContext, s string) string { return ctx.Local().(*strings.Replacer).Replace(s) },
		Close: func() { fmt.Println("closed") },
	}).Collect())
	// Output:
	// closed
	// [a+b] <nil>
}

func ExampleOutputTag() {
	odd := stream.NewOutputTag("odd", 0)
	halves := stream.NewEnvironment().FromSequence(1, 5).Process(func(ctx *stream.RuntimeContext, n int, emit func(int)) {
		if n%2 == 0 {
			emit(n / 2)
		} else {
			ctx.Output(odd, n)
		}
	})
	fmt.Println(halves.SideOutput(odd).Collect())
	// Output: [1 3 5] <nil>
}

func ExampleSource() {
	pages := stream.NewEnvironment().FromSource(stream.Source{
		Splits: func() []string { return []string{"north", "south"} },
		Read: func(region string, emit func(string)) {
			for page := range 2 {
				emit(fmt.Sprint(region, "/", page))
			}
		},
	})
	fmt.Println(pages.Collect())
	// Output: [north/0 north/1 south/0 south/1] <nil>
}

func ExampleFolder() {
	folder, _ := os.MkdirTemp("", "inbox")
	defer os.RemoveAll(folder)
	env, arrived := stream.NewEnvironment(), make(chan string)
	env.WatchFolder(folder, 10*time.Millisecond).ReadTextFile().AddSink(func(line string) { arrived <- line })
	job, _ := env.ExecuteAsync("inbox")

	_ = os.WriteFile(filepath.Join(folder, "first.txt"), []byte("hello\n"), 0o644)
	fmt.Println(<-arrived)
	job.Cancel()
	<-job.Done()
	// Output: hello
}

func ExampleSocketOption() {
	server, _ := net.Listen("tcp", "127.0.0.1:0")
	defer server.Close()
	go func() {
		client, _ := server.Accept()
		fmt.Fprint(client, "one;two")
		client.Close()
	}()
	port := server.Addr().(*net.TCPAddr).Port
	fmt.Println(stream.NewEnvironment().SocketTextStream("127.0.0.1", port, stream.SocketDelimiter(";")).Collect())
	// Output: [one two] <nil>
}

func ExampleWatermarkStrategy() {
	seconds := stream.NewEnvironment().FromElements(10, 13, 12, 20).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{
		Timestamp: at,
		Delay:     2 * time.Second,
	})
	fmt.Println(seconds.Map(func(ctx *stream.RuntimeContext, _ int) string { return ctx.Watermark().Format("05.000") }).Collect())
	// Output: [00.000 07.999 10.999 10.999] <nil>
}

func ExampleTimeCharacteristic() {
	env := stream.NewEnvironment()
	_ = env.SetTimeCharacteristic(stream.IngestionTime)
	fmt.Println(env.FromElements(1, 2, 3).WindowAll(stream.Session(time.Hour)).Sum(0).Collect())
	// Output: [6] <nil>
}

func ExampleSlotSharingGroup() {
	env := stream.NewLocalEnvironment(2)
	_ = env.RegisterSlotSharingGroup(stream.SlotSharingGroup{Name: "heavy", HeapBytes: 64 << 20})
	upper := env.FromElements("a").Map(strings.ToUpper).SlotSharingGroup("heavy")
	plan, _ := engine.PlanOf(upper, engine.PlanOptions{Stage: engine.JobStage})
	for _, task := range plan.Nodes {
		fmt.Println(task.Name, task.Summary())
	}
	// Output:
	// Task 1 ×1 · group default
	// Task 2 ×1 · group heavy
}

func ExampleWindowAssigner() {
	windows := bids(stream.NewEnvironment()).WindowAll(stream.Sliding(20*time.Second, 10*time.Second))
	fmt.Println(windows.Sum("Price").Map(price).Collect())
	// Output: [35 71 30] <nil>
}

func ExampleWindowedStream() {
	late := stream.NewOutputTag("late", Bid{})
	best := bids(stream.NewEnvironment()).KeyBy("Lot").Window(stream.Tumbling(10 * time.Second)).SideOutputLateData(late).MaxBy("Price")
	fmt.Println(best.Map(price).Collect())
	fmt.Println(best.SideOutput(late).Map(price).Collect())
	// Output:
	// [20 5 30] <nil>
	// [6] <nil>
}

func ExampleWindow() {
	sessions := bids(stream.NewEnvironment()).KeyBy("Lot").Window(stream.Session(5 * time.Second))
	fmt.Println(sessions.Process(func(w stream.Window, bids []Bid) string {
		return fmt.Sprintf("%v:%d-%d:%d", w.Key, w.Start.Second(), w.End.Second(), len(bids))
	}).Collect())
	// Output: [vase:1-8:2 lamp:4-9:1 lamp:8-13:1 vase:14-19:1] <nil>
}

func ExampleTrigger() {
	windows := bids(stream.NewEnvironment()).WindowAll(stream.Tumbling(time.Minute)).Trigger(stream.Trigger{Count: 2})
	fmt.Println(windows.Process(func(w stream.Window, bids []Bid) string { return fmt.Sprint(len(bids), ":", w.Early) }).Collect())
	// Output: [2:true 4:true 5:false] <nil>
}

func ExampleAggregator() {
	type mean struct{ sum, n float64 }
	fmt.Println(stream.NewEnvironment().FromElements(1.0, 2.0, 4.0, 8.0).WindowAll(stream.Count(2)).Aggregate(stream.Aggregator{
		Add:    func(m mean, x float64) mean { return mean{m.sum + x, m.n + 1} },
		Result: func(m mean) float64 { return m.sum / m.n },
	}).Collect())
	// Output: [1.5 6] <nil>
}

func ExampleConnectedStreams() {
	env := stream.NewEnvironment()
	withdrawn := env.FromElements("vase").Broadcast()
	fmt.Println(bids(env).Connect(withdrawn).FlatMap(
		func(ctx *stream.RuntimeContext, b Bid, emit func(int)) {
			if !ctx.BroadcastState("withdrawn").Contains(b.Lot) {
				emit(b.Price)
			}
		},
		func(ctx *stream.RuntimeContext, lot string, _ func(int)) {
			ctx.BroadcastState("withdrawn").Store(lot, true)
		},
	).Collect())
	// Output: [5 6] <nil>
}

func ExampleJoinedStreams() {
	all := bids(stream.NewEnvironment())
	fmt.Println(all.Join(all.Filter(func(b Bid) bool { return b.Price == 20 })).Where("Lot").EqualTo("Lot").
		Window(stream.Tumbling(10 * time.Second)).Apply(func(a, b Bid) int { return b.Price - a.Price }).Collect())
	// Output: [10 0] <nil>
}

func ExampleWindowedJoin() {
	all := bids(stream.NewEnvironment())
	windows := all.CoGroup(all.Filter(func(b Bid) bool { return b.Price > 10 })).Where("Lot").EqualTo("Lot").Window(stream.Tumbling(time.Minute))
	fmt.Println(windows.Apply(func(w stream.Window, all, high []Bid) string { return fmt.Sprint(w.Key, ":", len(high), "/", len(all)) }).Collect())
	// Output: [vase:2/3 lamp:0/2] <nil>
}

func ExampleIntervalJoin() {
	lots := bids(stream.NewEnvironment()).KeyBy("Lot")
	fmt.Println(lots.IntervalJoin(lots).Between(time.Second, 5*time.Second).Process(func(a, b Bid) string {
		return fmt.Sprint(a.Price, " was outbid by ", b.Price)
	}).Collect())
	// Output: [10 was outbid by 20] <nil>
}

func ExampleRuntimeContext() {
	env := stream.NewEnvironment()
	env.Config().SetParam("reserve", "lamp")
	bids(env).Filter(func(ctx *stream.RuntimeContext, b Bid) bool {
		lot, _ := ctx.Param("reserve")
		ctx.Add("seen", 1)
		return b.Lot == lot
	}).Discard()
	result, _ := env.Execute("count")
	fmt.Println(result.Accumulators, result.RowsWritten)
	// Output: map[seen:5] 2
}

func ExampleTimer() {
	fmt.Println(bids(stream.NewEnvironment()).KeyBy("Lot").Process(stream.Function{
		Call: func(ctx *stream.RuntimeContext, b Bid, _ func(string)) {
			ctx.SetEventTimer(b.At.Truncate(time.Minute).Add(time.Minute))
		},
		OnTimer: func(t stream.Timer, emit func(string)) {
			emit(fmt.Sprint(t.Key, " closes at ", t.Time.Format("15:04")))
		},
	}).Collect())
	// Output: [vase closes at 00:01 lamp closes at 00:01] <nil>
}

func ExampleValueState() {
	fmt.Println(bids(stream.NewEnvironment()).KeyBy("Lot").Map(func(ctx *stream.RuntimeContext, b Bid) int {
		var before int
		ctx.ValueState("price").Load(&before)
		ctx.ValueState("price").Store(b.Price)
		return b.Price - before
	}).Collect())
	// Output: [10 5 10 10 1] <nil>
}

func ExampleListState() {
	fmt.Println(bids(stream.NewEnvironment()).KeyBy("Lot").Map(func(ctx *stream.RuntimeContext, b Bid) (history []int) {
		ctx.ListState("prices").Add(b.Price)
		ctx.ListState("prices").Load(&history)
		return history
	}).Collect())
	// Output: [[10] [5] [10 20] [10 20 30] [5 6]] <nil>
}

func ExampleMapState() {
	fmt.Println(bids(stream.NewEnvironment()).KeyBy("Lot").Map(func(ctx *stream.RuntimeContext, b Bid) int {
		decades := ctx.MapState("decades")
		decades.Store(b.Price/10, true)
		return decades.Len()
	}).Collect())
	// Output: [1 1 2 3 1] <nil>
}

func ExampleTTL() {
	fmt.Println(stream.NewEnvironment().FromElements("a", "b", "a").KeyBy(0).Filter(func(ctx *stream.RuntimeContext, _ string) bool {
		seen := ctx.ValueState("seen", stream.TTL{After: time.Hour})
		defer seen.Store(true)
		return !seen.Load(new(bool))
	}).Collect())
	// Output: [a b] <nil>
}

func ExampleCheckpointConfig() {
	folder, _ := os.MkdirTemp("", "checkpoints")
	defer os.RemoveAll(folder)
	for range 2 {
		env := stream.NewEnvironment()
		_ = env.EnableCheckpointing(stream.CheckpointConfig{Interval: time.Minute, Dir: folder})
		_ = env.Config().Set("execution.state-recovery.path", folder)
		env.FromElements("once").Print()
		_, _ = env.Execute("greet")
	}
	// Output: once
}

// Word count, with a running total for each word.
func Example() {
	type Count struct {
		Word string
		N    int
	}
	env := stream.NewLocalEnvironment(1)
	env.FromElements("to be", "or not to be").FlatMap(func(line string, emit func(Count)) {
		for word := range strings.FieldsSeq(line) {
			emit(Count{word, 1})
		}
	}).KeyBy("Word").Sum("N").Print()
	if _, err := env.Execute("word count"); err != nil {
		fmt.Println(err)
	}
	// Output:
	// {to 1}
	// {be 1}
	// {or 1}
	// {not 1}
	// {to 2}
	// {be 2}
}

func ExampleEnvironment_AddSource() {
	env := stream.NewEnvironment()
	env.AddSource(func(emit func(int)) {
		for n := 2; n > 0; n-- {
			emit(n)
		}
	}).Print()
	if _, err := env.Execute("countdown"); err != nil {
		fmt.Println(err)
	}
	// Output:
	// 2
	// 1
}

func ExampleDataStream_AddSink() {
	env := stream.NewEnvironment()
	bids(env).Filter(func(b Bid) bool { return b.Price > 25 }).AddSink(func(b Bid) error {
		_, err := fmt.Println(b.Lot, "is dear")
		return err
	})
	if _, err := env.Execute("alerts"); err != nil {
		fmt.Println(err)
	}
	// Output: vase is dear
}

func ExampleDataStream_Err() {
	chain := stream.NewEnvironment().FromElements(1, 2).Map(strings.ToUpper).Rebalance()
	mistake, _ := errors.AsType[*engine.Error](chain.Err())
	fmt.Println(mistake.Message)
	// Output: Map needs a func(int) U, but got func(string) string
}

func ExampleDataStream_Broadcast() {
	env := stream.NewEnvironment()
	limits := env.FromElements(Bid{Lot: "vase", Price: 15}, Bid{Lot: "lamp", Price: 5})
	over := bids(env).Connect(limits.Broadcast()).Process(
		func(ctx *stream.RuntimeContext, b Bid, emit func(int)) {
			var limit int
			if ctx.BroadcastState("limits").Load(b.Lot, &limit) && b.Price > limit {
				emit(b.Price)
			}
		},
		func(ctx *stream.RuntimeContext, limit Bid, _ func(int)) {
			ctx.BroadcastState("limits").Store(limit.Lot, limit.Price)
		})
	fmt.Println(over.Collect())
	// Output: [20 30 6] <nil>
}

func ExampleKeyedStream_Reduce() {
	best := bids(stream.NewEnvironment()).KeyBy("Lot").Reduce(func(a, b Bid) Bid {
		return Bid{Lot: a.Lot, Price: max(a.Price, b.Price)}
	})
	fmt.Println(best.Map(price).Collect())
	// Output: [10 5 20 30 6] <nil>
}

func ExampleSession() {
	vases := bids(stream.NewEnvironment()).Filter(func(b Bid) bool { return b.Lot == "vase" })
	bursts := vases.KeyBy("Lot").Window(stream.Session(5 * time.Second))
	fmt.Println(bursts.Process(func(_ stream.Window, all []Bid) int { return len(all) }).Collect())
	// Output: [2 1] <nil>
}

func ExampleWindowedStream_SideOutputLateData() {
	late := stream.NewOutputTag("late", Bid{})
	sums := bids(stream.NewEnvironment()).KeyBy("Lot").Window(stream.Tumbling(10 * time.Second)).SideOutputLateData(late).Sum("Price")
	fmt.Println(sums.SideOutput(late).Map(price).Collect())
	// Output: [6] <nil>
}
