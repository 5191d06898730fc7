package local

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// fakeClock moves only when a test moves it. The test also turns the driver, so
// no alarm need ring.
type fakeClock struct{ now time.Time }

func (c *fakeClock) Now() time.Time                            { return c.now }
func (*fakeClock) AfterFunc(time.Duration, func()) func() bool { return func() bool { return true } }

// liveSource is endless, and has two splits that a test feeds.
type liveSource [2]liveSplit

type liveSplit struct{ rows []liveRow }

type liveRow struct{ k, v, seconds int64 }

func (*liveSource) Traits() connector.SourceTraits { return connector.SourceTraits{Unbounded: true} }

func (s *liveSource) Splits(scan connector.Scan) ([]connector.Split, error) {
	return []connector.Split{&liveReader{split: &s[0], columns: scan.Columns}, &liveReader{split: &s[1], columns: scan.Columns}}, nil
}

// liveReader is a split, its reader and its chunk of one row.
type liveReader struct {
	split   *liveSplit
	columns []int
	read    int
}

func (*liveReader) Name() string                            { return "live" }
func (r *liveReader) Open(func()) (connector.Reader, error) { return r, nil }
func (*liveReader) Close() error                            { return nil }
func (*liveReader) Bytes() int64                            { return 0 }

func (r *liveReader) Next() (connector.Chunk, error) {
	if r.read == len(r.split.rows) {
		return nil, nil
	}
	return r, nil
}

func (r *liveReader) Decode(b *batch.Batch, _ int, _ *account.Ledger) (bool, error) {
	row := r.split.rows[r.read]
	r.read++
	b.Reset(1)
	for at, c := range r.columns {
		b.Columns[at].Ints[0] = []int64{row.k, row.v, 1000 * row.seconds}[c]
	}
	return false, nil
}

// liveJob runs a query over the table t (k, v, ts, pt) step by step.
type liveJob struct {
	t *testing.T
	*Job
	driver *serialDriver
	clock  fakeClock
	source liveSource
	sink   foldingSink
}

