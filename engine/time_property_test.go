package engine_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

const (
	byWindow = " GROUP BY window_start, window_end, k"
	hopping  = "HOP(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '3' SECOND, INTERVAL '0.3' SECOND)"
	sessions = "SESSION(TABLE a PARTITION BY k, DESCRIPTOR(ts), INTERVAL '0.7' SECOND)"
	sameTime = " AND x.window_start = y.window_start AND x.window_end = y.window_end"
)

// No result of these depends on the order of two rows with one time.
var timedQueries = []string{
	"SELECT window_start, k, COUNT(*), SUM(v), COUNT(DISTINCT v) FROM " + fmt.Sprintf(hopping, "a") + byWindow,
	"SELECT window_end, k, MIN(v) FROM CUMULATE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '4' SECOND)" + byWindow,
	"SELECT HOP_END(ts, INTERVAL '2' SECOND, INTERVAL '5' SECOND), COUNT(*) FROM a GROUP BY HOP(ts, INTERVAL '2' SECOND, INTERVAL '5' SECOND)",
	"SELECT window_start, window_end, k, SUM(v), COUNT(DISTINCT v) FROM " + sessions + byWindow,
	"SELECT window_start, window_end, v, COUNT(*) FROM " + sessions + " GROUP BY window_start, window_end, v",
	"SELECT * FROM " + fmt.Sprintf(hopping, "a") + " QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k ORDER BY v, millis) <= 2",
	"SELECT * FROM " + fmt.Sprintf(hopping, "a") + " x FULL JOIN " + fmt.Sprintf(hopping, "b") + " y ON x.k = y.k AND x.v < y.v" + sameTime,
	"SELECT * FROM " + fmt.Sprintf(hopping, "a") + " x WHERE NOT EXISTS (SELECT 1 FROM " + fmt.Sprintf(hopping, "b") + " y WHERE x.k = y.k" + sameTime + ")",
	"SELECT * FROM a FULL JOIN b ON a.k = b.k AND a.v <> b.v AND b.ts > a.ts - INTERVAL '1' SECOND AND b.ts <= a.ts + INTERVAL '0.5' SECOND",
	"SELECT COUNT(*), SUM(b.v) FROM a LEFT JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts + INTERVAL '1' SECOND AND a.ts + INTERVAL '2' SECOND " +
		"GROUP BY TUMBLE(a.ts, INTERVAL '1' SECOND)",
	"SELECT k, ts, SUM(v) OVER w, RANK() OVER w, DENSE_RANK() OVER w FROM a WINDOW w AS (PARTITION BY k ORDER BY ts)",
	"SELECT k, ts, MAX(v) OVER w, COUNT(DISTINCT v) OVER w FROM a WINDOW w AS (PARTITION BY k ORDER BY ts RANGE INTERVAL '1' SECOND PRECEDING)",
	"SELECT k, ts, MIN(millis) OVER (PARTITION BY k ORDER BY ts ROWS 2 PRECEDING) FROM a",
	"SELECT k, v, ts FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k, v ORDER BY ts) = 1",
	"SELECT ts FROM a ORDER BY ts",
	"SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC, k, v) r FROM (SELECT k, v, COUNT(*) n FROM a GROUP BY k, v) QUALIFY r BETWEEN 2 AND 5",
	"SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts, v MEASURES X.ts AS x, SUM(Y.v) AS y, Z.ts AS z " +
		"PATTERN (X Y* Z) WITHIN INTERVAL '2' SECOND DEFINE Y AS Y.v >= X.v)",
}

func tableOf(t *testing.T, tenv *table.Environment, sql string) []string {
	t.Helper()
	_, changes, err := conformance.Run(tenv, sql)
	if err == nil {
		changes, err = conformance.Fold(changes)
	}
	if err != nil {
		t.Fatalf("%s\n%v", sql, err)
	}
	return changes
}

// declareTimed declares a and b, with a delay that keeps every row or one that does not.
func declareTimed(t *testing.T, tenv *table.Environment, random *rand.Rand, patient bool) (files [2][][]event) {
	for i, name := range []string{"a", "b"} {
		if files[i] = declareRandom(t, tenv, random, name, 40); patient {
			execute(t, tenv, "ALTER TABLE "+name+" MODIFY WATERMARK FOR ts AS ts - INTERVAL '3' SECOND")
		}
	}
	return files
}

func TestWithoutLateRowsTimeGivesTheBatchAnswer(t *testing.T) {
	eachSetup(t, []string{"streaming"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		declareTimed(t, tenv, random, true)
		for _, sql := range timedQueries {
			execute(t, tenv, "SET 'execution.runtime-mode' = 'batch'")
			want := tableOf(t, tenv, sql)
			execute(t, tenv, "SET 'execution.runtime-mode' = 'streaming'")
			expectTable(t, tenv, sql, want)
		}
	})
}

func TestNeitherBatchesNorThreadsChangeWhatIsLate(t *testing.T) {
	eachSetup(t, []string{"streaming"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		declareTimed(t, tenv, random, false)
		var tables [][]string
		for _, sql := range timedQueries {
			tables = append(tables, tableOf(t, tenv, sql))
		}
		execute(t, tenv, "SET 'runnel.batch-size' = '1'")
		execute(t, tenv, "SET 'runnel.results.driver' = 'serial'")
		for i, sql := range timedQueries {
			expectTable(t, tenv, sql, tables[i])
		}
	})
}

func TestSessionsAndVersionsAgreeWithSearching(t *testing.T) {
	eachSetup(t, []string{"streaming"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		files := declareTimed(t, tenv, random, true)
		rows, versions := slices.Concat(files[0]...), slices.Concat(files[1]...)
		var joined, ends []string
		for _, row := range rows {
			since, isLast := 0, true
			for _, version := range versions {
				if version.key == row.key && version.millis <= row.millis {
					since = max(since, version.millis)
				}
			}
			for _, other := range rows {
				isLast = isLast && (other.key != row.key || other.millis <= row.millis || other.millis > row.millis+700)
			}
			joined = append(joined, spellInt(row.millis)+"\t"+spellInt(since))
			if end := spellInt(row.key) + "\t" + spellInt(row.millis); isLast && !slices.Contains(ends, end) {
				ends = append(ends, end)
			}
		}
		expectTable(t, tenv, "SELECT k, MAX(millis) FROM "+sessions+byWindow, ends)
		var content strings.Builder
		for _, version := range versions {
			fmt.Fprintf(&content, "%d,%d\n", version.key, version.millis)
		}
		path := filepath.Join(t.TempDir(), "versions.csv")
		writeFile(t, path, content.String())
		execute(t, tenv, fmt.Sprintf(`CREATE TABLE versions (k INT PRIMARY KEY NOT ENFORCED, millis BIGINT, ts AS TO_TIMESTAMP_LTZ(millis, 3),
			WATERMARK FOR ts AS ts - INTERVAL '12' SECOND) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')`, filepath.ToSlash(path)))
		expectTable(t, tenv, "SELECT a.millis, b.millis FROM a LEFT JOIN versions FOR SYSTEM_TIME AS OF a.ts b ON COALESCE(a.k, 0) = b.k", joined)
	})
}
