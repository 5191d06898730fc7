package local

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const (
	tumbling     = "TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '4' SECOND)"
	temporalJoin = "WITH latest AS (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1) " +
		"SELECT * FROM t a LEFT JOIN latest FOR SYSTEM_TIME AS OF a.ts b ON a.v = b.k"
)

// Between them, these use every operator that has state.
var statefulQueries = []string{
	"SELECT k, COUNT(*), SUM(v), MIN(s), AVG(CAST(v AS DECIMAL(5, 1))), COUNT(DISTINCT s, v) FROM t GROUP BY k",
	"SELECT n, MAX(k), SUM(DISTINCT total) FROM (SELECT k, COUNT(*) n, SUM(v) total FROM t GROUP BY k) GROUP BY n",
	"SELECT * FROM t a FULL JOIN (SELECT v, COUNT(*) n FROM t GROUP BY v) b ON a.k = b.v AND a.v < b.n",
	"SELECT a.s, b.s FROM t a LEFT JOIN t b ON a.k = b.v WHERE a.v > 3",
	"SELECT k, SUM(v) total FROM t GROUP BY k ORDER BY total DESC, k LIMIT 3 OFFSET 1",
	"SELECT k, v, ts FROM t ORDER BY v, ts, k LIMIT 4",
	"SELECT k FROM t LIMIT 7 OFFSET 2",
	"SELECT k, v IN (SELECT SUM(v) FROM t GROUP BY k) FROM t a WHERE NOT EXISTS (SELECT 1 FROM t WHERE k = a.v AND v < a.k - 3)",
	"SELECT k, LISTAGG(s), FIRST_VALUE(s), LAST_VALUE(v), COLLECT(v), PERCENTILE(v, 0.5), JSON_ARRAYAGG(v) FROM t GROUP BY k",
	"SELECT k, v, s FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) <= 2",
	"SELECT k, v FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1",
	"SELECT k, s, SUM(v) OVER (PARTITION BY k ORDER BY v ROWS 2 PRECEDING) FROM t",
	"SELECT window_end, s, COUNT(DISTINCT k), MAX(v) FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '4' SECOND) " +
		"GROUP BY window_start, window_end, s",
	"SELECT window_end, k, SUM(v) FROM CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND) GROUP BY window_start, window_end, k",
	"SELECT k, SESSION_END(ts, INTERVAL '1' SECOND), COUNT(DISTINCT v) FROM t GROUP BY k, SESSION(ts, INTERVAL '1' SECOND)",
	"SELECT * FROM SESSION(TABLE t PARTITION BY s, DESCRIPTOR(ts), INTERVAL '1' SECOND)",
	"SELECT * FROM " + tumbling + " QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end, s ORDER BY v) <= 2",
	"SELECT * FROM " + tumbling + " a FULL JOIN " + tumbling + " b ON a.k = b.v AND a.window_start = b.window_start AND a.window_end = b.window_end",
	"SELECT * FROM t a FULL JOIN t b ON a.k = b.v AND b.ts BETWEEN a.ts - INTERVAL '1' SECOND AND a.ts + INTERVAL '2' SECOND",
	"SELECT k, v FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) = 1",
	"SELECT k, n FROM (SELECT k, COUNT(*) n FROM t GROUP BY k) QUALIFY ROW_NUMBER() OVER (ORDER BY n DESC, k) <= 3",
	"SELECT k, ts FROM t ORDER BY ts, k",
	"SELECT ts, SUM(v) OVER w, LAG(s, 2) OVER w, RANK() OVER w FROM t WINDOW w AS (PARTITION BY s ORDER BY ts)",
	"SELECT ts, MAX(v) OVER (PARTITION BY s ORDER BY ts ROWS 2 PRECEDING) FROM t",
	"SELECT ts, COUNT(DISTINCT v) OVER (PARTITION BY s ORDER BY ts RANGE INTERVAL '1' SECOND PRECEDING) FROM t",
	"SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES A.ts AS a, SUM(B.v) AS b, C.ts AS c " +
		"PATTERN (A B*? C) WITHIN INTERVAL '6' SECOND DEFINE C AS C.v > A.v + 1)",
	temporalJoin,
}

func TestStateSurvivesASnapshotAfterEveryRow(t *testing.T) {
	for _, mode := range []config.Mode{config.Streaming, config.Automatic, config.Batch} {
		for _, sql := range statefulQueries {
			if sql == temporalJoin && mode == config.Batch {
				continue
			}
			want, _ := runSerially(t, sql, mode, func(*Job) {})
			got, _ := runSerially(t, sql, mode, func(j *Job) { restoreAll(t, j) })
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s, %s:\ngot  %v\nwant %v", mode, sql, got, want)
			}
		}
	}
}

// restoreAll gives each running stage a new operator. The state of all of a
// step's subtasks is dealt out afresh by key group, as after rescaling.
func restoreAll(t *testing.T, j *Job) {
	for step, stages := range j.stages {
		if slices.ContainsFunc(stages, func(s *stage) bool { return s.ended || s.inputsLeft < len(step.Inputs) }) {
			continue
		}
		snapshots := make([][]*batch.Batch, len(stages[0].state))
		for _, s := range stages {
			for i, table := range s.state {
				must(t, table.Dump(func(b *batch.Batch) error {
					snapshots[i] = append(snapshots[i], b.Clone())
					return nil
				}))
			}
			s.open()
		}
		for i, batches := range snapshots {
			for _, b := range batches {
				keys := b.Pick(stages[0].state[i].Keys, nil)
				for owner, rows := range new(state.Partitioner).Split(keys, b.Rows(), len(stages)) {
					if len(rows) > 0 {
						must(t, stages[owner].state[i].Load(&batch.Batch{Columns: b.Columns, Size: b.Size, Selection: rows}))
					}
				}
			}
		}
	}
}

