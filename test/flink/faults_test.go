package flink

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/repl"
)

const (
	fakeTables = `CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen');
		CREATE TABLE hole (n INT) WITH ('connector' = 'blackhole');` + "\n"
	fakeInsert = fakeTables + "INSERT INTO hole SELECT n FROM numbers;"
	fakeSelect = fakeTables + "SELECT n FROM numbers;"
	allRows    = "n\n1\n2\n3\n"
	impatient  = "runnel.cluster.timeout=1 s"
	jobID      = `([0-9a-f]{32})`
)

func TestAnUnfitServerIsNamed(t *testing.T) {
	f := newFakeCluster(t, "FINISHED")
	gone, other := httptest.NewServer(nil), httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	defer other.Close()
	runScript(t, fakeInsert, viaJobManager(gone.URL)).expect(repl.Failed, "job:3:1: cannot reach the JobManager at "+gone.URL, "check that it runs")
	runScript(t, fakeSelect, viaGateway(gone.URL)).expect(repl.Failed, "cannot reach the SQL gateway at "+gone.URL)
	runScript(t, "%connect "+gone.URL).expect(repl.Failed, "job:1:10: cannot reach the server")
	runScript(t, "%connect "+other.URL).expect(repl.Failed, "does not answer as Flink does")
	runScript(t, "%connect http://me:sesame@127.0.0.1:1").expect(repl.Failed, "this is not the URL of a server")
	runScript(t, fakeInsert, viaJobManager(f.gateway)).expect(repl.Failed, "is a SQL gateway, not a JobManager")
	runScript(t, fakeSelect, viaGateway(f.jobManager)).expect(repl.Failed, "is a JobManager, not a SQL gateway")
	runScript(t, fakeInsert, viaJobManager(strings.Replace(f.jobManager, "http", "https", 1))).expect(repl.Failed, "does not speak TLS")
	runScript(t, "e := stream.NewRemoteEnvironment(\"\")\ne.FromElements(1).Print()\ne.Execute(\"x\")").expect(repl.Failed, "the JobManager's URL is empty")
	f.expectJobs(t, 0)
}

func TestConnectTellsWhereThingsRun(t *testing.T) {
	f := newFakeCluster(t, "FINISHED")
	runScript(t, "%connect").expect(0, "jobs run locally")
	runScript(t, "%connect "+f.jobManager+"\nSELECT 7 AS n;").expect(0, "2 TaskManagers, 3 of 4 slots free", "n\n7\n", "ran locally: only a SQL gateway")
	runScript(t, "%connect "+f.gateway+"\nenv.FromElements(1)").expect(0, "SQL gateway "+f.gateway, "ran locally, as previews of Go values do")
	runScript(t, "SUMMARIZE SELECT 7 AS n;", viaGateway(f.gateway)).expect(0, "ran locally, as Flink has no SUMMARIZE")
	runScript(t, "SHOW TABLES;\n%connect local\nSELECT 7;", viaGateway(f.gateway)).expect(0, "jobs run locally")
	runScript(t, "env.FromElements(1).Print()\nenv.Execute(\"x\")", viaGateway(f.gateway)).expect(repl.Failed, "needs the cluster's JobManager")
	runScript(t, "e := stream.NewLocalEnvironment(1)\ne.FromElements(5).Print()\ne.Execute(\"x\")", viaJobManager(f.jobManager)).expect(0, "5\n")
	f.expectJobs(t, 0)

	runScript(t, "RESET;\n"+fakeSelect, viaGateway(f.gateway)).expect(0, allRows, "on Flink at "+f.gateway)
	runScript(t, "own := table.NewEnvironment(stream.NewEnvironment())\nown.SQLQuery(\"SELECT 7\")", viaGateway(f.gateway)).expect(0, "on Flink at "+f.gateway)
	f.expectJobs(t, 2)
}

