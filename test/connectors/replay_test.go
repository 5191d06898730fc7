package connectors

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (s session) record(name string, length time.Duration) (replay string) {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "rows.jsonl")
	_, err := s.Record(s.t.Context(), name, length, path)
	must(s.t, err)
	_, err = s.Record(s.t.Context(), name, length, path)
	expectError(s.t, err, "file exists")
	return "WITH ('connector' = 'replay', 'speed' = 'max', 'path' = '" + path + "')"
}

func TestReplayLosesNothing(t *testing.T) {
	s := newSession(t, `CREATE VIEW v AS VALUES (9007199254740993, U&'"\000A', x'ff00', 1.50, CAST('NaN' AS DOUBLE), CAST(0.1 AS FLOAT), TRUE, DATE '1969-01-01',
		TIMESTAMP '2024-01-01 10:00:00.123456789', MAP[1, ARRAY['a', NULL]], ROW(1, CAST(NULL AS STRING)))`)
	s.run("CREATE TABLE again " + s.record("v", time.Minute))
	s.expect("SELECT * FROM again", s.rows("SELECT * FROM v"))
}

func TestRecordingOfAnEndlessTableEnds(t *testing.T) {
	s := newSession(t, "CREATE TABLE ticks (n INT, twice AS n * 2) WITH ('connector' = 'datagen', 'rows-per-second' = '100', 'fields.n.min' = '1', 'fields.n.max' = '1')",
		"CREATE VIEW counts AS SELECT COUNT(*) AS n FROM ticks")
	s.run("CREATE TABLE again "+s.record("ticks", 100*time.Millisecond), "CREATE TABLE counted "+s.record("counts", 500*time.Millisecond))
	s.expect("SELECT DISTINCT twice FROM again", "[2]")
	s.expect("SELECT COUNT(*) FROM counted", "[1]")
}

// This is version 1, which must stay readable.
const recording = `{"format":"runnel-recording","version":1,"table":"t","started":"2025-01-01T00:00:00Z",` +
	`"schema":"ts TIMESTAMP(3), WATERMARK FOR ts AS ts","columns":[{"name":"ts","type":"TIMESTAMP(3)"}],"changes":"inserts","partitions":["a","b"]}
{"partition":0,"micros":0,"rows":[[1000],[55000],[2000]]}
{"partition":1,"micros":10,"rows":[[3000],[11000]]}
{"partition":1,"micros":3600000000,"rows":[[12000]]}
`

func TestReplay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	open := func(text, schema, speed string) (session, string) {
		must(t, os.WriteFile(path, []byte(text), 0o644))
		return newSession(t), "CREATE TABLE t " + schema + " WITH ('connector' = 'replay', 'path' = '" + path + "', 'speed' = '" + speed + "')"
	}
	// Only the row that is behind its own partition is late.
	const windows = "SELECT SECOND(window_start), COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end"
	for _, speed := range []string{"max", "100000"} {
		s, create := open(recording, "", speed)
		s.run(create)
		s.expect(windows, "[0, 2] [10, 2] [50, 1]")
	}
	s, create := open(recording, "(ts TIMESTAMP(3))", "1")
	s.run(create)
	s.expect("SELECT SECOND(ts) FROM t LIMIT 5", "[11] [1] [2] [3] [55]")
	started := time.Now()
	s.expect("SELECT SECOND(ts) FROM t /*+ OPTIONS('speed' = '36000') */ LIMIT 6", "[11] [12] [1] [2] [3] [55]")
	if time.Since(started) < 100*time.Millisecond {
		t.Error("the last row came before its time")
	}

	s, create = open(recording[:len(recording)-5], "", "max")
	s.run(create)
	s.fails("SELECT * FROM t", "line 4", "damaged")
	s, create = open(strings.Replace(recording, `"version":1`, `"version":2`, 1), "", "max")
	s.fails(create, "a later release of runnel wrote it", "upgrade")
	s, create = open(recording, "(ts INT)", "max")
	s.fails(create, `no column "ts" of type INT`)
}
