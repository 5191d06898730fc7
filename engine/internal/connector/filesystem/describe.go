package filesystem

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Description says how a table's files are stored, for another program to read them.
type Description struct {
	// Path is absolute. If it is a glob, Root is the folder above its first wildcard.
	Path, Root string
	// Files is empty if there are none on this machine.
	Files []string
	// Oddity, such as "is a pipe", is what a plain reader could not cope with.
	Oddity string

	// The rest is set if the table was guessed. Declarations holds options of the
	// format under which a declared table may read it, plainest first.
	Format        string
	Columns       []string
	PartitionKeys []string
	Declarations  []map[string]string
}

// Absolute returns the absolute form of a table's path.
func Absolute(path string) (string, error) {
	at, err := locate(path, diag.Span{})
	if err != nil {
		return "", err
	}
	return filepath.Abs(at.path)
}

// Describe describes a source, and reports false if it is not of this connector.
func Describe(given connector.Source) (d Description, ok bool, err error) {
	s, ok := given.(*source)
	if auto, isAuto := given.(*autoSource); isAuto {
		g, err := auto.guess()
		if err != nil {
			return d, true, err
		}
		s = g.source
	} else if !ok {
		return d, false, nil
	}
	if pipeAt(s.path) != nil {
		return Description{Oddity: "is a pipe of this machine"}, true, nil
	}
	if d.Path, err = filepath.Abs(s.path); err != nil {
		return d, true, err
	}
	files, _ := s.files() // they may exist elsewhere
	if len(files) > 0 && strings.ContainsAny(s.path, "*?[") && !strings.HasPrefix(files[0].path, filepath.Clean(s.path)) {
		if d.Root, err = filepath.Abs(s.root()); err != nil {
			return d, true, err
		}
	}
	for _, f := range files {
		if f.size <= 0 {
			continue
		}
		d.Files = append(d.Files, f.path)
		if d.Oddity == "" { // the first will do, and looking opens the file
			d.Oddity = cmp.Or(s.oddPlace(f, cmp.Or(d.Root, d.Path)), s.oddity(f.path))
		}
	}
	if s.origin != nil {
		d.Format, d.Columns, d.Declarations = s.origin.format, types.NamesOf(s.partitions.columns), s.declarations()
		for _, c := range s.partitions.keys {
			d.PartitionKeys = append(d.PartitionKeys, s.partitions.columns[c].Name)
		}
	}
	return d, true, nil
}

// oddPlace looks at the names from a root down to a file.
func (s *source) oddPlace(f file, root string) string {
	path, _ := filepath.Abs(f.path) // that of the root has worked
	for name := range strings.SplitSeq(strings.TrimPrefix(path, filepath.Dir(root)), string(filepath.Separator)) {
		if strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
			return "has " + name + " in its path, a name that is taken for hidden"
		}
	}
	values, _ := s.constants(f, s.partitions.keys) // whoever reads it will tell
	if slices.ContainsFunc(values, func(v *batch.Vector) bool { return v != nil && v.IsNull(0) }) {
		return "has a partition folder for NULL"
	}
	return ""
}

var packedExtensions = map[string][]string{"gzip": {".gz", ".gzip"}, "bzip2": {".bz2"}, "zstd": {".zst"}}

func (s *source) oddity(path string) string {
	file, err := s.openBytes(context.Background(), path)
	if err != nil {
		return "" // whoever reads it will tell
	}
	defer file.Close()
	stored, _ := file.peek(magicBytes)
	start, _, _ := file.unpack()
	switch packing := packingOf(stored); {
	case bytes.HasPrefix(stored, []byte(zipMagic)):
		return "is a workbook"
	case packing != "" && !slices.Contains(packedExtensions[packing], filepath.Ext(path)):
		return "is packed with " + packing + ", but its name does not end with " + packedExtensions[packing][0]
	case s.encoding != utf8Name || startsAsUTF16(start, "\xff\xfe", 1) || startsAsUTF16(start, "\xfe\xff", 0):
		return "is not in UTF-8"
	default:
		return ""
	}
}

// PathOf returns the path that a source reads, and reports false if it is not of this connector.
func PathOf(given connector.Source) (string, bool) {
	switch s := given.(type) {
	case *source:
		return s.path, true
	case *autoSource:
		return s.path, true
	default:
		return "", false
	}
}
