package interp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
)

// transcript runs a cell in a folder with some files, and returns its output and errors on one line.
func transcript(t *testing.T, files map[string]string, cell string) string {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	session, output := newSession(t)
	for err := range session.Run(t.Context(), Cell{Text: cell}) {
		if err != nil {
			output.Show(render.Problem{Err: err})
		}
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(output.take(), "│", "")), " ")
}

// timedTable declares the file NAME.csv, of an id, a key and a time in seconds.
func timedTable(name string, delay int) string {
	return fmt.Sprintf(`CREATE TABLE %s (id INT, k STRING, s BIGINT, ts AS TIMESTAMPADD(SECOND, CAST(s AS INT), TIMESTAMP '2025-03-01 10:00:00.000'),
		WATERMARK FOR ts AS ts - INTERVAL '%d' SECOND) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%[1]s.csv');
`, name, delay)
}

func timedRows(seconds ...int) string {
	var text strings.Builder
	for id, s := range seconds {
		fmt.Fprintf(&text, "%d,a,%d\n", id+1, s)
	}
	return text.String()
}

const (
	tumbling = "SELECT window_end, COUNT(*) FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end;"
	goEvents = `type Event struct{ Key string; At int }
timed := func(s *stream.DataStream) *stream.DataStream {
	return s.AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At", Delay: time.Second})
}
sums := func(s *stream.DataStream) *stream.DataStream { return s.KeyBy("Key").Window(stream.Tumbling(10 * time.Second)).Sum("At") }
stalling := func(times ...int) *stream.DataStream {
	return env.AddSource(func(ctx *stream.RuntimeContext, emit func(Event)) {
		for _, at := range times {
			emit(Event{"a", at})
		}
		<-ctx.Context().Done()
	})
}
`
	// Its second partition gives one row, and then stalls.
	partitioned = `type Row struct{ At time.Time }
tenv.RegisterTableSource("e", table.Source{Unbounded: true, Splits: func() []string { return []string{"busy", "stalled"} },
	Schema: "ts AS CAST(At AS TIMESTAMP(3)), WATERMARK FOR ts AS ts",
	Read: func(ctx *stream.RuntimeContext, split string, emit func(Row)) {
		for n := 2; ctx.Context().Err() == nil; n++ {
			if split == "busy" || n == 2 {
				emit(Row{time.Date(2025, 3, 1, 10, 0, n, 0, time.Local)})
			}
			time.Sleep(10 * time.Millisecond)
		}
	}})
`
)

