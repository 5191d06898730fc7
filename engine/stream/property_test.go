package stream_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/runnel/runnel/engine/stream"
)

const seeds = 40

// randomEvents are out of order by up to 12 ms, and now and then by much more.
func randomEvents(random *rand.Rand, firstID int) []event {
	events, now := make([]event, 20+random.IntN(60)), -40
	for i := range events {
		now += random.IntN(5)
		events[i] = event{ID: firstID + i, Key: random.IntN(5), At: now - random.IntN(12) - random.IntN(10)/9*30}
	}
	return events
}

// marks returns the watermark that stands before each event.
func marks(events []event, delay int) []int {
	list, watermark := make([]int, len(events)), math.MinInt
	for i, e := range events {
		list[i], watermark = watermark, max(watermark, e.At-delay-1)
	}
	return list
}

// sourceOf returns a stream of events, with watermarks that are delay behind.
type sourceOf func(events []event, delay int) *stream.DataStream

// agree runs a job in several ways, and compares what it gives with want.
func agree(t *testing.T, about any, want []string, build func(sourceOf) *stream.DataStream) {
	t.Helper()
	slices.Sort(want)
	for _, way := range []struct {
		parallelism, batchSize int
		// shuffled sends the records through a keyed step first, so that they come
		// from several subtasks.
		shuffled bool
		// drill is the batches after which the job goes on from a checkpoint.
		drill int
	}{{1, 2048, false, 0}, {1, 1, false, 0}, {2, 3, false, 0}, {3, 1, true, 0}, {5, 2048, true, 0}, {2, 5, true, 3}} {
		if way.drill > 0 && len(want)%4 != 0 {
			continue // it is slow
		}
		env := newEnv(t, "parallelism.default", way.parallelism, "runnel.batch-size", way.batchSize, "runnel.recovery-drill", way.drill)
		if way.parallelism == 2 && len(want)%4 == 0 {
			must(t, cmp.Or(env.Config().Set("state.backend.type", "pebble"), env.Config().Set("runnel.memory.step-limit", "1 b")))
		}
		result := build(func(events []event, delay int) *stream.DataStream {
			s := timed(env.FromCollection(events), delay)
			if way.shuffled {
				return s.KeyBy("Key").Map(func(e event) event { return e })
			}
			return s
		})
		got := gather(result)
		execute(t, env)
		previewed, err := result.Collect()
		must(t, err)
		if !slices.Equal(got.sorted(), want) || len(previewed) != len(want) || slices.ContainsFunc(previewed, func(r any) bool { return !slices.Contains(want, r.(string)) }) {
			t.Fatalf("%+v, %+v:\nexecuted  %q\npreviewed %q\nwant      %q", about, way, got.sorted(), previewed, want)
		}
	}
}

type windowing struct {
	Size, Slide, Offset, Gap int // in sessions only Gap counts
	Delay, Lateness, Count   int
	Purge                    bool
}

func randomWindowing(random *rand.Rand) windowing {
	w := windowing{Delay: random.IntN(10), Lateness: random.IntN(2) * random.IntN(15), Count: random.IntN(2) * random.IntN(4), Purge: random.IntN(4) == 0}
	if w.Size, w.Offset = 1+random.IntN(20), random.IntN(15)-7; random.IntN(3) == 0 {
		w.Gap = w.Size
	}
	if w.Slide = w.Size; random.IntN(2) == 0 {
		w.Slide = 1 + random.IntN(20)
	}
	return w
}

func (w windowing) assigner() stream.WindowAssigner {
	if w.Gap > 0 {
		return stream.Session(millis(w.Gap))
	}
	return stream.Sliding(millis(w.Size), millis(w.Slide)).Offset(millis(w.Offset))
}

func (w windowing) spans(at int) (spans [][2]int) {
	if w.Gap > 0 {
		return [][2]int{{at, at + w.Gap}}
	}
	for start := at - w.Size + 1; start <= at; start++ {
		if (start-w.Offset)%w.Slide == 0 {
			spans = append(spans, [2]int{start, start + w.Size})
		}
	}
	return spans
}

type naiveWindow struct {
	key, start, end int
	events          []event
	unfired         int
	due             bool
}

