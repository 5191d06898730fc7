package filesystem

import (
	"cmp"
	"path/filepath"

	"github.com/runnel/runnel/engine/internal/batch"
)

// heldBytes bounds the data that a subtask gathers for all of its partitions.
const heldBytes = 128 << 20

// partitionWriter writes one subtask's rows to a part file in each partition.
type partitionWriter struct {
	*transaction
	subtask int
	shares  map[string]*share // by folder
	// held is at least the memory of the parts' buffers.
	held int

	touched []*share
	folder  []byte
	view    batch.Batch
}

// share is a part, and the rows of the batch at hand that go to it.
type share struct {
	*part
	rows []int32
}

func (w *partitionWriter) Write(b *batch.Batch) error {
	if err := w.deal(b); err != nil {
		return err
	}
	w.view = batch.Batch{Columns: b.Pick(w.partitions.held, w.view.Columns), Size: b.Size, Kinds: b.Kinds}
	for _, s := range w.touched {
		w.view.Selection, s.rows = s.rows, s.rows[:0]
		before := s.held()
		if err := s.Write(&w.view); err != nil {
			return err
		}
		w.held += s.held() - before
	}
	if w.held < heldBytes {
		return nil
	}
	for _, s := range w.shares {
		if err := s.release(); err != nil {
			return err
		}
	}
	w.held = 0
	return nil
}

// deal gives each row to the share of its partition, and lists those as touched.
func (w *partitionWriter) deal(b *batch.Batch) error {
	w.touched = w.touched[:0]
	for _, i := range b.Rows() {
		w.folder = w.partitions.appendFolder(w.folder[:0], b, int(i))
		s := w.shares[string(w.folder)]
		if s == nil {
			p, err := w.newPart(filepath.Join(w.path, string(w.folder)), w.subtask)
			if err != nil {
				return err
			}
			s = &share{part: p}
			w.shares[string(w.folder)] = s
		}
		if s.rows = append(s.rows, i); len(s.rows) == 1 {
			w.touched = append(w.touched, s)
		}
	}
	return nil
}

func (w *partitionWriter) Close() (err error) {
	for _, s := range w.shares {
		err = cmp.Or(err, s.Close())
	}
	return err
}
