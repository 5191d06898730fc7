package stream_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/runnel/runnel/engine/stream"
)

// The tests of this file run in bubbles, where the clock moves only while all
// goroutines wait, and starts at midnight.

// live returns a channel, and a stream of it.
func live[T any](env *stream.Environment) (chan<- T, *stream.DataStream) {
	in := make(chan T)
	return in, env.FromCollection(in)
}

func (g *gathered) expectAfter(t *testing.T, d time.Duration, want string) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if got := strings.Join(g.sorted(), " "); got != want {
		t.Fatalf("at %s: got %q, want %q", time.Now().UTC().Format("05.000"), got, want)
	}
}

func TestTimeCharacteristics(t *testing.T) {
	for _, characteristic := range []stream.TimeCharacteristic{stream.ProcessingTime, stream.IngestionTime} {
		synctest.Test(t, func(t *testing.T) {
			env := newEnv(t)
			must(t, env.SetTimeCharacteristic(characteristic))
			in, numbers := live[int](env)
			sums := gather(numbers.KeyBy(func(n int) bool { return n%2 == 0 }).Window(stream.Tumbling(10 * time.Second)).Sum(0))
			stamped := gather(numbers.Map(func(ctx *stream.RuntimeContext, _ int) bool { return !ctx.Timestamp().IsZero() }))
			start(t, env)
			in <- 1
			stamped.expectAfter(t, time.Second, fmt.Sprint(characteristic == stream.IngestionTime))
			in <- 2
			in <- 3
			sums.expectAfter(t, 8*time.Second, "")
			sums.expectAfter(t, 2*time.Second, "2 4")
			in <- 5
			sums.expectAfter(t, 10*time.Second, "2 4 5")
		})
	}
}

func TestSessionsAndEarlyFiringsInProcessingTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := newEnv(t)
		in, numbers := live[int](env)
		fired := gather(numbers.WindowAll(stream.Session(5 * time.Second).InProcessingTime()).Trigger(stream.Trigger{Every: 2 * time.Second}).
			Process(func(w stream.Window, all []int) string { return fmt.Sprint(all, w.Early) }))
		start(t, env)
		in <- 1
		fired.expectAfter(t, 4500*time.Millisecond, "[1] true")
		in <- 2
		fired.expectAfter(t, 4*time.Second, "[1 2] true [1] true")
		fired.expectAfter(t, 2*time.Second, "[1 2] false [1 2] true [1] true")
	})
}

func TestProcessingTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := newEnv(t, "execution.buffer-timeout", 0)
		in, names := live[string](env)
		silent := gather(names.KeyBy(0).Process(stream.Function{
			Call: func(ctx *stream.RuntimeContext, _ string, _ func(string)) {
				var due time.Time
				if ctx.ValueState("due").Load(&due) {
					ctx.DeleteProcessingTimer(due)
				}
				due = ctx.ProcessingTime().Add(3 * time.Second)
				ctx.ValueState("due").Store(due)
				ctx.SetProcessingTimer(due)
			},
			OnTimer: func(t stream.Timer, emit func(string)) { emit(fmt.Sprint(t.Key, t.Time.Second(), t.ProcessingTime)) },
		}))
		start(t, env)
		in <- "a"
		in <- "b"
		silent.expectAfter(t, 2*time.Second, "")
		in <- "a"
		silent.expectAfter(t, 2*time.Second, "b3 true")
		silent.expectAfter(t, 2*time.Second, "a5 true b3 true")
	})
}

func TestStateExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := newEnv(t, "execution.buffer-timeout", 0)
		in, numbers := live[int](env)
		ttl := stream.TTL{After: 3 * time.Second}
		seen := gather(numbers.KeyBy(func(int) int { return 0 }).Map(func(ctx *stream.RuntimeContext, n int) string {
			var first, kept int
			var list []int
			plain, refreshed := ctx.ValueState("plain", ttl), ctx.ValueState("refreshed", stream.TTL{After: ttl.After, RefreshOnRead: true})
			if !plain.Load(&first) {
				plain.Store(n)
			}
			if !refreshed.Load(&kept) {
				refreshed.Store(n)
			}
			ctx.ListState("list", ttl).Load(&list)
			ctx.ListState("list", ttl).Add(n)
			ctx.MapState("map", ttl).Store(n, true)
			return fmt.Sprint(n, first, kept, list, ctx.MapState("map", ttl).Len())
		}))
		start(t, env)
		for n := 1; n <= 3; n++ {
			in <- n
			time.Sleep(2 * time.Second)
		}
		time.Sleep(2 * time.Second)
		in <- 4
		seen.expectAfter(t, 0, "1 0 0 [] 1 2 1 1 [1] 2 3 0 1 [2] 2 4 0 0 [] 1")
	})
}

func TestTheBufferTimeoutBoundsTheWait(t *testing.T) {
	for timeout, want := range map[time.Duration][3]string{0: {"1", "1", "1"}, 2 * time.Second: {"", "1", "1"}, -1: {"", "", ""}} {
		synctest.Test(t, func(t *testing.T) {
			env := newEnv(t, "parallelism.default", 2)
			must(t, env.SetBufferTimeout(timeout))
			in, numbers := live[int](env)
			got := gather(numbers.Rebalance())
			start(t, env)
			in <- 1
			for _, want := range want {
				got.expectAfter(t, 1500*time.Millisecond, want)
			}
		})
	}
}

func TestAnIdleInputStopsHoldingTimeBack(t *testing.T) {
	strategy := stream.WatermarkStrategy{Timestamp: "At", Idleness: 5 * time.Second}
	for name, open := range map[string]func(*stream.Environment, [2]chan event) *stream.DataStream{
		"streams": func(env *stream.Environment, in [2]chan event) *stream.DataStream {
			return env.FromCollection(in[0]).AssignTimestampsAndWatermarks(strategy).Union(env.FromCollection(in[1]).AssignTimestampsAndWatermarks(strategy))
		},
		"splits": func(env *stream.Environment, in [2]chan event) *stream.DataStream {
			return env.FromSource(stream.Source{
				Splits: func() []chan event { return in[:] },
				Read: func(ctx *stream.RuntimeContext, split chan event, emit func(event)) {
					for {
						select {
						case e := <-split:
							emit(e)
						case <-ctx.Context().Done():
							return
						}
					}
				},
				Unbounded: true, Watermarks: strategy,
			})
		},
	} {
		for _, parallelism := range []int{1, 2} {
			t.Run(fmt.Sprint(name, parallelism), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					env, in := newEnv(t, "parallelism.default", parallelism), [2]chan event{make(chan event), make(chan event)}
					late := stream.NewOutputTag("late", event{})
					windows := open(env, in).KeyBy("Key").Window(stream.Tumbling(millis(10))).SideOutputLateData(late).Sum("ID")
					sums, lost := gather(windows.Map(func(e event) int { return e.ID })), gather(windows.SideOutput(late))
					start(t, env)
					in[0] <- event{ID: 1, At: 1}
					in[1] <- event{ID: 2, At: 2}
					time.Sleep(3 * time.Second)
					in[0] <- event{ID: 10, At: 15}
					sums.expectAfter(t, time.Second, "")
					sums.expectAfter(t, 2*time.Second, "3")
					in[1] <- event{ID: 4, At: 3}
					lost.expectAfter(t, time.Second/2, "{4 0 3}")
					in[0] <- event{ID: 20, At: 25}
					time.Sleep(time.Second)
					if n := len(sums.inOrder()); n != 1 {
						t.Errorf("%d windows fired, though the second input is back", n)
					}
				})
			})
		}
	}
}
