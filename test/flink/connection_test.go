//go:build integration

package flink

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/repl"
)

// countTo declares the table numbers, and a table of files for them that is named after the test.
func countTo(t testing.TB, last, perSecond int) (tables, sink string) {
	sink = "t" + strconv.FormatInt(time.Now().UnixNano(), 36)
	return fmt.Sprintf(`CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '%d',
		'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d');
		CREATE TABLE %s (n INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv');`+"\n", perSecond, last, sink, t.TempDir()), sink
}

// expectNumbers checks locally that the sink has each number once.
func expectNumbers(t testing.TB, tables, sink string, last int) {
	t.Helper()
	runScript(t, tables+"SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM "+sink).expect(0, fmt.Sprintf("\n%d,%[1]d,%[1]d\n", last))
}

func TestTLSAndAuthorization(t *testing.T) {
	manager, caFile := secure(t, jobManager(t))
	sql, _ := secure(t, gateway(t))
	trusted, authorized := "runnel.cluster.ca-file="+caFile, "runnel.cluster.authorization=Bearer ${env:FLINK_TOKEN}"
	runScript(t, "%connect "+manager).expect(repl.Failed, "is not to be trusted", "runnel.cluster.ca-file")
	runScript(t, "%connect "+manager, trusted).expect(repl.Failed, "refuses access (HTTP 401)", "runnel.cluster.authorization")
	runScript(t, "%connect "+manager, trusted, authorized).expect(repl.Failed, "FLINK_TOKEN")

	t.Setenv("FLINK_TOKEN", "open-sesame")
	tables, sink := countTo(t, 10, 1000)
	runScript(t, tables+"%connect "+manager+"\nINSERT INTO "+sink+" SELECT n FROM numbers;\n%connect "+sql+"\nSELECT SUM(n) FROM "+sink, trusted, authorized).
		expect(0, "2 TaskManagers", "on Flink at "+manager+" as job", "\n55\n", "on Flink at "+sql)
}

func TestFlinkGetsAJobOnceThoughItsAnswerIsLost(t *testing.T) {
	for _, route := range []string{
		viaJobManager(cutting(t, jobManager(t), cutAnswer, 1, "/run")),
		viaGateway(cutting(t, gateway(t), cutAnswer, 1, "INSERT INTO")), // and it is still being planned
	} {
		tables, sink := countTo(t, 10, 1000)
		runScript(t, tables+"INSERT INTO "+sink+" SELECT n FROM numbers;", route).expect(0, "on Flink")
		if jobs := jobsNamed(t, "insert into "+sink); len(jobs) != 1 {
			t.Errorf("%s: the cluster has %v", route, jobs)
		}
		expectNumbers(t, tables, sink, 10)
	}
}

func TestRowsSurviveCutsAndAnExpiredSession(t *testing.T) {
	direct, fetches, expired := gateway(t), 0, false
	flaky := startProxy(t, direct, func(r *http.Request, body string) cut {
		if strings.Contains(body, "SELECT") && !expired {
			expired = true
			forget, _ := http.NewRequest(http.MethodDelete, direct+strings.TrimSuffix(r.URL.Path, "/statements"), nil)
			if response, err := http.DefaultClient.Do(forget); err == nil {
				response.Body.Close()
			}
		}
		if strings.Contains(r.URL.Path, "/result/") {
			if fetches++; fetches%2 == 0 {
				return cutAnswer
			}
		}
		return noCut
	})
	tables, _ := countTo(t, 3000, 1500)
	want := runScript(t, strings.Replace(tables, "'1500'", "'1000000'", 1)+"SELECT n FROM numbers", "parallelism.default=1").expect(0).rows
	if got := runScript(t, tables+"SELECT n FROM numbers", viaGateway(flaky)).expect(0).rows; got != want {
		t.Errorf("got %d lines, want %d", strings.Count(got, "\n"), strings.Count(want, "\n"))
	}
}

func endlessQuery(t testing.TB) *engine.Cursor {
	tables := table.NewEnvironment(stream.NewRemoteEnvironment(jobManager(t)))
	must(t, tables.Config().Set("runnel.cluster.gateway", gateway(t)))
	_, err := tables.ExecuteSQL("CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '20')")
	must(t, err)
	cursor, err := engine.Preview(t.Context(), tables.SQLQuery("SELECT COUNT(*) FROM ticks"), engine.PreviewOptions{})
	must(t, err)
	t.Cleanup(cursor.Close)
	return cursor
}

// liveQuery returns one that has given rows.
func liveQuery(t testing.TB) *engine.Cursor {
	cursor := endlessQuery(t)
	rows, err := cursor.Next()
	if must(t, err); rows[0].String() != "+I[1]" {
		t.Fatalf("the first row is %v", rows[0])
	}
	return cursor
}

func expectEnd(t testing.TB, cursor *engine.Cursor, cause string) {
	t.Helper()
	var err error
	for err == nil {
		_, err = cursor.Next()
	}
	if !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
	eventually(t, "the query's job is cancelled", func() bool {
		var job clusterJob
		return getJSON(serverURL(0)+"/jobs/"+cursor.Job().ClusterID(), &job) && job.State == "CANCELED"
	})
}

func TestALiveQueryEndsWithItsReason(t *testing.T) {
	cursor := endlessQuery(t)
	cursor.Close() // while it is planned
	expectEnd(t, cursor, "context canceled")

	cursor = liveQuery(t)
	eventually(t, "rows are counted", func() bool { _, err := cursor.Next(); return err != nil || cursor.Job().Progress().RowsRead > 0 })
	cursor.Close()
	expectEnd(t, cursor, "context canceled")

	cursor = liveQuery(t)
	runScript(t, "%cancel "+cursor.Job().ClusterID(), viaGateway(gateway(t))).expect(0, "cancelled")
	expectEnd(t, cursor, "cancelled on the cluster")

	cursor = liveQuery(t)
	kill(t, "gateway")()
	expectEnd(t, cursor, "has lost the query's session")
}
