package filesystem

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

const (
	// stdin is the name under which the path - is read.
	stdin = "standard input"
	// keptBytes is how much of a pipe is kept for later readers.
	keptBytes     = 256 << 20
	keptPageBytes = 1 << 20
	// unknownSize is the size of a pipe.
	unknownSize = -1
)

// pipe is standard input or a named pipe. It gives each byte only once, so it
// keeps its start, which every reader gets anew.
type pipe struct {
	// open and in are for the one goroutine that takes.
	open   func() (io.Reader, error)
	in     io.Reader
	buffer []byte
	limit  int64

	mu sync.Mutex
	// kept holds the first bytes in pages, and last the latest of all that were taken.
	kept  [][]byte
	last  []byte
	taken int64
	err   error
	// arrival is closed when the read that is under way ends. It is nil if there is none.
	arrival chan struct{}
}

// pipes holds the pipes that the process has read, by their absolute paths.
var pipes sync.Map

// stdinPath returns how standard input is read: as a file if it is an unread one.
func stdinPath() string {
	info, err := os.Stdin.Stat()
	if err == nil && info.Mode().IsRegular() && runtime.GOOS == "linux" {
		if at, err := os.Stdin.Seek(0, io.SeekCurrent); at == 0 && err == nil {
			return "/dev/stdin"
		}
	}
	return stdin
}

// pipeAt returns the pipe at a path, or nil if that is none.
func pipeAt(path string) *pipe {
	p := &pipe{limit: keptBytes, open: func() (io.Reader, error) { return os.Open(path) }}
	key := path
	if path == stdin {
		p.open = openStdin
	} else if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return nil
	} else if absolute, err := filepath.Abs(path); err == nil {
		key = absolute
	}
	known, _ := pipes.LoadOrStore(key, p)
	return known.(*pipe)
}

func openStdin() (io.Reader, error) {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&fs.ModeDevice != 0 {
		return nil, errors.New("nothing is piped into it; try: cat data.csv | runnel run -e \"SELECT * FROM '-'\"")
	}
	return os.Stdin, nil
}

// take reads once more. It cannot be cancelled, so it has a goroutine of its own.
func (p *pipe) take() {
	var n int
	var err error
	if p.in == nil {
		p.buffer = make([]byte, 64<<10)
		p.in, err = p.open()
	}
	if err == nil {
		n, err = p.in.Read(p.buffer)
	}
	if file, ok := p.in.(*os.File); ok && err != nil && file != os.Stdin {
		file.Close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keep(p.buffer[:min(int64(n), max(0, p.limit-p.taken))])
	p.last, p.taken, p.err = append(p.last[:0], p.buffer[:n]...), p.taken+int64(n), err
	close(p.arrival)
	p.arrival = nil
}

func (p *pipe) keep(data []byte) {
	for len(data) > 0 {
		if len(p.kept) == 0 || len(p.kept[len(p.kept)-1]) == keptPageBytes {
			p.kept = append(p.kept, make([]byte, 0, keptPageBytes))
		}
		page := &p.kept[len(p.kept)-1]
		n := min(len(data), keptPageBytes-len(*page))
		*page, data = append(*page, data[:n]...), data[n:]
	}
}

// await waits until there is a byte at offset, or an end. It reports false if ctx ends first.
func (p *pipe) await(ctx context.Context, offset int64) bool {
	for {
		p.mu.Lock()
		if offset < p.taken || p.err != nil {
			p.mu.Unlock()
			return true
		}
		if p.arrival == nil {
			p.arrival = make(chan struct{})
			go p.take()
		}
		arrival := p.arrival
		p.mu.Unlock()
		select {
		case <-arrival:
		case <-ctx.Done():
			return false
		}
	}
}

func (p *pipe) awaitFor(ctx context.Context, patience time.Duration, offset int64) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return p.await(ctx, offset)
}

// ReadAt gives what has been taken, and does not wait.
func (p *pipe) ReadAt(buf []byte, offset int64) (n int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for lastAt := p.taken - int64(len(p.last)); n < len(buf); {
		switch at := offset + int64(n); {
		case at >= p.taken || at < 0:
			return n, p.err
		case at < p.limit:
			n += copy(buf[n:], p.kept[at/keptPageBytes][at%keptPageBytes:])
		case at >= lastAt:
			n += copy(buf[n:], p.last[at-lastAt:])
		default:
			return n, fmt.Errorf("only its first %d MB are kept for a second reading; save it to a file", p.limit>>20)
		}
	}
	return n, nil
}

// whole waits for the end, and returns the size.
func (p *pipe) whole(ctx context.Context) (int64, error) {
	if !p.await(ctx, p.limit) {
		return 0, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.err == nil:
		return 0, fmt.Errorf("this format must be held whole, and the limit for a pipe is %d MB; save it to a file", p.limit>>20)
	case errors.Is(p.err, io.EOF):
		return p.taken, nil
	}
	return 0, p.err
}

// sampleEnd waits for enough to guess from. If the writer is slow, it settles for
// the lines that came within a second, and returns where they end; otherwise 0.
func (p *pipe) sampleEnd(ctx context.Context) int64 {
	p.await(ctx, 0)
	start := make([]byte, wholeSampleBytes)
	for !p.awaitFor(ctx, time.Second, wholeSampleBytes) && ctx.Err() == nil {
		n, _ := p.ReadAt(start, 0)
		lines := start[:bytes.LastIndexByte(start[:n], '\n')+1]
		if bytes.Count(lines, []byte{'\n'}) >= 2 && bytes.IndexByte(lines, 0) < 0 && packingOf(lines) == "" {
			return int64(len(lines))
		}
	}
	return 0
}

// pipeReader reads a pipe from its start.
type pipeReader struct {
	pipe   *pipe
	ctx    context.Context
	offset int64
}

func (r *pipeReader) Read(buf []byte) (int, error) {
	if !r.pipe.await(r.ctx, r.offset) {
		return 0, r.ctx.Err()
	}
	n, err := r.pipe.ReadAt(buf, r.offset)
	r.offset += int64(n)
	return n, err
}

// isPaused reports whether the writer has nothing more for now.
func (r *pipeReader) isPaused() bool { return !r.pipe.awaitFor(r.ctx, 20*time.Millisecond, r.offset) }
