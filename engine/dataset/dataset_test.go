package dataset_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type row struct{ ID, Key, Value int }

func randomRows(random *rand.Rand, firstID int) []row {
	rows := make([]row, random.IntN(40))
	for i := range rows {
		rows[i] = row{firstID + i, random.IntN(12), random.IntN(5)}
	}
	return rows
}

func newEnv(t *testing.T, parallelism, batchSize int) *dataset.Environment {
	env := dataset.NewEnvironment()
	if err := cmp.Or(env.SetParallelism(parallelism), env.Config().Set("runnel.batch-size", fmt.Sprint(batchSize))); err != nil {
		t.Fatal(err)
	}
	return env
}

// executed returns a data set's records as text, in the order in which they came.
func executed(t *testing.T, env *dataset.Environment, d *dataset.DataSet) (lines []string) {
	t.Helper()
	var mu sync.Mutex
	d.Output(func(record any) {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, fmt.Sprint(record))
	})
	if _, err := env.Execute("test"); err != nil {
		t.Fatal(err)
	}
	return lines
}

func byKey(rows []row) map[int][]row {
	groups := map[int][]row{}
	for _, r := range rows {
		groups[r.Key] = append(groups[r.Key], r)
	}
	return groups
}

func naiveJoin(a, b []row, keepFirst, keepSecond bool) (out []any) {
	for _, x := range a {
		for _, y := range byKey(b)[x.Key] {
			out = append(out, fmt.Sprint(&x, &y))
		}
		if keepFirst && byKey(b)[x.Key] == nil {
			out = append(out, fmt.Sprint(&x, nil))
		}
	}
	for _, y := range b {
		if keepSecond && byKey(a)[y.Key] == nil {
			out = append(out, fmt.Sprint(nil, &y))
		}
	}
	return out
}

func eachGroup(rows []row, f func(group []row) []row) (out []any) {
	for _, group := range byKey(rows) {
		for _, r := range f(group) {
			out = append(out, r)
		}
	}
	return out
}

func byValueThenLastID(x, y row) int { return cmp.Or(x.Value-y.Value, y.ID-x.ID) }

func TestStepsAgreeWithLoops(t *testing.T) {
	type sets = *dataset.DataSet
	steps := map[string]struct {
		build func(a, b sets) sets
		naive func(a, b []row) []any
	}{
		"Join": {
			func(a, b sets) sets {
				return a.Join(b).Where(1).EqualTo("Key").With(func(x, y row) string { return fmt.Sprint(&x, &y) })
			},
			func(a, b []row) []any { return naiveJoin(a, b, false, false) },
		},
		"LeftOuterJoin": {
			func(a, b sets) sets {
				return a.LeftOuterJoin(b).Where(1).EqualTo(1).With(func(x row, y *row) string { return fmt.Sprint(&x, y) })
			},
			func(a, b []row) []any { return naiveJoin(a, b, true, false) },
		},
		"RightOuterJoin": {
			func(a, b sets) sets {
				return a.RightOuterJoin(b).Where(1).EqualTo(1).With(func(x *row, y row) string { return fmt.Sprint(x, &y) })
			},
			func(a, b []row) []any { return naiveJoin(a, b, false, true) },
		},
		"FullOuterJoin with itself": {
			func(a, _ sets) sets {
				odd := a.Filter(func(r row) bool { return r.ID%2 == 1 })
				return odd.FullOuterJoin(a).Where(1).EqualTo(1).With(func(x, y *row) string { return fmt.Sprint(x, y) })
			},
			func(a, _ []row) []any {
				return naiveJoin(slices.DeleteFunc(slices.Clone(a), func(r row) bool { return r.ID%2 == 0 }), a, true, true)
			},
		},
		"CoGroup": {
			func(a, b sets) sets { return &a.CoGroup(b).Where(1).EqualTo(1).DataSet },
			func(a, b []row) (out []any) {
				for key := range byKey(slices.Concat(a, b)) {
					out = append(out, struct{ a, b []row }{byKey(a)[key], byKey(b)[key]})
				}
				return out
			},
		},
		"Cross": {
			func(a, b sets) sets { return &a.Rebalance().Cross(b).ProjectSecond(0).ProjectFirst("ID").DataSet },
			func(a, b []row) (out []any) {
				for _, x := range a {
					for _, y := range b {
						out = append(out, struct{ y, x int }{y.ID, x.ID})
					}
				}
				return out
			},
		},
		"Distinct": {
			func(a, _ sets) sets {
				return a.Union(a).Distinct().Distinct("Key").Map(func(r row) row { return row{Key: r.Key} })
			},
			func(a, _ []row) []any { return eachGroup(a, func(g []row) []row { return []row{{Key: g[0].Key}} }) },
		},
		"MinBy": {
			func(a, _ sets) sets { return a.GroupBy("Key").MinBy("Value") },
			func(a, _ []row) []any {
				return eachGroup(a, func(g []row) []row { return []row{slices.MinFunc(g, func(x, y row) int { return x.Value - y.Value })} })
			},
		},
		"SortGroup": {
			func(a, _ sets) sets {
				return a.GroupBy("Key").SortGroup("Value", dataset.Ascending).SortGroup(func(r row) int { return r.ID }, dataset.Descending).First(2)
			},
			func(a, _ []row) []any {
				return eachGroup(a, func(g []row) []row { return slices.SortedFunc(slices.Values(g), byValueThenLastID)[:min(2, len(g))] })
			},
		},
		"ReduceGroup": {
			func(a, _ sets) sets { return a.GroupBy(1).ReduceGroup(func(g []row) row { return g[len(g)-1] }) },
			func(a, _ []row) []any { return eachGroup(a, func(g []row) []row { return g[len(g)-1:] }) },
		},
		"the top of a sorted aggregate": {
			func(a, _ sets) sets {
				return a.GroupBy("ID").Sum("Value").SortPartition("Value", dataset.Ascending).SortPartition("ID", dataset.Descending).First(3)
			},
			func(a, _ []row) (out []any) {
				for _, r := range slices.SortedFunc(slices.Values(a), byValueThenLastID)[:min(3, len(a))] {
					out = append(out, r)
				}
				return out
			},
		},
		"a broadcast set": {
			func(a, b sets) sets {
				return a.Rebalance().Filter(stream.Function{
					Open: func(ctx *stream.RuntimeContext) {
						var rows []row
						ctx.LoadBroadcastVariable("b", &rows)
						ctx.SetLocal(byKey(rows))
					},
					Call: func(ctx *stream.RuntimeContext, r row) bool { return ctx.Local().(map[int][]row)[r.Key] != nil },
				}).WithBroadcastSet(b, "b")
			},
			func(a, b []row) []any {
				return eachGroup(a, func(g []row) []row { return g[:len(g)*min(1, len(byKey(b)[g[0].Key]))] })
			},
		},
	}
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 1))
		a, b := randomRows(random, 0), randomRows(random, 100)
		for name, step := range steps {
			want := sortedText(step.naive(a, b))
			for _, way := range [][2]int{{1, 2048}, {2, 1}, {5, 3}} {
				env := newEnv(t, way[0], way[1])
				if way[1] == 3 && seed%3 == 0 {
					_ = env.Config().Set("runnel.memory.step-limit", "1 b")
				}
				result := step.build(env.FromCollection(a), env.FromCollection(b))
				collected, err := result.Collect()
				if got := sortedText(executed(t, env, result)); err != nil || got != want || sortedText(collected) != want {
					t.Fatalf("%s, seed %d, %v: %v\nexecuted  %s\ncollected %s\nwant      %s", name, seed, way, err, got, sortedText(collected), want)
				}
			}
		}
	}
}

