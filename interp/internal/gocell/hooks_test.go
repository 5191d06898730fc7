package gocell

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/internal/diag"
)

// watchedSession returns a session with env, which prints the site of each call
// of the engine and fails a cell whose step is faulty.
func watchedSession() (s *session) {
	s = newSession(Options{
		Variables:  []Variable{{"env", stream.NewEnvironment()}},
		BeforeCall: func(site diag.Span) { fmt.Fprintln(s, site.Text()) },
		AfterCall: func(result any) error {
			if step, ok := result.(interface{ Err() error }); ok && step.Err() != nil {
				return errors.New("faulty step")
			}
			return nil
		},
	})
	return s
}

// Each cell runs on yaegi and as a function.
func TestHooks(t *testing.T) {
	for _, c := range []struct{ code, want string }{
		{
			`_ = env.FromElements(fmt.Sprint(fmt.Println("argument"))).Filter(strings.NewReplacer)`,
			"argument\n" + `FromElements(fmt.Sprint(fmt.Println("argument")))` + "\nFilter(strings.NewReplacer)\n" +
				"panic error at `Filter(strings.NewReplacer)`",
		},
		{`fmt.Println(env.FromElements(1).Map(2).Err() != nil)`, "FromElements(1)\nMap(2)\nErr()\ntrue"},
		{`s := env.FromElements(1); var d engine.Dataflow = s; fmt.Println(d.Err())`, "FromElements(1)\nErr()\n<nil>"},
		{`defer func() { recover() }(); env.FromElements(1).Map(2)`, "FromElements(1)\nMap(2)\npanic error at `Map(2)`"},
		{`var wg sync.WaitGroup; wg.Go(func() { env.FromElements(1).Map(2) }); wg.Wait(); fmt.Println("unwatched")`, "unwatched"},
	} {
		for _, cell := range []string{c.code, "func f() { " + c.code + " }; f()"} {
			got, _, _ := strings.Cut(watchedSession().transcript(t, cell), ": ")
			if got != c.want {
				t.Errorf("%s\ngot\n%s\nwant\n%s", cell, got, c.want)
			}
		}
	}
}

func TestWordCount(t *testing.T) {
	s := newSession(Options{Variables: []Variable{{"env", stream.NewEnvironment()}}})
	got := s.transcript(t, `
		type Count struct {
			Word string
			N    int
		}
		func (c Count) String() string { return fmt.Sprint(c.Word, "=", c.N) }
		tokenize := func(line string, emit func(Count)) {
			for _, w := range strings.Fields(line) {
				emit(Count{w, 1})
			}
		}
		counts, err := env.FromElements("to be", "or not to be").FlatMap(tokenize).KeyBy("Word").Sum("N").Collect()
		slices.SortFunc(counts, func(a, b any) int { return strings.Compare(a.(Count).String(), b.(Count).String()) })
		fmt.Println(counts, err)`)
	if want := "[be=1 be=2 not=1 or=1 to=1 to=2] <nil>"; got != want {
		t.Errorf("got %s", got)
	}
}
