package disk

import (
	"errors"
	"io"
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrLocked says that this process or another holds a lock.
var ErrLocked = errors.New("it is in use")

// Lock makes a file, and holds it until it is closed or the process ends.
func Lock(path string) (io.Closer, error) {
	lock, err := vfs.Default.Lock(path)
	if _, unwritable := errors.AsType[*os.PathError](err); err != nil && !unwritable {
		return nil, ErrLocked
	}
	return lock, err
}
