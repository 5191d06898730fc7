package filesystem

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/internal/diag"
)

const partPrefix = "part-"

func encoderOf(output format.Output) func() format.Encoder {
	return func() format.Encoder { return format.NewEncoder(output) }
}

// sink writes a folder of part files. They are hidden until the job commits.
type sink struct {
	location
	newEncoder func() format.Encoder
	extension  string
	partitions partitioning
	// updating is set if the files hold changes.
	updating bool
	// ownsFolder makes every job replace the part files, and refuses a folder
	// that holds anything else.
	ownsFolder bool
}

func (s *sink) Traits() connector.SinkTraits {
	target, err := filepath.Abs(s.path)
	if err != nil {
		target = s.path
	}
	return connector.SinkTraits{Target: target, Replaces: s.ownsFolder, TakesUpdates: s.updating, CanOverwrite: true}
}

func (s *sink) Begin(w connector.Write) (connector.Transaction, error) {
	if err := s.checkFolder(); err != nil {
		return nil, err
	}
	// The time comes first, so that a folder is read in the order it was written.
	job := cmp.Or(w.Identity, fmt.Sprintf("%016x%08x", time.Now().UnixNano(), rand.Uint32()))
	t := &transaction{sink: s, job: job, overwrite: w.Overwrite || s.ownsFolder, spelt: map[string]bool{}}
	if err := t.makeFolder(filepath.Clean(s.path)); err != nil {
		return nil, errors.Join(s.failure("create", s.path, err), t.Abort())
	}
	return t, nil
}

func (s *sink) checkFolder() error {
	info, err := os.Stat(s.path)
	switch {
	case s.path == stdinPath():
		return diag.Errorf(s.site, diag.Invalid, "cannot write to standard input").Hintf("name a folder")
	case err != nil && strings.ContainsAny(s.path, "*?"):
		return diag.Errorf(s.site, diag.Invalid, "cannot write to the glob %s", s.path).Hintf("name a folder")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return s.failure("write to", s.path, err)
	case !info.IsDir():
		return diag.Errorf(s.site, diag.IO, "%s is a file, but rows are written into a folder of part files", s.path).
			Hintf("name a folder, or a path that does not exist yet")
	case !s.ownsFolder:
		return nil
	}
	entries, err := os.ReadDir(s.path)
	if err != nil {
		return s.failure("read", s.path, err)
	}
	for _, entry := range entries {
		if !isHidden(entry.Name()) && !isPart(entry) {
			return diag.Errorf(s.site, diag.IO, "the folder %s holds %s, which no earlier run wrote", s.path, entry.Name()).
				Hintf("name a new or empty folder")
		}
	}
	return nil
}

// jobLength is the length of the part of a file's name that tells jobs apart.
const jobLength = 24

// isPart reports whether a sink wrote the entry.
func isPart(entry fs.DirEntry) bool {
	rest, ok := strings.CutPrefix(entry.Name(), partPrefix)
	job, _, _ := strings.Cut(rest, "-")
	return ok && entry.Type().IsRegular() && len(job) == jobLength && strings.Trim(job, "0123456789abcdef") == ""
}

type transaction struct {
	*sink
	job       string
	overwrite bool

	mu sync.Mutex
	// created lists the folders that the job made, outermost first.
	created []string
	parts   []*part
	// spelt holds the paths that are known to exist in exactly that spelling.
	spelt map[string]bool
	// numbered is set once a subtask may have several files in a folder. They are
	// numbered by the time, in microseconds, of which lastNumber is the last.
	numbered   bool
	lastNumber int64
}

func (t *transaction) makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	err := os.Mkdir(path, 0o777)
	if err == nil {
		t.created, t.spelt[path] = append(t.created, path), true
	} else if errors.Is(err, fs.ErrExist) {
		return nil // another job was quicker
	}
	return err
}

