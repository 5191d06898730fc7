package table_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

type sample struct {
	Sensor string
	Value  int
	At     int
}

func sensorReadings(env *stream.Environment) *stream.DataStream {
	return env.FromElements(sample{"a", 1, 1000}, sample{"b", 2, 2500}, sample{"a", 4, 1500}, sample{"a", 8, 3100}, sample{"a", 16, 900}, sample{"b", 32, 5000}).
		AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At", Delay: time.Second})
}

func collected(t *testing.T, s interface{ Collect() ([]any, error) }, want string) {
	t.Helper()
	if got, err := s.Collect(); err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func TestEventTimeCrossesBothWays(t *testing.T) {
	for _, batchSize := range []string{"1", "2048"} {
		env := stream.NewEnvironment()
		tenv := table.NewEnvironment(env)
		if err := cmp.Or(env.Config().Set("runnel.batch-size", batchSize), tenv.RegisterDataStream("readings", sensorReadings(env))); err != nil {
			t.Fatal(err)
		}
		type total struct{ N float64 }
		seconds := tenv.ToAppendStream(tenv.SQLQuery(`SELECT window_time, SUM(`+"`Value`"+`) AS n
			FROM TUMBLE(TABLE readings, DESCRIPTOR(rowtime), INTERVAL '1' SECOND) GROUP BY window_start, window_end, window_time`), total{})
		collected(t, seconds.Map(func(ctx *stream.RuntimeContext, x total) string {
			return fmt.Sprint(ctx.Timestamp().UnixMilli(), "=", x.N)
		}),
			"[1999=5 2999=2 3999=8 5999=32]")
		collected(t, seconds.WindowAll(stream.Tumbling(2*time.Second)).Sum("N"), "[{5} {10} {32}]")

		// A filter that nothing observes in SQL must still keep the watermarks.
		late := stream.NewOutputTag("late", sample{})
		windows := tenv.ToAppendStream(tenv.Scan("readings").Where("Sensor = 'a'"), sample{}).
			WindowAll(stream.Tumbling(time.Second)).SideOutputLateData(late).Sum("Value")
		collected(t, windows.SideOutput(late), "[{a 16 900}]")
	}
}

type sensorTotal struct {
	Sensor string
	Kind   engine.ChangeKind
	Total  int
}

func TestChangelogsCrossBothWays(t *testing.T) {
	env := stream.NewEnvironment()
	tenv := table.NewEnvironment(env)
	totals := tenv.FromDataStream(sensorReadings(env)).Where("At < 3000 AND At > 900").GroupBy("Sensor").Select("Sensor, SUM(`Value`) AS total")
	changes := tenv.ToChangelogStream(totals, sensorTotal{})
	collected(t, changes, "[{a +I 1} {b +I 2} {a -U 1} {a +U 5}]")
	collected(t, tenv.ToChangelogStream(totals, engine.Row{}), "[+I[a, 1] +I[b, 2] -U[a, 1] +U[a, 5]]")

	upserts := changes.Filter(func(c sensorTotal) bool { return c.Kind != engine.UpdateBefore })
	for _, back := range []*table.Table{tenv.FromChangelogStream(changes), tenv.FromChangelogStream(upserts, "Sensor")} {
		if rows, err := back.Select("SUM(Total), COUNT(*)").Collect(); err != nil || fmt.Sprint(rows) != "[+I[7, 2]]" {
			t.Errorf("got %v, %v", rows, err)
		}
	}
}

func TestATableKeepsItsOwnModeInsideAStream(t *testing.T) {
	env := stream.NewEnvironment()
	tenv := table.NewEnvironment(env)
	sorted := tenv.SQLQuery("SELECT k, COUNT(*) FROM (VALUES ('a'), ('b'), ('b')) AS t(k) GROUP BY k ORDER BY 2 DESC")
	type pair struct {
		Name  string
		Count int
	}
	collected(t, tenv.ToAppendStream(sorted, pair{}).KeyBy(func(pair) int { return 0 }).Sum("Count"), "[{b 2} {b 3}]")

	benv := dataset.NewEnvironment()
	batch := table.NewBatchEnvironment(benv)
	collected(t, batch.ToDataSet(batch.FromDataSet(benv.FromSequence(1, 4)).Select("SUM(`value`)"), 0).Union(benv.FromElements(1)).Sum(0), "[11]")
}

func TestConversionMistakes(t *testing.T) {
	env := stream.NewEnvironment()
	tenv := table.NewEnvironment(env)
	readings := tenv.FromDataStream(sensorReadings(env))
	totals := readings.GroupBy("Sensor").Select("Sensor, COUNT(*) AS total")
	_, null := tenv.ToAppendStream(tenv.SQLQuery("SELECT CAST(NULL AS INT)"), 0).Collect()
	for want, err := range map[string]error{
		"this table updates its rows; use ToChangelogStream":   tenv.ToAppendStream(totals, engine.Row{}).Err(),
		"needs a field of type engine.ChangeKind":              tenv.ToChangelogStream(totals, sample{}).Err(),
		"and sample has none":                                  tenv.FromChangelogStream(sensorReadings(env)).Err(),
		"no column for the field Total":                        tenv.ToChangelogStream(readings, sensorTotal{}).Err(),
		"the field At takes INT, but the column At is BIGINT":  tenv.ToAppendStream(readings, struct{ At int32 }{}).Err(),
		"NewBatchEnvironment":                                  tenv.ToDataSet(readings, sample{}).Err(),
		"cannot use value, of type engine.Row":                 tenv.FromDataStream(tenv.ToAppendStream(readings, engine.Row{})).Err(),
		"cannot convert the row (NULL): field value: int cann": null,
	} {
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "convert_test.go:") {
			t.Errorf("got %v, want this file's line and %q", err, want)
		}
	}
}
