package gocell

import (
	"context"
	"errors"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

// interrupt runs a cell, and cancels it once it has called started.
func (s *session) interrupt(t *testing.T, code string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := s.Define("started", func() { go cancel() }); err != nil {
		t.Fatal(err)
	}
	if _, err := s.run(ctx, code); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

// The recursion is wide and not deep: goleak cannot read a stack of over 100 frames, which it may see as that ends.
func TestInterruptLeavesNothingRunning(t *testing.T) {
	for name, code := range map[string]string{
		"loop":      `for {}`,
		"continue":  `for { continue }`,
		"goto":      `again: goto again`,
		"calls":     `func f(n int) int { if n == 0 { return 1 }; n--; return f(n) + f(n) + f(n) + f(n) + f(n) + f(n) + f(n) + f(n) }; f(14)`,
		"recover":   `for { func() { defer func() { recover() }(); for {} }() }`,
		"iterator":  `for range func(yield func() bool) { for yield() {} } {}`,
		"callback":  `sort.Slice([]int{1, 2}, func(int, int) bool { for {} })`,
		"method":    `type T int; func (T) String() string { for {} }; fmt.Println(T(0))`,
		"sleep":     `time.Sleep(time.Hour)`,
		"receive":   `<-make(chan int)`,
		"send":      `make(chan int) <- 1`,
		"select":    `select {}`,
		"goroutine": `var wg sync.WaitGroup; wg.Go(func() { for {} }); wg.Wait()`,
		"job":       `job(func() { for {} })`,
	} {
		t.Run(name, func(t *testing.T) {
			defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
			job := func(f func()) {
				var tasks sync.WaitGroup
				tasks.Go(f)
				tasks.Go(f)
				tasks.Wait()
			}
			s := newSession(Options{Variables: []Variable{{"job", job}}})
			s.must(t, `kept := 1`)
			s.interrupt(t, "kept, lost := 2, 3\nstarted()\n"+code)
			if got := s.transcript(t, "kept"); got != "=> 1 (int)" {
				t.Errorf("kept gives %s", got)
			}
			if _, ok := s.Variable("lost"); ok {
				t.Error("an interrupted cell declared a variable")
			}
		})
	}
}

func TestInterruptRunsDeferredCalls(t *testing.T) {
	s := newSession(Options{})
	s.must(t, `var mu sync.Mutex`)
	s.interrupt(t, `func() { mu.Lock(); defer func() { mu.Unlock() }(); started(); for {} }()`)
	s.must(t, `mu.Lock()`)
}

func TestBlockedCellIsLeftBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	release := make(chan struct{})
	var goroutine sync.WaitGroup
	goroutine.Add(1)
	s := newSession(Options{Variables: []Variable{{"block", func(first func()) { first(); <-release }}, {"ended", goroutine.Done}}})
	s.interrupt(t, `defer ended(); block(started); fmt.Println("too late")`)
	close(release)
	goroutine.Wait()
	if got := s.printed(); got != "" {
		t.Errorf("it went on to print %q", got)
	}
}

func TestInterruptSparesEarlierGoroutines(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	s := newSession(Options{})
	defer s.Close()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := s.run(ctx, `ticks := make(chan int); go func() { for i := 0; ; i++ { ticks <- i } }()`); err != nil {
		t.Fatal(err)
	}
	cancel()
	s.interrupt(t, `started(); for {}`)
	if got := s.transcript(t, `<-ticks + <-ticks + <-ticks`); got != "=> 3 (int)" {
		t.Errorf("got %s", got)
	}
}

func TestGuard(t *testing.T) {
	s := newSession(Options{})
	spin := s.must(t, `func(first func()) { first(); for {} }`).Values[0].Value.(func(func()))
	ctx, cancel := context.WithCancel(t.Context())
	if err := Guard(ctx, func() error { spin(cancel); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("an endless loop gave %v", err)
	}
	fail := s.must(t, `func() { panic("no") }`).Values[0].Value.(func())
	if err := Guard(t.Context(), func() error { fail(); return nil }); err == nil || err.Error() != "1:10: panic: no" {
		t.Errorf("a panic gave %v", err)
	}
}
