package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

// event is a row of the random tables. A key or value of 0 is written as NULL.
type event struct{ key, value, millis int }

func spellInt(n int) string {
	if n == 0 {
		return "<NULL>"
	}
	return fmt.Sprint(n)
}

// declareRandom declares a table of several files whose times are out of order.
func declareRandom(t *testing.T, tenv *table.Environment, random *rand.Rand, name string, rowsPerFile int) (files [][]event) {
	dir := t.TempDir()
	for file := range 1 + random.IntN(3) {
		var events []event
		var content strings.Builder
		for i := range rowsPerFile {
			e := event{random.IntN(6), random.IntN(9), 100_000 + 200*i - random.IntN(3000)}
			fmt.Fprintf(&content, "%s,%s,%d\n", spellInt(e.key), spellInt(e.value), e.millis)
			events = append(events, e)
		}
		writeFile(t, filepath.Join(dir, fmt.Sprint(file, ".csv")), content.String())
		files = append(files, events)
	}
	execute(t, tenv, fmt.Sprintf(`CREATE TABLE %s (k INT, v INT, millis BIGINT, ts AS TO_TIMESTAMP_LTZ(millis, 3),
		WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
		WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'csv.null-literal' = '<NULL>')`, name, filepath.ToSlash(dir)))
	return files
}

// eachSetup runs check under random data, batch sizes and parallelisms.
func eachSetup(t *testing.T, modes []string, check func(t *testing.T, tenv *table.Environment, random *rand.Rand)) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		settings := []string{
			"execution.runtime-mode", modes[seed%uint64(len(modes))],
			"runnel.batch-size", []string{"1", "3", "2048"}[random.IntN(3)],
			"runnel.results.driver", []string{"serial", "parallel", "parallel"}[random.IntN(3)],
			"parallelism.default", fmt.Sprint(1 + random.IntN(4)),
			"execution.buffer-timeout", []string{"0", "1 ms", "-1"}[random.IntN(3)],
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Log(settings)
			_, tenv := newEnvironments(t, settings...)
			check(t, tenv, random)
		})
	}
}

func expectTable(t *testing.T, tenv *table.Environment, sql string, want []string) {
	t.Helper()
	_, changes, err := conformance.Run(tenv, sql)
	if err == nil {
		changes, err = conformance.Fold(changes)
	}
	slices.Sort(changes)
	if slices.Sort(want); err != nil || !slices.Equal(changes, want) {
		t.Errorf("%s\nerror %v\ngot  %q\nwant %q", sql, err, changes, want)
	}
}

// totals is what `SELECT MOD(k, 3) AS k, SUM(v) AS v ... GROUP BY k, MOD(millis, 4)`
// gives: a table whose rows keep changing, and may repeat.
func totals(events []event) (rows []event) {
	sums := map[[2]int]int{}
	for _, e := range events {
		sums[[2]int{e.key, e.millis % 4}] += e.value
	}
	for group, sum := range sums {
		rows = append(rows, event{key: group[0] % 3, value: sum})
	}
	return rows
}

const totalsOf = "(SELECT NULLIF(MOD(k, 3), 0) AS k, SUM(v) AS v FROM %s GROUP BY k, MOD(millis, 4))"

func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	eachSetup(t, []string{"streaming", "batch"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		left := totals(slices.Concat(declareRandom(t, tenv, random, "l", 20)...))
		right := totals(slices.Concat(declareRandom(t, tenv, random, "r", 1+random.IntN(30))...))
		matches := func(a, b event) bool { return a.key != 0 && a.key == b.key && a.value != 0 && a.value < b.value }
		for kind, outer := range map[string][2]bool{"INNER": {}, "LEFT": {true, false}, "RIGHT": {false, true}, "FULL": {true, true}} {
			var want []string
			add := func(a, b event) {
				want = append(want, strings.Join([]string{spellInt(a.key), spellInt(a.value), spellInt(b.key), spellInt(b.value)}, "\t"))
			}
			for _, a := range left {
				for _, b := range right {
					if matches(a, b) {
						add(a, b)
					}
				}
				if outer[0] && !slices.ContainsFunc(right, func(b event) bool { return matches(a, b) }) {
					add(a, event{})
				}
			}
			for _, b := range right {
				if outer[1] && !slices.ContainsFunc(left, func(a event) bool { return matches(a, b) }) {
					add(event{}, b)
				}
			}
			expectTable(t, tenv, fmt.Sprintf("SELECT * FROM "+totalsOf+" a %s JOIN "+totalsOf+" b ON a.k = b.k AND a.v < b.v", "l", kind, "r"), want)
		}
	})
}

