package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

func query(sql string) *table.Table {
	return table.NewEnvironment(stream.NewEnvironment()).SQLQuery(sql)
}

func ExampleOption() {
	var printed strings.Builder
	env := stream.NewEnvironment(engine.WithOutput(&printed))
	env.FromElements(1, 2).Print()
	_, err := env.Execute("print")
	fmt.Printf("%q %v\n", printed.String(), err)
	// Output: "1\n2\n" <nil>
}

func ExampleConfig() {
	config := engine.NewConfig()
	fmt.Println(config.Set("parallelism.default", "3"))
	fmt.Println(config.Set("paralelism.default", "3"))
	fmt.Println(stream.NewEnvironment(engine.WithConfig(config)).Config().Get("parallelism.default"))
	// Output:
	// <nil>
	// runnel has no setting 'paralelism.default'; did you mean "parallelism.default"?
	// 3 <nil>
}

func ExampleError() {
	if mistake, ok := errors.AsType[*engine.Error](query("SELECT prise FROM (VALUES (1)) AS bids(price)").Err()); ok {
		fmt.Println(mistake.Source, mistake.Line, mistake.Column, mistake.Code)
		fmt.Println(mistake.Hint)
	}
	// Output:
	// SQL 1 8 unknown-name
	// did you mean "price"?
}

func ExampleJob() {
	env := stream.NewEnvironment()
	env.FromCollection(make(chan int)).Print()
	job, _ := env.ExecuteAsync("endless")
	job.Cancel()
	fmt.Println(job.Wait())
	// Output: <nil> context canceled
}

func ExampleProgress() {
	env := stream.NewEnvironment()
	env.FromSequence(1, 1000).Filter(func(n int) bool { return n > 900 }).Discard()
	job, _ := env.ExecuteAsync("filter")
	<-job.Done()
	fmt.Println(job.Progress().RowsRead, job.Progress().RowsWritten)
	// Output: 1000 100
}

func ExampleResult() {
	env := stream.NewEnvironment()
	env.FromSequence(1, 4).AddSink(func(ctx *stream.RuntimeContext, n int) { ctx.Add("sum", n) })
	result, _ := env.Execute("add")
	fmt.Println(result.Name, result.Mode, result.Accumulators)
	// Output: add streaming map[sum:10]
}

func ExampleSink() {
	env := stream.NewEnvironment()
	fmt.Println(env.FromSequence(7, 7).Print().Name("screen").SetParallelism(1).Err())
	_, _ = env.Execute("print")
	// Output:
	// <nil>
	// 7
}

func ExampleCSVOption() {
	folder, _ := os.MkdirTemp("", "csv")
	defer os.RemoveAll(folder)
	type count struct {
		Word string
		N    int
	}
	env, path := stream.NewEnvironment(), filepath.Join(folder, "counts")
	env.FromElements(count{"to be", 2}).WriteAsCSV(path, engine.FieldDelimiter("|"))
	_, _ = env.Execute("write")
	fmt.Println(env.ReadTextFile(path).Collect())
	fmt.Println(env.ReadCSV(path, count{}, engine.FieldDelimiter("|"), engine.Header(false)).Collect())
	// Output:
	// [to be|2] <nil>
	// [{to be 2}] <nil>
}

func ExampleDataflow() {
	env := stream.NewEnvironment()
	for _, x := range []engine.Dataflow{env.FromCollection(make(chan int)), query("SELECT 1")} {
		fmt.Println(engine.Endless(x), x.Err())
	}
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleCursor() {
	cursor, _ := engine.Preview(context.Background(), query("VALUES (1, 'a'), (2, 'b')"), engine.PreviewOptions{})
	defer cursor.Close()
	for rows, err := cursor.Next(); err == nil; rows, err = cursor.Next() {
		fmt.Println(rows)
	}
	// Output: [+I[1, a] +I[2, b]]
}

func ExamplePreviewOptions() {
	cursor, _ := engine.Preview(context.Background(), stream.NewEnvironment().FromSequence(1, 1e12), engine.PreviewOptions{Limit: 2})
	defer cursor.Close()
	rows, _ := cursor.Next()
	fmt.Println(rows, cursor.Truncated())
	// Output: [+I[1] +I[2]] true
}

func ExampleColumn() {
	fmt.Printf("%+v\n", query("SELECT 1.5 AS price").Columns())
	// Output: [{Name:price Type:DECIMAL(2, 1) Numeric:true}]
}

func ExampleRow() {
	rows, _ := query("SELECT 'pen' AS item, 1.50 AS price, 3 AS n").Collect()
	n, _ := rows[0].Field("n")
	fmt.Println(rows[0], rows[0].Text(1), n.(int64)+1)
	// Output: +I[pen, 1.50, 3] 1.50 4
}

func ExampleChangeKind() {
	for _, kind := range []engine.ChangeKind{engine.Insert, engine.UpdateBefore, engine.UpdateAfter, engine.Delete} {
		fmt.Println(kind, kind.Retracts())
	}
	// Output:
	// +I false
	// -U true
	// +U false
	// -D true
}

func ExampleCheckpoint() {
	folder, _ := os.MkdirTemp("", "savepoints")
	defer os.RemoveAll(folder)
	env := stream.NewEnvironment()
	env.FromCollection(make(chan int)).Print()
	job, _ := env.ExecuteAsync("endless")
	_, err := job.StopWithSavepoint(context.Background(), folder)
	fmt.Println(job.LastCheckpoint().Number, err)
	// Output: 1 <nil>
}
