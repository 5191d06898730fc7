package checkpoint

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/disk"
	"github.com/runnel/runnel/internal/diag"
)

const (
	runPrefix = "run-"
	// An empty file output-N says that checkpoint N has begun to make output visible.
	outputPrefix = "output-"
	finishedName = "finished"
	lockName     = "in-use"
	// The file formatName gives the version of the folder's layout.
	formatName, formatLine = "format", "runnel checkpoints %d\n"
)

// Run is the checkpoints of a job from one fresh start on, however often it is
// resumed. They are in FOLDER/JOB/run-IDENTITY. Its methods are for one goroutine.
type Run struct {
	// Identity sorts by the time of the start.
	Identity string
	// Program tells the job from others that have its name and sinks.
	Program string
	// path is empty until a temporary run has its first checkpoint.
	path      string
	temporary bool
	scratch   disk.Scratch
	lock      io.Closer // or nil
	retained  int
	last      int64
}

func newIdentity() string { return fmt.Sprintf("%016x%08x", time.Now().UnixNano(), rand.Uint32()) }

// TemporaryRun returns a run whose checkpoints last only until Close.
func TemporaryRun() *Run { return &Run{Identity: newIdentity(), temporary: true, retained: 1} }

// NewRun starts a run of a job, and removes those of its earlier ones that finished.
func NewRun(folder, job string, retained int) (*Run, error) {
	r, home := &Run{Identity: newIdentity(), retained: retained}, filepath.Join(folder, job)
	earlier := entries(home, runPrefix)
	if n := len(earlier); n > 0 && earlier[n-1] >= r.Identity { // the clock has been set back
		last, _ := strconv.ParseUint(earlier[n-1][:min(16, len(earlier[n-1]))], 16, 64)
		r.Identity = fmt.Sprintf("%016x", last+1) + r.Identity[16:]
	}
	r.path = filepath.Join(home, runPrefix+r.Identity)
	err := os.MkdirAll(r.path, 0o777)
	if err == nil {
		err = errors.Join(disk.Sync(home), disk.Sync(folder))
	}
	if err != nil {
		return nil, failure("create", home, err)
	}
	if err := r.mark(filepath.Join(r.path, formatName), fmt.Sprintf(formatLine, version)); err != nil {
		return nil, err
	}
	if err := r.claim(); err != nil {
		return nil, err
	}
	for _, identity := range earlier {
		if old := (Run{path: filepath.Join(home, runPrefix+identity)}); old.Finished() && !old.isNewer() {
			_ = os.RemoveAll(old.path) // it does no harm if it stays
		}
	}
	return r, nil
}

// LastRun returns the newest run of a job under a folder, or nil. The folder may
// also be the job's own, or that of one of its runs.
func LastRun(folder, job string, retained int) (*Run, error) {
	folder = filepath.Clean(folder)
	if _, err := os.ReadDir(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, failure("read", folder, err)
	}
	path, home := folder, filepath.Join(folder, job)
	if filepath.Base(folder) == job {
		home = folder
	}
	if runs := entries(home, runPrefix); len(runs) > 0 {
		path = filepath.Join(home, runPrefix+runs[len(runs)-1])
	} else if newest := newestSavepoint(folder); newest != "" {
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "%s holds savepoints, but no checkpoint of this job", folder).Hintf("name one of them, such as %s", newest)
	}
	if filepath.Base(filepath.Dir(path)) != job {
		return nil, nil
	}
	r := &Run{Identity: strings.TrimPrefix(filepath.Base(path), runPrefix), path: path, retained: retained}
	if r.isNewer() {
		return nil, Newer(path)
	}
	if err := r.claim(); err != nil {
		return nil, err
	}
	r.last = slices.Max(append(append(r.numbers(checkpointPrefix), r.numbers(outputPrefix)...), 0))
	for _, name := range entries(path, hiddenPrefix) {
		_ = os.RemoveAll(filepath.Join(path, hiddenPrefix+name)) // a crash left it, and nothing reads it
	}
	return r, nil
}

// isNewer reports whether a later release has laid the folder out. A crash may have left it without a mark.
func (r *Run) isNewer() bool {
	var written int
	content, _ := os.ReadFile(filepath.Join(r.path, formatName))
	_, _ = fmt.Sscanf(string(content), formatLine, &written)
	return written > version
}

// claim keeps other jobs and processes out of the run until Close.
func (r *Run) claim() (err error) {
	r.lock, err = disk.Lock(filepath.Join(r.path, lockName))
	if errors.Is(err, disk.ErrLocked) {
		return diag.Errorf(diag.Span{}, diag.Invalid, "this job is running already, with its checkpoints in %s", r.path).Hintf("stop it first, or give this one another folder")
	}
	return nil // a folder that cannot be written can still be resumed from
}

