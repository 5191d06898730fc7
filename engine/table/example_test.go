package table_test

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

type Bid struct {
	Lot   string
	Price int
}

func withBids() (*stream.Environment, *table.Environment) {
	env := stream.NewEnvironment()
	tenv := table.NewEnvironment(env)
	check(tenv.RegisterDataStream("bids", env.FromElements(Bid{"vase", 10}, Bid{"lamp", 20}, Bid{"vase", 30})))
	return env, tenv
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleEnvironment() {
	env, tenv := withBids()
	check(tenv.SQLUpdate("CREATE TABLE high (lot STRING, price BIGINT) WITH ('connector' = 'print')"))
	check(tenv.SQLUpdate("INSERT INTO high SELECT * FROM bids WHERE Price > 25"))
	_, err := env.Execute("high bids")
	check(err)
	// Output: +I[vase, 30]
}

func ExampleResult() {
	_, tenv := withBids()
	result, err := tenv.ExecuteSQL("SHOW TABLES")
	check(err)
	fmt.Println(result.Table.Collect())
	// Output: [+I[bids]] <nil>
}

func ExampleTable() {
	_, tenv := withBids()
	owners := tenv.SQLQuery("VALUES ('vase', 'Ann'), ('lamp', 'Bo')").As("o(lot, owner)")
	top := tenv.Scan("bids").Join(owners, "bids.Lot = o.lot").Select("owner, Price").OrderBy("Price DESC").Limit(2)
	fmt.Println(top.Collect())
	// Output: [+I[Ann, 30] +I[Bo, 20]] <nil>
}

func ExampleGroupedTable() {
	_, tenv := withBids()
	totals := tenv.Scan("bids").GroupBy("Lot").Select("Lot, SUM(Price) AS total").Where("total > 25")
	fmt.Println(totals.Collect())
	// Output: [+I[vase, 40]] <nil>
}

func ExampleEnvironment_RegisterFunction() {
	_, tenv := withBids()
	check(tenv.RegisterFunction("shout", strings.ToUpper))
	check(tenv.RegisterFunction("tens", func(price int, emit func(int)) {
		for n := 20; n <= price; n += 10 {
			emit(n)
		}
	}))
	fmt.Println(tenv.SQLQuery("SELECT shout(Lot), n FROM bids, LATERAL TABLE(tens(Price)) AS t(n)").Collect())
	// Output: [+I[LAMP, 20] +I[VASE, 20] +I[VASE, 30]] <nil>
}

func ExampleAggregator() {
	_, tenv := withBids()
	check(tenv.RegisterFunction("spread", table.Aggregator{
		Add:    func(prices []int, price int) []int { return append(prices, price) },
		Result: func(prices []int) int { return slices.Max(prices) - slices.Min(prices) },
	}))
	fmt.Println(tenv.SQLQuery("SELECT Lot, spread(Price) FROM bids GROUP BY Lot ORDER BY Lot").Collect())
	// Output: [+I[lamp, 0] +I[vase, 20]] <nil>
}

func ExampleSource() {
	tenv := table.NewEnvironment(stream.NewEnvironment())
	bids := tenv.FromTableSource(table.Source{
		Read:   func(emit func(Bid)) { emit(Bid{"vase", 10}) },
		Schema: "taxed AS Price * 1.2",
	})
	fmt.Println(bids.Collect())
	// Output: [+I[vase, 10, 12.0]] <nil>
}

func ExampleSink() {
	env, tenv := withBids()
	check(tenv.RegisterTableSink("console", table.Sink{Write: func(b Bid) { fmt.Println(b.Lot, "for", b.Price) }}))
	tenv.Scan("bids").Where("Price < 15").InsertInto("console")
	_, err := env.Execute("low bids")
	check(err)
	// Output: vase for 10
}

// auctions has a table of bids for each town.
type auctions map[string][]Bid

func (auctions) Databases() ([]string, error) { return []string{"today"}, nil }

func (a auctions) Tables(string) ([]string, error) { return slices.Collect(maps.Keys(a)), nil }

func (a auctions) Table(_, town string) (table.Source, error) {
	return table.Source{Read: func(emit func(Bid)) {
		for _, bid := range a[town] {
			emit(bid)
		}
	}}, nil
}

func ExampleExternalCatalog() {
	tenv := table.NewEnvironment(stream.NewEnvironment())
	check(tenv.RegisterExternalCatalog("auctions", auctions{"bonn": {{"rug", 5}}}))
	fmt.Println(tenv.Scan("auctions.today.bonn").Collect())
	// Output: [+I[rug, 5]] <nil>
}

func ExampleInfo() {
	_, tenv := withBids()
	for _, info := range tenv.Tables() {
		fmt.Println(info.Name, info.Kind, info.Columns[0].Name)
	}
	// Output: bids view Lot
}

func ExampleTopic() {
	for _, topic := range table.NewEnvironment(stream.NewEnvironment()).Topics() {
		if topic.Name == "COALESCE" {
			fmt.Println(topic.Example, "is", topic.Result)
		}
	}
	// Output: COALESCE(NULL, 2, 3) is 2
}

func ExampleCompletion() {
	_, tenv := withBids()
	_, completions := tenv.Complete("SELECT * FROM bi", 16)
	fmt.Println(completions[0].Text)
	// Output: bids
}

// A stream of Go records, queried in SQL.
func Example() {
	type Bid struct {
		Lot   string
		Price int
	}
	env := stream.NewEnvironment()
	tenv := table.NewEnvironment(env)
	if err := tenv.RegisterDataStream("bids", env.FromElements(Bid{"vase", 10}, Bid{"lamp", 20}, Bid{"vase", 30})); err != nil {
		log.Fatal(err)
	}
	rows, err := tenv.SQLQuery("SELECT Lot, MAX(Price) FROM bids GROUP BY Lot ORDER BY Lot").Collect()
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Println(row.Value(0), row.Value(1))
	}
	// Output:
	// lamp 20
	// vase 30
}

func ExampleEnvironment_SetVariable() {
	_, tenv := withBids()
	tenv.SetVariable("lot", "lamp")
	fmt.Println(tenv.SQLQuery("SELECT Price FROM bids WHERE Lot = ${lot}").Collect())
	// Output: [+I[20]] <nil>
}

func ExampleEnvironment_ToAppendStream() {
	_, tenv := withBids()
	dear := tenv.ToAppendStream(tenv.Scan("bids").Where("Price > 15"), Bid{})
	fmt.Println(dear.Map(func(b Bid) string { return b.Lot }).Collect())
	// Output: [lamp vase] <nil>
}

func ExampleTable_Window() {
	_, tenv := withBids()
	_, err := tenv.ExecuteSQL(`CREATE VIEW visits AS SELECT * FROM (VALUES
		TIMESTAMP '2025-03-01 10:00:10', TIMESTAMP '2025-03-01 10:00:50', TIMESTAMP '2025-03-01 10:01:20') AS t(ts)`)
	check(err)
	minutes := tenv.Scan("visits").Window("TUMBLE(ts, INTERVAL '1' MINUTE)").GroupBy("window_start, window_end")
	fmt.Println(minutes.Select("MINUTE(window_start) AS m, COUNT(*)").OrderBy("m").Collect())
	// Output: [+I[0, 2] +I[1, 1]] <nil>
}