// naiveWindows keeps all windows in one list, and looks through it at each step.
func naiveWindows(w windowing, events []event) (out []string) {
	var open []*naiveWindow
	fire := func(x *naiveWindow, early, late bool) {
		if len(x.events) > 0 {
			out = append(out, fmt.Sprint(x.key, x.start, x.end, early, late, ids(x.events)))
		}
		if x.unfired = 0; w.Purge {
			x.events = nil
		}
	}
	advance := func(watermark int) {
		for _, x := range open {
			if !x.due && x.end-1 <= watermark {
				x.due = true
				fire(x, false, false)
			}
		}
		open = slices.DeleteFunc(open, func(x *naiveWindow) bool { return x.end-1+w.Lateness <= watermark })
	}
	for i, watermark := range marks(events, w.Delay) {
		advance(watermark)
		e, taken := events[i], false
		for _, span := range w.spans(e.At) {
			joins := func(x *naiveWindow) bool {
				return x.key == e.Key && (x.start == span[0] && x.end == span[1] || w.Gap > 0 && x.start <= span[1] && span[0] <= x.end)
			}
			merged := &naiveWindow{key: e.Key, start: span[0], end: span[1], events: []event{e}, unfired: 1}
			for _, x := range open {
				if joins(x) {
					merged.start, merged.end = min(merged.start, x.start), max(merged.end, x.end)
					merged.events, merged.unfired = append(merged.events, x.events...), merged.unfired+x.unfired
				}
			}
			if merged.end-1+w.Lateness <= watermark {
				continue
			}
			open, taken = append(slices.DeleteFunc(open, joins), merged), true
			if merged.due = merged.end-1 <= watermark; merged.due || merged.unfired >= w.Count && w.Count > 0 {
				fire(merged, !merged.due, merged.due)
			}
		}
		if !taken && e.At+w.Lateness <= watermark {
			out = append(out, fmt.Sprint("late ", e.ID))
		}
	}
	advance(math.MaxInt)
	return out
}

func TestWindowsAgreeWithANaiveList(t *testing.T) {
	late := stream.NewOutputTag("late", event{})
	describe := func(w stream.Window, events []event) string {
		return fmt.Sprint(w.Key, w.Start.UnixMilli(), w.End.UnixMilli(), w.Early, w.Late, ids(events))
	}
	for seed := range uint64(3 * seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		w, events := randomWindowing(random), randomEvents(random, 0)
		agree(t, w, naiveWindows(w, events), func(source sourceOf) *stream.DataStream {
			windows := source(events, w.Delay).KeyBy("Key").Window(w.assigner()).
				Trigger(stream.Trigger{Count: w.Count, Purge: w.Purge}).AllowedLateness(millis(w.Lateness)).SideOutputLateData(late)
			fired := windows.Process(describe)
			if seed%2 == 0 {
				fired = windows.Aggregate(stream.Aggregator{
					Add:    func(all []event, e event) []event { return append(all, e) },
					Merge:  func(a, b []event) []event { return append(a, b...) },
					Result: describe,
				})
			}
			return fired.Union(fired.SideOutput(late).Map(func(e event) string { return fmt.Sprint("late ", e.ID) }))
		})
	}
}

func TestCountWindowsAgreeWithSlices(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 2))
		size, slide, events := 1+random.IntN(5), 1+random.IntN(5), randomEvents(random, 0)
		var want []string
		byKey := map[int][]event{}
		for _, e := range events {
			if byKey[e.Key] = append(byKey[e.Key], e); len(byKey[e.Key])%slide == 0 {
				want = append(want, fmt.Sprint(ids(byKey[e.Key][max(0, len(byKey[e.Key])-size):])))
			}
		}
		agree(t, []int{size, slide}, want, func(source sourceOf) *stream.DataStream {
			return source(events, 0).KeyBy("Key").Window(stream.SlidingCount(size, slide)).
				Process(func(events []event) string { return fmt.Sprint(ids(events)) })
		})
	}
}

// Each record sets a timer, and some take one back. A timer reports how many
// records its key has had, which tells between which two it fired.
func TestTimersAgreeWithANaiveSet(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 3))
		delay, after, events := random.IntN(10), 45+random.IntN(20), randomEvents(random, 0)
		var want []string
		timers, seen := map[[2]int]bool{}, map[int]int{}
		advance := func(watermark int) {
			maps.DeleteFunc(timers, func(timer [2]int, _ bool) bool {
				if timer[1] <= watermark {
					want = append(want, fmt.Sprint(timer[0], timer[1], seen[timer[0]]))
				}
				return timer[1] <= watermark
			})
		}
		for i, watermark := range marks(events, delay) {
			advance(watermark)
			e := events[i]
			seen[e.Key]++
			timers[[2]int{e.Key, e.At + after}] = true
			delete(timers, [2]int{e.Key, e.At + after - 1})
			want = append(want, fmt.Sprint("record ", e.ID, max(watermark, -1000)))
		}
		advance(math.MaxInt)
		count := func(ctx *stream.RuntimeContext) (n int) {
			ctx.ValueState("seen").Load(&n)
			return n
		}
		agree(t, seed, want, func(source sourceOf) *stream.DataStream {
			return source(events, delay).KeyBy("Key").Process(stream.Function{
				Call: func(ctx *stream.RuntimeContext, e event, emit func(string)) {
					ctx.ValueState("seen").Store(count(ctx) + 1)
					ctx.SetEventTimer(ctx.Timestamp().Add(millis(after)))
					ctx.DeleteEventTimer(ctx.Timestamp().Add(millis(after - 1)))
					emit(fmt.Sprint("record ", e.ID, max(ctx.Watermark().UnixMilli(), -1000)))
				},
				OnTimer: func(ctx *stream.RuntimeContext, t stream.Timer, emit func(string)) {
					emit(fmt.Sprint(t.Key, t.Time.UnixMilli(), count(ctx)))
				},
			})
		})
	}
}