func TestAJobIsNeverSubmittedTwice(t *testing.T) {
	for name, how := range map[string]cut{"request lost": cutRequest, "answer lost": cutAnswer} {
		for _, request := range []string{"/run", "/upload", "/exceptions"} {
			t.Run(name+" at the JobManager's "+request[1:], func(t *testing.T) {
				f := newFakeCluster(t, "FINISHED")
				runScript(t, fakeInsert, viaJobManager(cutting(t, f.jobManager, how, 1, request))).expect(0, "finished")
				f.expectJobs(t, 1)
			})
		}
		for _, request := range []string{"INSERT INTO", "CREATE", "/sessions", "/result/0", "DESCRIBE"} {
			t.Run(name+" at the gateway's "+request, func(t *testing.T) {
				f := newFakeCluster(t, "FINISHED")
				runScript(t, fakeInsert, viaGateway(cutting(t, f.gateway, how, 1, request))).expect(0, "finished")
				f.expectJobs(t, 1)
			})
		}
	}
	t.Run("refused, but started", func(t *testing.T) {
		f := newFakeCluster(t, "FINISHED")
		f.change(func() { f.refusesRuns = true })
		runScript(t, fakeInsert, viaJobManager(f.jobManager)).expect(0, "finished")
		f.expectJobs(t, 1)
	})
	t.Run("a query's answer lost", func(t *testing.T) {
		f := newFakeCluster(t, "RUNNING")
		runScript(t, fakeSelect, viaGateway(cutting(t, f.gateway, cutAnswer, 1, "SELECT"))).expect(repl.Failed, "cannot reach the SQL gateway")
		id := f.expectJobs(t, 1)["$internal.pipeline.job-id"]
		if f.change(func() { id = f.states[id] }); id != "CANCELED" {
			t.Errorf("the query's job is %s", id)
		}
	})
}

// goingDown stops answering with the first request whose path ends so, which the server still gets.
func goingDown(t testing.TB, target, last string) string {
	down := false
	return startProxy(t, target, func(r *http.Request, _ string) cut {
		if down {
			return cutRequest
		} else if down = strings.HasSuffix(r.URL.Path, last); down {
			return cutAnswer
		}
		return noCut
	})
}

func TestAServerThatStaysAwayIsGivenUp(t *testing.T) {
	t.Parallel()
	f := newFakeCluster(t, "RUNNING")
	runScript(t, fakeInsert, viaJobManager(goingDown(t, f.jobManager, "/run")), impatient).expect(repl.Failed, "it is unknown whether job", "before you run it again")
	f.expectJobs(t, 1)
	runScript(t, fakeInsert, viaJobManager(goingDown(t, f.jobManager, "/exceptions")), impatient).expect(repl.Failed, "may still run, but contact was lost", "%watch")
	f.expectJobs(t, 2)
	runScript(t, fakeSelect, viaGateway(goingDown(t, f.gateway, "/result/2")), impatient).expect(repl.Failed, "the rows broke off")
	f.expectJobs(t, 3)
}

func TestALostPageLosesNoRows(t *testing.T) {
	f := newFakeCluster(t, "FINISHED")
	if got := runScript(t, fakeSelect, viaGateway(cutting(t, f.gateway, cutAnswer, 2, "/result/1"))).expect(0).rows; got != allRows {
		t.Errorf("got %q", got)
	}
}

func TestAnExpiredSession(t *testing.T) {
	for before, want := range map[string]string{"CREATE": allRows, "SELECT": allRows, "INSERT": "finished", "DESCRIBE": "finished", "/result/2": "has lost the query's session"} {
		f, expired := newFakeCluster(t, "FINISHED"), false
		gateway := startProxy(t, f.gateway, func(r *http.Request, body string) cut {
			if !expired && strings.Contains(r.URL.Path+body, before) {
				expired = true
				f.forgetSessions()
			}
			return noCut
		})
		switch want {
		case allRows:
			runScript(t, fakeSelect, viaGateway(gateway)).expect(0, want)
		case "finished":
			runScript(t, fakeInsert, viaGateway(gateway)).expect(0, want)
		default:
			runScript(t, fakeSelect, viaGateway(gateway)).expect(repl.Failed, want, "run the query again")
		}
		f.expectJobs(t, 1)
	}
}