// checkSpelling refuses a partition's folder that the disk takes for another's, as those of
// macOS and Windows do if only letter case differs. Its rows would be read with that value.
func (t *transaction) checkSpelling(folder string) error {
	for root := filepath.Clean(t.path); folder != root; folder = filepath.Dir(folder) {
		if t.spelt[folder] {
			continue
		}
		entries, err := os.ReadDir(filepath.Dir(folder))
		if err != nil {
			return t.failure("read", filepath.Dir(folder), err)
		}
		for _, entry := range entries {
			t.spelt[filepath.Join(filepath.Dir(folder), entry.Name())] = true
		}
		if !t.spelt[folder] {
			return diag.Errorf(t.site, diag.Data, "this disk cannot tell the partition %s from another whose letter case differs", folder).
				Hintf("partition by LOWER of the column, or write to a disk that tells case apart")
		}
	}
	return nil
}

func (t *transaction) Writer(subtask int) (connector.Writer, error) {
	if t.partitions.keys != nil {
		return &partitionWriter{transaction: t, subtask: subtask, shares: map[string]*share{}}, nil
	}
	return t.newPart(filepath.Clean(t.path), subtask)
}

func (t *transaction) newPart(folder string, subtask int) (*part, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.makeFolder(folder); err != nil {
		return nil, t.failure("create", folder, err)
	}
	if err := t.checkSpelling(folder); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%s%s-%04d%s", partPrefix, t.job, subtask, t.extension)
	if t.numbered {
		t.lastNumber = max(t.lastNumber+1, time.Now().UnixMicro())
		name = fmt.Sprintf("%s%s-%04d_%013x%s", partPrefix, t.job, subtask, t.lastNumber, t.extension)
	}
	final := filepath.Join(folder, name)
	p := &part{sink: t.sink, subtask: subtask, replaces: t.overwrite, final: final, hidden: hiddenPath(final)}
	t.parts = append(t.parts, p)
	return p, nil
}

// Commit shows the new files before it removes the old, so a crash loses no rows.
func (t *transaction) Commit() error {
	old, err := t.replacedIn(t.overwritten())
	for i := 0; err == nil && i < len(t.parts); i++ {
		err = t.parts[i].publish()
	}
	if err != nil {
		return errors.Join(err, t.Abort())
	}
	t.parts, t.created = nil, nil
	return t.remove(old)
}

func (t *transaction) replacedIn(folders []string) (old []string, _ error) {
	for _, folder := range folders {
		paths, err := t.replaced(folder)
		if err != nil {
			return nil, err
		}
		old = append(old, paths...)
	}
	return old, nil
}

func (t *transaction) remove(old []string) error {
	for _, path := range old {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return t.failure("remove the old file", path, err)
		}
	}
	return nil
}

// overwritten lists the folders whose data goes: of a partitioned table, as in
// Flink, only those that the job wrote to.
func (t *transaction) overwritten() []string {
	switch {
	case !t.overwrite:
		return nil
	case t.partitions.keys == nil:
		return []string{t.path}
	}
	folders := make([]string, len(t.parts))
	for i, p := range t.parts {
		folders[i] = filepath.Dir(p.final)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// replaced lists the old data: whatever a reader of the folder would see.
func (t *transaction) replaced(folder string) ([]string, error) {
	var paths []string
	root := filepath.Clean(folder) + string(filepath.Separator) // the separator follows a link
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return t.failure("read", path, err)
		case path == root || strings.HasPrefix(entry.Name(), partPrefix+t.job):
		case entry.IsDir() && (t.ownsFolder || isHidden(entry.Name())):
			return filepath.SkipDir
		case !entry.IsDir() && !isHidden(entry.Name()) && (!t.ownsFolder || isPart(entry)):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

func (t *transaction) Abort() error {
	var err error
	for _, p := range t.parts {
		err = errors.Join(err, p.discard())
	}
	for _, folder := range slices.Backward(t.created) {
		_ = os.Remove(folder) // it stays if another job has put files there
	}
	t.parts, t.created = nil, nil
	return err
}