func TestAggregatesAndRanksAgreeWithRecomputing(t *testing.T) {
	eachSetup(t, []string{"streaming", "batch", "automatic"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		rows := totals(slices.Concat(declareRandom(t, tenv, random, "t", 40)...))
		from := fmt.Sprintf(totalsOf, "t")

		byParity := map[int][]int{}
		for _, row := range rows {
			if row.value != 0 {
				byParity[row.value%2] = append(byParity[row.value%2], row.value)
			}
		}
		var want []string
		for parity, values := range byParity {
			sum := 0
			for _, value := range values {
				sum += value
			}
			distinct := slices.Compact(slices.Sorted(slices.Values(values)))
			want = append(want, fmt.Sprintf("%d\t%d\t%d\t%d\t%d\t%d", parity, len(values), len(distinct), sum/len(values), distinct[0], slices.Max(values)))
		}
		expectTable(t, tenv, "SELECT MOD(v, 2), COUNT(*), COUNT(DISTINCT v), AVG(v), MIN(v), MAX(v) FROM "+from+" WHERE v > 0 GROUP BY 1", want)

		slices.SortFunc(rows, func(a, b event) int { return cmp.Or(b.value-a.value, a.key-b.key) })
		want = nil
		for _, row := range rows[2:7] {
			want = append(want, spellInt(row.key)+"\t"+spellInt(row.value))
		}
		expectTable(t, tenv, "SELECT * FROM "+from+" ORDER BY v DESC, k LIMIT 5 OFFSET 2", want)
	})
}

// A row is late for a window if the rows before it in its own file had moved
// the watermark to the window's last millisecond.
func TestLateRowsDependOnlyOnTheirOwnFile(t *testing.T) {
	const size, slide, delay = 2000, 500, 1000
	eachSetup(t, []string{"streaming"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		counts := map[[2]int]int{}
		for _, file := range declareRandom(t, tenv, random, "t", 150) {
			watermark := 0
			for _, e := range file {
				for end := e.millis/slide*slide + size; end > e.millis && e.value != 1; end -= slide {
					if end-1 > watermark {
						counts[[2]int{end, e.key}]++
					}
				}
				watermark = max(watermark, e.millis-delay)
			}
		}
		var want []string
		for _, group := range slices.Collect(maps.Keys(counts)) {
			want = append(want, fmt.Sprintf("%d\t%s\t%d", group[0], spellInt(group[1]), counts[group]))
		}
		expectTable(t, tenv, `SELECT MINUTE(window_end) * 60000 + EXTRACT(MILLISECOND FROM window_end) % 1000 + SECOND(window_end) * 1000, k, COUNT(*)
			FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.5' SECOND, INTERVAL '2' SECOND)
			WHERE v IS DISTINCT FROM 1 GROUP BY window_start, window_end, k`, want)
	})
}

// The file is large enough to be cut into chunks, which several cores decode.
func TestALargeFileKeepsItsOrderAndItsRows(t *testing.T) {
	const rows = 150_000
	var content strings.Builder
	content.WriteString("n,text\n")
	for n := range rows {
		fmt.Fprintf(&content, "%d,\"line %d\nof a longer text\"\n", n, n*7919%rows)
	}
	path := filepath.ToSlash(filepath.Join(t.TempDir(), "large.csv"))
	writeFile(t, path, content.String())
	_, tenv := newEnvironments(t, "parallelism.default", "3")

	expectTable(t, tenv, "SELECT COUNT(*), COUNT(DISTINCT text), SUM(n) FROM '"+path+"'", []string{fmt.Sprintf("%d\t%[1]d\t%d", rows, rows*(rows-1)/2)})
	expectTable(t, tenv, "SELECT COUNT(*), MAX(c) FROM (SELECT text, COUNT(*) c FROM '"+path+"' GROUP BY text)", []string{fmt.Sprint(rows, "\t1")})
	for order, nth := range map[string]func(int) int64{
		"":                func(i int) int64 { return int64(i) },
		"ORDER BY n DESC": func(i int) int64 { return int64(rows - 1 - i) },
	} {
		got, err := tenv.SQLQuery("SELECT n FROM '" + path + "' " + order).Collect()
		if err != nil || len(got) != rows {
			t.Fatalf("%d rows, error %v", len(got), err)
		}
		for i, row := range got {
			if row.Value(0) != nth(i) {
				t.Fatalf("%q: row %d is %v", order, i, row)
			}
		}
	}
}
