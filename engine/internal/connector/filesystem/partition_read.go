package filesystem

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
)

// metadata is what a row can tell of its file.
var metadata = []types.Field{
	{Name: "file.path", Type: types.String.Required()},
	{Name: "file.name", Type: types.String.Required()},
	{Name: "file.size", Type: types.BigInt.Required()},
	{Name: "file.modification-time", Type: types.TimestampLTZ(3).Required()},
}

func (f file) metadata(key types.Field) *batch.Vector {
	switch key.Name {
	case "file.path":
		path, err := filepath.Abs(f.path)
		if err != nil {
			path = f.path
		}
		return batch.Of(key.Type, path)
	case "file.name":
		return batch.Of(key.Type, filepath.Base(f.path))
	case "file.size":
		return batch.Of(key.Type, max(f.size, 0))
	default:
		return batch.Of(key.Type, f.modified.UnixMilli())
	}
}

// tableFiles is like files, but a partitioned table that was never written is empty.
func (s *source) tableFiles() ([]file, error) {
	files, err := s.files()
	if _, statErr := os.Stat(s.path); s.partitions.keys != nil && !s.partitions.guessed && errors.Is(err, fs.ErrNotExist) && errors.Is(statErr, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

// Partitions returns the values of the keys in each partition that has a file.
func (s *source) Partitions() ([][]*batch.Vector, error) {
	files, err := s.tableFiles()
	if err != nil {
		return nil, err
	}
	var partitions [][]*batch.Vector
	for _, f := range slices.CompactFunc(files, func(a, b file) bool { return filepath.Dir(a.path) == filepath.Dir(b.path) }) {
		values, err := s.partitions.values(s.location, f.path)
		if err != nil {
			return nil, err
		}
		partitions = append(partitions, values)
	}
	return partitions, nil
}

func (s *source) hasConstants() bool { return s.partitions.keys != nil || s.metadata != nil }

// heldConditions returns the conditions on columns that files hold, with the format's indexes.
func (s *source) heldConditions(conditions []connector.Condition) (held []connector.Condition) {
	for _, c := range conditions {
		if c.Column = slices.Index(s.partitions.held, c.Column); c.Column >= 0 {
			held = append(held, c)
		}
	}
	return held
}

// mayPass tests conditions on the values that all of a file's rows share.
func (s *source) mayPass(f file, conditions []connector.Condition) bool {
	return !slices.ContainsFunc(conditions, func(c connector.Condition) bool {
		constants, _ := s.constants(f, []int{c.Column}) // the caller has met any error
		return constants != nil && constants[0] != nil && !c.MayHold(connector.BoundsOf(constants[0]))
	})
}

// decodedColumns returns the format's indexes of those columns that files hold.
func (s *source) decodedColumns(wanted []int) []int {
	if !s.hasConstants() {
		return wanted
	}
	var decoded []int
	for _, c := range wanted {
		if at := slices.Index(s.partitions.held, c); at >= 0 {
			decoded = append(decoded, at)
		}
	}
	return decoded
}

// constants returns the value that each wanted column has in all of a file's
// rows, or nil for one that the file holds. It returns no list if it holds all.
func (s *source) constants(f file, wanted []int) ([]*batch.Vector, error) {
	if !s.hasConstants() {
		return nil, nil
	}
	values, err := s.partitions.values(s.location, f.path)
	if err != nil {
		return nil, err
	}
	constants := make([]*batch.Vector, len(wanted))
	for i, c := range wanted {
		if k := slices.Index(s.partitions.keys, c); k >= 0 {
			constants[i] = values[k]
		} else if width := len(s.partitions.columns); c >= width {
			constants[i] = f.metadata(s.metadata[c-width])
		}
	}
	return constants, nil
}

// paddedReader completes the chunks of a file.
type paddedReader struct {
	connector.Reader
	split *split
}

func (r paddedReader) Next() (connector.Chunk, error) {
	chunk, err := r.Reader.Next()
	if err == nil && r.split.padding != nil {
		chunk = paddedChunk{chunk, r.split.padding}
	}
	if err == nil && r.split.adapt != nil {
		chunk = r.split.adapt(chunk)
	}
	return chunk, err
}

// paddedChunk adds a file's constants to the rows of a chunk.
type paddedChunk struct {
	connector.Chunk
	constants []*batch.Vector
}

func (c paddedChunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	b.Reset(0)
	held := batch.Batch{Kinds: b.Kinds}
	for i, column := range b.Columns {
		if c.constants[i] == nil {
			held.Columns = append(held.Columns, column)
		}
	}
	more, err = c.Chunk.Decode(&held, limit, ledger)
	b.Size, b.Kinds = held.Size, held.Kinds
	firsts := make([]int32, b.Size)
	for i, constant := range c.constants {
		if constant != nil {
			b.Columns[i].Append(constant, firsts)
		}
	}
	return more, err
}