func TestWhyNamesTheCauseOfAPuzzle(t *testing.T) {
	for name, c := range map[string]struct {
		files            map[string]string
		cell, want, deny string
	}{
		"an idle partition": {nil, partitioned + "%why 1500ms " + tumbling,
			`windows are open\. The first ends at 10:00:10, but the watermark is held at 10:00:02 by the split "stalled" of e, silent for .* 'table.exec.source.idle-timeout'`, "late"},
		"an idle stream": {nil, goEvents + `%why 1500ms sums(timed(stalling(3000)).Name("north").Union(timed(stalling(4000, 25000))))`,
			`2 windows are open\. The first ends at 00:00:10, but the watermark is held at 00:00:01.999 by north, silent for .* Idleness`, "late"},
		"too short a delay": {map[string]string{"e.csv": timedRows(1, 9, 13, 8, 16, 7, 21)}, timedTable("e", 2) + "%why " + tumbling,
			`row 4 of e, \(4, a, 8\), came at watermark 10:00:11, after its window 10:00:00–10:00:10 had closed; row 3 of e, \(3, a, 13\), had moved it there .*` +
				`2 rows came too late .* delay of 2 s is too short: 6.002 s would have kept them all\. Try: WATERMARK FOR ts AS ts - INTERVAL '7' SECOND`, "future"},
		"too short a delay, in Go": {nil, goEvents + `%why sums(timed(env.FromElements(Event{"a", 1000}, Event{"a", 13000}, Event{"a", 8000})))`,
			`row 2 of .* {a 13000}, had moved it .* 1 row came too late .* delay of 1 s is too short: 3.001 s would have kept them all\. Try: Delay: 4 \* time.Second`, "future"},
		"a timestamp in the future": {map[string]string{"e.csv": timedRows(1, 4, 86400, 6, 9, 12, 15)}, timedTable("e", 2) + "%why " + tumbling,
			`4 rows came too late .* One timestamp lies far in the future: row 3 of e, \(3, a, 86400\), is 24 h ahead .* made 4 rows late`, "too short"},
		"a filter that matches nothing": {map[string]string{"e.csv": timedRows(1, 2)}, timedTable("e", 2) + "%why SELECT id FROM e WHERE k = 'A';",
			`Filter k = 'A' matches nothing: it has dropped all of its 2 rows, such as \(1, a, 1.*\(2, a, 2`, "late"},
		"a Go filter that matches nothing": {nil, `%why env.FromElements(1, 2).Filter(func(n int) bool { return n > 2 })`,
			`Filter at cell 1:1:29 matches nothing: it has dropped all of its 2 rows, such as 1, 2`, "watermark"},
		"keys that differ in case": {map[string]string{"e.csv": timedRows(1, 2), "f.csv": "7,A,1\n"},
			timedTable("e", 2) + timedTable("f", 2) + "%why SELECT e.id, f.id FROM e JOIN f ON e.k = f.k;",
			`2 rows on the left find no partner in StreamJoin k = k because the keys differ in letter case, such as "a" on the left and "A" on the right\. Use LOWER`, "late"},
		"keys of data sets that differ in case": {nil, `%why benv.FromElements("Tea", "jam").Join(benv.FromElements("tea", "jam")).Where(0).EqualTo(0)`,
			`1 row on the left finds no partner .* letter case, such as "Tea" on the left and "tea" on the right\. Use strings.ToLower`, "late"},
		"a missing watermark": {nil, "CREATE TABLE e (ts TIMESTAMP(3)) WITH ('connector' = 'datagen');\n%why " + tumbling,
			`needs an event time, but "ts" is a plain TIMESTAMP.* add WATERMARK FOR ts`, "late"},
		"a watermark that never comes": {nil, `CREATE TABLE e (n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS CASE WHEN n <> n THEN ts END) WITH ('connector' = 'datagen');
%why 500ms ` + tumbling, `open.* but there is no watermark: e has given .* none has made one`, "late"},
		"malformed rows": {map[string]string{"m.csv": "1\n2,3\n"},
			"CREATE TABLE m (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'm.csv', 'csv.ignore-parse-errors' = 'true');\n%why m", `m.csv:2`, "late"},
		"a timestamp in the future among few rows": {map[string]string{"e.csv": timedRows(1, 4, 6, 300_000_000, 9)}, timedTable("e", 2) + "%why " + tumbling,
			`One timestamp lies far in the future: row 4 of e`, "too short"},
		"two timestamps in the future": {map[string]string{"e.csv": timedRows(1, 2, 3, 4, 900_000, 900_001, 5, 6, 7, 8)}, timedTable("e", 2) + "%why " + tumbling,
			`far in the future: row 6 of e`, "too short"},
		"a row that misses one of its windows": {map[string]string{"e.csv": timedRows(1, 8, 3)},
			timedTable("e", 0) + "%why SELECT COUNT(*) FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND) GROUP BY window_start, window_end;",
			`1 row came too late for some of the overlapping windows .* row 3 of e`, "amiss"},
		"a condition that no pair meets": {map[string]string{"e.csv": timedRows(1), "f.csv": timedRows(1)},
			timedTable("e", 2) + timedTable("f", 2) + "%why SELECT 1 FROM e JOIN f ON e.k = f.k AND e.id < f.id;", `given none\. Some keys are on both sides`, "amiss"},
		"NULL keys": {map[string]string{"e.csv": timedRows(1), "f.csv": timedRows(1)},
			timedTable("e", 2) + timedTable("f", 2) + "%why SELECT 1 FROM e JOIN f ON NULLIF(e.id, 1) = NULLIF(f.id, 1);", `2 rows have NULL in a key`, "amiss"},
		"a function that emits nothing": {nil, `%why env.FromElements(1).FlatMap(func(n int, emit func(int)) {})`, `FlatMap → int has taken 1 row, and given none`, "amiss"},
		"a pattern in processing time": {nil, `CREATE TABLE d (n INT, pt AS PROCTIME()) WITH ('connector' = 'datagen', 'rows-per-second' = '100');
%why 500ms SELECT * FROM d MATCH_RECOGNIZE (ORDER BY pt MEASURES A.n AS m PATTERN (A B) DEFINE B AS B.n <> B.n);`, `No rows have matched its pattern`, "WATERMARK"},
		"late records in a side output": {nil, goEvents + `tag := stream.NewOutputTag("late", Event{})
w := timed(env.FromElements(Event{"a", 13000}, Event{"a", 1})).KeyBy("Key").Window(stream.Tumbling(10 * time.Second)).SideOutputLateData(tag).Sum("At")
%why w
%why w.SideOutput(tag)`, `for the side output "late", which nothing here reads.* 1 row came too late for WindowSum, and went to its side output`, "amiss"},
		"nothing, though a column that is not read is malformed": {map[string]string{"m.csv": "1,x\n"},
			"CREATE TABLE m (a INT, b INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'm.csv');\n%why SELECT a FROM m;", `Nothing is amiss`, "m.csv"},
		"nothing": {map[string]string{"e.csv": timedRows(1, 12)}, timedTable("e", 2) + "%why " + tumbling, `Nothing is amiss`, "too late"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := transcript(t, c.files, c.cell); !regexp.MustCompile(c.want).MatchString(got) || strings.Contains(got, c.deny) {
				t.Errorf("got %s\nwant %s, and no %q", got, c.want, c.deny)
			}
		})
	}
}

