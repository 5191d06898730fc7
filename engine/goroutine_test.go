package engine_test

import (
	"sync"
	"testing"
)

func TestACancelLeavesABlockedFunctionBehind(t *testing.T) {
	env, _ := newEnvironments(t)
	entered, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	env.FromElements(1).Filter(func(int) bool { close(entered); <-release; return true }).Discard()
	job, err := env.ExecuteAsync("blocked")
	must(t, err)
	<-entered
	job.Cancel()
	_, err = job.Wait()
	expectError(t, err, "is left behind")
}

func TestAFunctionMayEmitFromSeveralGoroutines(t *testing.T) {
	env, _ := newEnvironments(t)
	records, err := env.FromElements(5000).FlatMap(func(n int, emit func(int)) {
		var emitting sync.WaitGroup
		for range 4 {
			emitting.Go(func() {
				for i := range n {
					emit(i)
				}
			})
		}
		emitting.Wait()
	}).Collect()
	if len(records) != 20_000 || err != nil {
		t.Errorf("got %d records, %v", len(records), err)
	}
}