func TestAPausedQueryKeepsItsSessionAlive(t *testing.T) {
	t.Parallel()
	f := newFakeCluster(t, "RUNNING")
	tables := table.NewEnvironment(stream.NewEnvironment())
	must(t, tables.Config().Set("runnel.cluster.gateway", f.gateway))
	cursor, err := engine.Preview(t.Context(), tables.SQLQuery("SELECT 1"), engine.PreviewOptions{})
	must(t, err)
	eventually(t, "a heartbeat comes", func() (came bool) {
		f.change(func() { came = f.heartbeats > 0 })
		return came
	})
	cursor.Close()
	f.change(func() {
		if slices.Contains(slices.Collect(maps.Values(f.sessions)), true) || slices.Contains(slices.Collect(maps.Values(f.states)), "RUNNING") {
			t.Errorf("left behind: %v, %v", f.sessions, f.states)
		}
	})
}

func TestAFailureShowsItsRootCause(t *testing.T) {
	f := newFakeCluster(t, "FAILED")
	runScript(t, fakeInsert, viaJobManager(f.jobManager)).expect(repl.Failed, "job:3:1: the job failed on Flink: the disk is full\n")
}

func TestAJobOutlivesItsSessionButNotAnInterrupt(t *testing.T) {
	f := newFakeCluster(t, "RUNNING")
	cluster := viaJobManager(f.jobManager)
	id := runScript(t, fakeTables+"%%bg\nINSERT INTO hole SELECT n FROM numbers;\n%reset", cluster).expect(0, "keeps running on Flink").find(`%watch ` + jobID)
	runScript(t, "%jobs", cluster).expect(0, id, "running")
	runScript(t, "%cancel "+id, cluster).expect(0, "job 1: cancelled")
	runScript(t, "%jobs", cluster).expect(0, "no job has run yet")
	runScript(t, "%watch "+id, cluster).expect(0, "job 1 cancelled")
	runScript(t, "%watch "+strings.Repeat("0", 32), cluster).expect(repl.Failed, "the cluster has no job")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	midway := startProxy(t, f.jobManager, func(r *http.Request, _ string) cut {
		if strings.HasSuffix(r.URL.Path, "/run") {
			interrupt()
		}
		return noCut
	})
	runScriptUntil(ctx, t, fakeInsert, viaJobManager(midway)).expect(repl.Interrupted)
	f.expectJobs(t, 2)
	runScript(t, "%jobs", cluster).expect(0, "no job has run yet")
}

func TestResumingFromAFolder(t *testing.T) {
	f, folder := newFakeCluster(t, "RUNNING"), t.TempDir()
	settings := []string{viaJobManager(f.jobManager), "execution.state-recovery.path=" + folder, "execution.checkpointing.interval=1 s"}
	const leave = fakeTables + "%%bg\nINSERT INTO hole SELECT n FROM numbers;\n%watch 0"
	id := runScript(t, leave, settings...).expect(repl.Failed, "keeps running").find(jobID)
	runScript(t, leave, settings...).expect(repl.Failed, "running on Flink as "+id)
	own := strings.TrimPrefix(f.expectJobs(t, 1)["execution.checkpointing.dir"], "file://")

	for _, name := range []string{"chk-9/_metadata", "chk-10/_metadata", "chk-11/unfinished"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(own, id, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(own, id, name), nil, 0o600))
	}
	newest := filepath.Join(own, id, "chk-10")
	runScript(t, fakeInsert, "execution.state-recovery.path="+newest).expect(repl.Failed, "only Flink can start from it")
	f.change(func() { f.states[id], f.outcome = "FAILED", "FAILED" })
	runScript(t, fakeInsert, settings...).expect(repl.Failed, "the disk is full")
	f.change(func() { f.outcome = "FINISHED" })
	runScript(t, fakeInsert, settings...).expect(0, "resumed from "+newest) // though the job between took no checkpoint
	runScript(t, fakeInsert, settings...).expect(0, "not run again, as it has finished before")
	if from := f.expectJobs(t, 3)["execution.state-recovery.path"]; from != "file://"+newest {
		t.Errorf("Flink was told %q", from)
	}
	runScript(t, fakeInsert, settings[0], "execution.state-recovery.path="+folder+"/savepoint-1").expect(repl.Failed, "there is no savepoint")
}

