package table_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

type mean struct{ sum, n int }

func meanFunction() table.Aggregator {
	return table.Aggregator{
		Add:     func(m mean, x int) mean { return mean{m.sum + x, m.n + 1} },
		Retract: func(m mean, x int) mean { return mean{m.sum - x, m.n - 1} },
		Merge:   func(a, b mean) mean { return mean{a.sum + b.sum, a.n + b.n} },
		Result:  func(m mean) int { return m.sum / m.n },
	}
}

func registerFunctions(t *testing.T, tenv *table.Environment) {
	type letter struct {
		Place int
		Vowel *string
	}
	addsOnly := meanFunction()
	addsOnly.Retract, addsOnly.Merge = nil, nil
	for name, f := range map[string]any{
		"mean":      meanFunction(),
		"mean_only": &addsOnly,
		"seen": table.Aggregator{
			New: func() map[string]int { return map[string]int{} },
			Add: func(seen map[string]int, s *string) map[string]int { seen[fmt.Sprint(s == nil)]++; return seen },
		},
		"picky": table.Aggregator{
			Add:    func(sum, x int) (int, error) { return sum + 100/(x-30), map[int]error{20: errors.New("not twenty")}[x] },
			Result: func(sum int) int { return []int{}[sum] },
		},
		"upto": func(n int, emit func(int)) {
			for i := range n {
				emit(i + 1)
			}
		},
		"letters": func(s *string, emit func(letter)) {
			for i := 0; s != nil && i < 2; i++ {
				if vowel := (*s)[i : i+1]; strings.ContainsAny(vowel, "aeiou") {
					emit(letter{i, &vowel})
				} else {
					emit(letter{Place: i})
				}
			}
		},
		"fussy": func(n int, emit func(int)) error {
			emit(10 / (n - 2))
			return map[int]error{3: errors.New("not three")}[n]
		},
	} {
		must(t, tenv.RegisterFunction(name, f))
	}
}

func TestGoFunctions(t *testing.T) {
	for _, settings := range [][2]string{{"batch", "2048"}, {"batch", "1"}, {"streaming", "2048"}, {"streaming", "3"}} {
		_, tenv := newShop(t)
		registerFunctions(t, tenv)
		run(t, tenv, "SET 'execution.runtime-mode' = '"+settings[0]+"'", "SET 'runnel.batch-size' = '"+settings[1]+"'")
		for sql, want := range map[string]string{
			"SELECT lot, MEAN(price), mean_only(price) FROM bids GROUP BY lot":                                              "[lamp, 20, 20] [rug, 20, 20] [vase, 20, 20]",
			"SELECT mean(DISTINCT price + id / 4), mean(price) FILTER (WHERE id > 9) FROM bids":                             "[20, NULL]",
			"SELECT mean(total) FROM (SELECT SUM(price) AS total FROM bids GROUP BY lot)":                                   "[26]",
			"SELECT mean(NULLIF(price, 30)), seen(NULLIF(lot, 'rug'))['true'] FROM bids":                                    "[16, 1]",
			"SELECT id, mean(price) OVER (ORDER BY id) FROM bids":                                                           "[1, 10] [2, 20] [3, 20] [4, 20]",
			"SELECT mean_only(price) OVER (ORDER BY id ROWS 1 PRECEDING) FROM bids":                                         "[10] [20] [20] [25]",
			"SELECT * FROM TABLE(upto(2))":                                                                                  "[1] [2]",
			"SELECT id, n FROM bids, LATERAL TABLE(upto(3 - id)) AS t(n)":                                                   "[1, 1] [1, 2] [2, 1]",
			"SELECT id, n FROM bids LEFT JOIN LATERAL TABLE(upto(NULLIF(3 - id, 2))) AS n ON TRUE":                          "[1, NULL] [2, 1] [3, NULL] [4, NULL]",
			"SELECT id, t.* FROM lots JOIN LATERAL TABLE(letters(tags[2])) t ON place < id":                                 "[7, 0, NULL] [7, 1, e]",
			"SELECT n, COUNT(*) FROM (SELECT COUNT(*) AS c FROM bids GROUP BY lot), LATERAL TABLE(upto(c)) t(n) GROUP BY n": "[1, 3] [2, 1]",

			"SELECT picky(price) FROM bids WHERE id = 2":       "SQL:1:8: picky panicked on (30): runtime error: integer divide by zero",
			"SELECT picky(price) FROM bids WHERE id > 2":       "SQL:1:8: picky failed on (20): not twenty",
			"SELECT picky(price) FROM bids WHERE id = 1":       "SQL:1:8: picky panicked on the accumulator -5: runtime error: index out of range",
			"SELECT * FROM bids, LATERAL TABLE(fussy(id))":     "SQL:1:35: fussy panicked on (2): runtime error: integer divide by zero",
			"SELECT * FROM bids, LATERAL TABLE(fussy(id + 2))": "SQL:1:35: fussy failed on (3): not three",
			"SELECT mean(lot) FROM bids":                       "SQL:1:8: MEAN cannot take (VARCHAR(4)); write mean(BIGINT)",
			"SELECT * FROM TABLE(upto('a'))":                   "SQL:1:26: upto takes BIGINT here, not CHAR(1)",
			"SELECT * FROM TABLE(upto())":                      "SQL:1:21: upto takes 1 arguments, not 0",
			"SELECT * FROM TABLE(upta(1))":                     `SQL:1:21: no table function upta; did you mean "upto"?`,
			"SELECT * FROM TABLE(mean(1))":                     "SQL:1:21: mean is not a table function",
			"SELECT upto(id) FROM bids":                        "SQL:1:8: upto is a table function, which gives rows and not a value; write FROM ..., LATERAL TABLE(upto(id))",
			"SELECT * FROM bids WHERE mean(id) > 1":            "SQL:1:26: MEAN cannot stand in WHERE",
		} {
			isError := strings.HasPrefix(want, "SQL:")
			if got := rowsOf(tenv.SQLQuery(sql)); got != want && (!isError || !strings.HasPrefix(got, want)) {
				t.Errorf("%v: %s\ngot  %s\nwant %s", settings, sql, got, want)
			}
		}
	}
}

