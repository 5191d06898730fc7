package disk

import (
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrLocked says that this process or another holds a lock.
var ErrLocked = errors.New("it is in use")

// Lock makes a file, and holds it until it is closed or the process ends.
func Lock(path string) (io.Closer, error) {
	lock, err := vfs.Default.Lock(path)
	_, unwritable := errors.AsType[*os.PathError](err)
	if runtime.GOOS == "windows" { // which opens and locks in one call
		const sharingViolation = syscall.Errno(32)
		unwritable = !errors.Is(err, sharingViolation)
	}
	if err != nil && !unwritable {
		return nil, ErrLocked
	}
	return lock, err
}