func TestStepsThatPassRowsOnAccountForEach(t *testing.T) {
	sql := "SELECT k FROM (SELECT * FROM t WHERE v > 2 ORDER BY v LIMIT 9) WHERE s <> 'a'"
	rows, job := runSerially(t, sql, config.Batch, func(*Job) {})
	for _, books := range job.Accounts() {
		accounted := books.Out + books.Held
		for _, drop := range books.Drops {
			if accounted += drop.Rows; len(drop.Samples) != int(min(drop.Rows, 3)) {
				t.Errorf("%s has %d samples of %d rows", books.Step.Name(), len(drop.Samples), drop.Rows)
			}
		}
		if accounted != books.In {
			t.Errorf("%s took %d rows and accounts for %d", books.Step.Name(), books.In, accounted)
		}
		if books.Step.Name() == "Sink" && books.In != int64(len(rows)) {
			t.Errorf("the sink took %d rows, want %d", books.In, len(rows))
		}
	}
}

// runSerially returns a query's finished table, sorted. It runs three subtasks
// a step on the serial driver, and calls between after each row.
func runSerially(t *testing.T, sql string, mode config.Mode, between func(*Job)) ([]string, *Job) {
	t.Helper()
	statement, err := syntax.Parse((&diag.Source{Text: sql}).Whole())
	must(t, err)
	root, err := bind.New(randomTable(), config.Settings{Zone: time.UTC}, nil).Query(statement.(syntax.Query))
	must(t, err)
	sink := &foldingSink{}
	query, err := opt.Settle(plan.New(diag.Span{}, &plan.Sink{Sink: sink, Ordered: true}, root), mode)
	must(t, err)
	shared := &task.Job{Clock: clock.System{}}
	optimizer := &opt.Optimizer{Settings: config.New().Settings(), Resumable: query.Streaming}
	last, err := (&physical.Planner{Optimizer: optimizer, Parallelism: 3, TableParallelism: 3, Job: shared}).Plan(optimizer.Rewrite(query)...)
	must(t, err)
	options := Options{Serial: true, BatchRows: 1, Task: shared, Zone: time.UTC, Output: io.Discard}
	job, err := prepare(context.Background(), jobgraph.Build(last, true), options)
	must(t, err)
	driver := newSerialDriver(job)
	must(t, driver.begin())
	for len(driver.scanners) > 0 && job.ctx.Err() == nil {
		must(t, driver.step())
		between(job)
	}
	must(t, job.conclude())
	slices.Sort(sink.rows)
	return sink.rows, job
}

func randomTable() *catalog.Catalog {
	random := rand.New(rand.NewPCG(5, 6))
	columns := []types.Field{{Name: "k", Type: types.Int}, {Name: "v", Type: types.Int}, {Name: "s", Type: types.String}, {Name: "ts", Type: types.Timestamp(3)}}
	values := make([][]any, len(columns))
	for i := range int64(60) {
		for c, value := range []any{random.Int64N(7), random.Int64N(7), string(rune('a' + random.IntN(3))), 300*i - random.Int64N(3000)} {
			if c < 3 && random.IntN(8) == 0 {
				value = nil
			}
			values[c] = append(values[c], value)
		}
	}
	rows := &batch.Batch{Size: len(values[0])}
	for c, column := range columns {
		rows.Columns = append(rows.Columns, batch.Of(column.Type, values[c]...))
	}
	scan := plan.NewScan("t", memory.Source{Rows: rows}, columns)
	eventTime := expr.Column(3, columns[3].Type)
	scan.Watermark = &plan.Watermark{Column: "ts", Time: eventTime, Mark: eventTime}
	read := plan.New(diag.Span{}, scan)
	tables := catalog.New()
	tables.Put(&catalog.Entry{Path: catalog.Path{Namespace: tables.Current(), Name: "t"}, Plan: plan.New(diag.Span{}, &plan.Project{Exprs: read.Refs(), Names: read.Names(), EventTime: "ts"}, read)})
	return tables
}

type foldingSink struct {
	rows []string
}

func (*foldingSink) Traits() connector.SinkTraits                           { return connector.SinkTraits{TakesUpdates: true} }
func (s *foldingSink) Begin(connector.Write) (connector.Transaction, error) { return s, nil }
func (s *foldingSink) Writer(int) (connector.Writer, error)                 { return s, nil }
func (*foldingSink) Commit() error                                          { return nil }
func (*foldingSink) Abort() error                                           { return nil }
func (*foldingSink) Close() error                                           { return nil }

func (s *foldingSink) Write(b *batch.Batch) error {
	for _, i := range b.Rows() {
		var values []string
		for _, column := range b.Columns {
			values = append(values, string(text.Append(nil, column, int(i), time.UTC)))
		}
		row := strings.Join(values, "|")
		if !b.Kind(i).Retracts() {
			s.rows = append(s.rows, row)
		} else if at := slices.Index(s.rows, row); at >= 0 {
			s.rows = slices.Delete(s.rows, at, at+1)
		} else {
			return fmt.Errorf("retracted %s, which was never added", row)
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