func TestRetractIsDemandedOnlyOfUpdates(t *testing.T) {
	_, tenv := newShop(t)
	registerFunctions(t, tenv)
	const sql = "SELECT mean_only(total) FROM (SELECT SUM(price) AS total FROM bids GROUP BY lot)"
	if got := rowsOf(tenv.SQLQuery(sql)); got != "[26]" {
		t.Errorf("in batch mode: %s", got)
	}
	run(t, tenv, "SET 'execution.runtime-mode' = 'streaming'")
	if got := fmt.Sprint(tenv.SQLQuery(sql).Err()); !strings.HasPrefix(got, "SQL:1:8: mean_only cannot take rows back, but its input updates rows that it has sent; give its Aggregator a Retract") {
		t.Errorf("as a stream: %s", got)
	}
}

func TestMergeIsUsedButNotDemanded(t *testing.T) {
	_, tenv := newShop(t)
	dir := t.TempDir()
	for name, content := range map[string]string{"a.csv": "k,n\nx,1\ny,8\n", "b.csv": "k,n\nx,5\n"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	var merges atomic.Int32
	counting := meanFunction()
	counting.Merge = func(a, b mean) mean { merges.Add(1); return mean{a.sum + b.sum, a.n + b.n} }
	registerFunctions(t, tenv)
	must(t, tenv.RegisterFunction("mean", counting))
	run(t, tenv, "SET 'runnel.results.driver' = 'parallel'")
	run(t, tenv, "SET 'table.optimizer.agg-phase-strategy' = 'TWO_PHASE'")
	for _, name := range []string{"mean", "mean_only"} {
		if got := rowsOf(tenv.SQLQuery("SELECT k, " + name + "(n) FROM '" + dir + "' GROUP BY k")); got != "[x, 3] [y, 8]" || merges.Load() != 1 {
			t.Errorf("%s: %s after %d merges", name, got, merges.Load())
		}
	}
}

func TestFunctionsAreCheckedWhenRegistered(t *testing.T) {
	_, tenv := newShop(t)
	add := func(sum, x int) int { return sum + x }
	for want, f := range map[string]any{
		"Add needs a func(accumulator A, arguments...) A, but got nil":                     table.Aggregator{},
		"Add needs a func(accumulator A, arguments...) A, but got func(int) string":        table.Aggregator{Add: func(int) string { return "" }},
		"Retract needs a func(int, int) int, but got func(int) int":                        table.Aggregator{Add: add, Retract: func(int) int { return 0 }},
		"Merge needs a func(int, int) int, but got func(int, int)":                         table.Aggregator{Add: add, Merge: func(int, int) {}},
		"New needs a func() int, but got func() string":                                    table.Aggregator{Add: add, New: func() string { return "" }},
		"function f uses chan int, which SQL has no type for":                              table.Aggregator{Add: add, Result: func(int) chan int { return nil }},
		"a function of SQL has no RuntimeContext":                                          table.Aggregator{Add: func(*stream.RuntimeContext, int) int { return 0 }},
		"a table function is a func(A, B, ..., emit func(R)), but got func(func(int)) int": func(func(int)) int { return 0 },
		"function f uses complex128, which SQL has no type for":                            func(complex128, func(int)) {},
	} {
		if got := withoutPath(tenv.RegisterFunction("f", f)); !strings.HasPrefix(got, "call: "+want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFunctionsAreListedAndDropped(t *testing.T) {
	_, tenv := newShop(t)
	registerFunctions(t, tenv)
	must(t, tenv.RegisterFunction("Upper", strings.ToLower))
	run(t, tenv, "DROP TEMPORARY SYSTEM FUNCTION MEAN")
	var got []string
	for _, sql := range []string{"SHOW USER FUNCTIONS LIKE '%U%'", "SELECT UPPER('A')", "DESCRIBE FUNCTION EXTENDED mean_only"} {
		result, err := tenv.ExecuteSQL(sql)
		must(t, err)
		got = append(got, rowsOf(result.Table))
	}
	want := []string{"[Upper] [fussy] [upto]", "[a]",
		"[description, A Go aggregate function that gives BIGINT.] [is system function, true] [is temporary, true] [signature, mean_only(BIGINT)]"}
	if !slices.Equal(got, want) || tenv.SQLQuery("SELECT mean(id) FROM bids").Err() == nil {
		t.Errorf("got %q", got)
	}
}

func TestAnAggregatorOverNoRowsGivesItsStart(t *testing.T) {
	_, tenv := newShop(t)
	must(t, tenv.RegisterFunction("tally", table.Aggregator{Add: func(n, _ int) int { return n + 1 }}))
	must(t, tenv.RegisterFunction("times", table.Aggregator{New: func() int { return 1 }, Add: func(product, n int) int { return product * n }}))
	if got := rowsOf(tenv.SQLQuery("SELECT tally(id), times(id) FROM bids WHERE id > 9")); got != "[0, 1]" {
		t.Errorf("got %s", got)
	}
}
