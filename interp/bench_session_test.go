package interp

import (
	"context"
	"io"
	"runtime"
	"testing"

	"github.com/runnel/runnel/engine"
)

// BenchmarkPreviewsAndCancels reports what 1,000 of them leave behind in a session.
func BenchmarkPreviewsAndCancels(b *testing.B) {
	s, err := New(Options{Stdout: io.Discard, Stderr: io.Discard, Printed: io.Discard})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	if err := s.tenv.SQLUpdate("CREATE TABLE g (k INT, s STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '100000000')"); err != nil {
		b.Fatal(err)
	}
	previews := func(n int) (goroutines int, heapBytes uint64) {
		for i := range n {
			var x engine.Dataflow = s.tenv.SQLQuery("SELECT a.s, COUNT(*) FROM g a LEFT JOIN g b ON a.k = b.k GROUP BY a.s")
			if i%2 == 0 {
				x = s.env.AddSource(func(emit func(int)) {
					for n := 0; ; n++ {
						emit(n)
					}
				}).KeyBy(0).Sum(0)
			}
			ctx, cancel := context.WithCancel(b.Context())
			cursor, err := engine.Preview(ctx, x, engine.PreviewOptions{})
			if err == nil {
				_, err = cursor.Next()
			}
			if cancel(); err != nil {
				b.Fatal(err)
			}
			<-cursor.Job().Done()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools empty with the second
		runtime.ReadMemStats(&stats)
		return runtime.NumGoroutine(), stats.HeapAlloc
	}
	for b.Loop() {
		goroutines, heap := previews(20)
		after, heapAfter := previews(1000)
		b.ReportMetric(float64(after-goroutines), "more-goroutines")
		b.ReportMetric((float64(heapAfter)-float64(heap))/1024, "more-KB")
	}
}
