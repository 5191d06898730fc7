package disk

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const (
	scratchPattern = "runnel-scratch-*"
	lockName       = "in-use"
)

// Scratch is a folder that is of no use once its process has ended.
type Scratch struct {
	Path string
	lock io.Closer
}

// NewScratch makes a folder in parent, or among the system's temporary files. It
// also removes those that crashed processes have left there.
func NewScratch(parent string) (s Scratch, err error) {
	parent = cmp.Or(parent, os.TempDir())
	others, _ := filepath.Glob(filepath.Join(parent, scratchPattern, lockName))
	for _, other := range others {
		// A lock file is there a moment before it is locked.
		if info, err := os.Stat(other); err != nil || time.Since(info.ModTime()) < time.Second {
			continue
		}
		if lock, err := Lock(other); err == nil {
			Scratch{filepath.Dir(other), lock}.Remove()
		}
	}
	if s.Path, err = os.MkdirTemp(parent, scratchPattern); err != nil {
		return s, err
	}
	if s.lock, err = Lock(filepath.Join(s.Path, lockName)); err != nil {
		_ = os.RemoveAll(s.Path) // the first fault is the one to report
	}
	return s, err
}

// Remove removes the folder. What it cannot, the next NewScratch does.
func (s Scratch) Remove() {
	_ = s.lock.Close()
	_ = os.RemoveAll(s.Path)
}

// NewNamelessFile returns a file that the system removes when it is closed, or
// the process ends in any way.
func NewNamelessFile(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "runnel-spill-")
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		return file, os.Remove(file.Name())
	}
	const deleteOnClose = 0x04000000
	file.Close()
	return os.OpenFile(file.Name(), os.O_RDWR|deleteOnClose, 0)
}
