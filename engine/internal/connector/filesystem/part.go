package filesystem

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/internal/diag"
)

// flushBytes is the text that a part gathers before it writes.
const flushBytes = 128 << 10

// part is the file of one subtask. It is made when the first row comes.
type part struct {
	*sink
	hidden, final string
	// current is where the file is, or empty if there is none.
	current string
	file    *os.File
	buf     []byte
	// replaces is set if older files go at commit, so this one must reach the disk first.
	replaces bool
}

func (p *part) Write(b *batch.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	var err error
	if p.current == "" {
		if p.file, err = os.OpenFile(p.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return p.failure("write to", p.path, err)
		}
		p.current, p.buf = p.hidden, p.output.Header()
	}
	if p.buf, err = p.output.Append(p.buf, b); err != nil || len(p.buf) < flushBytes {
		return diag.At(p.site, diag.Data, err)
	}
	return p.flush()
}

func (p *part) flush() error {
	_, err := p.file.Write(p.buf)
	if p.buf = p.buf[:0]; err != nil {
		return p.failure("write to", p.path, err)
	}
	return nil
}

func (p *part) Close() error {
	if p.file == nil {
		return nil
	}
	err := p.flush()
	var closeErr error
	if p.replaces {
		closeErr = p.file.Sync()
	}
	if closeErr = cmp.Or(closeErr, p.file.Close()); err == nil && closeErr != nil {
		err = p.failure("write to", p.path, closeErr)
	}
	p.file, p.buf = nil, nil
	return err
}

func (p *part) publish() error {
	if p.current == "" {
		return nil
	}
	if err := os.Rename(p.hidden, p.final); err != nil {
		return p.failure("write to", p.path, err)
	}
	p.current = p.final
	return nil
}

func (p *part) discard() error {
	if p.current == "" {
		return nil
	}
	if p.file != nil {
		p.file.Close()
	}
	if err := os.Remove(p.current); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return p.failure("remove", p.current, err)
	}
	return nil
}