func sortedText[T any](records []T) string {
	var lines []string
	for _, record := range records {
		lines = append(lines, fmt.Sprint(record))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestRangesAreInOrderAndOfAboutOneSize(t *testing.T) {
	env, numbers := newEnv(t, 4, 100), rand.New(rand.NewPCG(1, 2)).Perm(20_000)
	ranges := env.FromCollection(numbers).PartitionByRange(0).SortPartition(0, dataset.Ascending).
		MapPartition(func(ctx *stream.RuntimeContext, part []int) string {
			return fmt.Sprint(ctx.SubtaskIndex(), part[0], part[len(part)-1], len(part))
		})
	next, lines := 0, executed(t, env, ranges)
	for _, line := range slices.Sorted(slices.Values(lines)) {
		var subtask, first, last, size int
		if _, err := fmt.Sscan(line, &subtask, &first, &last, &size); err != nil || first != next || last != first+size-1 || size < 4000 || size > 6000 {
			t.Errorf("after %d comes the range %q", next, line)
		}
		next = last + 1
	}
	if next != len(numbers) {
		t.Errorf("got %q", lines)
	}
}

func TestHashPartitionsKeepKeysTogether(t *testing.T) {
	env := newEnv(t, 3, 7)
	keys := env.FromSequence(1, 1000).PartitionByHash(func(n int) int { return n % 20 }).MapPartition(func(part []int) int {
		seen := map[int]bool{}
		for _, n := range part {
			seen[n%20] = true
		}
		return len(seen)
	})
	partitions, err := keys.Count()
	if got := executed(t, env, keys.Sum(0)); fmt.Sprint(got) != "[20]" || partitions != 3 || err != nil {
		t.Errorf("%v keys in %d partitions, %v", got, partitions, err)
	}
}

func TestMistakes(t *testing.T) {
	env := newEnv(t, 2, 7)
	rows := env.FromElements(row{})
	for want, err := range map[string]error{
		"LeftOuterJoin needs a func(row, *row) U": rows.LeftOuterJoin(rows).Where(0).EqualTo(0).With(func(_, _ row) int { return 0 }).Err(),
		"no one record of this input":             rows.LeftOuterJoin(rows).Where(0).EqualTo(0).ProjectSecond(0).Err(),
		"row has no field at position 3":          rows.Join(rows).Where(0).EqualTo(1).ProjectSecond(1, 2, 3).Err(),
		"one is (int, int) and the other (int)":   rows.Join(rows).Where(0, 1).EqualTo(0).Err(),
		"needs the keys of both inputs":           rows.Join(rows).EqualTo(0).Err(),
		"the projection before it would have no":  rows.Cross(rows).ProjectFirst(0).With(func(_, _ row) int { return 0 }).Err(),
		`no field "Val" in row`:                   rows.PartitionByRange("Val").Err(),
		"First cannot keep 0 records":             rows.First(0).Err(),
		"Scan has no function that could read":    rows.WithBroadcastSet(rows, "x").Err(),
		"a data set must end, and a channel need": env.FromCollection(make(chan int)).Err(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "dataset_test.go:") {
			t.Errorf("got %v, want this file's line and %q", err, want)
		}
	}
}
