package filesystem

import (
	"errors"
	"io"

	"github.com/runnel/runnel/engine/internal/connector"
)

// sequence reads files as one split, because a change may take back a row of
// an earlier file.
type sequence struct {
	name   string
	splits []connector.Split
}

func (s sequence) Name() string { return s.name }

func (s sequence) Open(wake func()) (connector.Reader, error) {
	return &sequenceReader{rest: s.splits, wake: wake}, nil
}

type sequenceReader struct {
	current connector.Reader // nil between files
	rest    []connector.Split
	wake    func()
}

func (r *sequenceReader) Next() (connector.Chunk, error) {
	for {
		if r.current != nil {
			if chunk, err := r.current.Next(); !errors.Is(err, io.EOF) {
				return chunk, err
			}
		}
		err := r.Close()
		if err != nil {
			return nil, err
		}
		if len(r.rest) == 0 {
			return nil, io.EOF
		}
		if r.current, err = r.rest[0].Open(r.wake); err != nil {
			return nil, err
		}
		r.rest = r.rest[1:]
	}
}

func (r *sequenceReader) Close() error {
	if r.current == nil {
		return nil
	}
	defer func() { r.current = nil }()
	return r.current.Close()
}
