package filesystem

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// fingerprintBytes is how much is checked at each end of what a file held.
const fingerprintBytes = 32 << 10

// Path is a file or a pipe, as a connector.Fingerprinted.
type Path string

// Fingerprint describes what it holds now.
func (path Path) Fingerprint() string {
	if p := pipeAt(string(path)); p != nil {
		p.mu.Lock()
		size := min(p.taken, p.limit)
		p.mu.Unlock()
		return path.fingerprintOf(size)
	}
	info, err := os.Stat(string(path))
	if err != nil {
		return ""
	}
	return path.fingerprintOf(info.Size())
}

// StillHas allows for a file that has grown.
func (path Path) StillHas(ctx context.Context, fingerprint string) bool {
	var size int64
	if _, err := fmt.Sscanf(fingerprint, "%d:", &size); err != nil {
		return false
	}
	if p := pipeAt(string(path)); p != nil {
		p.await(ctx, size-1)
	}
	return path.fingerprintOf(size) == fingerprint
}

// fingerprintOf describes the first bytes of the file. It is empty if they cannot be read.
func (path Path) fingerprintOf(size int64) string {
	var content io.ReaderAt
	if p := pipeAt(string(path)); p != nil {
		content = p
	} else {
		file, err := os.Open(string(path))
		if err != nil {
			return ""
		}
		defer file.Close()
		content = file
	}
	sum, part := crc32.NewIEEE(), make([]byte, min(size, fingerprintBytes))
	for _, offset := range []int64{0, size - int64(len(part))} {
		if n, _ := content.ReadAt(part, offset); n < len(part) {
			return ""
		}
		sum.Write(part)
	}
	return fmt.Sprintf("%d:%08x", size, sum.Sum32())
}
