package stored

import (
	"cmp"
	"database/sql"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

const (
	columns = `(id INT, k STRING, n INT, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '3' SECOND)`
	tables  = `CREATE TABLE files ` + columns + ` WITH ('connector' = 'filesystem', 'path' = 'events', 'format' = 'csv');
		CREATE TABLE file ` + columns + ` WITH ('connector' = 'filesystem', 'path' = 'events/0.csv', 'format' = 'csv');
		CREATE VIEW e AS SELECT * FROM file WHERE pace(id);
		CREATE VIEW latest AS SELECT k, n, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS r FROM e) WHERE r = 1;
		CREATE VIEW counts AS SELECT k, n, COUNT(*) AS c FROM e GROUP BY k, n;
		CREATE VIEW tumbling AS SELECT * FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '20' SECOND);
		CREATE VIEW sessions AS SELECT * FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(ts), INTERVAL '5' SECOND);`
	// These take rows back too.
	aggregates = `COUNT(*), COUNT(DISTINCT n), SUM(n), SUM(DISTINCT n), SUM0(n), SUM(CAST(n AS DECIMAL(9, 2))), AVG(n), AVG(CAST(n AS DOUBLE)),
		AVG(CAST(n AS DECIMAL(9, 2))), MIN(n), MAX(k), STDDEV_POP(n), VAR_SAMP(CAST(n AS DOUBLE)), CARDINALITY(COLLECT(n)), PERCENTILE(n, 0.5),
		CARDINALITY(ARRAY_AGG(n)), CHAR_LENGTH(LISTAGG(k)), SUM(n) FILTER (WHERE n > 3), twice(n)`
	ordered = `FIRST_VALUE(n), LAST_VALUE(n), LISTAGG(CAST(n AS STRING), '-'), ARRAY_AGG(n), JSON_ARRAYAGG(n), JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE n)`
)

// queries have each kind of state that SQL keeps. Statements may precede a query.
var queries = map[string]string{
	"aggregates":            `SELECT k, ` + aggregates + `, ` + ordered + ` FROM e GROUP BY k`,
	"aggregates-of-changes": `SELECT k, ` + aggregates + ` FROM (SELECT k, CAST(c + n AS INT) AS n FROM counts) GROUP BY k`,
	"first-of-changes":      `SELECT k, FIRST_VALUE(n), LAST_VALUE(n), JSON_OBJECTAGG(KEY k VALUE n) FROM latest GROUP BY k`,
	"subquery":              `SELECT id FROM e WHERE n = (SELECT n FROM latest WHERE k = 'k1')`,
	"distinct":              `SELECT DISTINCT k, n FROM e`,
	"grouping-sets":         `SELECT k, n, COUNT(*) FROM e GROUP BY ROLLUP (k, n)`,
	"steps-alike":           `SELECT 1, SUM(n) FROM e WHERE k = 'k1' UNION ALL SELECT 2, SUM(n) FROM e WHERE k = 'k2'`,
	"except":                `SELECT n FROM e WHERE k = 'k1' EXCEPT ALL SELECT n FROM e WHERE k = 'k0'`,
	"join":                  `SELECT a.id, b.id FROM e a JOIN e b ON a.id = b.id * 2`,
	"outer-join":            `SELECT a.id, b.k, b.c FROM e a FULL JOIN counts b ON a.n = b.n + 1 AND a.k > b.k`,
	"anti-join":             `SELECT id FROM e a WHERE NOT EXISTS (SELECT * FROM e b WHERE b.id = a.id * 2)`,
	"top-n":                 `SELECT k, id, r FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC, id) AS r FROM e) WHERE r <= 3`,
	"top-n-of-counts":       `SELECT k, n, c FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY c DESC, n) AS r FROM counts) WHERE r <= 2`,
	"top-n-of-changes":      `SELECT k, n FROM latest ORDER BY n, k LIMIT 2`,
	"first-row":             `SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k, n ORDER BY ts) AS r FROM e) WHERE r = 1`,
	"first-arrival":         `SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k, n ORDER BY pt) AS r FROM e) WHERE r = 1`,
	"last-row":              `SELECT * FROM latest`,
	"ttl":                   `SET 'table.exec.state.ttl' = '36500 d'; SELECT a.id, b.c FROM e a JOIN counts b ON a.k = b.k AND a.n = b.n`,

	"tumble":        `SELECT window_end, k, ` + aggregates + `, APPROX_COUNT_DISTINCT(n) FROM tumbling GROUP BY window_start, window_end, k`,
	"hop":           `SELECT window_end, SUM(n) FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND) GROUP BY window_start, window_end`,
	"cumulate":      `SELECT window_end, k, SUM(n) FROM CUMULATE(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '20' SECOND) GROUP BY window_start, window_end, k`,
	"session":       `SELECT window_end, k, SUM(n) FROM sessions GROUP BY window_start, window_end, k`,
	"session-rows":  `SELECT id, window_start, window_end FROM sessions`,
	"group-window":  `SELECT TUMBLE_END(ts, INTERVAL '20' SECOND), SUM(n) FROM e GROUP BY TUMBLE(ts, INTERVAL '20' SECOND)`,
	"window-top-n":  `SELECT id, r FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY n, id) AS r FROM tumbling) WHERE r <= 3`,
	"window-join":   `SELECT a.id, b.id FROM tumbling a LEFT JOIN tumbling b ON a.window_start = b.window_start AND a.window_end = b.window_end AND a.n = b.n + 1`,
	"time-sort":     `SELECT id FROM e ORDER BY ts, id`,
	"over":          `SELECT id, SUM(n) OVER w, LAG(n) OVER w FROM e WINDOW w AS (PARTITION BY k ORDER BY ts)`,
	"over-rows":     `SELECT id, MAX(n) OVER (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING) FROM e`,
	"over-range":    `SELECT id, SUM(n) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '10' SECOND PRECEDING) FROM e`,
	"over-arrivals": `SELECT id, SUM(n) OVER (PARTITION BY k ORDER BY pt ROWS 3 PRECEDING) FROM e`,
	"over-values":   `SELECT id, SUM(n) OVER (PARTITION BY k ORDER BY n) FROM e`,
	"interval-join": `SELECT a.id, b.id FROM e a LEFT JOIN e b ON a.k = b.k AND b.ts BETWEEN a.ts + INTERVAL '1' SECOND AND a.ts + INTERVAL '6' SECOND`,
	"temporal-join": `SELECT e.id, v.n FROM e JOIN latest FOR SYSTEM_TIME AS OF e.ts v ON e.k = v.k`,
	"pattern": `SELECT * FROM e MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES A.id AS low, SUM(B.n) AS total AFTER MATCH SKIP TO NEXT ROW
		PATTERN (A B+ C) WITHIN INTERVAL '1' MINUTE DEFINE B AS B.n > A.n, C AS C.n <= A.n)`,

	"types": `SELECT id, ts, v FROM (SELECT *, ROW(n > 3, CAST(n AS TINYINT), CAST(n AS FLOAT), CAST(n AS DECIMAL(30, 10)), ENCODE(k, 'UTF-8'), CAST(ts AS DATE),
		CAST(ts AS TIME), CAST(ts AS TIMESTAMP(9)), ARRAY[NULLIF(n, 4), id], MAP[k, ARRAY[n]]) AS v FROM e) ORDER BY n, id LIMIT 20`,
	"folder": `SELECT id FROM files WHERE pace(id)`,
	"datagen": `CREATE TABLE g (id INT) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '60');
		SELECT id FROM g WHERE pace(id)`,
	"finished": `SET 'execution.runtime-mode' = 'batch'; SELECT k, SUM(n) FROM e GROUP BY k`,
}

func sqlJobs() map[string]job {
	jobs := map[string]job{"upsert-sink": upsertSink}
	for name, script := range queries {
		jobs[name] = func(t *testing.T, env *stream.Environment, pace func(int) bool) {
			tenv, query := prepare(t, env, pace, script)
			printTable(t, tenv, query)
		}
	}
	return jobs
}

// prepare runs all of a script but its last statement.
func prepare(t *testing.T, env *stream.Environment, pace func(int) bool, script string) (_ *table.Environment, last string) {
	tenv, statements := table.NewEnvironment(env), strings.Split(tables+script, ";")
	must(t, tenv.RegisterFunction("pace", pace))
	must(t, tenv.RegisterFunction("twice", table.Aggregator{
		Add: func(sum, n int) int { return sum + 2*n }, Retract: func(sum, n int) int { return sum - 2*n },
	}))
	for _, statement := range statements[:len(statements)-1] {
		_, err := tenv.ExecuteSQL(statement)
		must(t, err)
	}
	return tenv, statements[len(statements)-1]
}

// upsertSink has a key that its query lacks, so it remembers all rows.
func upsertSink(t *testing.T, env *stream.Environment, pace func(int) bool) {
	db, err := sql.Open("sqlite", "out.db")
	must(t, err)
	_, err = db.Exec("CREATE TABLE IF NOT EXISTS out (n INT PRIMARY KEY, k TEXT)")
	must(t, cmp.Or(err, db.Close()))
	tenv, insert := prepare(t, env, pace, `CREATE TABLE by_n (n INT PRIMARY KEY NOT ENFORCED, k STRING)
		WITH ('connector' = 'jdbc', 'url' = 'jdbc:sqlite:out.db', 'table-name' = 'out'); INSERT INTO by_n SELECT n, k FROM latest`)
	must(t, tenv.SQLUpdate(insert))
	printTable(t, tenv, "SELECT * FROM latest")
}

func printTable(t *testing.T, tenv *table.Environment, query string) {
	result := tenv.SQLQuery(query)
	must(t, result.Err())
	var schema []string
	for _, column := range result.Columns() {
		schema = append(schema, "`"+column.Name+"` "+strings.ReplaceAll(column.Type, " *ROWTIME*", ""))
	}
	must(t, tenv.RegisterTableSink("printed", table.Sink{Schema: strings.Join(schema, ", "), Options: map[string]string{"connector": "print"}}))
	must(t, result.InsertInto("printed").Err())
}
