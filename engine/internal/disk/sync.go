// Package disk makes changes to files last through a crash of the machine.
package disk

import (
	"cmp"
	"os"
	"runtime"
)

// Sync waits until a file's content, or a folder's entries, are on the disk.
func Sync(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	mode := os.O_RDONLY
	if runtime.GOOS == "windows" {
		// It syncs only what is open for writing, and journals folders by itself.
		if mode = os.O_RDWR; info.IsDir() {
			return nil
		}
	}
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}