// entries returns what follows a prefix in the names of a folder's entries, in order.
func entries(folder, prefix string) (rests []string) {
	all, _ := os.ReadDir(folder) // a folder that is not there has none
	for _, entry := range all {
		if rest, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

// numbers returns those of the entries with a prefix, the greatest first.
func (r *Run) numbers(prefix string) (numbers []int64) {
	for _, rest := range entries(r.path, prefix) {
		if n, err := strconv.ParseInt(rest, 10, 64); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers
}

func (r *Run) pathOf(prefix string, n int64) string {
	return filepath.Join(r.path, fmt.Sprint(prefix, n))
}

// InUse reports whether the run has checkpoints, or was given a folder for them.
func (r *Run) InUse() bool { return r.path != "" }

// Newest returns the newest checkpoint that is whole, or nil, and tells of those
// that it passed over. It fails if going back would repeat visible output.
func (r *Run) Newest() (newest *Snapshot, passedOver []string, _ error) {
	var taken int64
	for _, n := range r.numbers(checkpointPrefix) {
		s, err := Open(r.pathOf(checkpointPrefix, n))
		if fault, ok := errors.AsType[*diag.Error](err); ok && fault.Code == diag.Data {
			passedOver = append(passedOver, fault.Message)
			continue
		} else if err != nil {
			return nil, nil, err
		}
		newest, taken = s, n
		break
	}
	if outputs := r.numbers(outputPrefix); len(outputs) > 0 && outputs[0] > taken {
		fault := append(passedOver, r.pathOf(checkpointPrefix, outputs[0])+" is missing")[0]
		return nil, nil, diag.Errorf(diag.Span{}, diag.Data, "%s; going back before it would repeat output that has been committed", fault).
			Hintf("remove the output and start afresh, or accept the repeats by naming an earlier chk- folder itself")
	}
	return newest, passedOver, nil
}

// Begin starts the next checkpoint.
func (r *Run) Begin() (_ *Draft, err error) {
	if r.path == "" {
		if r.scratch, err = disk.NewScratch(""); err != nil {
			return nil, failure("create a folder in", os.TempDir(), err)
		}
		r.path = r.scratch.Path
	}
	r.last++
	return newDraft(r.pathOf(checkpointPrefix, r.last), !r.temporary)
}

// Adopt gives a new run the snapshot that it starts from, to be resumed from until
// it has one of its own. It returns the copy.
func (r *Run) Adopt(s *Snapshot) (*Snapshot, error) {
	draft, err := r.Begin()
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	copied, err := s.CopyTo(draft)
	if err == nil && s.Published() {
		copied.MarkPublished()
	}
	return copied, err
}

// MarkOutput is called before output of one of the run's checkpoints becomes visible.
func (r *Run) MarkOutput(s *Snapshot) error {
	return r.mark(filepath.Join(r.path, outputPrefix+strings.TrimPrefix(filepath.Base(s.Path), checkpointPrefix)), "")
}

// MarkFinished is called when all of the job's output is visible.
func (r *Run) MarkFinished() error { return r.mark(filepath.Join(r.path, finishedName), r.Program) }

func (r *Run) mark(path, content string) error {
	if r.temporary {
		return nil // only another process would look for it
	}
	err := os.WriteFile(path, []byte(content), 0o666)
	if err == nil {
		err = errors.Join(disk.Sync(path), disk.Sync(r.path))
	}
	return failure("write", path, err)
}

// Finished reports whether the job has run to its end.
func (r *Run) Finished() bool {
	_, err := os.Stat(filepath.Join(r.path, finishedName))
	return err == nil
}

// CheckProgram fails if the job that finished was another than Program describes.
// A crash may have left the marker empty, which says nothing against it.
func (r *Run) CheckProgram() error {
	if finished, _ := os.ReadFile(filepath.Join(r.path, finishedName)); len(finished) == 0 || string(finished) == r.Program {
		return nil
	}
	return diag.Errorf(diag.Span{}, diag.Invalid, "a job with this name and these sinks has finished before, but it was written differently or wrote elsewhere").
		Hintf("undo the change to skip it, or remove %s to run it", filepath.Dir(r.path))
}

// Prune removes the checkpoints that are no longer to be retained.
func (r *Run) Prune() {
	for prefix, keep := range map[string]int{checkpointPrefix: r.retained, outputPrefix: 1} {
		numbers := r.numbers(prefix)
		for _, n := range numbers[min(keep, len(numbers)):] {
			_ = os.RemoveAll(r.pathOf(prefix, n)) // the next call tries again
		}
	}
}

// Close lets others use the run, or removes it if it is temporary.
func (r *Run) Close() {
	if r.lock != nil {
		_ = r.lock.Close() // the end of the process frees it too
	}
	if r.temporary && r.path != "" {
		r.scratch.Remove()
	}
}
