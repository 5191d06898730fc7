//go:build unix

package repl_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// These benchmarks time the real program from a key on a pty until the answer
// is on the screen. Each sample has a new process, so no cache of its own is warm.

// sample reports the median and the worst time of what prepare returns.
func sample(b *testing.B, home string, prepare func(*user) (timed func())) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		u := setup{home: home}.start(b)
		if u.awaitPrompt(); prepare != nil {
			timed := prepare(u)
			start = time.Now()
			timed()
		}
		times = append(times, time.Since(start))
		u.kill()
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
}

// typing enters text and waits for ready, and then times a key until answer is seen.
func typing(text, ready, key, answer string) func(*user) func() {
	return func(u *user) func() {
		u.press(text)
		u.see(ready)
		return func() {
			u.press(key)
			u.see(answer)
		}
	}
}

func BenchmarkTerminal(b *testing.B) {
	home := b.TempDir()
	writeGigabyte(filepath.Join(home, "big.csv"))
	const (
		flood    = `^ live (?s:.*)^ \d+,\d+,\d+ older`
		stopped  = `^(interrupted|stopped)(?s:.*)` + emptyPrompt
		slowScan = `SELECT COUNT(*) FROM 'big.csv' WHERE MD5(note) = '';` + enter
	)
	endless := ticks(1_000_000) + "SELECT * FROM ticks;" + enter
	for _, c := range []struct {
		name    string
		prepare func(*user) func()
	}{
		{"start", nil},
		{"complete-column", typing("SELECT * FROM 'big.csv' WHERE pri", `pri\z`, "\t", `WHERE price|price +column`)},
		{"complete-function", typing("SELECT SUBS", `SUBS\z`, "\t", `SUBSTR`)},
		{"complete-go", typing(`env.FromElements(1).Fl`, `Fl\z`, "\t", `FlatMap`)},
		{"preview-1GB", typing("SELECT * FROM 'big.csv';", `csv';\z`, enter, `there are more(?s:.*)`+emptyPrompt)},
		{"cancel-scan", typing(slowScan, `% · .* left`, ctrlC, stopped)},
		{"cancel-viewer", typing(endless, flood, ctrlC, stopped)},
		{"cancel-go", typing(`fmt.Println("looping"); for {}`+enter, `^looping$`, ctrlC, stopped)},
	} {
		b.Run(c.name, func(b *testing.B) { sample(b, home, c.prepare) })
	}
}

// BenchmarkViewer times keys while a source offers a million rows a second, and
// reports the median of the rates at which the viewer took them.
func BenchmarkViewer(b *testing.B) {
	const (
		rows   = "SELECT * FROM ticks;" + enter
		groups = "SELECT k, COUNT(*) FROM ticks GROUP BY k;" + enter + "\t"
		// After three seconds, the rate no longer counts the source's first burst.
		steady = `^ live .* · ([3-9]|\d\d)\.\d s(?s:.*)older`
	)
	for _, c := range []struct{ name, query, key, answer string }{
		{"pause", rows, " ", `^ paused `},
		{"sort", rows, "s", `k ↑`},
		{"search", rows, "/7", `with "7"`},
		{"pause-updating", groups, " ", `^ paused `},
	} {
		b.Run(c.name, func(b *testing.B) {
			var rates []float64
			sample(b, b.TempDir(), func(u *user) func() {
				u.resize(120, 40)
				timed := typing(ticks(1_000_000)+c.query, steady, c.key, c.answer)(u)
				rate := u.see(`([\d,]+) rows/s read`)[1]
				rates = append(rates, must(strconv.ParseFloat(strings.ReplaceAll(rate, ",", ""), 64)))
				return timed
			})
			slices.Sort(rates)
			b.ReportMetric(rates[len(rates)/2], "rows/s")
		})
	}
}

func writeGigabyte(path string) {
	var block bytes.Buffer
	for n := range 100_000 {
		fmt.Fprintf(&block, "%d,2026-01-%02d 10:%02d:00,%d.%02d,order number %d\n", n, 1+n%28, n%60, n%977, n%100, n*7919)
	}
	file := must(os.Create(path))
	must(file.WriteString("id,ts,price,note\n"))
	for size := 0; size < 1<<30; {
		size += must(file.Write(block.Bytes()))
	}
	check(file.Sync()) // or writing back would go on during the samples
	check(file.Close())
}
