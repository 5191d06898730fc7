package table_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

func TestATableEnvironmentHasItsOwnSettings(t *testing.T) {
	env, first := newShop(t)
	second := table.NewEnvironment(env)
	must(t, env.Config().Set("table.local-time-zone", "Asia/Tokyo"))
	env.Config().SetParam("zero", "0")
	const sql = "SELECT HOUR(TO_TIMESTAMP_LTZ(CAST(${zero} AS INT), 0))"
	got := rowsOf(first.SQLQuery(sql)) + rowsOf(second.SQLQuery(sql))
	run(t, first, "SET 'parallelism.default' = '7'", "RESET 'table.local-time-zone'")
	parallelism, _ := env.Config().Get("parallelism.default")
	if got += rowsOf(first.SQLQuery(sql)) + parallelism; got != "[0][9][9]2" {
		t.Errorf("got %s", got)
	}

	shared := engine.NewConfig()
	run(t, table.NewEnvironment(stream.NewEnvironment(engine.WithConfig(shared))), "SET 'parallelism.default' = '7'")
	if got, _ := shared.Get("parallelism.default"); got != "7" {
		t.Errorf("a shared configuration has %s", got)
	}
}

type reading struct {
	Sensor string
	At     time.Time
	Value  *float64
}

func readings(sensor string, emit func(reading)) {
	for _, second := range []int64{1, 12, 3, 25} {
		value := float64(second)
		emit(reading{sensor, time.Unix(second, 0), &value})
	}
}

