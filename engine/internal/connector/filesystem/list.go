package filesystem

import (
	"context"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/runnel/runnel/internal/diag"
)

// List returns the files of a file, folder or glob, in order, and their sizes.
// The size of a pipe is negative.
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

// OpenText returns the content of a file, unpacked and in UTF-8. Reading
// fails at a byte that is not.
func OpenText(ctx context.Context, name string, site diag.Span) (io.ReadCloser, error) {
	text, err := location{name, site}.open(ctx, name, opening{encoding: likelyUTF8})
	if err != nil {
		return nil, err
	}
	text.Reader = transform.NewReader(text.Reader, encoding.UTF8Validator)
	return text, nil
}

// OpenBytes returns the content of a file as it is stored.
func OpenBytes(ctx context.Context, name string, site diag.Span) (io.ReadCloser, error) {
	if pipeAt(name) == nil {
		return os.Open(name)
	}
	return location{name, site}.openBytes(ctx, name)
}
