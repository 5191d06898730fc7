package table_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, tenv *table.Environment, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		_, err := tenv.ExecuteSQL(sql)
		must(t, err)
	}
}

// newShop returns environments that know the views bids and lots.
func newShop(t testing.TB) (*stream.Environment, *table.Environment) {
	env := stream.NewEnvironment(engine.WithOutput(io.Discard))
	must(t, env.Config().Set("parallelism.default", "2"))
	tenv := table.NewEnvironment(env)
	run(t, tenv, "SET 'table.local-time-zone' = 'UTC'",
		`CREATE VIEW bids (id, lot, price, ts) AS VALUES
			(1, 'vase', 10, TIMESTAMP '2024-03-05 10:00:01'), (2, 'vase', 30, TIMESTAMP '2024-03-05 10:00:12'),
			(3, 'lamp', 20, TIMESTAMP '2024-03-05 10:00:04'), (4, 'rug', 20, TIMESTAMP '2024-03-05 10:00:17')`,
		"CREATE VIEW lots (id, lot, tags) AS VALUES (7, 'vase', ARRAY['old', 'red']), (8, 'lamp', ARRAY['new']), (9, 'desk', CAST(NULL AS ARRAY<STRING>))")
	return env, tenv
}

// rowsOf returns the sorted rows of a table, or its error.
func rowsOf(t *table.Table) string {
	rows, err := t.Collect()
	if err != nil {
		return withoutPath(err)
	}
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = strings.TrimPrefix(row.String(), "+I")
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

var callSite = regexp.MustCompile(`\S*_test\.go:\d+`)

func withoutPath(err error) string { return callSite.ReplaceAllString(fmt.Sprint(err), "call") }

func TestTableAPIBuildsThePlanOfSQL(t *testing.T) {
	_, tenv := newShop(t)
	bids, lots := tenv.Scan("bids"), tenv.Scan("default_database.lots")
	names, others := bids.Select("lot"), lots.Select("lot")
	for sql, built := range map[string]*table.Table{
		"SELECT id, price * 2 AS twice FROM bids WHERE price > 10 AND bids.id < 4":           bids.Where("price > 10").Where("bids.id < 4").Select("id, price * 2 AS twice"),
		"SELECT lot, SUM(price) AS total FROM bids GROUP BY lot HAVING SUM(price) > 20":      bids.GroupBy("lot").Select("lot, SUM(price) AS total").Where("total > 20"),
		"SELECT lot, COUNT(*) FROM bids GROUP BY ROLLUP (lot)":                               bids.GroupBy("ROLLUP (lot)").Select("lot, COUNT(*)"),
		"SELECT MAX(price) FROM bids":                                                        bids.Select("MAX(price)"),
		"SELECT DISTINCT price FROM bids":                                                    bids.Select("price").Distinct(),
		"SELECT * FROM bids ORDER BY price DESC, id LIMIT 2 OFFSET 1":                        bids.OrderBy("price DESC, id").Offset(1).Limit(2),
		"SELECT * FROM bids JOIN lots ON bids.lot = lots.lot":                                bids.Join(lots, "bids.lot = lots.lot"),
		"SELECT b.id, l.id FROM bids b LEFT JOIN lots l ON b.lot = l.lot WHERE b.price > 10": bids.As("b").LeftOuterJoin(lots.As("l"), "b.lot = l.lot").Where("b.price > 10").Select("b.id, l.id"),
		"SELECT price, tags FROM bids RIGHT JOIN lots ON bids.lot = lots.lot":                bids.RightOuterJoin(lots, "bids.lot = lots.lot").Select("price, tags"),
		"SELECT price, b FROM bids FULL JOIN lots AS l(a, b, c) ON lot = b":                  bids.FullOuterJoin(lots.As("l(a, b, c)"), "lot = b").Select("price, b"),
		"SELECT id FROM bids WHERE EXISTS (SELECT 1 FROM lots WHERE lots.lot = bids.lot)":    bids.Where("EXISTS (SELECT 1 FROM lots WHERE lots.lot = bids.lot)").Select("id"),
		"SELECT id, tag FROM lots, UNNEST(tags) AS t(tag)":                                   lots.JoinLateral("UNNEST(tags) AS t(tag)").Select("id, tag"),
		"SELECT id, tag FROM lots LEFT JOIN UNNEST(tags) AS t(tag) ON TRUE":                  lots.LeftOuterJoinLateral("UNNEST(tags) AS t(tag)").Select("id, tag"),
		"SELECT lot FROM bids UNION SELECT lot FROM lots":                                    names.Union(others),
		"SELECT lot FROM bids UNION ALL SELECT lot FROM lots":                                names.UnionAll(others),
		"SELECT lot FROM bids INTERSECT SELECT lot FROM lots":                                names.Intersect(others),
		"SELECT lot FROM bids INTERSECT ALL SELECT lot FROM lots":                            names.IntersectAll(others),
		"SELECT lot FROM bids EXCEPT SELECT lot FROM lots":                                   names.Minus(others),
		"SELECT lot FROM bids EXCEPT ALL SELECT lot FROM lots":                               names.MinusAll(others),
		"SELECT *, price + 1 AS next FROM bids":                                              bids.AddColumns("price + 1 AS next"),
		"SELECT id, lot, -price AS price, ts, 1 AS one FROM bids":                            bids.AddOrReplaceColumns("-price AS price, 1 AS one"),
		"SELECT lot AS id, id AS lot FROM bids":                                              bids.Select("lot, id, ts").RenameColumns("id AS lot, lot AS id").DropColumns("ts"),
		"SELECT id, SUM(price) OVER (PARTITION BY lot ORDER BY ts) FROM bids":                bids.OverWindow("w AS (PARTITION BY lot ORDER BY ts)").Select("id, SUM(price) OVER w"),
		"SELECT window_end, SUM(price) FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end": bids.
			Window("TUMBLE(ts, INTERVAL '10' SECOND)").GroupBy("window_start, window_end").Select("window_end, SUM(price)"),
	} {
		query := tenv.SQLQuery(sql)
		want, err := engine.PlanOf(query, engine.PlanOptions{})
		must(t, err)
		got, err := engine.PlanOf(built, engine.PlanOptions{})
		must(t, err)
		if got.String() != want.String() {
			t.Errorf("%s: plan:\n%s\nwant:\n%s", sql, got, want)
		}
		if got, want := rowsOf(built), rowsOf(query); got != want || want == "" {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestALaterStepCanMakeAStreamRunnable(t *testing.T) {
	_, tenv := newShop(t)
	run(t, tenv, "SET 'execution.runtime-mode' = 'streaming'")
	sorted := tenv.Scan("bids").Select("id, price").OrderBy("price DESC")
	ranked := tenv.Scan("bids").Select("id, ROW_NUMBER() OVER (PARTITION BY lot ORDER BY price DESC) AS place")
	for want, got := range map[string]string{
		"[2, 30]":                   rowsOf(sorted.Limit(1)),
		"[2, 1] [3, 1] [4, 1]":      rowsOf(ranked.Where("place = 1")),
		"a stream cannot be sorted": rowsOf(sorted),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOffsetAndLimitApplyInTheOrderOfTheirCalls(t *testing.T) {
	_, tenv := newShop(t)
	ids := tenv.Scan("bids").Select("id").OrderBy("id")
	for want, built := range map[string]*table.Table{"[2] [3]": ids.Offset(1).Limit(2), "[2]": ids.Limit(2).Offset(1), "[4]": ids.Offset(1).Offset(2), "[1]": ids.Limit(1).Limit(3)} {
		if got := rowsOf(built); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTableAPIMistakes(t *testing.T) {
	env, tenv := newShop(t)
	bids, foreign := tenv.Scan("bids"), table.NewEnvironment(env).SQLQuery("VALUES 1")
	const another = "call: this table belongs to another table environment; tables can be combined only within one; build both from the same"
	var none *table.Table
	for _, c := range []struct {
		err  error
		want string
	}{
		{bids.Where("id > 1 AND prise > 1").Select("id").Limit(1).Err(), `call: Where:1:12: no column "prise" in bids; did you mean "price"?`},
		{bids.Select("id,").Err(), "call: Select:1:3: expected an expression"},
		{bids.Where("id").Err(), "call: Where:1:1: WHERE needs a condition, but this is INT"},
		{bids.GroupBy("lots").Select("COUNT(*)").Err(), `call: GroupBy:1:1: no column "lots"`},
		{bids.GroupBy("lot,").Select("lot").Err(), "call: GroupBy:1:4: expected an expression"},
		{bids.GroupBy("lot").Select("lot, price").Err(), `call: Select:1:6: "price" is neither grouped nor aggregated`},
		{tenv.Scan("bid").Distinct().Err(), `call: Scan:1:1: no table "bid"; did you mean "bids"?`},
		{bids.Join(bids, "TRUE").Err(), `call: FROM has two tables named "bids"`},
		{bids.Join(tenv.Scan("lots"), "id = 1").Err(), `call: Join:1:1: column "id" is ambiguous; write bids.id or lots.id`},
		{bids.Union(bids.Select("id")).Err(), "call: this part of the UNION has 1 columns, but the first has 4"},
		{bids.AddColumns("1 AS id").Err(), `call: AddColumns:1:1: there already is a column "id"`},
		{bids.DropColumns("id, tz").Err(), `call: DropColumns:1:5: no column "tz"`},
		{bids.Select("id").DropColumns("id").Err(), "call: DropColumns:1:1: no column would be left"},
		{bids.RenameColumns("id AS lot").Err(), `call: RenameColumns:1:1: two columns would be named "lot"`},
		{bids.RenameColumns("id + 1 AS n").Err(), "call: RenameColumns:1:1: this does not rename a column"},
		{bids.Window("TUMBLE(price, INTERVAL '1' DAY)").Err(), "call: Window:1:8: a window needs a timestamp column, but price is INT"},
		{bids.JoinLateral("lots").Err(), "call: JoinLateral:1:1: JoinLateral needs the call of a table function"},
		{bids.As("1").Err(), "call: As:1:1: expected a name for the table"},
		{bids.Limit(-1).Err(), "call: Limit needs a number of rows, not -1"},
		{bids.InsertInto("nowhere").Err(), `call: InsertInto:1:1: no table "nowhere"`},
		{bids.Join(foreign, "TRUE").Err(), another},
		{bids.UnionAll(foreign).Err(), another},
		{tenv.RegisterTable("t", foreign), another},
		{bids.Minus(nil).Err(), "call: this stream or table is nil"},
		{none.Where("TRUE").Err(), "call: this stream or table is nil"},
		{new(table.Table).DropColumns("a").Err(), "call: this stream or table is nil"},
	} {
		if _, ok := errors.AsType[*engine.Error](c.err); !ok || !strings.HasPrefix(withoutPath(c.err), c.want) {
			t.Errorf("got  %s\nwant %s", withoutPath(c.err), c.want)
		}
	}
}
