package stream_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
)

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// preview returns the first n records of a stream.
func preview(t *testing.T, s *stream.DataStream, n int) (values, notes string) {
	t.Helper()
	cursor, err := engine.Preview(t.Context(), s, engine.PreviewOptions{})
	must(t, err)
	defer cursor.Close()
	var rows []engine.Row
	for len(rows) < n {
		more, err := cursor.Next()
		must(t, err)
		rows = append(rows, more...)
	}
	return strings.ReplaceAll(fmt.Sprint(rows[:n]), "+I", ""), fmt.Sprint(cursor.Job().Notes())
}

func TestCollections(t *testing.T) {
	env := newEnv(t)
	expect(t, env.FromCollection(slices.Values([]string{"a", "b"})), "[a b]")
	expect(t, env.FromCollection([]int{}), "[]")
	expect(t, env.FromSequence(-1, 2), "[-1 0 1 2]")
	expect(t, env.FromSequence(math.MaxInt, math.MaxInt), fmt.Sprint([]int{math.MaxInt}))
	if got, _ := preview(t, env.FromSequence(math.MinInt, math.MaxInt), 1); got != fmt.Sprint([][]int{{math.MinInt}}) {
		t.Errorf("got %s", got)
	}
	expectError(t, env.FromSequence(2, 1).Err(), "cannot count from 2 to 1")
	expectError(t, env.FromCollection(map[int]int{}).Err(), "maps.Keys")
	expectError(t, env.FromCollection(maps.All(map[int]int{})).Err(), "needs a slice, an iter.Seq or a channel")
	expectError(t, env.FromCollection(make(chan<- int)).Err(), "needs a slice, an iter.Seq or a channel")
}

func TestParallelSourcesGiveEachSubtaskAPart(t *testing.T) {
	env := newEnv(t, "parallelism.default", 3)
	where := func(ctx *stream.RuntimeContext, n int) string { return fmt.Sprint(n, "@", ctx.SubtaskIndex()) }
	all := []*gathered{
		gather(env.FromSequence(1, 5).Map(where)),
		gather(env.FromParallelCollection([]int{1, 2, 3, 4, 5}).Map(where)),
		gather(env.FromSource(stream.Source{
			Splits: func() [][]int { return [][]int{{1}, {2, 3}, {4, 5}} },
			Read:   func(split []int, emit func(int)) { slices.Values(split)(func(n int) bool { emit(n); return true }) },
		}).Map(where)),
		gather(env.AddSource(func(ctx *stream.RuntimeContext, emit func(int)) {
			for n := max(1, 2*ctx.SubtaskIndex()); n <= 2*ctx.SubtaskIndex()+1; n++ {
				emit(n)
			}
		}).SetParallelism(3).Map(where)),
	}
	execute(t, env)
	for i, got := range all {
		if fmt.Sprint(got.sorted()) != "[1@0 2@1 3@1 4@2 5@2]" {
			t.Errorf("source %d gave %v", i, got.sorted())
		}
	}
}

func TestEachSplitHasItsOwnWatermark(t *testing.T) {
	for _, parallelism := range []int{1, 2} {
		env := newEnv(t, "parallelism.default", parallelism, "runnel.batch-size", 1)
		sums := gather(env.FromSource(stream.Source{
			Splits: func() []int { return []int{100, 0} },
			Read: func(from int, emit func(event)) {
				for _, at := range []int{1, 11, 2} {
					emit(event{ID: from + at, At: from + at})
				}
			},
			Watermarks: stream.WatermarkStrategy{Timestamp: "At"},
		}).WindowAll(stream.Tumbling(millis(10))).Sum("ID").Map(func(e event) int { return e.ID }))
		if result := execute(t, env); fmt.Sprint(sums.inOrder()) != "[1 11 101 111]" || !strings.Contains(result.String(), "2 rows came too late") {
			t.Errorf("got %v; %v", sums.inOrder(), result)
		}
	}
}

func TestAFailingSourceIsNamed(t *testing.T) {
	env := newEnv(t)
	err := failure(env.FromSource(stream.Source{
		Splits: func() []string { return []string{"north"} },
		Read:   func(string, func(int)) error { return io.ErrUnexpectedEOF },
	}))
	if expectError(t, err, `FromSource failed on the split "north"`); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%v has lost its cause", err)
	}
	expectError(t, failure(env.AddSource(func(func(int)) { panic("oops") })), "AddSource panicked on subtask 0: oops")
	expectError(t, env.FromSource(stream.Source{Splits: func() int { return 0 }}).Err(), "Splits needs a func() []S")
	expectError(t, env.FromSource(stream.Source{Splits: func() []int { return nil }, Read: func(func(int)) {}}).Err(), "needs a func(int, func(U))")
}

