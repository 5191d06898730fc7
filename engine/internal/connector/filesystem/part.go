package filesystem

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/internal/diag"
)

// flushBytes is the text that a part gathers before it writes.
const flushBytes = 128 << 10

// part is the file of one subtask in one folder. It is open only while it is
// written, since a table may have more partitions than a process has files.
type part struct {
	*sink
	subtask       int
	hidden, final string
	// current is where the file is, or empty if there is none.
	current string
	buf     []byte
	// encoder is nil before the first row, and after the last.
	encoder format.Encoder
	// replaces is set if older files go at commit, so this one must reach the disk first.
	replaces bool
}

func (p *part) Write(b *batch.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	if p.encoder == nil {
		p.encoder = p.newEncoder()
	}
	var err error
	if p.buf, err = p.encoder.Append(p.buf, b); err != nil || len(p.buf) < flushBytes {
		return diag.At(p.site, diag.Data, err)
	}
	return p.flush(false)
}

func (p *part) flush(sync bool) error {
	if p.encoder == nil || len(p.buf) == 0 && !sync {
		return nil
	}
	flags := os.O_WRONLY | os.O_APPEND
	if p.current == "" {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(p.hidden, flags, 0o666)
	if err != nil {
		return p.failure("write to", p.path, err)
	}
	if _, err = file.Write(p.buf); err == nil && sync {
		err = file.Sync()
	}
	p.current, p.buf = p.hidden, p.buf[:0]
	if err = cmp.Or(err, file.Close()); err != nil {
		return p.failure("write to", p.path, err)
	}
	return nil
}

// held returns the memory of the rows that are not yet in the file.
func (p *part) held() int {
	if p.encoder == nil {
		return 0
	}
	return cap(p.buf) + p.encoder.Held()
}

// release writes all that is held, and gives up its memory.
func (p *part) release() (err error) {
	if p.buf, err = p.encoder.Flush(p.buf); err != nil {
		return diag.At(p.site, diag.Data, err)
	}
	err = p.flush(false)
	p.buf = nil
	return err
}

func (p *part) Close() (err error) {
	if p.encoder == nil {
		return nil
	}
	if p.buf, err = p.encoder.Finish(p.buf); err == nil {
		err = p.flush(p.replaces)
	}
	p.buf, p.encoder = nil, nil
	return diag.At(p.site, diag.Data, err)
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
	if err := os.Remove(p.current); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return p.failure("remove", p.current, err)
	}
	return nil
}
