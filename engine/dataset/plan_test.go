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
