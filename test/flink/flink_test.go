//go:build integration

package flink

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
)

func serverURL(offset int) string {
	port, _ := strconv.Atoi(os.Getenv("RUNNEL_FLINK_PORT"))
	return fmt.Sprint("http://127.0.0.1:", cmp.Or(port, 18081)+offset)
}

// getJSON reports whether a server answered.
func getJSON(url string, into any) bool {
	response, err := http.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.NewDecoder(response.Body).Decode(into) == nil
}

// jobManager returns the JobManager's URL, once it has both TaskManagers.
func jobManager(t testing.TB) string {
	t.Helper()
	eventually(t, "the cluster of test/setup.sh start-flink has two TaskManagers", func() bool {
		var overview struct{ TaskManagers int }
		return getJSON(serverURL(0)+"/overview", &overview) && overview.TaskManagers == 2
	})
	return serverURL(0)
}

// gateway returns the SQL gateway's URL, once it and the cluster answer.
func gateway(t testing.TB) string {
	t.Helper()
	jobManager(t)
	eventually(t, "the gateway answers", func() bool { return getJSON(serverURL(1)+"/v1/info", new(any)) })
	return serverURL(1)
}

// projectFolder is found before any test changes the working directory.
var projectFolder, _ = filepath.Abs("../..")

func setup(t testing.TB, args ...string) {
	t.Helper()
	if out, err := exec.Command(filepath.Join(projectFolder, "test/setup.sh"), args...).CombinedOutput(); err != nil {
		t.Fatalf("test/setup.sh %v: %v\n%s", args, err, out)
	}
}

// kill kills taskmanager1, taskmanager2 or gateway. It is launched again by the
// function that is returned, or else when the test ends.
func kill(t testing.TB, process string) (relaunch func()) {
	t.Helper()
	setup(t, "kill-flink", process)
	relaunch = sync.OnceFunc(func() { setup(t, "launch-flink", process) })
	t.Cleanup(relaunch)
	return relaunch
}

// clusterJob is a job as the JobManager lists it.
type clusterJob struct {
	ID          string `json:"jid"`
	Name, State string
}

// jobsNamed asks the JobManager itself.
func jobsNamed(t testing.TB, name string) (jobs []clusterJob) {
	t.Helper()
	var overview struct{ Jobs []clusterJob }
	eventually(t, "the JobManager lists its jobs", func() bool { return getJSON(serverURL(0)+"/jobs/overview", &overview) })
	for _, job := range overview.Jobs {
		if job.Name == name {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// busyTaskManager returns one on which a subtask of the named job runs.
func busyTaskManager(t testing.TB, name string) (process string) {
	t.Helper()
	return busyTaskManagers(t, name)[0]
}

// busyTaskManagers returns that of each running subtask.
func busyTaskManagers(t testing.TB, name string) (processes []string) {
	t.Helper()
	eventually(t, "a subtask of "+name+" runs", func() bool {
		for _, job := range jobsNamed(t, name) {
			var details struct{ Vertices []struct{ ID string } }
			getJSON(serverURL(0)+"/jobs/"+job.ID, &details)
			for _, vertex := range details.Vertices {
				var task struct {
					Subtasks []struct {
						Status string
						On     string `json:"taskmanager-id"`
					}
				}
				getJSON(serverURL(0)+"/jobs/"+job.ID+"/vertices/"+vertex.ID, &task)
				for _, subtask := range task.Subtasks {
					if subtask.Status == "RUNNING" {
						processes = append(processes, subtask.On)
					}
				}
			}
		}
		return processes != nil
	})
	return processes
}

func TestServersAreFlink2(t *testing.T) {
	var cluster struct {
		Version string `json:"flink-version"`
	}
	var info struct{ Version string }
	getJSON(jobManager(t)+"/overview", &cluster)
	getJSON(gateway(t)+"/v1/info", &info)
	if cluster.Version != "2.2.0" || info.Version != "2.2.0" {
		t.Errorf("the JobManager is %q and the gateway %q", cluster.Version, info.Version)
	}
}
