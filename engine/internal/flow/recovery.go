package flow

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/insight"
)

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// claimKey returns the name of the job's folder of checkpoints. It stays the same
// when a query is edited, as it follows from the job's name and its sinks. Jobs
// that agree in those are numbered, and one that fails gives its number back.
func (e *Env) claimKey(j *Job) (key string, release func()) {
	e = e.Owner()
	about := []string{j.name, fmt.Sprint(e.Batch)}
	for _, root := range j.roots() {
		sink := root.Op.(*plan.Sink)
		about = append(about, sink.Table)
	}
	name := strings.Trim(notInNames.ReplaceAllString(j.name, "-"), "-")
	base := fmt.Sprintf("%s-%08x", cmp.Or(name[:min(len(name), 40)], "job"), crc32.ChecksumIEEE([]byte(strings.Join(about, "\x00"))))
	keys := &e.jobKeys
	key = base
	for n := 2; ; n++ {
		if _, taken := keys.LoadOrStore(key, true); !taken {
			return key, func() { keys.Delete(key) }
		}
		key = fmt.Sprint(base, "-", n)
	}
}

// recover finds where a job's checkpoints go, and what it starts from. It reports
// false if the job has finished before.
func (j *localRun) recover(settings config.Recovery, key string) (wanted bool, err error) {
	r := j.recovery
	if err := checkLocal(settings); err != nil {
		return false, err
	}
	var run *checkpoint.Run
	switch from := settings.From; {
	case from == "":
	case !checkpoint.IsSnapshot(from):
		if run, err = checkpoint.LastRun(from, key, settings.Retained); err != nil {
			return false, err
		}
		if r.Run = run; run != nil && run.Finished() {
			j.note("not run again, as it has finished before")
			run.Program = j.program()
			return false, run.CheckProgram()
		}
		if err := j.resume(run, from); err != nil {
			return false, err
		}
		if settings.Folder = cmp.Or(settings.Folder, from); run != nil && !isWithin(settings.Folder, from) {
			run.Close()
			r.Run, run = nil, nil
		}
	case j.streaming:
		if r.From, err = checkpoint.Open(from); err != nil {
			return false, err
		}
		r.HasRun, r.Identity = true, r.From.Identity
		j.note("restored from " + from)
	default:
		if err := j.checkNotSavedIn(from); err != nil {
			return false, err
		}
	}
	switch {
	case run != nil:
	case settings.Folder == "":
		run = checkpoint.TemporaryRun()
	default:
		if run, err = checkpoint.NewRun(settings.Folder, key, settings.Retained); err != nil {
			return false, err
		}
		if r.From != nil {
			// Until its first checkpoint, this is what the run would be resumed from.
			r.From, err = run.Adopt(r.From)
		}
	}
	r.Run, r.Identity, run.Program = run, cmp.Or(r.Identity, run.Identity), j.program()
	return true, err
}

// checkLocal refuses the paths that only a cluster can use.
func checkLocal(settings config.Recovery) error {
	for _, path := range []string{settings.From, settings.Folder, settings.SavepointFolder} {
		if flink.IsURI(path) {
			return mistake("give a local path, or run the job on a cluster", "a job that runs here cannot keep its state in %s", path)
		}
	}
	if settings.From != "" && isFlinkSnapshot(settings.From) {
		return mistake("%connect to a cluster, or start without it", "%s was saved by Flink, and only Flink can start from it", settings.From)
	}
	return nil
}

// program is a checksum of how the job is written, and of where it writes.
func (j *Job) program() string {
	sum := crc32.NewIEEE()
	here, _ := os.Getwd() // a project's folder may be moved
	plan.Walk(func(n *plan.Node) {
		fmt.Fprintln(sum, strings.Fields(n.Span.Text()))
		if sink, ok := n.Op.(*plan.Sink); ok {
			fmt.Fprintln(sum, strings.TrimPrefix(sink.Sink.Traits().Target, here))
		}
	}, j.roots()...)
	return fmt.Sprintf("%08x", sum.Sum32())
}

// checkNotSavedIn lets a batch job run ahead of the stream that a savepoint is
// of, but not in its place, as it would repeat that stream's output.
func (j *localRun) checkNotSavedIn(path string) error {
	saved, err := checkpoint.Open(path)
	if err != nil {
		return err
	}
	if saved.Job == j.name {
		return mistake("SET 'execution.runtime-mode' = 'streaming', or start without it", "%s is of this job, but a job in batch mode cannot start from a savepoint", path)
	}
	return nil
}

// resume starts the job from the newest checkpoint of a run, which may be nil.
func (j *localRun) resume(run *checkpoint.Run, folder string) (err error) {
	r := j.recovery
	var damaged []string
	if run != nil {
		if r.From, damaged, err = run.Newest(); err != nil {
			return err
		}
		r.HasRun, r.Identity = true, run.Identity
	}
	for _, fault := range damaged {
		j.note(fault)
	}
	if r.From == nil {
		j.note("started afresh, as " + folder + " has no checkpoint of this job")
		return nil
	}
	r.Identity = r.From.Identity
	j.note(insight.ResumedFrom + r.From.Path)
	return nil
}

func isWithin(folder, path string) bool {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func (j *localRun) newRecovery(settings config.Recovery) *local.Recovery {
	r := &local.Recovery{
		MinPause: settings.MinPause, Timeout: settings.Timeout, AtLeastOnce: settings.AtLeastOnce, IgnoreUnclaimed: settings.IgnoreUnclaimed,
		Completed: func(taken *checkpoint.Snapshot, took time.Duration) {
			j.mu.Lock()
			defer j.mu.Unlock()
			j.latest = taken
			last := Checkpoint{Number: j.lastCheckpoint().Number + 1, Path: taken.Path, Taken: taken.Taken, Took: took, Bytes: taken.Bytes()}
			j.recentCheckpoints = appendRecent(j.recentCheckpoints, last)
		},
	}
	if j.streaming {
		r.Interval, r.SuspendAfter = settings.Interval, settings.Drill
	}
	return r
}
