package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/table"
)

// Steps that do the same must not get each other's state, however the job is edited.
func TestRestoringStepsThatLookAlike(t *testing.T) {
	const all, evens, tens = "SELECT COUNT(*) FROM t", "SELECT COUNT(*) FROM t WHERE `value` % 2 = 0", "SELECT COUNT(*) FROM t WHERE `value` % 10 = 0"
	union := func(a, b string) string {
		return "INSERT INTO a SELECT 1, * FROM (" + a + ") UNION ALL SELECT 2, * FROM (" + b + ")"
	}
	into := func(sink, query string) string { return "INSERT INTO " + sink + " SELECT 1, * FROM (" + query + ")" }
	// run counts twenty numbers from one on. The first twenty end in a savepoint, which it returns.
	run := func(first int, inserts []string, settings ...string) (string, error) {
		env, tenv := newEnvironments(t, append([]string{"parallelism.default", "1"}, settings...)...)
		in, counts := make(chan int, 20), map[string]map[int]int64{"a": {}, "b": {}}
		for n := range cap(in) {
			in <- first + n
		}
		must(t, tenv.RegisterDataStream("t", env.FromCollection(in)))
		for name, latest := range counts {
			must(t, tenv.RegisterTableSink(name, table.Sink{Write: func(_ engine.ChangeKind, row struct {
				Branch int
				N      int64
			}) {
				latest[row.Branch] = row.N
			}}))
		}
		for _, insert := range inserts {
			must(t, tenv.SQLUpdate(insert))
		}
		job, err := env.ExecuteAsync("counts")
		if err != nil {
			return "", err
		}
		if first == 1 {
			await(t, job, func() bool { return job.Progress().RowsRead == 20 })
			return job.StopWithSavepoint(t.Context(), t.TempDir())
		}
		close(in)
		_, err = job.Wait()
		return fmt.Sprint(counts["a"], counts["b"], job.Notes()), err
	}
	for name, c := range map[string]struct {
		before, after []string
		want          string
	}{
		"one is added before":    {[]string{into("a", all)}, []string{into("b", tens), into("a", all)}, "map[1:40] map[1:2]"},
		"one is added after":     {[]string{into("a", all)}, []string{into("a", all), into("b", tens)}, "map[1:40] map[1:2]"},
		"inserts change places":  {[]string{into("a", evens), into("b", tens)}, []string{into("b", tens), into("a", evens)}, "map[1:20] map[1:4]"},
		"sinks change places":    {[]string{into("a", evens), into("b", tens)}, []string{into("a", tens), into("b", evens)}, "map[1:4] map[1:20]"},
		"branches change places": {[]string{union(evens, tens)}, []string{union(tens, evens)}, "map[1:4 2:20] map[]"},
		"one branch is changed":  {[]string{union(evens, tens)}, []string{union(tens, evens+" AND `value` > 30")}, "map[1:4 2:15] map[]"},
		"both are changed":       {[]string{union(evens, tens)}, []string{union(evens+" AND `value` > 30", tens+" AND `value` > 30")}, "in the order in which they stand"},
		"one is removed":         {[]string{union(evens, tens)}, []string{into("a", tens)}, `holds state of "Aggregate COUNT(*)", and this job has no such step`},
		"either could be it":     {[]string{into("a", all)}, []string{union(evens, tens)}, "this job has no such step"},
	} {
		path, err := run(1, c.before)
		must(t, err)
		got, err := run(21, c.after, from, path)
		if got = fmt.Sprint(got, err); !strings.Contains(got, c.want) || strings.HasPrefix(c.want, "map") && strings.Contains(got, "several") {
			t.Errorf("if %s: got %s, want %s", name, got, c.want)
		}
	}
}
