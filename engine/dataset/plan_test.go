package dataset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
)

type tally struct{ Key, N int }

// spreadTallies has 10 keys, with 100 records each, in two subtasks.
func spreadTallies(t *testing.T, settings ...string) *dataset.DataSet {
	env := dataset.NewEnvironment()
	for pair := range slices.Chunk(append([]string{"parallelism.default", "2", "runnel.results.driver", "parallel"}, settings...), 2) {
		if err := env.Config().Set(pair[0], pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	var records []tally
	for i := range 1000 {
		records = append(records, tally{i / 100, 1})
	}
	return env.FromCollection(records).Rebalance().Map(func(r tally) tally { return r })
}

func analyzed(t *testing.T, d *dataset.DataSet) *engine.Plan {
	t.Helper()
	plan, err := engine.PlanOf(d, engine.PlanOptions{Analyze: true})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestDataSetsCombineBeforeTheyShuffle(t *testing.T) {
	add := func(a, b tally) tally { return tally{a.Key, a.N + b.N} }
	for name, c := range map[string]struct {
		sums    *dataset.DataSet
		shipped float64
	}{
		"Sum":            {spreadTallies(t).GroupBy("Key").Sum("N"), 20},
		"Reduce":         {spreadTallies(t).GroupBy("Key").Reduce(add), 20},
		"the rule off":   {spreadTallies(t, "runnel.optimizer.disabled-rules", "combine-records").GroupBy("Key").Sum("N"), 1000},
		"with a context": {spreadTallies(t).GroupBy("Key").Reduce(func(_ *stream.RuntimeContext, a, b tally) tally { return add(a, b) }), 1000},
		// Partial sums would have other keys, if those were computed anew.
		"a key that the function changes": {spreadTallies(t).GroupBy(func(r tally) int { return r.Key + 10*r.N }).Reduce(add), 20},
	} {
		plan := analyzed(t, c.sums)
		reduction := plan.Nodes[len(plan.Nodes)-2]
		in, _ := reduction.Property("received rows")
		records, err := c.sums.Map(func(r tally) int { return r.N }).Collect()
		if in.Value != c.shipped || fmt.Sprint(records) != fmt.Sprint(slices.Repeat([]int{100}, 10)) {
			t.Errorf("%s: %v, %v; want %v records shipped in\n%s", name, records, err, c.shipped, plan)
		}
	}
}

func TestForwardedFieldsSpareAShuffle(t *testing.T) {
	type renamed struct{ Group, N int }
	regroup := func(shift int, fields ...string) *dataset.DataSet {
		return spreadTallies(t).GroupBy("Key").Sum("N").WithForwardedFields("Key").
			Map(func(r tally) renamed { return renamed{r.Key + shift, r.N} }).WithForwardedFields(fields...).GroupBy("Group").Sum("N")
	}
	for shuffles, d := range map[int]*dataset.DataSet{1: regroup(0, "Key->Group"), 2: regroup(0, "N")} {
		if plan := analyzed(t, d).String(); strings.Count(plan, "HASH(") != shuffles {
			t.Errorf("want %d shuffles:\n%s", shuffles, plan)
		}
	}
	for want, d := range map[string]*dataset.DataSet{"has changed the key": regroup(1, "Key->Group"), `no field "Key"`: regroup(0, "Key")} {
		if _, err := d.Collect(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAChainOfUnionsIsOne(t *testing.T) {
	d := spreadTallies(t)
	plan := analyzed(t, d.Union(d).Union(d))
	if out, _ := plan.Nodes[len(plan.Nodes)-1].Property("received rows"); strings.Count(plan.String(), "Union") != 1 || out.Value != 3000 {
		t.Errorf("want one union of 3000 records:\n%s", plan)
	}
}

func TestJoinsHoldAndBroadcastTheSmallerSet(t *testing.T) {
	type sets struct{ few, many *dataset.DataSet }
	sum := func(a, b tally) int { return a.N*10 + b.N }
	for name, c := range map[string]struct {
		join       func(sets) *dataset.DataSet
		edges      string
		pairs, sum int
	}{
		"the first is small":  {func(s sets) *dataset.DataSet { return s.few.Join(s.many).Where(0).EqualTo(0).With(sum) }, "BROADCAST · build, FORWARD · probe", 2, 42},
		"the second is small": {func(s sets) *dataset.DataSet { return s.many.Join(s.few).Where(0).EqualTo(0).With(sum) }, "FORWARD · probe, BROADCAST · build", 2, 24},
		"both are large":      {func(s sets) *dataset.DataSet { return s.many.Join(s.many).Where(0).EqualTo(0).With(sum) }, "HASH(Key) · probe, HASH(Key) · build", 20_000, 220_000},
		"a hint":              {func(s sets) *dataset.DataSet { return s.few.JoinWithTiny(s.many).Where(0).EqualTo(0).With(sum) }, "HASH(Key) · probe, HASH(Key) · build", 2, 42},
		"the other hint":      {func(s sets) *dataset.DataSet { return s.many.JoinWithHuge(s.many).Where(0).EqualTo(0).With(sum) }, "BROADCAST · build, FORWARD · probe", 20_000, 220_000},
		"a cross":             {func(s sets) *dataset.DataSet { return s.few.Cross(s.many).With(sum) }, "BROADCAST · build, FORWARD · probe", 60_000, 1_260_000},
		"the small one is outer": {func(s sets) *dataset.DataSet {
			return s.few.LeftOuterJoin(s.many).Where(0).EqualTo(0).With(func(a tally, b *tally) int { return a.N })
		}, "HASH(Key) · build, HASH(Key) · probe", 3, 6},
	} {
		env := dataset.NewEnvironment()
		for key, value := range map[string]string{"parallelism.default": "2", "runnel.results.driver": "parallel"} {
			if err := env.Config().Set(key, value); err != nil {
				t.Fatal(err)
			}
		}
		many := env.FromSequence(1, 20_000).Rebalance().Map(func(n int) tally { return tally{n, 1} })
		joined := c.join(sets{env.FromElements(tally{0, 2}, tally{1, 2}, tally{2, 2}), many})
		plan := analyzed(t, joined)
		inputs := plan.Nodes[len(plan.Nodes)-2].Inputs
		records, err := joined.Collect()
		total := 0
		for _, record := range records {
			total += record.(int)
		}
		if edges := inputs[0].Label() + ", " + inputs[1].Label(); edges != c.edges || err != nil || len(records) != c.pairs || total != c.sum {
			t.Errorf("%s: %d pairs with a sum of %d, %v, from\n%s", name, len(records), total, err, plan)
		}
	}
}

func TestAHashPartitioningIsReused(t *testing.T) {
	if plan := analyzed(t, spreadTallies(t).PartitionByHash("Key").GroupBy("Key").Sum("N")).String(); strings.Count(plan, "HASH(") != 1 {
		t.Errorf("want one shuffle:\n%s", plan)
	}
}
