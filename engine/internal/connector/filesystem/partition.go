package filesystem

import (
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const defaultPartition = "__DEFAULT_PARTITION__"

// partitioning splits a table's columns into those that files hold, and keys
// whose values are the names of folders, as in region=east/day=2024-01-31.
type partitioning struct {
	columns    []types.Field
	keys, held []int
	// nullName stands for NULL and, as in Flink, for the empty string.
	nullName string
	// guessed is set if nobody declared the keys. Any of nullNames then stands for NULL.
	guessed bool
}

func newPartitioning(t connector.Table, o *connector.Options) (partitioning, error) {
	p := partitioning{columns: t.Columns, nullName: o.Text("partition.default-name", defaultPartition)}
	for _, name := range t.PartitionKeys {
		c := slices.Index(types.NamesOf(t.Columns), name)
		if key := t.Columns[c].Type; !field.IsScalar(key) || key.IsBinary() {
			return p, diag.Errorf(t.Span, diag.Type, "a folder cannot be named after column %s of type %s", name, key).
				Hintf("partition by text, a number or a date")
		}
		p.keys = append(p.keys, c)
	}
	for c := range t.Columns {
		if !slices.Contains(p.keys, c) {
			p.held = append(p.held, c)
		}
	}
	if p.held == nil {
		return p, diag.Errorf(t.Span, diag.Invalid, "table %s leaves no column for its files to hold", t.Name).
			Hintf("declare one that is not a partition key")
	}
	return p, nil
}

func (p partitioning) heldColumns() []types.Field {
	fields := make([]types.Field, len(p.held))
	for i, c := range p.held {
		fields[i] = p.columns[c]
	}
	return fields
}

// appendFolder writes the folder of a row, below the table's.
func (p partitioning) appendFolder(buf []byte, b *batch.Batch, row int) []byte {
	writer := field.Writer{Rules: field.FlinkJSONISO, PlainDecimals: true}
	var scratch [64]byte
	for _, c := range p.keys {
		buf = append(appendEscaped(append(buf, '/'), p.columns[c].Name), '=')
		value := p.nullName
		if v := b.Columns[c]; !v.IsNull(row) && (!v.Type.IsText() || v.Strings[row] != "") {
			value = field.View(writer.Append(scratch[:0], v, row))
		}
		buf = appendEscaped(buf, value)
	}
	return buf[1:]
}

// appendEscaped writes as %XX what Hive and Flink keep out of a folder's name.
func appendEscaped(buf []byte, name string) []byte {
	for i := range len(name) {
		if c := name[i]; c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{}[]^", c) >= 0 || runtime.GOOS == "windows" && upsetsWindows(name, i) {
			buf = fmt.Appendf(buf, "%%%02X", c)
		} else {
			buf = append(buf, c)
		}
	}
	return buf
}

// upsetsWindows reports whether Windows would refuse the byte at i, or drop it without a word.
func upsetsWindows(name string, i int) bool {
	return strings.IndexByte(" <>|", name[i]) >= 0 || name[i] == '.' && i == len(name)-1
}

// unescape leaves alone a name that was never escaped.
func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// keyOf returns the index among the keys of the one that a folder is named after, or -1.
func (p partitioning) keyOf(folder string) int {
	name, _, ok := strings.Cut(folder, "=")
	return slices.IndexFunc(p.keys, func(c int) bool { return ok && p.columns[c].Name == unescape(name) })
}

// values reads the value of each key from the folders above a file.
func (p partitioning) values(at location, path string) ([]*batch.Vector, error) {
	values := make([]*batch.Vector, len(p.keys))
	for _, folder := range slices.Backward(strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")) {
		if k := p.keyOf(folder); k >= 0 && values[k] == nil {
			column := p.columns[p.keys[k]]
			_, written, _ := strings.Cut(folder, "=")
			if values[k] = p.parse(column.Type, unescape(written)); values[k] == nil {
				return nil, diag.Errorf(at.site, diag.Data, "the folder %s of %s does not name a value of type %s", folder, path, column.Type).
					Hintf("rename the folder, or declare %s as STRING", column.Name)
			}
		}
	}
	if k := slices.Index(values, nil); k >= 0 {
		return nil, diag.Errorf(at.site, diag.Data, "%s is in no folder named %s=...", path, p.columns[p.keys[k]].Name).
			Hintf("move it into its partition, or out of the table")
	}
	return values, nil
}

// parse returns a vector of one value, or nil.
func (p partitioning) parse(t types.Type, written string) *batch.Vector {
	if written == p.nullName || p.guessed && slices.Contains(nullNames, written) {
		return batch.Of(t, nil)
	}
	if days, err := strconv.ParseInt(written, 10, 32); err == nil && t.Kind == types.KindDate && len(written) < len("yyyyMMdd") {
		return batch.Of(t, days) // as Flink writes it
	}
	v := batch.NewVector(t)
	parser := field.NewParser(field.Column{Type: t, Spelling: field.Spelling{Rules: field.Chosen, Zone: time.UTC}})
	if t.IsNumeric() {
		parser = field.NewParser(field.Column{Type: t})
	}
	if parser.Parse([]byte(written), v, v.Grow(1)) != field.Stored {
		return nil
	}
	return v
}
