package engine_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/table"
)

// declare makes a table of the columns k, v and w from a CSV file. K counts from
// 0, v is k modulo 10, and w is k modulo 7, or NULL for 0.
func declare(t testing.TB, tenv *table.Environment, name string, rows int) {
	var text strings.Builder
	for k := range rows {
		fmt.Fprintf(&text, "%d,%d,%s\n", k, k%10, strings.TrimPrefix(fmt.Sprint(k%7), "0"))
	}
	path := filepath.Join(t.TempDir(), name+".csv")
	writeFile(t, path, text.String())
	execute(t, tenv, fmt.Sprintf("CREATE TABLE %s (k INT, v INT, w INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.null-literal' = '', 'path' = '%s')", name, path))
}

func newTables(t testing.TB, sizes map[string]int, settings ...string) *table.Environment {
	_, tenv := newEnvironments(t, append([]string{"parallelism.default", "2", "runnel.results.driver", "parallel"}, settings...)...)
	for name, rows := range sizes {
		declare(t, tenv, name, rows)
	}
	return tenv
}

func planOf(t testing.TB, tenv *table.Environment, sql string, options engine.PlanOptions) *engine.Plan {
	t.Helper()
	plan, err := tenv.PlanSQL(sql, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func sortedRows(t testing.TB, tenv *table.Environment, sql string) (texts []string) {
	t.Helper()
	rows, err := tenv.SQLQuery(sql).Collect()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	for _, row := range rows {
		texts = append(texts, row.String())
	}
	slices.Sort(texts)
	return texts
}

func hasFired(plan *engine.Plan, rule string) bool {
	return slices.ContainsFunc(plan.Notes, func(note engine.PlanProperty) bool { return strings.HasPrefix(note.Text, "rule "+rule+" ") })
}

func nodeNamed(t *testing.T, plan *engine.Plan, name string) engine.PlanNode {
	t.Helper()
	at := slices.IndexFunc(plan.Nodes, func(n engine.PlanNode) bool { return n.Name == name })
	if at < 0 {
		t.Fatalf("no %s in\n%s", name, plan)
	}
	return plan.Nodes[at]
}

func valueOf(n engine.PlanNode, name string) int {
	property, _ := n.Property(name)
	return int(property.Value)
}

func TestEachRuleFiresOnlyWhereItMay(t *testing.T) {
	cases := map[string]struct{ fires, mustNot string }{
		"factor-or": {
			"SELECT * FROM a, b WHERE a.k = b.k AND a.v = 1 OR a.k = b.k AND b.w = 2",
			"SELECT * FROM a WHERE v > 0 AND 10 / v > 2 OR v > 5 AND 10 / v > 2"},
		"push-filters": {
			"SELECT v, COUNT(*) FROM a GROUP BY v HAVING v > 3",
			"SELECT * FROM (SELECT * FROM a ORDER BY k LIMIT 5) WHERE v > 3"},
		"fold-constants": {
			"SELECT * FROM (SELECT k, 1 AS one FROM a) WHERE one = 1",
			"SELECT * FROM (SELECT k, 1 AS one FROM a) WHERE one < RAND() + 2"},
		"merge-unions": {
			"SELECT * FROM (SELECT * FROM a UNION ALL SELECT * FROM b) UNION ALL SELECT * FROM c",
			"(SELECT * FROM a UNION SELECT * FROM b) UNION ALL SELECT * FROM c"},
		"derive-predicates": {
			"SELECT * FROM a JOIN b ON a.k = b.k WHERE a.k < 5",
			"SELECT * FROM a LEFT JOIN b ON a.k = b.k AND b.k < 5"},
		"prune-columns": {"SELECT k FROM a", "SELECT * FROM a"},
		"reorder-joins": {
			"SELECT COUNT(*) FROM a, b, c WHERE a.k = c.k AND b.v = c.v",
			"SELECT COUNT(*) FROM a LEFT JOIN b ON a.v = b.v LEFT JOIN c ON a.k = c.k"},
		"push-semi-joins": {
			"SELECT * FROM a, b WHERE a.v = b.v AND b.k IN (SELECT k FROM c)",
			"SELECT * FROM a LEFT JOIN b ON a.v = b.v WHERE NOT EXISTS (SELECT * FROM c WHERE c.k = b.w)"},
		"find-join-keys": {"SELECT * FROM a JOIN b ON a.k = b.k + 1", "SELECT * FROM b JOIN c ON b.k = c.k OR b.v = c.v"},
		"split-distinct": {
			"SELECT v, COUNT(DISTINCT k), COUNT(*), COUNT(w), SUM(w), MAX(w) FILTER (WHERE k < 9), AVG(DISTINCT k) FROM wide WHERE v < 9 GROUP BY ROLLUP (v)",
			"SELECT COUNT(DISTINCT k), AVG(v) FROM wide"},
		"offer-filters": {"SELECT * FROM parted WHERE p = 1", "SELECT * FROM parted WHERE p = 1 OR k = 2"},
		"offer-limits":  {"SELECT * FROM stored LIMIT 1", "SELECT * FROM stored ORDER BY k LIMIT 1"},
		"share-subplans": {
			"SELECT k FROM a UNION ALL SELECT v FROM a",
			"SELECT k FROM a UNION ALL SELECT k FROM b"},
		"reuse-partitioning": {
			"SELECT /*+ SHUFFLE_HASH(b) */ a.k, COUNT(*) FROM a JOIN b ON a.k = b.k GROUP BY a.k",
			"SELECT /*+ SHUFFLE_HASH(b) */ b.k, COUNT(*) FROM a LEFT JOIN b ON a.k = b.k GROUP BY b.k"},
	}
	tenv, folder := newTables(t, map[string]int{"a": 3000, "b": 100, "c": 10, "wide": 70_000}), t.TempDir()
	writeFile(t, filepath.Join(folder, "parted", "p=1", "rows.csv"), "1\n")
	writeFile(t, filepath.Join(folder, "parted", "p=2", "rows.csv"), "2\n")
	execute(t, tenv, "CREATE TABLE parted (k INT, p INT) PARTITIONED BY (p) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"+folder+"/parted')")
	execute(t, tenv, "CREATE TABLE stored (k INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:sqlite:"+folder+"/stored.db', 'table-name' = 'stored')")
	for i, rule := range opt.Rules {
		if config.Rules[i] != rule.Name || len(config.Rules) != len(opt.Rules) {
			t.Fatalf("the setting knows the rules %v, and lacks %s", config.Rules, rule.Name)
		}
		if rule.Name == opt.CombineRecords { // see TestDataSetsCombineBeforeTheyShuffle
			continue
		}
		c, withRules := cases[rule.Name], engine.PlanOptions{Rules: true}
		answers := func() []string {
			if rule.Name == "offer-limits" { // the database does not exist
				return nil
			}
			return slices.Concat(sortedRows(t, tenv, c.fires), sortedRows(t, tenv, c.mustNot))
		}
		execute(t, tenv, "RESET 'runnel.optimizer.disabled-rules'")
		if plan := planOf(t, tenv, c.fires, withRules); !hasFired(plan, rule.Name) {
			t.Errorf("%s has not fired on %s:\n%s", rule.Name, c.fires, plan)
		}
		if plan := planOf(t, tenv, c.mustNot, withRules); hasFired(plan, rule.Name) {
			t.Errorf("%s has fired on %s:\n%s", rule.Name, c.mustNot, plan)
		}
		want := answers()
		execute(t, tenv, "SET 'runnel.optimizer.disabled-rules' = '"+rule.Name+"'")
		if hasFired(planOf(t, tenv, c.fires, withRules), rule.Name) || !slices.Equal(answers(), want) {
			t.Errorf("without %s, it fires or an answer changes", rule.Name)
		}
	}
}

func TestJoinsShipAsTheirSizesSuggest(t *testing.T) {
	const small, large = 50, 100_000
	tenv := newTables(t, map[string]int{"few": small, "many": large, "more": large})
	for _, c := range []struct {
		sql, step, edges string
		received         int
	}{
		{"SELECT * FROM few JOIN many ON few.k = many.v", "HashJoin", "BROADCAST · build, FORWARD · probe", 2*small + large},
		{"SELECT * FROM many JOIN more ON many.k = more.k", "HashJoin", "HASH(k) · probe, HASH(k) · build", 2 * large},
		{"SELECT many.k, SUM(many.v + more.w) FROM many JOIN more ON many.k = more.k GROUP BY many.k", "HashAggregate", "FORWARD · already by key", large},
		{"SELECT * FROM few LEFT JOIN many ON few.k = many.k", "HashLeftJoin", "HASH(k) · build, HASH(k) · probe", small + large},
		{"SELECT * FROM many JOIN few ON many.k < few.k", "NestedLoopJoin", "FORWARD · probe, BROADCAST · build", 2*small + large},
		{"SELECT /*+ BROADCAST(more) */ * FROM many JOIN more ON many.k = more.k", "HashJoin", "FORWARD · probe, BROADCAST · build", 3 * large},
		{"SELECT /*+ SHUFFLE_HASH(many) */ * FROM few JOIN many ON few.k = many.k", "HashJoin", "HASH(k) · probe, HASH(k) · build", small + large},
		{"SELECT /*+ SHUFFLE_MERGE(few) */ * FROM few JOIN many ON few.k = many.k", "SortMergeJoin", "FORWARD, FORWARD", small + large},
		{"SELECT v, COUNT(*) FROM many GROUP BY v", "LocalHashAggregate", "FORWARD", large},
	} {
		plan := planOf(t, tenv, c.sql, engine.PlanOptions{Analyze: true})
		step := nodeNamed(t, plan, c.step)
		var edges []string
		for _, edge := range step.Inputs {
			edges = append(edges, edge.Label())
		}
		if strings.Join(edges, ", ") != c.edges || valueOf(step, "received rows") != c.received || valueOf(step, "parallelism") != 2 {
			t.Errorf("%s: want %s with %s, and %d rows in:\n%s", c.sql, c.step, c.edges, c.received, plan)
		}
	}
	execute(t, tenv, "SET 'table.optimizer.join.broadcast-threshold' = '-1'")
	if plan := planOf(t, tenv, "SELECT /*+ BROADCAST(few) */ * FROM few LEFT JOIN many ON few.k = many.k JOIN few f ON f.k = many.v", engine.PlanOptions{}); len(plan.Notes) != 1 ||
		strings.Count(plan.String(), "BROADCAST") != 1 {
		t.Errorf("want no broadcast, and a note on the hint:\n%s", plan)
	}
}

// randomJoin returns a query over the tables t0 to t3.
func randomJoin(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	column := func(tables int) string { return fmt.Sprint("x", random.IntN(tables), ".", pick("k", "v", "w")) }
	source := func() string { return fmt.Sprint("t", random.IntN(4)) }
	tables, from := 2+random.IntN(3), source()+" x0"
	for i := 1; i < tables; i++ {
		on := fmt.Sprint("x", i, ".", pick("k", "v", "w"), pick(" = ", " = ", " = ", " = 1 + ", " IS NOT DISTINCT FROM ", " < "), column(i))
		from += fmt.Sprint(pick(" ", " ", " ", " ", " ", " LEFT ", " RIGHT ", " FULL "), "JOIN ", source(), " x", i, " ON ", on)
	}
	conditions := []string{"TRUE"}
	for range random.IntN(4) {
		a, b := column(tables), column(tables)
		conditions = append(conditions, pick(a+" = "+b, a+" < 5", a+" IS NULL", "("+a+" = 1 AND "+b+" > 2 OR "+a+" = 3 AND "+b+" > 2)", "("+a+" = 1 AND "+b+" = 2 OR "+a+" = 3 AND "+b+" = 4)",
			a+pick(" IN", " NOT IN")+" (SELECT "+pick("k", "w")+" FROM "+source()+")", a+" <> 0 AND 12 / "+a+" > "+b,
			pick("", "NOT ")+"EXISTS (SELECT * FROM "+source()+" s WHERE s.k = "+a+" AND s.w <> "+b+")"))
	}
	where := strings.Join(conditions, " AND ")
	key := column(tables) + pick("", ", "+column(1)+" + 1")
	return fmt.Sprintf("SELECT %s, COUNT(*), SUM(%s) FROM %s WHERE %s GROUP BY %s", key, column(tables), from, where, key)
}

func TestEveryPlanGivesTheSameAnswer(t *testing.T) {
	sizes := map[string]int{"t0": 3, "t1": 8, "t2": 14, "t3": 25}
	plain := newTables(t, sizes, "runnel.optimizer.enabled", "false", "runnel.results.driver", "serial")
	others := map[string]*table.Environment{
		"by cost":      newTables(t, sizes),
		"by hashing":   newTables(t, sizes, "table.exec.disabled-operators", "BroadcastHashJoin, SortMergeJoin, SortAgg", "parallelism.default", "3"),
		"by broadcast": newTables(t, sizes, "table.exec.disabled-operators", "ShuffleHashJoin, SortMergeJoin", "runnel.batch-size", "1"),
		"by sorting":   newTables(t, sizes, "table.exec.disabled-operators", "BroadcastHashJoin, ShuffleHashJoin, HashAgg", "runnel.batch-size", "3"),
		"as a stream":  newTables(t, sizes, "execution.runtime-mode", "streaming", "table.optimizer.join-reorder-enabled", "true"),
	}
	random := rand.New(rand.NewPCG(6, 6))
	for range 200 {
		sql := randomJoin(random)
		want := sortedRows(t, plain, sql)
		for name, tenv := range others {
			if got := sortedRows(t, tenv, sql); !slices.Equal(got, want) {
				t.Fatalf("%s, %s gives\n%v, want\n%v\n%s", name, sql, got, want, planOf(t, tenv, sql, engine.PlanOptions{}))
			}
		}
	}
}

func TestRowsOfChanceAreComputedOnce(t *testing.T) {
	for _, settings := range [][]string{nil, {"runnel.optimizer.enabled", "false"}, {"execution.runtime-mode", "streaming"}} {
		tenv := newTables(t, map[string]int{"a": 200}, settings...)
		execute(t, tenv, "CREATE TABLE dice (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '200')")
		for _, sql := range []string{
			"WITH r AS (SELECT k, RAND() AS x FROM a) SELECT COUNT(*) FROM r JOIN r s ON r.x = s.x AND r.k = s.k",
			"WITH r AS (SELECT n FROM dice) SELECT COUNT(*) FROM r WHERE n IN (SELECT n FROM r)",
			"SELECT COUNT(*) FROM dice WHERE (SELECT COUNT(*) FROM a WHERE k < 1 OR k + 0.5 = n) = 1",
			"SELECT COUNT(*) FROM (SELECT RAND() AS x FROM a) WHERE (SELECT COUNT(*) FROM a WHERE k < x) = 1",
		} {
			if got := sortedRows(t, tenv, sql); !slices.Equal(got, []string{"+I[200]"}) {
				t.Errorf("with %v, %s gives %v, want 200", settings, sql, got)
			}
		}
	}
}

// Each join builds from the table that the other probes with, so they must not both wait.
func TestSharedScansMeetAgainWithoutDeadlock(t *testing.T) {
	tenv := newTables(t, map[string]int{"a": 3000, "b": 3000}, "runnel.batch-size", "8")
	const sql = "SELECT COUNT(*) FROM (SELECT /*+ SHUFFLE_HASH(a) */ a.v FROM a JOIN b ON a.k = b.k " +
		"UNION ALL SELECT /*+ SHUFFLE_HASH(b) */ b.w FROM a JOIN b ON a.k = b.k + 1 UNION ALL SELECT a.v FROM a JOIN a x ON a.k = x.k)"
	for _, driver := range []string{"parallel", "serial"} {
		execute(t, tenv, "SET 'runnel.results.driver' = '"+driver+"'")
		if got := sortedRows(t, tenv, sql); got[0] != "+I[8999]" {
			t.Errorf("%s: %v", driver, got)
		}
	}
	if plan := planOf(t, tenv, sql, engine.PlanOptions{}).String(); strings.Count(plan, "● Scan") != 2 {
		t.Errorf("want each table read once:\n%s", plan)
	}
}

func TestSinksShareWhatTheyBothRead(t *testing.T) {
	for _, mode := range []string{"batch", "streaming"} {
		tenv := newTables(t, map[string]int{"a": 100}, "execution.runtime-mode", mode)
		execute(t, tenv, "CREATE TABLE hole (x INT, n BIGINT) WITH ('connector' = 'blackhole')")
		plan := planOf(t, tenv, "EXECUTE STATEMENT SET BEGIN INSERT INTO hole SELECT v, COUNT(*) FROM a GROUP BY v; "+
			"INSERT INTO hole SELECT w, k FROM a; END", engine.PlanOptions{Analyze: true})
		if scan := nodeNamed(t, plan, "Scan"); strings.Count(plan.String(), "● Scan") != 1 || scan.Detail != "a (k, v, w)" || valueOf(scan, "actual rows") != 100 {
			t.Errorf("want one scan of all columns:\n%s", plan)
		}
	}
}

func TestAnalyzeTableCorrectsEstimates(t *testing.T) {
	tenv := newTables(t, nil)
	execute(t, tenv, "CREATE TABLE dice (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '5000', 'fields.n.min' = '1', 'fields.n.max' = '6')")
	groups := func() int {
		return valueOf(nodeNamed(t, planOf(t, tenv, "SELECT DISTINCT n FROM dice", engine.PlanOptions{Stage: engine.OptimizedStage}), "Aggregate"), "rows")
	}
	before := groups()
	if execute(t, tenv, "ANALYZE TABLE dice COMPUTE STATISTICS FOR ALL COLUMNS"); before != 5000 || groups() != 6 {
		t.Errorf("%d groups before and %d after, want 5000 and 6", before, groups())
	}
}

func BenchmarkPlanJoins(b *testing.B) {
	for _, inputs := range []int{10, 20} {
		b.Run(fmt.Sprint(inputs, " tables"), func(b *testing.B) {
			sizes, from, where := map[string]int{"t0": 20_000}, "t0", "TRUE"
			for i := 1; i < inputs; i++ {
				sizes[fmt.Sprint("t", i)] = 500 * i
				from, where = fmt.Sprint(from, ", t", i), fmt.Sprintf("%s AND t%d.k = t%d.%s", where, i, (i-1)/2, []string{"v", "w"}[i%2])
			}
			tenv := newTables(b, sizes)
			for b.Loop() {
				planOf(b, tenv, "SELECT COUNT(*) FROM "+from+" WHERE "+where, engine.PlanOptions{})
			}
		})
	}
}

func TestAGoSourceCanTellItsSize(t *testing.T) {
	tenv := newTables(t, nil)
	must(t, tenv.RegisterTableSource("s", table.Source{Read: func(emit func(tick)) {}, Rows: 42}))
	if rows := valueOf(nodeNamed(t, planOf(t, tenv, "TABLE s", engine.PlanOptions{}), "Scan"), "rows"); rows != 42 {
		t.Errorf("got an estimate of %d rows", rows)
	}
}

func TestSeveralDistinctCallsAreSplitOverOneScan(t *testing.T) {
	tenv := newTables(t, map[string]int{"wide": 140_000})
	for query, want := range map[string]string{
		"SELECT COUNT(DISTINCT k), COUNT(DISTINCT w), COUNT(*), SUM(DISTINCT v) FILTER (WHERE k < 5), MAX(w) FROM wide": "+I[140000, 6, 140000, 10, 6]",
		"SELECT v, COUNT(DISTINCT k), COUNT(DISTINCT w, v), COUNT(w) FROM wide GROUP BY v HAVING MIN(k) = 3":            "+I[3, 14000, 6, 12000]",
		"SELECT COUNT(DISTINCT k), COUNT(DISTINCT v), COUNT(*) FROM wide WHERE FLOOR(RAND()) <> 0":                      "+I[0, 0, 0]",
	} {
		plan := planOf(t, tenv, query, engine.PlanOptions{Rules: true})
		if scans := strings.Count(plan.String(), "● Scan"); !hasFired(plan, "split-distinct") || scans != 1 {
			t.Errorf("%s is not split, or has %d scans:\n%s", query, scans, plan)
		}
		if got := sortedRows(t, tenv, query); !slices.Equal(got, []string{want}) {
			t.Errorf("%s gave %v, want %s", query, got, want)
		}
	}
}
