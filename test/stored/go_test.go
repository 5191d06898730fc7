package stored

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

type event struct {
	ID    int
	K     string
	N, Ms int
}

// kept has each kind of value that state can hold.
type kept struct {
	flag    bool
	count   uint16
	ratio   float64
	wave    complex128
	bytes   []byte
	pair    [2]string
	byName  map[string]int
	last    time.Time
	any     any
	earlier *event
}

func ids(all []event) (list []int) {
	for _, e := range all {
		list = append(list, e.ID)
	}
	slices.Sort(list)
	return list
}

// streams have each kind of state that Go steps keep.
var streams = map[string]func(*stream.KeyedStream) *stream.DataStream{
	"go-reduce": func(k *stream.KeyedStream) *stream.DataStream { return k.MaxBy("N") },
	"go-state": func(k *stream.KeyedStream) *stream.DataStream {
		century := stream.TTL{After: 100 * 365 * 24 * time.Hour}
		return k.Process(stream.Function{
			Call: func(ctx *stream.RuntimeContext, e event, emit func(string)) {
				was, all, seen := kept{earlier: &event{}}, []int{}, 0
				ctx.ValueState("value").Load(&was)
				ctx.ListState("list", century).Load(&all)
				ctx.MapState("map", century).Load(e.N, &seen)
				emit(fmt.Sprint(e.ID, was.flag, was.count, was.ratio, was.wave, any(was.bytes), was.pair, was.byName, was.last.UnixMilli(), was.any, *was.earlier, all, seen))
				ctx.ValueState("value").Store(kept{
					!was.flag, was.count + 1, float64(e.N) / 4, complex(1, float64(e.N)), []byte(e.K), [2]string{e.K}, map[string]int{e.K: e.N}, ctx.Timestamp(), e, &e,
				})
				ctx.ListState("list", century).Add(e.N)
				ctx.MapState("map", century).Store(e.N, seen+1)
				ctx.SetEventTimer(ctx.Timestamp().Add(9 * time.Second))
			},
			OnTimer: func(_ *stream.RuntimeContext, timer stream.Timer, emit func(string)) {
				emit(fmt.Sprint(timer.Key, timer.Time.UnixMilli()))
			},
		}).UID("mine")
	},
	"go-sliding-window": func(k *stream.KeyedStream) *stream.DataStream {
		return k.Window(stream.Sliding(20*time.Second, 10*time.Second)).AllowedLateness(time.Second).Sum("N")
	},
	"go-session-window": func(k *stream.KeyedStream) *stream.DataStream {
		return k.Window(stream.Session(5 * time.Second)).Process(ids)
	},
	"go-count-window": func(k *stream.KeyedStream) *stream.DataStream {
		return k.Window(stream.SlidingCount(4, 3)).Process(ids)
	},
	"go-trigger": func(k *stream.KeyedStream) *stream.DataStream {
		return k.Window(stream.Tumbling(time.Minute)).Trigger(stream.Trigger{Count: 4, EveryEventTime: 20 * time.Second}).
			Aggregate(stream.Aggregator{Add: func(sum int, e event) int { return sum + e.N }})
	},
	"go-window-join": func(k *stream.KeyedStream) *stream.DataStream {
		return k.Join(k).Where("N").EqualTo("N").Window(stream.Tumbling(20 * time.Second)).Apply(func(a, b event) [2]int { return [2]int{a.ID, b.ID} })
	},
	"go-interval-join": func(k *stream.KeyedStream) *stream.DataStream {
		return k.IntervalJoin(k).Between(time.Second, 6*time.Second).Process(func(a, b event) [2]int { return [2]int{a.ID, b.ID} })
	},
}

func paced(pace func(int) bool) func(event) bool { return func(e event) bool { return pace(e.ID) } }

func readEvents(env *stream.Environment, pace func(int) bool) *stream.DataStream {
	return env.ReadCSV("events/0.csv", event{}, engine.Header(false)).Filter(paced(pace))
}

func goJobs() map[string]job {
	jobs := map[string]job{
		"watched-folder": func(t *testing.T, env *stream.Environment, pace func(int) bool) {
			tenv := table.NewEnvironment(env)
			must(t, tenv.RegisterDataStream("e", env.WatchFolder("events", time.Millisecond).ReadCSV(event{}, engine.Header(false)).Filter(paced(pace))))
			printTable(t, tenv, fmt.Sprint("SELECT ID FROM e LIMIT ", events))
		},
		"upsert-source": func(t *testing.T, env *stream.Environment, pace func(int) bool) {
			type change struct {
				Kind engine.ChangeKind
				K    string
				N    int
			}
			tenv, changes := table.NewEnvironment(env), readEvents(env, pace).Map(func(e event) change { return change{engine.UpdateAfter, e.K, e.N} })
			must(t, tenv.RegisterTable("e", tenv.FromChangelogStream(changes, "K")))
			printTable(t, tenv, "SELECT SUM(N) FROM e")
		},
		"go-broadcast": func(_ *testing.T, env *stream.Environment, pace func(int) bool) {
			env.FromSequence(1, events).Filter(pace).Connect(env.FromElements(7).Broadcast()).Map(
				func(ctx *stream.RuntimeContext, n int) (factor int) {
					ctx.BroadcastState("factor").Load(0, &factor)
					return n * factor
				},
				func(ctx *stream.RuntimeContext, n int) int { ctx.BroadcastState("factor").Store(0, n); return 0 },
			).Filter(func(n int) bool { return n > 0 }).Print()
		},
	}
	for name, build := range streams {
		jobs[name] = func(_ *testing.T, env *stream.Environment, pace func(int) bool) {
			build(readEvents(env, pace).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "Ms", Delay: 3 * time.Second}).KeyBy("K")).Print()
		}
	}
	return jobs
}
