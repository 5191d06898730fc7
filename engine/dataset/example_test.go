package dataset_test

import (
	"fmt"

	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
)

type Sale struct {
	Shop, Item string
	Amount     int
}

type Shop struct{ Name, City string }

func sales(env *dataset.Environment) *dataset.DataSet {
	return env.FromElements(Sale{"north", "pen", 3}, Sale{"south", "ink", 9}, Sale{"north", "pad", 5})
}

func ExampleEnvironment() {
	env := dataset.NewEnvironment()
	env.FromSequence(1, 100).Sum(0).Print()
	if _, err := env.Execute("sum"); err != nil {
		fmt.Println(err)
	}
	// Output: 5050
}

func ExampleDataSet() {
	fmt.Println(sales(dataset.NewEnvironment()).Map(func(s Sale) string { return s.Shop }).Distinct().Collect())
	// Output: [north south] <nil>
}

func ExampleSet() {
	env := dataset.NewEnvironment()
	more := []dataset.Set{env.FromElements(2), env.FromElements(3)}
	fmt.Println(env.FromElements(1).Union(more...).Count())
	// Output: 3 <nil>
}

func ExampleGrouping() {
	fmt.Println(sales(dataset.NewEnvironment()).GroupBy("Shop").Sum("Amount").Collect())
	// Output: [{north pen 8} {south ink 9}] <nil>
}

func ExampleSortedGrouping() {
	fmt.Println(sales(dataset.NewEnvironment()).GroupBy("Shop").SortGroup("Amount", dataset.Descending).First(1).Collect())
	// Output: [{north pad 5} {south ink 9}] <nil>
}

func ExampleOrder() {
	fmt.Println(sales(dataset.NewEnvironment()).SortPartition("Shop", dataset.Descending).SortPartition("Item", dataset.Ascending).Collect())
	// Output: [{south ink 9} {north pad 5} {north pen 3}] <nil>
}

func ExampleJoin() {
	env := dataset.NewEnvironment()
	shops := env.FromElements(Shop{"north", "Oslo"})
	fmt.Println(sales(env).LeftOuterJoin(shops).Where("Shop").EqualTo("Name").With(func(s Sale, shop *Shop) string {
		if shop == nil {
			return s.Item
		}
		return s.Item + "@" + shop.City
	}).Collect())
	// Output: [pen@Oslo ink pad@Oslo] <nil>
}

func ExampleJoined() {
	env := dataset.NewEnvironment()
	rows, _ := env.FromElements(Shop{"north", "Oslo"}).Join(sales(env)).Where(0).EqualTo(0).ProjectFirst("City").ProjectSecond(1, 2).Collect()
	fmt.Printf("%+v\n", rows)
	// Output: [{City:Oslo Item:pen Amount:3} {City:Oslo Item:pad Amount:5}]
}

// The shop that has sold the most.
func Example() {
	totals := sales(dataset.NewEnvironment()).GroupBy("Shop").Sum("Amount")
	best := totals.SortPartition("Amount", dataset.Descending).First(1)
	fmt.Println(best.Map(func(s Sale) string { return fmt.Sprint(s.Shop, ": ", s.Amount) }).Collect())
	// Output: [south: 9] <nil>
}

func ExampleDataSet_WithBroadcastSet() {
	env := dataset.NewEnvironment()
	amounts := sales(env).Map(func(s Sale) int { return s.Amount })
	percent := amounts.Map(func(ctx *stream.RuntimeContext, amount int) int {
		var total []int
		ctx.LoadBroadcastVariable("total", &total)
		return 100 * amount / total[0]
	}).WithBroadcastSet(amounts.Sum(0), "total")
	fmt.Println(percent.Collect())
	// Output: [17 52 29] <nil>
}

func ExampleDataSet_Cross() {
	env := dataset.NewEnvironment()
	squares := env.FromElements("a", "b").Cross(env.FromElements(1, 2)).With(func(file string, rank int) string { return fmt.Sprint(file, rank) })
	fmt.Println(squares.SortPartition(0, dataset.Ascending).Collect())
	// Output: [a1 a2 b1 b2] <nil>
}