func startLive(t *testing.T, settings config.Settings, sql string) *liveJob {
	t.Helper()
	j := &liveJob{t: t, clock: fakeClock{time.Unix(1000, 0)}}
	parse := func(sql string) syntax.Statement {
		statement, err := syntax.Parse((&diag.Source{Text: sql}).Whole())
		must(t, err)
		return statement
	}
	items := parse("SELECT ts, PROCTIME()").(*syntax.Select).Items
	fields := []types.Field{{Name: "k", Type: types.Int}, {Name: "v", Type: types.Int}, {Name: "ts", Type: types.Timestamp(3)}}
	table := &catalog.Table{
		Name: "t", Go: &catalog.GoTable{Source: &j.source, Columns: fields},
		Watermark: &syntax.Watermark{Column: items[0].Expr.(*syntax.Name), Expr: items[0].Expr},
	}
	for _, field := range fields {
		table.Columns = append(table.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	table.Columns = append(table.Columns, catalog.Column{Name: "pt", Expr: items[1].Expr})
	tables := catalog.New()
	tables.Put(&catalog.Entry{Path: catalog.Path{Namespace: tables.Current(), Name: "t"}, Table: table})
	settings.Zone = time.UTC
	root, err := bind.New(tables, settings, nil).Query(parse(sql).(syntax.Query))
	must(t, err)
	query, err := opt.Settle(plan.New(diag.Span{}, &plan.Sink{Sink: &j.sink, Ordered: true}, root), config.Streaming)
	must(t, err)
	shared := &task.Job{Clock: &j.clock}
	optimizer := &opt.Optimizer{Settings: config.New().Settings(), Resumable: query.Streaming}
	last, err := (&physical.Planner{Optimizer: optimizer, Parallelism: 2, TableParallelism: 2, Job: shared, StateTTL: settings.StateTTL}).Plan(optimizer.Rewrite(query)...)
	must(t, err)
	options := Options{Serial: true, BatchRows: 1, Task: shared, Zone: time.UTC, Output: io.Discard}
	j.Job, err = prepare(context.Background(), jobgraph.Build(last, true), options)
	must(t, err)
	j.driver = newSerialDriver(j.Job)
	must(t, j.driver.begin())
	t.Cleanup(func() {
		j.stop(errFinished)
		must(t, j.conclude())
	})
	return j
}

// settle turns the driver until all has been read. State goes through a snapshot each time.
func (j *liveJob) settle() {
	for range 6 {
		j.subtasks[0].wake()
		must(j.t, j.driver.step())
		restoreAll(j.t, j.Job)
	}
}

func (j *liveJob) send(rows ...liveRow) {
	for _, row := range rows {
		j.source[0].rows = append(j.source[0].rows, row)
		j.settle()
	}
}

func (j *liveJob) wait(d time.Duration) {
	j.clock.now = j.clock.now.Add(d)
	j.settle()
}

func (j *liveJob) expect(want string) {
	j.t.Helper()
	if got := strings.Join(slices.Sorted(slices.Values(j.sink.rows)), " "); got != want {
		j.t.Errorf("at %d s: got %q, want %q", j.clock.now.Unix(), got, want)
	}
}

func (j *liveJob) expectNoState() {
	j.t.Helper()
	for _, books := range j.Accounts() {
		if books.Held > 0 {
			j.t.Errorf("%s still holds %d entries", books.Step.Name(), books.Held)
		}
	}
}

func TestProcessingTimeFollowsTheClock(t *testing.T) {
	const grouped = "SELECT SECOND(window_end), SUM(v) FROM %s GROUP BY window_start, window_end"
	// Rows with the values 1, 2 and 4 come at 40, 43 and 51 seconds past the minute.
	for _, c := range []struct{ sql, at51, atLast string }{
		{fmt.Sprintf(grouped, "TUMBLE(TABLE t, DESCRIPTOR(pt), INTERVAL '10' SECOND)"), "50|3", "0|4 50|3"},
		{fmt.Sprintf(grouped, "HOP(TABLE t, DESCRIPTOR(pt), INTERVAL '10' SECOND, INTERVAL '20' SECOND)"), "50|3", "0|7 10|4 50|3"},
		{fmt.Sprintf(grouped, "SESSION(TABLE t, DESCRIPTOR(pt), INTERVAL '5' SECOND)"), "48|3", "48|3 56|4"},
		{"SELECT SUM(v) FROM t GROUP BY TUMBLE(pt, INTERVAL '10' SECOND)", "3", "3 4"},
		{"SELECT SUM(v) OVER (ORDER BY pt RANGE INTERVAL '9' SECOND PRECEDING) FROM t", "1 3", "1 3 6"},
		{"SELECT a.v, b.v FROM t a LEFT JOIN t b ON a.k = b.k AND b.pt BETWEEN a.pt + INTERVAL '1' SECOND AND a.pt + INTERVAL '5' SECOND", "1|2 2|NULL", "1|2 2|NULL 4|NULL"},
		{"SELECT * FROM t MATCH_RECOGNIZE (ORDER BY pt MEASURES A.v AS a, B.v AS b PATTERN (A B) WITHIN INTERVAL '5' SECOND DEFINE B AS B.v > A.v)", "1|2", "1|2"},
	} {
		t.Run(c.sql, func(t *testing.T) {
			j := startLive(t, config.Settings{}, c.sql)
			j.send(liveRow{v: 1})
			j.wait(3 * time.Second)
			j.send(liveRow{v: 2})
			j.wait(8 * time.Second)
			j.send(liveRow{v: 4})
			j.expect(c.at51)
			j.wait(time.Minute)
			j.expect(c.atLast)
			j.expectNoState()
		})
	}
}

func TestStateExpiresUnlessItIsWritten(t *testing.T) {
	// Key 1 has the values 1, 2 and 4 at 0, 6 and 12 seconds, and 8 at 30.
	for _, c := range []struct{ sql, want string }{
		{"SELECT SUM(v) FROM t GROUP BY k", "7 8"},
		{"SELECT SUM(v) FROM t", "7 8"},
		{"SELECT /*+ STATE_TTL('t' = '5 s') */ DISTINCT k FROM t", "1 1 1 1"},
		{"SELECT /*+ STATE_TTL('t' = '5 s') */ SUM(v) FROM t GROUP BY k", "1 2 4 8"},
		{"SELECT /*+ STATE_TTL('t' = '20 s') */ SUM(v) FROM t GROUP BY k", "15"},
		{"SELECT v FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt) = 1", "1 4 8"},
		{"SELECT v FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) <= 2", "2 4 8"},
		{"SELECT k, SUM(v) OVER (PARTITION BY k ORDER BY pt) FROM t", "1|1 1|3 1|7 1|8"},
		{"SELECT k, COUNT(*) n FROM t GROUP BY k ORDER BY n DESC LIMIT 2", "1|1 1|3"},
		{"SELECT a.v, b.v FROM t a JOIN t b ON a.k = b.k AND a.v < b.v", "1|2 2|4"},
		{"SELECT /*+ STATE_TTL('a' = '20 s') */ a.v, b.v FROM t a JOIN t b ON a.k = b.k AND a.v < b.v", "1|2 1|4 2|4 4|8"},
	} {
		t.Run(c.sql, func(t *testing.T) {
			j := startLive(t, config.Settings{StateTTL: 10 * time.Second}, c.sql)
			for i, pause := range []time.Duration{6, 6, 18, 60} {
				j.send(liveRow{k: 1, v: 1 << i})
				j.wait(pause * time.Second)
			}
			j.expect(c.want)
			j.expectNoState()
		})
	}
}

func TestASilentSplitHoldsTimeBackUntilItIsIdle(t *testing.T) {
	const grouped = "SELECT SUM(v) FROM %s GROUP BY TUMBLE(ts, INTERVAL '10' SECOND)"
	for _, c := range []struct {
		timeout    time.Duration
		from, want string
	}{
		{0, "t", ""},
		{5 * time.Second, "t", "3"},
		{0, "t /*+ OPTIONS('scan.watermark.idle-timeout' = '5 s') */", "3"},
		{5 * time.Second, "t /*+ OPTIONS('scan.watermark.idle-timeout' = '1 h') */", ""},
		{5 * time.Second, "(SELECT a.v, a.ts FROM t a JOIN t b ON a.v = b.v AND a.ts = b.ts)", "3"},
	} {
		j := startLive(t, config.Settings{IdleTimeout: c.timeout}, fmt.Sprintf(grouped, c.from))
		j.send(liveRow{v: 1, seconds: 1}, liveRow{v: 2, seconds: 2}, liveRow{v: 4, seconds: 11})
		j.wait(4 * time.Second)
		j.expect("")
		j.wait(2 * time.Second)
		j.expect(c.want)
	}
}
