package interp

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	yaegi "github.com/traefik/yaegi/interp"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell"
)

// jobFunctions is the text of the functions that compiledFunctions has compiled.
const jobFunctions = `
type Count struct { Word string; N int }
type Bid struct { Lot, Bidder int; Price float64 }

func tokenize(line string, emit func(Count)) {
	for _, word := range strings.Fields(line) {
		emit(Count{strings.ToLower(word), 1})
	}
}
func large(b Bid) bool { return b.Price > 100 && b.Bidder%2 == 0 }
func convert(b Bid) Bid { return Bid{b.Lot, b.Bidder, b.Price * 0.9} }
func record(ctx *stream.RuntimeContext, b Bid, emit func(Bid)) {
	best := ctx.ValueState("best")
	var price float64
	if !best.Load(&price) || b.Price > price {
		best.Store(b.Price)
		emit(b)
	}
}`

type (
	wordCount struct {
		Word string
		N    int
	}
	auctionBid struct {
		Lot, Bidder int
		Price       float64
	}
)

var compiledFunctions = map[string]any{
	"tokenize": func(line string, emit func(wordCount)) {
		for _, word := range strings.Fields(line) { //nolint:modernize // as in the cell
			emit(wordCount{strings.ToLower(word), 1})
		}
	},
	"large":   func(b auctionBid) bool { return b.Price > 100 && b.Bidder%2 == 0 },
	"convert": func(b auctionBid) auctionBid { return auctionBid{b.Lot, b.Bidder, b.Price * 0.9} },
	"record": func(ctx *stream.RuntimeContext, b auctionBid, emit func(auctionBid)) {
		best := ctx.ValueState("best")
		var price float64
		if !best.Load(&price) || b.Price > price {
			best.Store(b.Price)
			emit(b)
		}
	},
}

func cellFunctions(b *testing.B) func(name string) any {
	cells := gocell.New(gocell.Options{Stdout: io.Discard, Stderr: io.Discard})
	if _, err := cells.Run(b.Context(), (&diag.Source{Text: jobFunctions}).Whole()); err != nil {
		b.Fatal(err)
	}
	return func(name string) any {
		result, err := cells.Run(b.Context(), (&diag.Source{Text: name}).Whole())
		if err != nil {
			b.Fatal(err)
		}
		return result.Values[0].Value
	}
}

func yaegiFunctions(b *testing.B) func(name string) any {
	plain := yaegi.New(yaegi.Options{})
	err := plain.Use(yaegi.Exports{
		"strings/strings": {"Fields": reflect.ValueOf(strings.Fields), "ToLower": reflect.ValueOf(strings.ToLower)},
		"stream/stream":   {"RuntimeContext": reflect.ValueOf((*stream.RuntimeContext)(nil))},
	})
	if err == nil {
		_, err = plain.Eval(`import ("strings"; "stream")` + jobFunctions)
	}
	if err != nil {
		b.Fatal(err)
	}
	return func(name string) any {
		f, err := plain.Eval(name)
		if err != nil {
			b.Fatal(err)
		}
		return f.Interface()
	}
}

// BenchmarkJobs executes three jobs on one core, with their functions compiled,
// typed into a cell, and interpreted by plain yaegi.
func BenchmarkJobs(b *testing.B) {
	const records = 100_000
	lines := make([]string, records)
	for i := range lines {
		lines[i] = fmt.Sprint("To be or not to w", i%1000)
	}
	for _, job := range []string{"words", "structs", "state"} {
		for _, maker := range []struct {
			name     string
			function func(name string) any
		}{{"compiled", func(name string) any { return compiledFunctions[name] }}, {"cell", cellFunctions(b)}, {"yaegi", yaegiFunctions(b)}} {
			b.Run(job+"/"+maker.name, func(b *testing.B) {
				f, env := maker.function, stream.NewLocalEnvironment(1)
				bids := env.FromCollection(bidsOf(reflect.TypeOf(f("large")).In(0), records))
				result := map[string]*stream.DataStream{
					"words":   env.FromCollection(lines).FlatMap(f("tokenize")).KeyBy("Word").Sum("N"),
					"structs": bids.Filter(f("large")).Map(f("convert")),
					"state":   bids.KeyBy("Lot").FlatMap(f("record")),
				}[job]
				for b.Loop() {
					result.Discard()
					if _, err := env.Execute(job); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*records), "ns/record")
			})
		}
	}
}

func bidsOf(bid reflect.Type, n int) any {
	bids := reflect.MakeSlice(reflect.SliceOf(bid), n, n)
	for i := range n {
		bids.Index(i).Set(reflect.ValueOf(auctionBid{i % 1000, i % 7, float64(i * 7919 % 1000)}).Convert(bid))
	}
	return bids.Interface()
}