func TestAnEndlessFunctionStopsWithItsJob(t *testing.T) {
	stopped := make(chan struct{})
	counting := newEnv(t).AddSource(func(emit func(int)) {
		defer close(stopped)
		for n := 0; ; n++ {
			emit(n)
		}
	})
	if got, _ := preview(t, counting, 3); got != "[[0] [1] [2]]" {
		t.Errorf("got %s", got)
	}
	<-stopped
}

func TestWhatAPreviewTakesFromAChannelIsReplayed(t *testing.T) {
	env, in := newEnv(t), make(chan int, 3)
	in <- 1
	in <- 2
	for range 2 {
		if got, _ := preview(t, env.FromCollection(in), 2); got != "[[1] [2]]" {
			t.Errorf("previewed %s", got)
		}
	}
	got := gather(env.FromCollection(in))
	job := start(t, env)
	got.await(t, job, 2)
	// A preview beside a job takes nothing away from it.
	cursor, err := engine.Preview(t.Context(), env.FromCollection(in), engine.PreviewOptions{})
	must(t, err)
	defer cursor.Close()
	for n := 3; n <= 6; n++ {
		in <- n
	}
	if all := got.await(t, job, 6); all != "1 2 3 4 5 6" {
		t.Errorf("executed %s", all)
	}
	close(in)
	<-job.Done()
	expect(t, env.FromCollection(in), "[]")
}

func TestRecordsBeyondTheReplayLimitAreReported(t *testing.T) {
	env, in := newEnv(t), make(chan int, 100_005)
	for n := range cap(in) {
		in <- n
	}
	close(in)
	if all, err := env.FromCollection(in).Collect(); len(all) != cap(in) {
		t.Fatalf("collected %d, %v", len(all), err)
	}
	if got, notes := preview(t, env.FromCollection(in), 1); got != "[[5]]" || !strings.Contains(notes, "5 rows taken by an earlier preview") {
		t.Errorf("got %s, %s", got, notes)
	}
}