// onTime returns the events that keep does not find late by their own watermark.
func onTime(events []event, delay int, keep func(e event, watermark int) bool) (kept []event) {
	for i, watermark := range marks(events, delay) {
		if keep(events[i], watermark) {
			kept = append(kept, events[i])
		}
	}
	return kept
}

func TestIntervalJoinsAgreeWithNestedLoops(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 4))
		first, second := randomEvents(random, 0), randomEvents(random, 100)
		delay, lower := random.IntN(12), random.IntN(30)-20
		upper := lower + random.IntN(20)
		keep := func(e event, watermark int) bool { return e.At >= watermark }
		var want []string
		for _, a := range onTime(first, delay, keep) {
			for _, b := range onTime(second, delay, keep) {
				if a.Key == b.Key && a.At+lower <= b.At && b.At <= a.At+upper {
					want = append(want, fmt.Sprint(a.ID, b.ID, max(a.At, b.At)))
				}
			}
		}
		agree(t, seed, want, func(source sourceOf) *stream.DataStream {
			return source(first, delay).KeyBy("Key").IntervalJoin(source(second, delay).KeyBy("Key")).Between(millis(lower), millis(upper)).
				Process(func(ctx *stream.RuntimeContext, a, b event) string {
					return fmt.Sprint(a.ID, b.ID, ctx.Timestamp().UnixMilli())
				})
		})
	}
}

func TestWindowJoinsAndCoGroupsAgreeWithMaps(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 5))
		w := windowing{Size: 5 + random.IntN(20), Slide: 5 + random.IntN(20), Delay: random.IntN(12)}
		inputs := [2][]event{randomEvents(random, 0), randomEvents(random, 100)}
		groups := map[[2]int][2][]event{}
		for input, events := range inputs {
			for i, watermark := range marks(events, w.Delay) {
				for _, span := range w.spans(events[i].At) {
					if id := [2]int{events[i].Key, span[1]}; span[1]-1 > watermark {
						group := groups[id]
						group[input] = append(group[input], events[i])
						groups[id] = group
					}
				}
			}
		}
		var want []string
		for id, group := range groups {
			want = append(want, fmt.Sprint(id[0], id[1], ids(group[0]), ids(group[1])))
			for _, a := range group[0] {
				for _, b := range group[1] {
					want = append(want, fmt.Sprint(a.ID, b.ID))
				}
			}
		}
		agree(t, w, want, func(source sourceOf) *stream.DataStream {
			a, b := source(inputs[0], w.Delay), source(inputs[1], w.Delay)
			pairs := a.Join(b).Where("Key").EqualTo("Key").Window(w.assigner()).Apply(func(a, b event) string { return fmt.Sprint(a.ID, b.ID) })
			return pairs.Union(a.CoGroup(b).Where("Key").EqualTo("Key").Window(w.assigner()).Apply(func(w stream.Window, a, b []event) string {
				return fmt.Sprint(w.Key, w.End.UnixMilli(), ids(a), ids(b))
			}))
		})
	}
}

// The second window takes the first one's results, which must never be late for it.
func TestCascadingWindowsLoseNothing(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 6))
		events := randomEvents(random, 0)
		sums := map[int]int{}
		for _, e := range onTime(events, 5, func(e event, watermark int) bool { return (e.At+400)/4*4-400+3 > watermark }) {
			sums[(e.At+400)/20*20-400] += e.ID
		}
		var want []string
		for start, sum := range sums {
			want = append(want, fmt.Sprint(start, sum))
		}
		agree(t, seed, want, func(source sourceOf) *stream.DataStream {
			return source(events, 5).KeyBy("Key").Window(stream.Tumbling(millis(4))).Sum("ID").
				WindowAll(stream.Tumbling(millis(20))).Aggregate(stream.Aggregator{
				Add:    func(sum int, e event) int { return sum + e.ID },
				Result: func(w stream.Window, sum int) string { return fmt.Sprint(w.Start.UnixMilli(), sum) },
			})
		})
	}
}
