package gocell

import (
	"reflect"
	"strings"
	"testing"

	"github.com/traefik/yaegi/interp"

	"github.com/runnel/runnel/internal/gotype"
)

type bid struct {
	Lot   string
	Price float64
	N     int
}

const perRecordCell = `
type Bid struct {
	Lot   string
	Price float64
	N     int
}
func tokenize(line string, emit func(string)) {
	for _, w := range strings.Fields(line) {
		emit(strings.ToLower(w))
	}
}
func large(b Bid) bool { return b.Price > 100 && b.N%2 == 0 }
func convert(b Bid) Bid { return Bid{b.Lot, b.Price * 0.9, b.N + 1} }
`

var perRecordCompiled = map[string]any{
	"tokenize": func(line string, emit func(string)) {
		for _, w := range strings.Fields(line) { //nolint:modernize // as in the cell
			emit(strings.ToLower(w))
		}
	},
	"large":   func(b bid) bool { return b.Price > 100 && b.N%2 == 0 },
	"convert": func(b bid) bid { return bid{b.Lot, b.Price * 0.9, b.N + 1} },
}

// BenchmarkPerRecord calls functions as the engine does.
func BenchmarkPerRecord(b *testing.B) {
	s := newSession(Options{})
	s.must(b, perRecordCell)
	yaegi := interp.New(interp.Options{})
	symbols := map[string]reflect.Value{"Fields": reflect.ValueOf(strings.Fields), "ToLower": reflect.ValueOf(strings.ToLower)}
	if err := yaegi.Use(interp.Exports{"strings/strings": symbols}); err != nil {
		b.Fatal(err)
	}
	if _, err := yaegi.Eval(`import "strings"` + perRecordCell); err != nil {
		b.Fatal(err)
	}
	for _, name := range []string{"tokenize", "large", "convert"} {
		cell := s.must(b, name).Values[0].Value
		plain, err := yaegi.Eval(name)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name+"/compiled", callBenchmark(perRecordCompiled[name], gotype.Caller(perRecordCompiled[name])))
		b.Run(name+"/cell", callBenchmark(cell, gotype.Caller(cell)))
		b.Run(name+"/cell-by-reflection", callBenchmark(cell, reflect.ValueOf(cell).Call))
		b.Run(name+"/yaegi", callBenchmark(plain.Interface(), plain.Call))
	}
}

func callBenchmark(fn any, call func([]reflect.Value) []reflect.Value) func(*testing.B) {
	args := []reflect.Value{reflect.ValueOf("to be or not to be"), reflect.ValueOf(func(string) {})}
	if t := reflect.TypeOf(fn); t.NumIn() == 1 {
		args = []reflect.Value{reflect.ValueOf(bid{"a", 200, 2}).Convert(t.In(0))}
	}
	return func(b *testing.B) {
		for b.Loop() {
			call(args)
		}
	}
}

func BenchmarkCell(b *testing.B) {
	s := newSession(Options{})
	s.must(b, `func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }`)
	for name, code := range map[string]string{
		"small": `n := len(fmt.Sprint(1, "a"))`,
		"calls": `fib(25)`,
		"loop":  `t := 0; for i := range 1_000_000 { t += i % 7 }`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.must(b, code)
			}
		})
	}
}
