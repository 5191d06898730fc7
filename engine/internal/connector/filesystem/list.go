package filesystem

import (
	"io"

	"github.com/runnel/runnel/internal/diag"
)

// List returns the files of a file, folder or glob, in order, and their sizes.
func List(path string, site diag.Span) (names []string, sizes []int64, err error) {
	at, err := locate(path, site)
	if err != nil {
		return nil, nil, err
	}
	files, err := at.files()
	for _, f := range files {
		names, sizes = append(names, f.path), append(sizes, f.size)
	}
	return names, sizes, err
}

// OpenText returns the content of a file, unpacked and in UTF-8.
func OpenText(name string, site diag.Span) (io.ReadCloser, error) {
	text, err := location{name, site}.open(name, utf8Name)
	if err != nil {
		return nil, err
	}
	return text, nil
}
