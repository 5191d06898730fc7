package source

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/internal/diag"
)

// Format reads one file as records.
type Format struct {
	Record reflect.Type
	// Notes tell what was guessed about the first file.
	Notes []string
	// chunked is set if its readers never wait, and their chunks have sizes.
	chunked bool
	split   func(file string, scan connector.Scan) (connector.Split, error)
}

// Files is the records of a file, folder or glob.
type Files struct {
	Path string
	Site diag.Span
	Format
	// Watch, unless it is 0, is how often to look for new files, for ever.
	Watch time.Duration
	// Listing, unless it is nil, stands for what is at Path.
	Listing *Listing
}

// Listing is the files at a path, on which all processes of a job must agree.
type Listing struct {
	Names []string
	Sizes []int64
}

func (f Files) list() (names []string, sizes []int64, err error) {
	if f.Listing != nil {
		return f.Listing.Names, f.Listing.Sizes, nil
	}
	return filesystem.List(f.Path, f.Site)
}

// Traits implements connector.Source.
func (f Files) Traits() connector.SourceTraits {
	traits := connector.SourceTraits{Unbounded: f.Watch > 0}
	if f.chunked && f.Watch == 0 {
		_, sizes, _ := f.list() // Splits reports the error
		for _, size := range sizes {
			traits.Bytes += max(size, 0)
		}
	}
	return traits
}

// Splits implements connector.Source.
func (f Files) Splits(scan connector.Scan) ([]connector.Split, error) {
	if f.Watch > 0 {
		return []connector.Split{watched{Files: f, scan: scan}}, nil
	}
	names, sizes, err := f.list()
	var splits []connector.Split
	for i, name := range names {
		if sizes[i] != 0 {
			splits = append(splits, file{filesystem.Path(name), f.Format, scan})
		}
	}
	return splits, err
}

// file is looked into only when its turn comes.
type file struct {
	filesystem.Path
	format Format
	scan   connector.Scan
}

func (f file) Name() string { return string(f.Path) }

func (f file) Open(wake func()) (connector.Reader, error) {
	split, err := f.format.split(f.Name(), f.scan)
	if err != nil {
		return nil, err
	}
	return split.Open(wake)
}

// watched reads the files that are there, and then each new one once. A new file
// waits until its size has stayed the same from one look to the next.
type watched struct {
	Files
	scan connector.Scan
	wake func()

	// sizes holds what the last look saw. It is nil before the first.
	sizes    map[string]int64
	taken    map[string]bool
	queue    []string
	current  connector.Reader
	nextLook time.Time
	stop     func() bool
	at       watchPosition
	moved    bool
}

func (w watched) Name() string { return w.Path }

func (w watched) Open(wake func()) (connector.Reader, error) {
	w.wake, w.taken = wake, map[string]bool{}
	return &w, w.look()
}

func (w *watched) look() error {
	names, sizes, err := filesystem.List(w.Path, w.Site)
	// A glob that matches nothing yet is no fault, nor a file that has just gone.
	if err != nil && w.sizes == nil && !isGlob(w.Path) {
		return err
	}
	seen := make(map[string]int64, len(names))
	for i, name := range names {
		if seen[name] = sizes[i]; !w.taken[name] && sizes[i] > 0 && (w.sizes == nil || w.sizes[name] == sizes[i]) {
			w.taken[name], w.queue = true, append(w.queue, name)
		}
	}
	w.sizes, w.nextLook = seen, w.scan.Clock.Now().Add(w.Watch)
	w.stop = w.scan.Clock.AfterFunc(w.Watch, w.wake)
	return nil
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[") }

func (w *watched) Next() (chunk connector.Chunk, err error) {
	for err == nil {
		switch {
		case w.current != nil:
			if chunk, err = w.current.Next(); !errors.Is(err, io.EOF) {
				return chunk, err
			}
			err, w.current = w.current.Close(), nil
			w.turnTo("")
		case len(w.queue) > 0:
			w.current, err = file{filesystem.Path(w.queue[0]), w.Format, w.scan}.Open(w.wake)
			w.turnTo(w.queue[0])
			w.queue = w.queue[1:]
		case w.scan.Clock.Now().Before(w.nextLook):
			return nil, nil
		default:
			err = w.look()
		}
	}
	return nil, err
}

func (w *watched) Close() error {
	if w.stop(); w.current != nil {
		return w.current.Close()
	}
	return nil
}
