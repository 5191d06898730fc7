package engine_test

import (
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
)

func TestNotesOnSQLThatMeansSomethingElse(t *testing.T) {
	_, tenv := newEnvironments(t)
	execute(t, tenv, "CREATE VIEW t AS SELECT * FROM (VALUES (1, 2, TIMESTAMP '2025-03-01 10:47:00')) AS t(a, b, ts)")
	execute(t, tenv, "CREATE TABLE e (ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen', 'rows-per-second' = '1')")
	const windows = "SELECT COUNT(*) FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY "
	for sql, want := range map[string]string{
		windows + "window_end":                                  "group by both",
		windows + "window_start, window_end":                    "",
		"SELECT a b FROM t":                                     "is a comma missing",
		"SELECT a AS b FROM t":                                  "",
		"SELECT a c, t.b b FROM t":                              "",
		"SELECT * FROM t ANTI JOIN (VALUES 1) AS u(c) ON a = c": "WHERE NOT EXISTS",
		"SELECT * FROM t semi JOIN (VALUES 1) AS u(c) ON a = c": "WHERE EXISTS",
		"SELECT * FROM t anti":                                  "",
		"SELECT * FROM t WHERE a <> NULL":                       "IS NOT NULL",
		"SELECT NULLIF(a, 1) FROM t WHERE a IS NULL":            "",
		"SELECT DATE_FORMAT(ts, '%Y-%m') FROM t":                "% means nothing",
		"SELECT DATE_FORMAT(ts, 'YYYY-MM-DD') FROM t":           "write yyyy and dd",
		"SELECT DATE_FORMAT(ts, 'yyyy-mm-dd') FROM t":           "MM is the month",
		"SELECT DATE_FORMAT(ts, 'yyyy-MM-dd HH:MM') FROM t":     "MM is the month",
		"SELECT DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm:ss') FROM t":  "",
		"SELECT DATE_FORMAT(ts, '''Day'' d MMM') FROM t":        "",
		"SELECT DATE_FORMAT(ts, 'yyyy-DDD HH:mm') FROM t":       "",
		"SELECT DATE_FORMAT(ts, 'YYYY-ww') FROM t":              "",
	} {
		cursor, err := engine.Preview(t.Context(), tenv.SQLQuery(sql), engine.PreviewOptions{})
		if err != nil {
			t.Fatal(sql, err)
		}
		notes := strings.Join(cursor.Job().Notes(), "; ")
		if cursor.Close(); !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%s has the notes %q, want %q", sql, notes, want)
		}
	}
}
