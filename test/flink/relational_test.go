//go:build integration

package flink

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/repl"
)

// expectSameRows runs a script here and on Flink.
func expectSameRows(t testing.TB, code string, cluster ...string) {
	t.Helper()
	want, got := runScript(t, code).expect(0), runScript(t, code, cluster...).expect(0, "on Flink")
	if got.rows != want.rows || strings.Count(want.rows, "\n") < 2 {
		t.Errorf("Flink gave\n%s\nwant\n%s", got.rows, want.rows)
	}
}

func TestEveryTypeComesBackExactly(t *testing.T) {
	t.Parallel()
	// Berlin's clocks showed 02:30 twice that night.
	expectSameRows(t, `SET 'table.local-time-zone' = 'Europe/Berlin';
		SELECT n, TRUE, CAST(n AS TINYINT), 9223372036854775807, CAST(100 AS DECIMAL(5, 2)), CAST('12345678901234567890.123456789012345678' AS DECIMAL(38, 18)),
			CAST(1.1 AS FLOAT), CAST('NaN' AS DOUBLE), CAST('-Infinity' AS DOUBLE), 1e-300, 'it''s "née" 😀', 'null', CAST(NULL AS STRING), x'01ff',
			DATE '0001-02-03', TIME '10:11:12', CAST('10:11:12.345' AS TIME(3)), TIMESTAMP '1969-12-31 23:59:59.123456789',
			TO_TIMESTAMP_LTZ(1603585800000 + n * 3600000, 3), INTERVAL '1 02' DAY TO HOUR, INTERVAL '14' MONTH,
			ARRAY[n, NULL], MAP[n, 'a=b'], MAP[CAST(NULL AS STRING), 1], ROW(n, ARRAY[MAP['k', DATE '2020-01-01']]), ARRAY[MAP[1.5, ROW(n, TRUE)]], COLLECT(n)
		FROM (VALUES (0), (1)) AS t(n) GROUP BY n ORDER BY n DESC;`, viaGateway(gateway(t)))

	tables := table.NewEnvironment(stream.NewEnvironment())
	must(t, errors.Join(tables.Config().Set("runnel.cluster.gateway", gateway(t)), tables.Config().Set("table.local-time-zone", "Europe/Berlin")))
	rows, err := tables.SQLQuery("SELECT TO_TIMESTAMP_LTZ(1603585800000, 3), TO_TIMESTAMP_LTZ(1603589400000, 3)").Collect()
	if must(t, err); rows[0].Value(1).(time.Time).Sub(rows[0].Value(0).(time.Time)) != time.Hour {
		t.Errorf("these are not an hour apart: %v", rows[0])
	}
}

func TestAStreamThatEndsGivesItsFinishedTable(t *testing.T) {
	t.Parallel()
	tables, _ := countTo(t, 100, 10000)
	expectSameRows(t, tables+"SET 'execution.runtime-mode' = 'streaming';\nSELECT COUNT(*), MAX(total) FROM (SELECT n % 7, SUM(n) AS total FROM numbers GROUP BY n % 7)", viaGateway(gateway(t)))
}

func TestARootCauseComesByEachRoute(t *testing.T) {
	t.Parallel()
	tables, sink := countTo(t, 3, 10000)
	const query, cause = " SELECT CAST('x' || CAST(n AS STRING) AS INT) FROM numbers;", "job:4:1: the job failed on Flink: NumberFormatException: For input string: 'x1'"
	runScript(t, tables+"INSERT INTO "+sink+query, viaJobManager(jobManager(t))).expect(repl.Failed, cause)
	runScript(t, tables+"INSERT INTO "+sink+query, viaGateway(gateway(t))).expect(repl.Failed, cause)
	runScript(t, tables+query[1:], viaGateway(gateway(t))).expect(repl.Failed, cause)
}

func TestAJobIsLeftFoundStoppedAndResumed(t *testing.T) {
	t.Parallel()
	const last = 2000
	tables, sink := countTo(t, last, 10)
	insert, cluster, folder := "INSERT INTO "+sink+" SELECT n FROM numbers;\n", viaJobManager(jobManager(t)), t.TempDir()
	settings := []string{cluster, "execution.runtime-mode=streaming", "execution.checkpointing.interval=500 ms"}
	id := runScript(t, tables+"%%bg\n"+insert+"%savepoint 1 "+folder+"\n%reset", settings...).expect(0, "job 1 goes on; to start from its savepoint").find(`%watch ` + jobID)

	stopped := runScript(t, "%jobs\n%savepoint stop "+id+" "+folder, viaGateway(gateway(t))).expect(0, "insert into "+sink, "has stopped")
	savepoint := stopped.find(`path' = '(.*)';`)
	first, err := filepath.Glob(filepath.Join(folder, "*", "runnel-job.json")) // only the session that started the job knows its plan
	if must(t, err); len(first) != 1 {
		t.Fatalf("the savepoints that tell of their job are %v", first)
	}
	fromFirst := append(slices.Clip(settings), "execution.state-recovery.path="+filepath.Dir(first[0]))
	runScript(t, tables+strings.Replace(insert, "SELECT", "SELECT DISTINCT", 1), fromFirst...).expect(repl.Failed, "holds the state of other steps")
	runScript(t, tables+insert, append(fromFirst, "execution.runtime-mode=batch")...).expect(repl.Failed, "would repeat the output")
	runScript(t, strings.Replace(tables, "'10'", "'10000'", 1)+insert, append(settings, "execution.state-recovery.path="+savepoint)...).expect(0, "restored from "+savepoint, "cannot tell whether")
	expectNumbers(t, tables, sink, last)
}

func TestAJobIsMeasuredAndResumedFromItsFolder(t *testing.T) {
	t.Parallel()
	const last = 2000
	tables, sink := countTo(t, last, 10)
	env, folder := stream.NewRemoteEnvironment(jobManager(t)), t.TempDir()
	settings := []string{"execution.runtime-mode=streaming", "execution.checkpointing.interval=500 ms", "execution.state-recovery.path=" + folder}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		must(t, env.Config().Set(key, value))
	}
	sql, insert := table.NewEnvironment(env), "INSERT INTO "+sink+" SELECT n FROM numbers"
	var result *table.Result
	for statement := range strings.SplitSeq(tables+insert, ";") {
		var err error
		result, err = sql.ExecuteSQLAsync(statement)
		must(t, err)
	}
	job := result.Job
	defer job.Cancel()
	eventually(t, "the job has figures", func() bool {
		p := job.Progress()
		return p.RowsRead > 0 && p.RowsWritten > 0 && job.LastCheckpoint().Number > 1
	})
	if m := job.Metrics(); len(m.Plan.Nodes) == 0 || !strings.Contains(m.Plan.Nodes[0].Name, "numbers") || !strings.HasPrefix(m.Checkpoints[0].Path, folder) {
		t.Errorf("got %+v", m)
	}
	job.Cancel()
	if _, err := job.Wait(); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	settings = append(settings, viaJobManager(jobManager(t)))
	runScript(t, tables+strings.Replace(insert, "SELECT", "SELECT DISTINCT", 1), settings...).expect(repl.Failed, "holds the state of other steps")
	for _, note := range []string{"resumed from " + folder, "not run again"} {
		runScript(t, strings.Replace(tables, "'10'", "'10000'", 1)+insert, settings...).expect(0, note)
	}
	expectNumbers(t, tables, sink, last)
}
