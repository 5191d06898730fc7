//go:build integration && unix

package flink

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// pipeline is a copy of examples/pipeline, with a topic and a database of its own.
type pipeline struct {
	t               *testing.T
	folder, program string
	kafka           *kgo.Client
	db              *pgx.Conn
	// sent is the number of bids so far, of which there are ten a second.
	sent int
}

func newPipeline(t *testing.T) *pipeline {
	const broker, postgres = "127.0.0.1:19092", "127.0.0.1:15432"
	name := "t" + strconv.FormatInt(time.Now().UnixNano(), 36)
	p := &pipeline{t: t, folder: t.TempDir(), program: filepath.Join(t.TempDir(), "runnel")}
	build := exec.Command("go", "build", "-ldflags=-s", "-o", p.program, ".")
	build.Dir = projectFolder
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	must(t, os.CopyFS(p.folder, os.DirFS(filepath.Join(projectFolder, "examples", "pipeline"))))
	moved := strings.NewReplacer("localhost:9092", broker, "localhost:5432/shop", postgres+"/"+name, "'topic' = 'bids'", "'topic' = '"+name+"'")
	must(t, os.WriteFile(filepath.Join(p.folder, "tables.sql"), []byte(moved.Replace(p.read("tables.sql"))), 0o644))

	for _, step := range [][2]string{{"postgres", "CREATE DATABASE " + name}, {name, p.read("postgres.sql")}} {
		db, err := pgx.Connect(t.Context(), "postgres://tester:open-sesame@"+postgres+"/"+step[0])
		must(t, err)
		t.Cleanup(func() { db.Close(t.Context()) })
		_, err = db.Exec(t.Context(), step[1])
		must(t, err)
		p.db = db
	}

	var err error
	p.kafka, err = kgo.NewClient(kgo.SeedBrokers(broker), kgo.DefaultProduceTopic(name), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(t, err)
	t.Cleanup(p.kafka.Close)
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: 2, ReplicationFactor: 1}}
	eventually(t, "the broker of test/setup.sh start makes a topic", func() bool {
		response, err := request.RequestWith(t.Context(), p.kafka)
		return err == nil && response.Topics[0].ErrorCode == 0
	})
	return p
}

func (p *pipeline) read(name string) string {
	content, err := os.ReadFile(filepath.Join(p.folder, name))
	must(p.t, err)
	return string(content)
}

// bidUntil sends the bids up to a second, which it makes the watermark pass.
func (p *pipeline) bidUntil(second int) {
	var records []*kgo.Record
	for ; p.sent < 10*(second+3); p.sent++ {
		made := time.UnixMilli(int64(100 * p.sent)).UTC().Format("2006-01-02 15:04:05.000")
		bid := fmt.Appendf(nil, `{"auction": %d, "price": %d, "ts": %q}`, p.sent%3+1, p.sent*37%101, made)
		records = append(records, &kgo.Record{Partition: int32(p.sent % 2), Value: bid})
	}
	must(p.t, p.kafka.ProduceSync(p.t.Context(), records...).FirstErr())
}

// awaitTotals waits until the table holds just what PostgreSQL itself computes for
// the windows that end from one second to another.
func (p *pipeline) awaitTotals(first, last int) {
	p.t.Helper()
	const differences = `WITH wanted AS (
			SELECT title, timestamp 'epoch' + (n / 100 + 1) * interval '10 s', count(*), max(n * 37 % 101)
			FROM generate_series(10 * ($1::int - 10), 10 * $2::int - 1) AS n JOIN auctions ON id = n % 3 + 1 GROUP BY 1, 2)
		SELECT count(*) FROM ((TABLE wanted EXCEPT TABLE totals) UNION ALL (TABLE totals EXCEPT TABLE wanted)) AS rows`
	eventually(p.t, fmt.Sprint("the totals are those of the seconds ", first, " to ", last), func() bool {
		var count int
		must(p.t, p.db.QueryRow(p.t.Context(), differences, first, last).Scan(&count))
		return count == 0
	})
}

func (p *pipeline) forgetTotals() {
	_, err := p.db.Exec(p.t.Context(), "TRUNCATE totals")
	must(p.t, err)
}

// start runs runnel in the example's folder. Stop signals it, and returns what it has printed.
func (p *pipeline) start(args ...string) (stop func(os.Signal) string) {
	var printed bytes.Buffer
	command := exec.CommandContext(p.t.Context(), p.program, args...)
	command.Dir, command.Stdout, command.Stderr = p.folder, &printed, &printed
	command.Env = append(os.Environ(), "PGUSER=tester", "PGPASSWORD=open-sesame", "TZ=UTC")
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // which cancels a job on Flink too
	must(p.t, command.Start())
	return func(signal os.Signal) string {
		if signal != nil {
			must(p.t, command.Process.Signal(signal))
		}
		_ = command.Wait() // what it has printed tells more
		return printed.String()
	}
}

func (p *pipeline) expect(printed string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(printed, part) || strings.Contains(printed, "sesame") {
			p.t.Fatalf("want %q and no password in\n%s", part, printed)
		}
	}
}

// awaitCheckpoint waits for one that has begun after the call.
func (p *pipeline) awaitCheckpoint() {
	newest := func() (number int) {
		paths, _ := filepath.Glob(filepath.Join(p.folder, "state", "*", "run-*", "chk-*"))
		for _, path := range paths {
			n, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(path), "chk-"))
			number = max(number, n)
		}
		return number
	}
	before := newest()
	eventually(p.t, "the job has taken two checkpoints", func() bool { return newest() >= before+2 })
}

// TestThePipelineExample previews the job, runs it, kills it, resumes it, and moves it
// to Flink. It needs the servers of "test/setup.sh start" too.
func TestThePipelineExample(t *testing.T) {
	t.Parallel()
	p := newPipeline(t)
	p.bidUntil(20)
	const preview = "SELECT * FROM best_bids WHERE title = 'vase' LIMIT 1;"
	p.expect(p.start("run", "--init", "tables.sql", "--format", "csv", "-e", preview)(nil), "vase,1970-01-01 00:00:10.000,34,")

	stop := p.start("run", "job.sql", "--from", "state")
	p.awaitTotals(10, 20)
	p.awaitCheckpoint()
	stop(os.Kill)

	// A job that started afresh would write the first windows again, and one
	// without its state would miss the bids that the third already had.
	p.forgetTotals()
	p.bidUntil(40)
	stop = p.start("run", "job.sql", "--from", "state")
	p.awaitTotals(30, 40)
	p.expect(stop(os.Interrupt), "resumed from state", "6 rows written")

	p.forgetTotals()
	stop = p.start("run", "job.sql", "--from", "state-on-flink", "--cluster", jobManager(t))
	p.awaitTotals(10, 40)
	p.expect(stop(os.Interrupt), "on Flink", "cancelled")

	const export = "%%bg\nINSERT INTO totals SELECT * FROM best_bids;\n%cancel 1\n%export flink.sql"
	p.expect(p.start("run", "--init", "tables.sql", "-e", export)(nil), "exported")
	p.expect(p.read("flink.sql"), "INSERT INTO totals", "TUMBLE(", "FOR SYSTEM_TIME AS OF")

	stop = p.start("run", "feed.sql")
	p.expect(p.start("run", "--init", "tables.sql", "--format", "csv", "-e", "SELECT 'fed' FROM bids WHERE YEAR(ts) > 1970 LIMIT 1;")(nil), "\nfed")
	stop(os.Interrupt)
}