// serve sends each text on a connection of its own, and keeps the last one open.
func serve(t *testing.T, texts ...string) (port int, last <-chan net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	open := make(chan net.Conn, 1)
	go func() {
		defer listener.Close()
		for i, text := range texts {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if fmt.Fprint(conn, text); i < len(texts)-1 {
				conn.Close()
			} else {
				open <- conn
			}
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port, open
}

func TestSockets(t *testing.T) {
	env := newEnv(t)
	port, server := serve(t, "a\r\nb\nhal")
	if got, _ := preview(t, env.SocketTextStream("127.0.0.1", port), 2); got != "[[a] [b]]" {
		t.Errorf("previewed %s", got)
	}
	conn := <-server
	fmt.Fprint(conn, "f\nend")
	conn.Close()
	lines := gather(env.SocketTextStream("127.0.0.1", port))
	if execute(t, env); fmt.Sprint(lines.inOrder()) != "[a b half end]" {
		t.Errorf("executed %v", lines.inOrder())
	}
	expectError(t, failure(env.SocketTextStream("127.0.0.1", port)), "cannot read from 127.0.0.1:")

	port, server = serve(t, "a<>b", "c<>")
	go func() { (<-server).Close() }()
	expect(t, env.SocketTextStream("127.0.0.1", port, stream.SocketDelimiter("<>"), stream.SocketRetries(1)), "[a b c]")
}

type trip struct {
	City  string
	Zip   string `csv:"postal code"`
	Km    float64
	Stops *int
}

func (r trip) String() string {
	if r.Stops == nil {
		return fmt.Sprint(r.City, "/", r.Zip, "/", r.Km)
	}
	return fmt.Sprint(r.City, "/", r.Zip, "/", r.Km, "/", *r.Stops)
}

func TestReadCSV(t *testing.T) {
	env := newEnv(t)
	const want = "[Oslo/0150/1.5/2 /007/3]"
	expect(t, env.ReadCSV(file(t, "a.csv", "KM,extra,stops,city,Postal Code\n1.5,x,2,Oslo,0150\n3,y,,,007\n"), trip{}), want)
	expect(t, env.ReadCSV(file(t, "a.csv", "Oslo;0150;1,5;2\r\n;007;3;\r\n"), trip{}), want)
	expect(t, env.ReadCSV(file(t, "a.csv", "a b c d\nOslo 0150 1.5 2\n 007 3 \n"), &trip{}, engine.Header(true), engine.FieldDelimiter(" ")), want)
	expect(t, env.ReadCSV(file(t, "a.csv", "x,y\nz,w\n"), struct{ A, B string }{}), "[{x y} {z w}]")

	expectError(t, env.ReadCSV(file(t, "a.csv", "city,postal code,kms,stops\nOslo,1,2,3\n"), trip{}).Err(), `no column for the field Km; did you mean "kms"?`)
	expectError(t, env.ReadCSV(file(t, "a.csv", "Oslo,1\n"), trip{}).Err(), "has 2 columns, but trip has 4 fields")
	expectError(t, env.ReadCSV("a.csv", struct{ Tags []string }{}).Err(), "cannot fill the field Tags")
	expectError(t, failure(env.ReadCSV(file(t, "a.csv", "Oslo,1,2,3\nLima,1,far,3\n"), trip{})), "a.csv:2:8")
	long := strings.Repeat("Oslo,1,2,3\n", 50_000) + "Lima,1,,3\n"
	expectError(t, failure(env.ReadCSV(file(t, "a.csv", long), trip{})), "record 50001 of")
	expectError(t, failure(env.ReadCSV(filepath.Join(t.TempDir(), "none.csv"), trip{})), "no file or folder")
}

func TestCSVReadsBackWhatItWrites(t *testing.T) {
	type row struct {
		Text string
		At   time.Time
		Big  uint64
	}
	env, folder := newEnv(t, "table.local-time-zone", "UTC"), filepath.Join(t.TempDir(), "out")
	written := row{"a;\"b\"\nc", time.Date(2025, 1, 2, 3, 4, 5, 6000, time.UTC), math.MaxUint64}
	env.FromElements(written).WriteAsCSV(folder, engine.FieldDelimiter(";"), engine.LineDelimiter("\r\n"))
	execute(t, env)
	expect(t, env.ReadCSV(folder, row{}, engine.FieldDelimiter(";")), fmt.Sprint([]row{written}))
}

func TestReadJSON(t *testing.T) {
	env := newEnv(t)
	for _, text := range []string{"{\"id\":1}\n\n{\"id\":2,\"at\":3}", "\uFEFF [{\"ID\":1},\r\n{\"id\":2,\"at\":3}]\n"} {
		expect(t, env.ReadJSON(file(t, "a.json", text), event{}), "[{1 0 0} {2 0 3}]")
	}
	for text, want := range map[string]string{
		"{}\n{}\n{\"id\":\"x\"}": "line 3 of", "[{},\n{]": "line 2 of", "[{}": "the array is not closed", "[{}]\n[{}]": "more after the last", "{}}": "more after the last",
	} {
		expectError(t, failure(env.ReadJSON(file(t, "a.json", text), event{})), want)
	}
	expectError(t, env.ReadJSON("a.json", struct{ id int }{}).Err(), "cannot fill the field id")
}

func scanWords(r io.Reader, emit func(string)) error {
	words := bufio.NewScanner(r)
	for words.Split(bufio.ScanWords); words.Scan(); {
		emit(words.Text())
	}
	return words.Err()
}

func TestAWatchedFolderGivesEachFinishedFileOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env, folder := newEnv(t), filepath.Dir(file(t, "1.txt", "a\n"))
		write := func(name, text string) { must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644)) }
		watched := env.WatchFolder(folder, time.Second)
		all := []*gathered{gather(watched.ReadTextFile()), gather(watched.ReadFile(scanWords)), gather(watched.ReadCSV(""))}
		start(t, env)
		check := func(after time.Duration, want string) {
			t.Helper()
			time.Sleep(after)
			for _, got := range all {
				got.expectAfter(t, 0, want)
			}
		}
		check(time.Second/2, "a")
		write("2.txt", "b\n")
		write(".hidden", "x\n")
		check(time.Second, "a")
		write("2.txt", "b\nc\n")
		check(time.Second, "a")
		check(time.Second, "a b c")
		check(5*time.Second, "a b c")
		expectError(t, failure(watched.ReadTextFile()), "Collect would never return")
	})
}
