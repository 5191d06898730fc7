package stream_test

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/stream"
)

// BenchmarkLatency reports how long records take from a socket, through a keyed sum
// in other subtasks, to a sink. Each carries the time at which it was due to be sent,
// so a sender that is held up hides nothing.
func BenchmarkLatency(b *testing.B) {
	const perSecond, records = 100_000, 1_000_000
	type event struct {
		Due      time.Duration
		Key, Sum int
	}
	for b.Loop() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		start, sent := make(chan time.Time, 1), make(chan error, 1)
		go func() { sent <- sendAtPace(listener, start, perSecond, records) }()

		began := sync.OnceValue(func() time.Time { return <-start })
		latencies := make([]time.Duration, records)
		env := stream.NewEnvironment()
		if err := env.SetBufferTimeout(time.Millisecond); err != nil {
			b.Fatal(err)
		}
		env.SocketTextStream("127.0.0.1", listener.Addr().(*net.TCPAddr).Port).
			Map(func(line string) (event, error) {
				n, err := strconv.Atoi(line)
				return event{Due: time.Duration(n) * time.Second / perSecond, Key: n % 1000, Sum: 1}, err
			}).
			KeyBy("Key").Reduce(func(before, e event) event { e.Sum += before.Sum; return e }).
			AddSink(func(e event) { latencies[e.Due*perSecond/time.Second] = time.Since(began()) - e.Due })
		_, err = env.Execute("latency")
		if err = errors.Join(err, listener.Close(), <-sent); err != nil {
			b.Fatal(err)
		}
		if slices.Sort(latencies); latencies[0] <= 0 {
			b.Fatal("a record did not arrive")
		}
		for name, share := range map[string]float64{"p50": 0.5, "p99": 0.99, "p99.9": 0.999} {
			b.ReportMetric(latencies[int(share*records)].Seconds()*1000, name+"-ms")
		}
	}
}

// sendAtPace writes the numbers from 0 on, each once it is due.
func sendAtPace(listener net.Listener, start chan<- time.Time, perSecond, records int) error {
	conn, err := listener.Accept()
	if err != nil {
		return err
	}
	defer conn.Close()
	began := time.Now()
	start <- began
	var lines []byte
	for next := 0; next < records && err == nil; time.Sleep(100 * time.Microsecond) {
		due := min(int(time.Since(began)*time.Duration(perSecond)/time.Second), records)
		for lines = lines[:0]; next < due; next++ {
			lines = fmt.Appendln(lines, next)
		}
		_, err = conn.Write(lines)
	}
	return err
}
