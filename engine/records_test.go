package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

type seller struct{ city string }

type sale struct {
	Item   string
	Amount int
	Seller *seller
}

func sales() []sale {
	return []sale{{"pen", 1, &seller{"Oslo"}}, {"ink", 10, &seller{"Oslo"}}, {"pen", 100, &seller{"Lima"}}}
}

func TestKeys(t *testing.T) {
	env, _ := newEnvironments(t)
	for name, test := range map[string]struct {
		key  []any
		want string
	}{
		"name":       {[]any{"Item"}, "[1 10 101]"},
		"path":       {[]any{"Seller.city"}, "[1 11 100]"},
		"positions":  {[]any{0, 2}, "[1 10 100]"},
		"function":   {[]any{func(s sale) [1]bool { return [1]bool{s.Amount > 5} }}, "[1 10 110]"},
		"nanosecond": {[]any{func(s sale) time.Time { return time.Unix(0, int64(s.Amount)) }}, "[1 10 100]"},
	} {
		got, err := env.FromCollection(sales()).KeyBy(test.key...).Sum("Amount").Map(func(s sale) int { return s.Amount }).Collect()
		if err != nil || fmt.Sprint(got) != test.want {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, test.want)
		}
	}
}

func TestSumLeavesItsInputAlone(t *testing.T) {
	env, _ := newEnvironments(t)
	first := &sale{Item: "pen", Amount: 1}
	got, err := env.FromElements(first, &sale{Item: "pen", Amount: 2}).KeyBy("Item").Sum("Amount").Collect()
	if err != nil || first.Amount != 1 || got[1].(*sale).Amount != 3 {
		t.Errorf("got %v, %v; the first record holds %d", got, err, first.Amount)
	}
}

func TestMistakesNameTheirCall(t *testing.T) {
	env, tenv := newEnvironments(t)
	s := env.FromCollection(sales())
	for want, err := range map[string]error{
		"Map needs a func(sale) U, but got func(string) int; the records here are sale": s.Map(func(string) int { return 0 }).Err(),
		"Filter needs a func(sale) bool, but got nil; pass a function":                  s.Filter(nil).Print().Err(),
		"a function that emits records goes to FlatMap":                                 s.Map(func(sale, func(int)) {}).Err(),
		`no field "Iten" in sale; did you mean "Item"?`:                                 s.KeyBy("Iten").Sum(1).Map(strings.ToUpper).Err(),
		"Sum needs a number, but Item is string":                                        s.KeyBy(0).Sum(0).Err(),
		"Reduce needs a func(sale, sale) sale":                                          s.KeyBy(0).Reduce(func(sale, sale) int { return 0 }).Err(),
		"element 2 is float64, but the first is int":                                    env.FromElements(1, 2.5).Err(),
		"cannot use value, of type chan int":                                            tenv.RegisterDataStream("c", env.FromElements(make(chan int))),
		"RegisterFunction needs a func(A, B, ...) R, but got int":                       tenv.RegisterFunction("f", 3),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "records_test.go:") {
			t.Errorf("got %v, want this file's line and %q", err, want)
		}
	}
	if _, err := env.Execute("mistaken"); err == nil || !strings.Contains(err.Error(), "Filter needs") {
		t.Errorf("Execute gave %v, want the mistake before Print", err)
	}
	if _, err := env.Execute("empty"); err == nil || !strings.Contains(err.Error(), "nothing to execute") {
		t.Errorf("Execute gave %v, want a word on the missing sink", err)
	}
}

func TestAFailingFunctionNamesItsRecordAndWritesNothing(t *testing.T) {
	env, _ := newEnvironments(t)
	folder := filepath.Join(t.TempDir(), "out")
	env.FromElements(2, 1, 0).Map(func(n int) int { return 10 / n }).WriteAsCSV(folder)
	if _, err := env.Execute("divide"); err == nil || !strings.Contains(err.Error(), "Map panicked on 0: runtime error: integer divide by zero") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is there: %v", err)
	}
	_, err := env.FromElements("x").Filter(func(string) (bool, error) { return false, fs.ErrClosed }).Collect()
	if !errors.Is(err, fs.ErrClosed) || !strings.Contains(err.Error(), `Filter failed on "x"`) {
		t.Errorf("got %v", err)
	}
}

func TestAKeysRecordsKeepTheirOrderAndASharedStepRunsOnce(t *testing.T) {
	var printed bytes.Buffer
	env := stream.NewEnvironment(engine.WithOutput(&printed))
	if err := errors.Join(env.Config().Set("parallelism.default", "4"), env.Config().Set("runnel.batch-size", "7")); err != nil {
		t.Fatal(err)
	}
	numbers := make([]int, 1000)
	for i := range numbers {
		numbers[i] = i
	}
	var calls atomic.Int64
	var subtasks [4]atomic.Bool
	shared := env.FromCollection(numbers).Map(func(n int) int { calls.Add(1); return n })
	shared.Filter(func(n int) bool { return n == 999 }).Print()
	shared.KeyBy(func(n int) int { return n % 50 }).Reduce(func(ctx *stream.RuntimeContext, before, n int) (int, error) {
		if subtasks[ctx.SubtaskIndex()].Store(true); n != before+50 || ctx.Parallelism() != 4 {
			return 0, fmt.Errorf("it came after %d", before)
		}
		return n, nil
	}).Filter(func(n int) bool { return n == 998 }).Print()
	if _, err := env.Execute("order"); err != nil {
		t.Fatal(err)
	}
	lines := strings.Fields(printed.String())
	if slices.Sort(lines); calls.Load() != 1000 || fmt.Sprint(lines) != "[998 999]" || !subtasks[0].Load() || !subtasks[3].Load() {
		t.Errorf("%d calls printed %v", calls.Load(), lines)
	}
}

