package parsed

import (
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

const (
	// A file is not worth dictionaries unless it has leastFileBytes.
	leastFileBytes = 256 << 10
	// A column is kept as plain text from when it has more or longer strings than
	// this, or when more than mostlyDistinct of a batch's worth of rows differ.
	mostValues          = 1 << 15
	mostDictionaryBytes = 4 << 20
	mostlyDistinct      = 0.75
)

// dictionary numbers the strings of one column of a file. A column that repeats
// its strings is then smaller, and is grouped and filtered by number.
type dictionary struct {
	mu          sync.Mutex
	values      []string
	codes       map[string]int32
	rows, bytes int64
	// closed is set once no more rows are coded.
	closed bool
	// vector holds the first of values.
	vector *batch.Vector
	// coders spares the chunks that are copied at once from waiting for each other.
	coders sync.Pool
}

// coder knows the codes of the strings that it has seen.
type coder struct {
	keys    *state.Keys
	codes   []int32 // by id
	present []int32
}

// encode returns the code of each value of v, or nil if the dictionary is closed. A
// NULL gets that of some string. It also returns by how much the dictionary has grown.
func (d *dictionary) encode(v *batch.Vector) (codes []int32, grown int64) {
	if !d.admits(v.Len()) {
		return nil, 0
	}
	c, ok := d.coders.Get().(*coder)
	if !ok {
		c = &coder{keys: state.NewKeys([]types.Type{v.Type})}
	}
	defer d.coders.Put(c)
	rows := v.WithoutNulls(batch.All(v.Len()), &c.present)
	if len(rows) == 0 {
		return nil, 0
	}
	ids, codes := c.keys.Insert([]*batch.Vector{v}, rows), make([]int32, v.Len())
	for _, i := range rows {
		if int(ids[i]) == len(c.codes) {
			code, bytes := d.add(v.Strings[i])
			c.codes, grown = append(c.codes, code), grown+bytes
		}
		codes[i] = c.codes[ids[i]]
	}
	return codes, grown
}

// admits reports whether so many more rows are to be coded.
func (d *dictionary) admits(rows int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = d.closed || len(d.values) >= mostValues || d.bytes >= mostDictionaryBytes ||
		d.rows >= batch.DefaultRows && float64(len(d.values)) > mostlyDistinct*float64(d.rows)
	d.rows += int64(rows)
	return !d.closed
}

func (d *dictionary) add(value string) (code int32, bytes int64) {
	const perValue = 80 // in values, codes and vector
	d.mu.Lock()
	defer d.mu.Unlock()
	if code, known := d.codes[value]; known {
		return code, 0
	}
	if d.codes == nil {
		d.codes = map[string]int32{}
	}
	value, code, bytes = strings.Clone(value), int32(len(d.values)), int64(perValue+len(value))
	d.values, d.codes[value], d.bytes = append(d.values, value), code, d.bytes+bytes
	return code, bytes
}

// snapshot returns the values so far, in a vector that never changes.
func (d *dictionary) snapshot(t types.Type) *batch.Vector {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.vector == nil || d.vector.Len() < len(d.values) {
		d.vector = batch.NewVector(t)
		d.vector.Reset(len(d.values))
		copy(d.vector.Strings, d.values)
	}
	return d.vector
}
