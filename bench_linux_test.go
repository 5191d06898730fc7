package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// runProcess runs the command in a process of its own.
func runProcess(b *testing.B, args ...string) (elapsed time.Duration, peakBytes int64) {
	b.Helper()
	command := exec.Command(os.Args[0], append([]string{"run"}, args...)...)
	command.Env = append(os.Environ(), asRunnel+"=1")
	began := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return time.Since(began), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// BenchmarkBeyondMemory reports the peak memory of a process whose state would be ten times its budget.
func BenchmarkBeyondMemory(b *testing.B) {
	const (
		budget = 100 << 20
		// A row is two numbers and 90 characters.
		tables = `CREATE TABLE t (id BIGINT, k BIGINT, s STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000',
				'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '10000000', 'fields.s.length' = '90');
			CREATE TABLE o (id BIGINT, k BIGINT, s STRING) WITH ('connector' = 'blackhole');
			INSERT INTO o `
	)
	for _, test := range []struct{ name, mode, query string }{
		{"sort", "batch", "SELECT * FROM t ORDER BY k"},
		{"join", "batch", "SELECT a.id, b.k, GREATEST(a.s, b.s) FROM t a JOIN t b ON a.id = b.id + 1"},
		{"group", "batch", "SELECT MIN(id), SUM(k), s FROM t GROUP BY s"},
		{"pebble", "streaming", "SELECT MIN(id), SUM(k), s FROM t GROUP BY s"},
	} {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				_, peak := runProcess(b, "--set=execution.runtime-mode="+test.mode, fmt.Sprint("--set=runnel.memory.limit=", budget),
					"--set=state.backend.type=pebble", "-e", tables+test.query)
				b.ReportMetric(float64(peak)/budget, "peak/budget")
			}
		})
	}
}

// BenchmarkCheckpoints reports how much longer a windowed query over bids takes with a checkpoint each second.
func BenchmarkCheckpoints(b *testing.B) {
	folder := b.TempDir()
	bids := fmt.Sprintf(`CREATE TABLE bids (auction INT, price INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '4' SECOND)
		WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv');`, filepath.Join(folder, "bids"))
	runProcess(b, "-e", bids+`CREATE TABLE g (n BIGINT, auction INT, price INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000',
			'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '30000000', 'fields.auction.min' = '1', 'fields.auction.max' = '20000');
		INSERT INTO bids SELECT auction, price, CAST(TO_TIMESTAMP_LTZ(n / 10, 3) AS TIMESTAMP(3)) FROM g`)
	job := bids + `CREATE TABLE o (auction INT, n BIGINT, top INT) WITH ('connector' = 'blackhole');
		INSERT INTO o SELECT auction, COUNT(*), MAX(price) FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end, auction`
	var without, with time.Duration
	for b.Loop() {
		plain, _ := runProcess(b, "-e", job)
		saving, _ := runProcess(b, "-e", job, "--set=execution.checkpointing.interval=1s", "--set=execution.checkpointing.dir="+filepath.Join(folder, "state"))
		without, with = without+plain, with+saving
	}
	b.ReportMetric(100*(with.Seconds()/without.Seconds()-1), "%-longer")
}
