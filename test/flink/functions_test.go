//go:build integration

package flink

import (
	"testing"

	"github.com/runnel/runnel/repl"
)

const goFunctions = `type Part struct { Name string; Sizes []int32; Seen map[string]bool; At time.Time; Took time.Duration; Big uint64; Raw []byte; Tiny int8; Ratio float32; Maybe *int16 }
type mean struct { sum float64; count int }
suffix := "!"
tenv.RegisterFunction("shout", func(s string) string { return strings.ToUpper(s) + suffix })
tenv.RegisterFunction("orNone", func(s *string) string { if s == nil { return "none" }; return *s })
tenv.RegisterFunction("part", func(n int) Part {
	return Part{"née", []int32{int32(n), -1}, map[string]bool{"a": true}, time.Unix(-1, 123456789), time.Second, math.MaxUint64, []byte{1, 255}, -3, 1.1, nil}
})
tenv.RegisterFunction("show", func(p Part) string { p.At = p.At.UTC(); return fmt.Sprint(p) })
tenv.RegisterFunction("upTo", func(n int, emit func(int)) { for i := range n { emit(i + 1) } })
tenv.RegisterFunction("mean", table.Aggregator{
	Add: func(m mean, x float64) mean { return mean{m.sum + x, m.count + 1} },
	Retract: func(m mean, x float64) mean { return mean{m.sum - x, m.count - 1} },
	Merge: func(a, b mean) mean { return mean{a.sum + b.sum, a.count + b.count} },
	Result: func(m mean) float64 { return m.sum / float64(m.count) }})
tenv.RegisterFunction("total", table.Aggregator{Add: func(sum, n int) int { return sum + n }})
tenv.RegisterFunction("inverse", func(n int) int { return 6 / (n - 2) })
CREATE VIEW words AS SELECT * FROM (VALUES ('a', 1), ('b', 2), ('a', 3), (CAST(NULL AS STRING), 4)) AS t(w, n);
`

func TestGoFunctionsOfSQLGiveTheSameThroughTheGateway(t *testing.T) {
	t.Parallel()
	expectSameRows(t, goFunctions+`SELECT orNone(shout(w)) AS loud, mean(i), total(i), MAX(show(part(n))), part(7) FROM words, LATERAL TABLE(upTo(n)) AS u(i) GROUP BY w ORDER BY loud;
		SET 'execution.runtime-mode' = 'streaming';
		SELECT mean(s) FROM (SELECT w, total(n) AS s FROM words GROUP BY w);`, viaGateway(gateway(t)), "parallelism.default=2")
}

func TestGoFunctionsOfSQLRunFromTheJar(t *testing.T) {
	t.Parallel()
	tables, sink := countTo(t, 4, 10000)
	cluster := viaJobManager(jobManager(t))
	runScript(t, goFunctions+tables+"INSERT INTO "+sink+" SELECT CAST(total(i) AS INT) FROM numbers, LATERAL TABLE(upTo(n)) AS u(i);\nTABLE "+sink, cluster).expect(0, "as job", "n\n20\n")
	runScript(t, goFunctions+tables+"INSERT INTO "+sink+" SELECT CAST(inverse(n) AS INT) FROM numbers", cluster).
		expect(repl.Failed, "job:17:59: inverse panicked on (2): runtime error: integer divide by zero")
}