func TestSettingsReachFlinkInItsWords(t *testing.T) {
	f := newFakeCluster(t, "FINISHED")
	runScript(t, fakeInsert, viaJobManager(f.jobManager), "state.backend.type=pebble", "execution.checkpointing.interval=2 s", "parallelism.default=3",
		"execution.checkpointing.dir=s3://bucket/state", "runnel.cluster.properties=only.flink:yes", "runnel.cluster.authorization=sesame").expect(0)
	got := f.expectJobs(t, 1)
	for key, want := range map[string]string{
		"state.backend.type": "rocksdb", "execution.checkpointing.interval": "2 s", "parallelism.default": "3", "only.flink": "yes",
		"restart-strategy.type": "exponential-delay", "pipeline.name": "insert into hole", "execution.checkpointing.dir": "s3://bucket/state/insert-into-hole-",
	} {
		if !strings.HasPrefix(got[key], want) {
			t.Errorf("%s is %q, want %q", key, got[key], want)
		}
	}
	if all := fmt.Sprint(got); strings.Contains(all, "runnel.") {
		t.Errorf("runnel's own settings were sent: %s", all)
	}
	runScript(t, fakeInsert, "execution.checkpointing.dir=s3://bucket/state").expect(repl.Failed, "a job that runs here cannot keep its state in s3://")
}

func TestTheAuthorizationIsNeverShown(t *testing.T) {
	const set = "SET 'runnel.cluster.authorization' = 'Bearer open-sesame';\n"
	runScript(t, set+"SET;\nenv.Config().Get(\"runnel.cluster.authorization\")").expect(0, "runnel.cluster.authorization,******")
	runScript(t, "SET 'runnel.cluster.authorization' = 'open\nsesame';").expect(repl.Failed, "must be one line")
	runScript(t, "SET 'runnel.cluster.jobmanager' = 'me:open-sesame@127.0.0.1';", "runnel.cluster.jobmanager=me:open-sesame@127.0.0.1").expect(repl.WrongUsage, "with no user")
}

func TestAGoFunctionThatCannotTravelIsRefused(t *testing.T) {
	f := newFakeCluster(t, "FINISHED")
	const call = "\nSELECT f(1);"
	runScript(t, "c := make(chan int)\ntenv.RegisterFunction(\"f\", func(n int) int { return n + len(c) })"+call, viaGateway(f.gateway)).expect(repl.Failed, "job:2:", "chan")
	runScript(t, "calls := 0\ntenv.RegisterFunction(\"f\", func(n int) int { calls++; return n })"+call, viaGateway(f.gateway)).expect(repl.Failed, "job:2:28: this function may change the variable calls")
	f.expectJobs(t, 0)
}

// The cluster's name is never looked up: the fake is the proxy, which Go reads once in a process.
func TestAClusterElsewhereMustSeeTheFiles(t *testing.T) {
	const elsewhere = "FAKE_CLUSTER_IS_THE_PROXY"
	if os.Getenv(elsewhere) == "" {
		again := exec.Command(os.Args[0], "-test.run", t.Name())
		again.Env = []string{elsewhere + "=yes", "HTTP_PROXY=" + newFakeCluster(t, "FINISHED").jobManager}
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	t.Chdir(t.TempDir())
	path, _ := filepath.Abs("out")
	runScript(t, "CREATE TABLE o (n INT) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv'); INSERT INTO o VALUES (1);", viaJobManager("http://flink.invalid")).
		expect(0, "warning: files do not travel: the cluster's machines must see "+path+" too")
}
