package flow

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/flink"
)

// trail is a file beside a job's checkpoints that tells of its last start, as a
// cluster forgets its jobs. A nil trail keeps nothing.
type trail struct {
	folder string
	marked
	ID      string `json:"id"`
	Program string `json:"program"`
	Shape   *shape `json:"shape"`
	// From is what the job started from, or the savepoint with which it Stopped.
	From     string `json:"from"`
	Finished bool   `json:"finished"`
	Stopped  bool   `json:"stopped"`
}

const trailName = "last-job.json"

// markedVersion is that of the files that runnel keeps among Flink's: trails and shapes.
const markedVersion = 1

type marked struct {
	Version int `json:"version"`
}

// readMarked reads such a file, and reports whether it is there.
func readMarked(path string, into any) (found bool, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var mark marked
	if err = json.Unmarshal(content, &mark); mark.Version > markedVersion {
		return false, checkpoint.Newer(path)
	}
	if err != nil || json.Unmarshal(content, into) != nil {
		return false, mistake("start from one of the checkpoints beside it", "%s is damaged", path)
	}
	return true, nil
}

func readTrail(folder string) (*trail, error) {
	t, path := &trail{folder: folder}, filepath.Join(folder, trailName)
	found, err := readMarked(path, t)
	if found && !flink.IsID(t.ID) {
		return nil, mistake("start from one of the checkpoints beside it", "%s is damaged", path)
	}
	return t, err
}

// begin is called before the job is sent, so that it is found whatever happens then.
func (t *trail) begin(id string) error {
	if t == nil {
		return nil
	}
	t.ID = id
	return t.write()
}

func (t *trail) finish(savepoint string) error {
	if t == nil {
		return nil
	}
	t.From, t.Finished, t.Stopped = savepoint, savepoint == "", savepoint != ""
	return t.write()
}

func (t *trail) write() error {
	t.Version = markedVersion
	content, _ := json.Marshal(t) // it holds only text
	path := filepath.Join(t.folder, trailName)
	err := os.MkdirAll(t.folder, 0o777)
	if err == nil {
		err = os.WriteFile(path+".new", content, 0o666)
	}
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		return fmt.Errorf("cannot note the job beside its checkpoints: %w", err)
	}
	return nil
}
