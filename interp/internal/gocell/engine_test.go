package gocell

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

func (s *session) value(t *testing.T, code string) any {
	t.Helper()
	return s.must(t, code).Values[0].Value
}

func TestCellTypesReflectAsCompiledOnes(t *testing.T) {
	s := newSession(Options{})
	record := s.value(t, `
		type Count struct { Word string; n int; Next *Count }
		func (c Count) String() string { return c.Word + "!" }
		[]Count{{Word: "a"}}`)
	rt := reflect.TypeOf(record)
	private := rt.Elem().Field(1)
	got := fmt.Sprint(gotype.Name(rt), " ", gotype.FieldName(private), " ", private.IsExported(), " ", gotype.Sprint(record))
	if want := "[]Count n false [a!]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if rt.Elem().Field(2).Type.Elem() != rt.Elem() {
		t.Error("the recursive field has another type")
	}
}

// A job calls a function from several goroutines, while later cells replace
// all that it uses and the collector runs.
func TestFunctionsRunBesideLaterCells(t *testing.T) {
	const declarations = `
		type Count struct { Word string; N int }
		func (c Count) String() string { return fmt.Sprint(c.Word, weight()) }
		func weight() int { return %d }
		tokenize := func(line string, emit func(Count)) {
			for _, w := range strings.Fields(line) { emit(Count{strings.ToUpper(w), weight()}) }
		}
		tokenize`
	s := newSession(Options{})
	tokenize := s.value(t, fmt.Sprintf(declarations, 7))
	var (
		tasks sync.WaitGroup
		done  atomic.Bool
	)
	for _, call := range []func([]reflect.Value) []reflect.Value{reflect.ValueOf(tokenize).Call, gotype.Caller(tokenize), gotype.Caller(tokenize)} {
		tasks.Go(func() {
			var got string
			emit := reflect.MakeFunc(reflect.TypeOf(tokenize).In(1), func(in []reflect.Value) []reflect.Value {
				got += fmt.Sprint(in[0].Interface(), in[0].Field(1), ";")
				return nil
			})
			for last := false; !last && !t.Failed(); runtime.Gosched() {
				last, got = done.Load(), ""
				if call([]reflect.Value{reflect.ValueOf("a b"), emit}); got != "A7 7;B7 7;" {
					t.Errorf("got %q", got)
				}
			}
		})
	}
	for i := range 10 {
		s.must(t, fmt.Sprintf(declarations, i))
		runtime.GC()
	}
	done.Store(true)
	tasks.Wait()
}

func TestPanicInAJobHasItsPlace(t *testing.T) {
	divide := newSession(Options{}).value(t, "func(n int) int {\n\treturn 1 + 6/n\n}").(func(int) int)
	defer func() {
		p := recover().(interface {
			PanicSpan() diag.Span
			PanicValue() any
		})
		if _, ok := p.PanicValue().(runtime.Error); !ok || p.PanicSpan().Text() != "6/n" {
			t.Errorf("got %v at %q", p.PanicValue(), p.PanicSpan().Text())
		}
	}()
	divide(0)
}

func TestWrites(t *testing.T) {
	s := newSession(Options{})
	s.must(t, `
		type Stats struct{ n int }
		func (s *Stats) Add() { s.n++ }
		func (s *Stats) AddTwice() { s.Add(); s.Add() }
		func (s *Stats) Get() int { return s.n }
		type Adder interface{ Add() }
		total, seen, byKey, stats := 0, map[int]bool{}, map[int]*Stats{}, &Stats{}
		var list []int
		var text strings.Builder
		var count atomic.Int64
		var adder Adder = stats
		re, rng := regexp.MustCompile("a"), rand.New(rand.NewSource(1))
		func bump() { total++ }
		func mark(m map[int]bool) { m[1] = true }
		func find() *Stats { return stats }
		helper := func() { bump() }
		hooks := struct{ run func() }{helper}
		func counter() func() int { n := 0; return func() int { n++; return n } }`)
	for code, want := range map[string]string{
		`func(n int) { total += n }`:                         "total",
		`func(n int) { seen[n] = true }`:                     "seen",
		`func(n int) { delete(seen, n) }`:                    "seen",
		`func(n int) { list = append(list, n) }`:             "list",
		`func(n int) { s := byKey[n]; s.n++ }`:               "byKey",
		`func() { for _, s := range byKey { s.n = 0 } }`:     "byKey",
		`func() { p := &total; *p = 1 }`:                     "total",
		`func() { func() { total = 1 }() }`:                  "total",
		`func() { bump() }`:                                  "total",
		`func() { defer bump() }`:                            "total",
		`func() { helper() }`:                                "total",
		`func() { hooks.run() }`:                             "hooks",
		`func() { mark(seen) }`:                              "seen",
		`func() { stats.AddTwice() }`:                        "stats",
		`func() { find().n++ }`:                              "stats",
		`func() { find().Add() }`:                            "stats",
		`func() { adder.Add() }`:                             "adder",
		`stats.Add`:                                          "stats",
		`func() { text.WriteString("a") }`:                   "text",
		`func() int { return rng.Intn(3) }`:                  "rng",
		`func() { slices.Sort(list) }`:                       "list",
		`counter()`:                                          "n",
		`func(n int) bool { return seen[n] && total > n }`:   "",
		`func(s string) bool { return re.MatchString(s) }`:   "",
		`func() int { count.Add(1); return stats.Get() }`:    "",
		`func(s *Stats) { s.Add() }`:                         "",
		`func() { n := total; n++; func() { n++ }() }`:       "",
		`func() { m := map[int]bool{}; mark(m) }`:            "",
		`func() bool { return slices.Contains(list, 1) }`:    "",
		`func(s *Stats) { s.n = stats.n; fmt.Sprint(list) }`: "",
	} {
		if got, _ := gotype.Writes(s.value(t, code)); got != want {
			t.Errorf("%s writes %q, want %q", code, got, want)
		}
	}
}
