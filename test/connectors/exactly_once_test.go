//go:build integration && unix

package connectors

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

var kills = flag.Int("kills", 6, "how often TestKafkaToKafkaSurvivesKills kills its job")

const (
	scriptVariable = "RUNNEL_TEST_SCRIPT"
	exactlyOnce    = "'sink.delivery-guarantee' = 'exactly-once', 'properties.isolation.level' = 'read_committed', 'format' = 'csv'"
)

// TestScriptOfAnotherTest is the process that is killed. By itself it checks that
// statements run.
func TestScriptOfAnotherTest(t *testing.T) {
	s := session{table.NewEnvironment(stream.NewEnvironment()), t}
	s.run(strings.Split(cmp.Or(os.Getenv(scriptVariable), "SELECT 1"), "\n--\n")...)
}

func TestKafkaTransactionsShowAllOrNothing(t *testing.T) {
	out := newTopic(t, 2)
	s := newSession(t, out.table("output", "kafka", "n INT", whole, exactlyOnce), "SET 'runnel.batch-size' = '1'",
		"CREATE TABLE endless (n INT) WITH ('connector' = 'datagen')")
	s.fails("INSERT INTO output SELECT CAST(s AS INT) FROM (VALUES ('1'), ('2'), ('x')) AS t(s)", `cannot cast "x"`)
	s.run("INSERT INTO output VALUES (3), (4)")
	eventually(t, "just the second job's rows show", func() bool { return s.rows("SELECT * FROM output") == "[3] [4]" })
	s.fails("INSERT INTO output SELECT * FROM endless", "this endless job takes none")
}

func TestKafkaToKafkaSurvivesKills(t *testing.T) {
	const rowsPerRound = 200
	in, out, random := newTopic(t, 2), newTopic(t, 2), rand.New(rand.NewPCG(1, 2))
	const queries = `SELECT 'window', k, CAST(SUM(id) AS BIGINT) FROM TUMBLE(TABLE input, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end, k
		UNION ALL SELECT 'pair', a.id, b.id FROM input a JOIN input b ON a.id = 2 * b.id`
	input := func(options string) string {
		return in.table("input", "kafka", "id INT, k INT, ts AS TO_TIMESTAMP_LTZ(id * 10, 3), WATERMARK FOR ts AS ts", "'format' = 'csv'", options)
	}
	output := out.table("output", "kafka", "what STRING, a INT, b BIGINT", whole, exactlyOnce)
	total := rowsPerRound * *kills
	script := strings.Join([]string{
		"SET 'execution.checkpointing.interval' = '50 ms'", "SET 'execution.state-recovery.path' = '" + t.TempDir() + "'",
		input(fmt.Sprintf("'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'specific-offsets', "+
			"'scan.bounded.specific-offsets' = 'partition:0,offset:%[1]d;partition:1,offset:%[1]d'", total/2+1)),
		output, "INSERT INTO output " + queries,
	}, "\n--\n")

	var job *exec.Cmd
	var printed bytes.Buffer
	start := func() {
		printed.Reset()
		job = exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestScriptOfAnotherTest")
		job.Env = append(os.Environ(), fmt.Sprintf("%s=SET 'parallelism.default' = '%d'\n--\n%s", scriptVariable, 1+random.IntN(3), script))
		job.Stdout, job.Stderr = &printed, &printed
		must(t, job.Start())
	}
	feed := func(from, to int) {
		for id := from; id < to; id++ {
			in.say(int32(id%2), fmt.Sprint(id, ",", id%7))
		}
	}
	for round := range *kills {
		start()
		feed(round*rowsPerRound, (round+1)*rowsPerRound)
		if round == *kills/2 {
			// A lone Kafka 4.4 that is killed while it writes a commit's markers may never write
			// them, though it logs the commit as complete. The job pauses, so that the broker
			// finishes those that it has accepted; open and prepared transactions stay as they are.
			must(t, job.Process.Signal(syscall.SIGSTOP))
			time.Sleep(time.Second)
			must(t, exec.Command("../setup.sh", "restart-kafka").Run())
			must(t, job.Process.Signal(syscall.SIGCONT))
			newTopic(t, 1) // which waits for the broker
			time.Sleep(2 * time.Second)
		}
		time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		must(t, job.Process.Kill())
		if _ = job.Wait(); job.ProcessState.Exited() && round != *kills/2 {
			t.Fatalf("the job ended by itself:\n%s", &printed)
		}
	}
	start()
	feed(total, total+2)
	if err := job.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &printed)
	}
	s := newSession(t, input(whole), output)
	want, got := s.rows(queries), ""
	eventually(t, "the last transaction shows", func() bool {
		got = s.rows("SELECT * FROM output")
		return len(got) >= len(want)
	})
	if got != want || strings.Count(want, "pair") < total/2 {
		t.Errorf("the output has %d rows, want %d", strings.Count(got, "["), strings.Count(want, "["))
	}
}
