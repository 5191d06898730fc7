package flow

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/userpath"
)

// isSnapshot tells one savepoint or checkpoint, of runnel or of Flink, from a folder for all jobs.
func isSnapshot(path string) bool {
	return path != "" && (flink.IsURI(path) || checkpoint.IsSnapshot(path) || isFlinkSnapshot(path) || newestCheckpoint(path) != "")
}

func isFlinkSnapshot(path string) bool {
	_, err := os.Stat(filepath.Join(userpath.Expand(path), "_metadata"))
	return err == nil || filepath.Base(path) == "_metadata"
}

// newestCheckpoint returns the last complete one in the folder of a job of Flink, or "".
func newestCheckpoint(folder string) (newest string) {
	entries, _ := os.ReadDir(folder) // a job that took none has no folder
	highest := -1
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if n, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), "chk-")); err == nil && n > highest && isFlinkSnapshot(path) {
			newest, highest = path, n
		}
	}
	return newest
}

// recover adds to Flink's settings where checkpoints go, and what the job starts from.
// It reports false if the job has finished before, or still runs; then it sets the id.
func (j *remoteRun) recover(settings config.Recovery, key string, into map[string]string) (wanted bool, err error) {
	key += "-flink" // a local run of the job has other checkpoints
	from, folder := userpath.Expand(settings.From), settings.Folder
	switch {
	case from == "":
	case !isSnapshot(from):
		folder = cmp.Or(folder, from)
		if filepath.Base(from) != key {
			from = filepath.Join(from, key)
		}
		if from, wanted, err = j.resume(from); !wanted || err != nil {
			return false, err
		}
	case !j.streaming:
		// It may run ahead of the stream that the savepoint is of, but not in its place.
		if saved, err := shapeOf(cmp.Or(newestCheckpoint(from), from)); err != nil {
			return false, err
		} else if saved == nil || saved.Name == j.name {
			return false, mistake("SET 'execution.runtime-mode' = 'streaming', or start without it",
				"a job in batch mode cannot start from a savepoint, and would repeat the output of the job that saved %s", from)
		}
		from = ""
		j.note("started afresh, as a job in batch mode cannot start from a savepoint")
	default:
		if from, err = j.checkSnapshot(cmp.Or(newestCheckpoint(from), from)); err != nil {
			return false, err
		}
		j.note("restored from " + from)
		saved, err := shapeOf(from)
		if err == nil {
			err = j.checkShape(saved, from)
		}
		if err != nil {
			return false, err
		}
	}
	if from != "" {
		into[config.RecoveryPathKey] = flink.URI(from)
	}
	if folder != "" {
		if filepath.Base(folder) != key {
			folder = strings.TrimSuffix(folder, "/") + "/" + key
		}
		into[config.CheckpointFolderKey] = flink.URI(folder)
		into["execution.checkpointing.externalized-checkpoint-retention"] = "RETAIN_ON_CANCELLATION"
		if !flink.IsURI(folder) {
			j.trail = &trail{folder: userpath.Expand(into[config.CheckpointFolderKey]), From: userpath.Expand(flink.URI(from)), Program: j.program(), Shape: j.shape()}
		}
	}
	for _, path := range []string{from, folder} {
		if path != "" && !flink.IsURI(path) {
			j.shipment.paths = append(j.shipment.paths, userpath.Expand(flink.URI(path)))
		}
	}
	return true, nil
}

// checkSnapshot refuses early what Flink would not find, or not understand.
func (j *remoteRun) checkSnapshot(path string) (string, error) {
	_, missing := os.Stat(path)
	switch {
	case flink.IsURI(path) || isFlinkSnapshot(path) || missing != nil && !flink.IsLoopback(j.cluster.URL()):
		return path, nil
	case missing != nil:
		return "", mistake("check the path", "there is no savepoint %s", path)
	default:
		return "", mistake("Flink cannot read the state of a local job; start without it, or run the job locally", "%s is not a savepoint of Flink", path)
	}
}

// resume returns what the job whose trail is in a folder goes on from, if anything.
func (j *remoteRun) resume(folder string) (from string, wanted bool, err error) {
	last, err := readTrail(folder)
	if err != nil {
		return "", false, err
	}
	if last.ID != "" && !last.Finished && !last.Stopped {
		status, err := j.cluster.Look(j.ctx, last.ID)
		switch {
		case errors.Is(err, flink.ErrNoJob):
		case err != nil:
			return "", false, err
		case !status.Ended():
			if last.Program != j.program() {
				return "", false, mistake("stop it first: %savepoint stop "+last.ID, "an earlier form of this job still runs")
			}
			j.id, j.trail = last.ID, last
			j.note("not started again, as it still runs")
			return "", false, nil
		case status.State == flink.Finished:
			if err := j.cluster.Detail(j.ctx, &status); err != nil {
				return "", false, err
			}
			if err := last.finish(status.StoppedWith); err != nil {
				return "", false, err
			}
		}
	}
	if last.Finished && last.Program != j.program() {
		return "", false, mistake("remove that folder to run it", "%s is of another form of this job, which has finished", folder)
	} else if last.Finished {
		j.note("not run again, as it has finished before")
		return "", false, nil
	}
	if from = last.From; last.ID != "" && !last.Stopped {
		from = cmp.Or(newestCheckpoint(filepath.Join(folder, last.ID)), from)
	}
	if from == "" {
		j.note("started afresh, as " + filepath.Dir(folder) + " has no checkpoint of this job on Flink")
		return "", true, nil
	}
	j.note(insight.ResumedFrom + from)
	return from, true, j.checkShape(last.Shape, from)
}