func TestAPreviewStopsAFunctionThatNeverEnds(t *testing.T) {
	env, _ := newEnvironments(t)
	counting := env.FromElements(1).FlatMap(func(n int, emit func(int)) {
		for ; ; n++ {
			emit(n)
		}
	})
	if _, err := engine.Preview(t.Context(), counting, engine.PreviewOptions{Limit: -1}); err == nil {
		t.Fatal("a negative limit was taken for none")
	}
	cursor, err := engine.Preview(t.Context(), counting, engine.PreviewOptions{Limit: 3})
	if err != nil {
		t.Fatal(err)
	}
	defer cursor.Close()
	if rows, err := cursor.Next(); err != nil || fmt.Sprint(rows) != "[+I[1] +I[2] +I[3]]" || !cursor.Truncated() {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestCancellingAnEndlessJobLeavesNothing(t *testing.T) {
	_, tenv := newEnvironments(t, "parallelism.default", "3")
	folder := filepath.Join(t.TempDir(), "out")
	execute(t, tenv, "CREATE TABLE endless (n INT) WITH ('connector' = 'datagen')")
	result, err := tenv.ExecuteSQLAsync(fmt.Sprintf(`CREATE TABLE copy WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')
		AS SELECT DISTINCT n FROM endless`, filepath.ToSlash(folder)))
	if err != nil {
		t.Fatal(err)
	}
	// The rows are too few to fill a batch, so only the buffer timeout moves them.
	for result.Job.Progress().RowsWritten == 0 {
		time.Sleep(time.Millisecond)
	}
	result.Job.Cancel()
	if _, err := result.Job.Wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is there: %v", err)
	}
}

func TestGoValuesCrossIntoSQLAndBack(t *testing.T) {
	type reading struct {
		id     uint64
		At     time.Time
		Tags   map[string]float32
		Levels []*int8
		Seller *seller
	}
	env, tenv := newEnvironments(t)
	record := reading{1 << 63, time.Date(2025, 1, 2, 3, 4, 5, 6000, time.UTC), map[string]float32{"b": 2, "a": 0.5}, []*int8{new(int8(-1)), nil}, nil}
	if err := errors.Join(
		tenv.RegisterDataStream("readings", env.FromElements(record)),
		tenv.RegisterFunction("count_levels", func(levels []*int8) int { return len(levels) }),
		tenv.RegisterFunction("twice", func(n int) int { return 2 * n }),
		tenv.RegisterFunction("or_zero", func(n *int) bool { return n == nil }),
	); err != nil {
		t.Fatal(err)
	}
	rows, err := tenv.SQLQuery("SELECT *, count_levels(Levels) AS n, TWICE(Levels[2]) AS t, or_zero(Levels[2]) AS z FROM readings").Collect()
	if err != nil {
		t.Fatal(err)
	}
	want := `{"id":9223372036854775808,"At":"2025-01-02 03:04:05.000006","Tags":{"a":0.5,"b":2.0},"Levels":[-1,null],"Seller":null,"n":2,"t":null,"z":true}`
	if got, _ := rows[0].MarshalJSON(); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if at, _ := rows[0].Field("At"); !at.(time.Time).Equal(record.At) {
		t.Errorf("At is %v", at)
	}
	if err := tenv.SQLQuery("SELECT twice(1.5)").Err(); err == nil || !strings.Contains(err.Error(), "twice takes BIGINT here, not DECIMAL(2, 1)") {
		t.Errorf("a fraction would be lost, but got %v", err)
	}
}

func TestExecuteRunsDeferredInserts(t *testing.T) {
	var printed bytes.Buffer
	benv := dataset.NewEnvironment(engine.WithOutput(&printed))
	tenv := table.NewBatchEnvironment(benv)
	if err := errors.Join(
		tenv.RegisterDataSet("sales", benv.FromCollection(sales())),
		tenv.SQLUpdate("CREATE TABLE screen (n BIGINT) WITH ('connector' = 'print')"),
		tenv.SQLUpdate("INSERT INTO screen SELECT SUM(a.Amount) FROM sales a JOIN sales b ON a.Item = b.Item"),
		tenv.SQLQuery("SELECT COUNT(*) FROM sales").InsertInto("screen").Err(),
	); err != nil || printed.Len() > 0 {
		t.Fatalf("error %v; printed %q before Execute", err, &printed)
	}
	result, err := benv.Execute("both")
	if err != nil || result.RowsRead != 3 || !strings.Contains(printed.String(), "+I[212]\n") || !strings.Contains(printed.String(), "+I[3]\n") {
		t.Errorf("result %v, error %v, printed %q", result, err, &printed)
	}
}