func TestTheDelayThatWhyNamesIsTheLeastThatKeepsAllRows(t *testing.T) {
	files := map[string]string{"e.csv": timedRows(1, 9, 13, 8, 16, 7, 21)}
	for delay, losesRows := range map[int]bool{6: true, 7: false} {
		if got := transcript(t, files, timedTable("e", delay)+"%why "+tumbling); strings.Contains(got, "too late") != losesRows {
			t.Errorf("with %d s: %s", delay, got)
		}
	}
}

func TestAnEmptyPreviewExplainsItself(t *testing.T) {
	session, _ := newSession(t)
	// One row comes late, which is not why there are none.
	mustRun(t, session, strings.Replace(partitioned, "10, 0, n, 0", "10, 0, n*min(n%20, 1), 0", 1))
	live, err := render.Follow(t.Context(), render.QueryOf(session.tenv.SQLQuery(tumbling)), 10)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = live.Stop() }()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(fmt.Sprint(live.Job().Notes()), `by the split "stalled" of e`); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the notes are %v", live.Job().Notes())
		}
	}
}

func mustRun(t *testing.T, session *Session, cell string) {
	t.Helper()
	for err := range session.Run(t.Context(), Cell{Text: cell}) {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// inspected lists pipelines over the tables e and f, and the stream s.
var inspected = []string{
	tumbling,
	"SELECT k, window_end, SUM(id) FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND) WHERE id % 3 > 0 GROUP BY k, window_start, window_end",
	"SELECT k, window_start, COUNT(*) FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(ts), INTERVAL '3' SECOND) GROUP BY k, window_start, window_end",
	"SELECT n, COUNT(*) FROM (SELECT k, COUNT(*) AS n FROM e GROUP BY k) GROUP BY n",
	"SELECT e.id, f.id FROM e LEFT JOIN f ON e.k = f.k AND f.id < 4",
	"SELECT e.id, f.id FROM e JOIN f ON e.k = f.k AND f.ts BETWEEN e.ts AND e.ts + INTERVAL '2' SECOND",
	"SELECT k, id FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY id % 7, id) <= 2",
	"SELECT id, SUM(id) OVER (PARTITION BY k ORDER BY ts) FROM e",
	"SELECT id FROM e WHERE id > 9 UNION ALL SELECT id FROM f ",
	`s.Filter(func(e Event) bool { return e.At%3000 > 0 }).KeyBy("Key").Window(stream.Tumbling(5 * time.Second)).Sum("At")`,
	`s.KeyBy("Key").Window(stream.Session(2 * time.Second)).Max("At")`,
	`s.KeyBy("Key").Sum("At")`,
}

func eachRandomPipeline(t *testing.T, check func(x engine.Dataflow, subject insight.Subject)) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(9, seed))
		t.Chdir(t.TempDir())
		var events []string
		for _, name := range []string{"e", "f"} {
			var text strings.Builder
			for id := range 10 + random.IntN(30) {
				key, at := string(rune('a'+random.IntN(4))), 10+id-random.IntN(10)
				fmt.Fprintf(&text, "%d,%s,%d\n", id, key, at)
				events = append(events, fmt.Sprintf("Event{%q, %d}", key, 1000*at))
			}
			if err := os.WriteFile(name+".csv", []byte(text.String()), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		session, _ := newSession(t)
		mustRun(t, session, timedTable("e", 1)+timedTable("f", 3)+goEvents+"s := timed(env.FromElements("+strings.Join(events, ", ")+"))")
		for _, code := range inspected {
			x, err := session.dataflowOf(t.Context(), (&diag.Source{Text: code}).Whole())
			if err != nil {
				t.Fatal(err)
			}
			if check(x, session.host.Inspect(x)); t.Failed() {
				t.Fatalf("seed %d: %s", seed, code)
			}
		}
	}
}

func counted(properties []diagram.Property, names ...string) (n float64) {
	for _, p := range properties {
		if slices.Contains(names, p.Name) {
			n += p.Value
		}
	}
	return n
}

func TestTheAccountsAddUp(t *testing.T) {
	eachRandomPipeline(t, func(x engine.Dataflow, subject insight.Subject) {
		report, err := subject.Why(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		late := 0.0
		for _, node := range report.Plan.Nodes {
			in, out, sent := counted(node.Properties, "in"), counted(node.Properties, "out"), 0.0
			for _, edge := range node.Inputs {
				sent += counted(report.Plan.Nodes[edge.From].Properties, "out")
			}
			late += counted(node.Remarks, "late")
			stayed := counted(node.Remarks, "late", "filtered", "aggregated")
			passesOn := slices.Contains([]string{"Filter", "Project", "Union", "KeyBy", "Timestamps", "TimeOver", "Sum"}, node.Name)
			if in != sent || passesOn && in != out+stayed || strings.HasSuffix(node.Name, "Aggregate") && in != stayed {
				t.Errorf("%s does not add up in\n%s", node.Name, report.Plan)
			}
		}
		changes, notes := previewed(t, x, engine.PreviewOptions{Changelog: true})
		if got := counted(report.Plan.Nodes[len(report.Plan.Nodes)-1].Properties, "in"); int(got) != len(changes) {
			t.Errorf("the result has %d changes, not %v", len(changes), got)
		}
		if want := fmt.Sprint("[", late, " row"); late > 0 != strings.Contains(notes, "too late") || late > 0 && !strings.HasPrefix(notes, want) {
			t.Errorf("%v rows are late, but a preview says %s", late, notes)
		}
	})
}

func previewed(t *testing.T, x engine.Dataflow, options engine.PreviewOptions) (texts []string, notes string) {
	cursor, err := engine.Preview(t.Context(), x, options)
	if err != nil {
		t.Fatal(err)
	}
	for rows, err := cursor.Next(); err == nil; rows, err = cursor.Next() {
		for _, row := range rows {
			var cells []string
			for c := range row.Len() {
				cells = append(cells, strings.TrimSuffix(row.Text(c), ".000"))
			}
			texts = append(texts, fmt.Sprint(cells))
		}
	}
	return texts, fmt.Sprint(cursor.Job().Notes())
}

func TestSteppingToTheEndGivesTheResult(t *testing.T) {
	eachRandomPipeline(t, func(x engine.Dataflow, subject insight.Subject) {
		stepper, err := subject.Step(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer stepper.Close()
		walk := insight.Walk{Stepper: stepper}
		if ended, err := walk.Until(t.Context(), insight.Next(insight.End)); !ended || err != nil {
			t.Fatalf("the walk has not ended: %v", err)
		}
		var got []string
		for _, row := range insight.Table(walk.Frames()) {
			got = append(got, fmt.Sprint(row))
		}
		want, _ := previewed(t, x, engine.PreviewOptions{})
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("stepping gives %v, and a run %v", got, want)
		}
		for at, frame := range walk.Frames() {
			for _, change := range frame.Changes {
				added := func(c insight.Change) bool { return !c.Retracts() && slices.Equal(c.Cells, change.Cells) }
				if change.Retracts() && (change.Cause == "" || !slices.ContainsFunc(walk.Frames()[change.TakesBack].Changes, added)) {
					t.Errorf("step %d takes back %v, which step %d has not added", at, change.Cells, change.TakesBack)
				}
			}
		}
	})
}

func TestAllViewsAgreeOnWhichRowsAreLate(t *testing.T) {
	named := regexp.MustCompile(`Row (\d+) of \S+, [({][^)}]*[)}], is late`)
	eachRandomPipeline(t, func(x engine.Dataflow, subject insight.Subject) {
		report, _ := subject.Why(t.Context())
		var late, marked, told int
		for _, node := range report.Plan.Nodes {
			late += int(counted(node.Remarks, "late"))
		}
		if late == 0 {
			return
		}
		timeline, err := subject.Timeline(t.Context(), 1000)
		if err != nil {
			t.Fatal(err)
		}
		newest := map[int]int64{}
		for _, p := range timeline.Points {
			if p.Late && p.Time >= newest[p.Origin] {
				t.Errorf("the newest row, at %d, is marked late", p.Time)
			} else if p.Late {
				marked++
			}
			newest[p.Origin] = max(newest[p.Origin], p.Time)
		}
		stepper, _ := subject.Step(t.Context())
		defer stepper.Close()
		_, _ = (&insight.Walk{Stepper: stepper}).Until(t.Context(), insight.Next(insight.End))
		for _, frame := range stepper.Frames() {
			told += len(named.FindAllString(frame.Story, -1))
		}
		if marked != late || told == 0 || told > late {
			t.Errorf("%d rows are late, %d are marked, and %d told of", late, marked, told)
		}
	})
}