func TestAGoSourceHasAWatermarkForEachSplit(t *testing.T) {
	_, tenv := newShop(t)
	must(t, tenv.RegisterFunction("mean", meanFunction()))
	must(t, tenv.RegisterTableSource("readings", table.Source{
		Splits: func() []string { return []string{"a", "b"} }, Read: readings,
		Schema: "twice AS `Value` * 2, `At` TIMESTAMP_LTZ(3), WATERMARK FOR `At` AS `At`",
	}))
	for sql, want := range map[string]string{
		"SELECT * FROM readings WHERE sensor = 'a' AND value = 1": "[a, 1970-01-01 00:00:01.000, 1.0, 2.0]",
		"SELECT COUNT(*) FROM readings":                           "[8]",
		"SELECT mean(CAST(value AS INT)) FROM HOP(TABLE readings, DESCRIPTOR(at), INTERVAL '20' SECOND, INTERVAL '40' SECOND) GROUP BY window_start, window_end": "[10] [25] [5]",
		// The reading of second 3 is late in each split.
		"SELECT SUM(twice) FROM TUMBLE(TABLE readings, DESCRIPTOR(at), INTERVAL '10' SECOND) GROUP BY window_start, window_end": "[100.0] [4.0] [48.0]",
	} {
		if got := rowsOf(tenv.SQLQuery(sql)); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestAnEndlessGoSourceStopsAtALimit(t *testing.T) {
	_, tenv := newShop(t)
	naturals := tenv.FromTableSource(table.Source{Unbounded: true, Read: func(emit func(int)) {
		for n := 0; ; n++ {
			emit(n)
		}
	}})
	if got := rowsOf(naturals.Where("value > 0").Limit(2)); got != "[1] [2]" || !engine.Endless(naturals) {
		t.Errorf("got %s", got)
	}
}

type total struct {
	Lot string
	Sum int
}

func TestAGoSinkIsWrittenByExecute(t *testing.T) {
	env, tenv := newShop(t)
	var log []string
	must(t, tenv.RegisterTableSink("totals", table.Sink{
		Open:  func() error { log = append(log, "open"); return nil },
		Write: func(kind engine.ChangeKind, row total) { log = append(log, fmt.Sprint(kind, row)) },
		Close: func(succeeded bool) error { log = append(log, fmt.Sprint(succeeded)); return nil },
	}))
	run(t, tenv, "SET 'execution.runtime-mode' = 'streaming'")
	must(t, tenv.Scan("bids").Where("lot = 'vase'").GroupBy("lot").Select("lot, SUM(price)").InsertInto("totals").Err())
	if log != nil {
		t.Fatalf("before Execute: %v", log)
	}
	_, err := env.Execute("totals")
	if got := strings.Join(log, ", "); err != nil || got != "open, +I {vase 10}, -U {vase 10}, +U {vase 40}, true" {
		t.Errorf("got %s, error %v", got, err)
	}
}

func TestAGoSinkReportsItsFaults(t *testing.T) {
	_, tenv := newShop(t)
	run(t, tenv, "SET 'execution.runtime-mode' = 'streaming'")
	full := errors.New("full")
	for _, c := range []struct {
		sink              table.Sink
		query, want, ends string
	}{
		{table.Sink{Write: func(total) error { return full }}, "VALUES ('a', 1)", "call: Write failed on {a 1}: full", "[false]"},
		{table.Sink{Write: func(total) { panic("oh") }}, "VALUES ('a', 1)", "call: Write panicked on {a 1}: oh", "[false]"},
		{table.Sink{Write: func(uint8) {}}, "VALUES CAST(-1 AS SMALLINT)", "call: a row does not fit Write's record: field value: -1 does not fit uint8", "[false]"},
		{table.Sink{Write: func(total) {}}, "SELECT lot, NULLIF(id, 2) FROM bids", "SQL:1:13: column Sum of s is NOT NULL, but a row has NULL there", "[false]"},
		{table.Sink{Write: func(total) {}, Open: func() error { return full }}, "VALUES ('a', 1)", "call: Open failed on the sink: full", "[]"},
		{table.Sink{Write: func(total) {}}, "SELECT lot, COUNT(*) FROM bids GROUP BY lot", "SQL:1:46: s takes only inserts", "[]"},
	} {
		var ends []bool
		c.sink.Close = func(succeeded bool) error { ends = append(ends, succeeded); return nil }
		must(t, tenv.RegisterTableSink("s", c.sink))
		if _, err := tenv.ExecuteSQL("INSERT INTO s " + c.query); !strings.HasPrefix(withoutPath(err), c.want) || fmt.Sprint(ends) != c.ends {
			t.Errorf("got %s and the ends %v\nwant %s", withoutPath(err), ends, c.want)
		}
	}
}

func TestSourcesAndSinksAreCheckedWhenRegistered(t *testing.T) {
	_, tenv := newShop(t)
	read, datagen := func(func(reading)) {}, map[string]string{"connector": "datagen"}
	source := func(s table.Source) error { return tenv.RegisterTableSource("t", s) }
	sink := func(s table.Sink) error { return tenv.RegisterTableSink("t", s) }
	for _, c := range []struct {
		err  error
		want string
	}{
		{source(table.Source{}), "call: a Source needs either Read or Options"},
		{source(table.Source{Read: read, Options: datagen}), "call: a Source needs either Read or Options"},
		{source(table.Source{Read: 1}), "call: Read needs a func(func(U)), but got int"},
		{source(table.Source{Options: datagen}), "call: a table with Options needs a Schema"},
		{source(table.Source{Options: datagen, Schema: "n, m INT"}), `call: Schema:1:1: the column "n" has no type`},
		{source(table.Source{Options: map[string]string{"connector": "datagem"}, Schema: "n INT"}), `call: no connector 'datagem'; did you mean "datagen"?`},
		{source(table.Source{Read: read, Schema: "Sensr STRING"}), `call: Schema:1:1: no column "Sensr" in the records; did you mean "Sensor"?`},
		{source(table.Source{Read: read, Schema: "`At` INT"}), "call: Schema:1:1: cannot cast TIMESTAMP_LTZ(6) to INT"},
		{tenv.RegisterTableSource("nowhere.t", table.Source{Read: read}), `call: RegisterTableSource:1:1: no database "nowhere"`},
		{tenv.RegisterTableSource("", table.Source{Read: read}), "call: a table's name cannot be empty"},
		{sink(table.Sink{}), "call: a Sink needs either Write, or Schema and Options"},
		{sink(table.Sink{Write: func(int, int) {}}), "call: Write needs a func(T) or a func(engine.ChangeKind, T), but got func(int, int)"},
		{sink(table.Sink{Write: func(chan int) {}}), "call: Write cannot use value, of type chan int"},
		{tenv.RegisterExternalCatalog("default_catalog", shelf{}), "call: catalog default_catalog already exists"},
	} {
		if got := withoutPath(c.err); !strings.HasPrefix(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

// shelf is an external catalog with one database.
type shelf map[string]table.Source

func (shelf) Databases() ([]string, error) { return []string{"main", "closed"}, nil }

func (s shelf) Tables(database string) ([]string, error) {
	if database == "closed" {
		return nil, errors.New("no access")
	}
	return []string{"numbers", "notes", "cursed"}, nil
}

func (s shelf) Table(_, name string) (table.Source, error) {
	if name == "cursed" {
		panic("boo")
	}
	return s[name], nil
}

func TestExternalCatalog(t *testing.T) {
	tenv := table.NewBatchEnvironment(dataset.NewEnvironment(engine.WithOutput(io.Discard)))
	must(t, tenv.RegisterExternalCatalog("ext", shelf{
		"numbers": {Read: func(emit func(int)) { emit(1); emit(2) }},
		"notes":   {Schema: "n BIGINT", Options: map[string]string{"connector": "filesystem", "path": t.TempDir(), "format": "csv"}},
	}))
	run(t, tenv, "INSERT INTO ext.main.notes SELECT value * 10 FROM ext.main.numbers", "USE CATALOG ext", "CREATE TEMPORARY VIEW v AS TABLE Notes")
	for sql, want := range map[string]string{
		"SELECT * FROM v":                     "[10] [20]",
		"SHOW TABLES":                         "[cursed] [notes] [numbers] [v]",
		"SHOW DATABASES":                      "[closed] [main]",
		"DESCRIBE numbers":                    "[value, BIGINT, FALSE, NULL, NULL, NULL]",
		"SELECT * FROM number":                `SQL:1:15: no table "number" in ext.main; did you mean "numbers"?`,
		"SELECT * FROM closed.t":              `SQL:1:15: catalog ext failed on Tables("closed"): no access`,
		"SELECT * FROM cursed":                `SQL:1:15: catalog ext panicked on Table("main", "cursed"): boo`,
		"INSERT INTO numbers VALUES 1":        "SQL:1:13: numbers cannot be written",
		"DROP TABLE IF EXISTS notes":          "SQL:1:22: the external catalog ext cannot be changed from here",
		"ALTER TABLE notes RENAME TO remarks": "SQL:1:13: the external catalog ext cannot be changed from here",
		"CREATE DATABASE more":                "SQL:1:17: the external catalog ext cannot be changed from here",
	} {
		result, err := tenv.ExecuteSQL(sql)
		got := fmt.Sprint(err)
		if err == nil {
			got = rowsOf(result.Table)
		}
		if got != want && (err == nil || !strings.HasPrefix(got, want)) {
			t.Errorf("%s\ngot  %s\nwant %s", sql, got, want)
		}
	}
	if _, got := tenv.Complete("SELECT * FROM ext.main.nu", 25); len(got) != 1 || got[0].Text != "numbers" {
		t.Errorf("completions: %v", got)
	}
}

func TestExecuteHeedsTheSettingsOfDeferredInserts(t *testing.T) {
	var printed strings.Builder
	env := stream.NewLocalEnvironment(1, engine.WithOutput(&printed))
	insert := func(who string) {
		tenv := table.NewEnvironment(env)
		names := env.FromElements(0).Map(func(ctx *stream.RuntimeContext, _ int) string { name, _ := ctx.Param("who"); return name })
		run(t, tenv, "SET 'pipeline.global-job-parameters' = 'who:"+who+"'")
		run(t, tenv, "SET 'execution.runtime-mode' = 'batch'")
		run(t, tenv, "CREATE TABLE p (s STRING) WITH ('connector' = 'print')")
		tenv.FromDataStream(names).InsertInto("p")
	}
	insert("ann")
	env.FromElements([2]int{0, 1}, [2]int{0, 2}).KeyBy(0).Sum(1).Print()
	_, err := env.Execute("mixed")
	if got := slices.Sorted(strings.Lines(printed.String())); err != nil || !slices.Equal(got, []string{"+I[ann]\n", "[0 1]\n", "[0 3]\n"}) {
		t.Errorf("got %q, %v", got, err)
	}
	insert("ann")
	insert("bob")
	if _, err := env.Execute("at odds"); err == nil || !strings.Contains(err.Error(), "whose settings differ") {
		t.Errorf("got %v", err)
	}
}
