package task

import (
	"reflect"
	"slices"
	"time"
)

// Go values cannot be measured exactly at a fair price, so sizes come from
// samples: a few entries, a few elements of each, and only now and then.
const (
	sampleSize        = 8
	sampleDepth       = 8
	callsBetweenLooks = 32
)

// sizeEstimate remembers the bytes per entry from one look to the next.
type sizeEstimate struct {
	calls          int
	entries, bytes int64
}

func (e *sizeEstimate) of(entries int64, measure func() int64) int64 {
	if entries == 0 {
		return 0
	}
	if e.calls++; e.calls%callsBetweenLooks == 0 || e.calls&(e.calls-1) == 0 || e.entries == 0 {
		e.entries, e.bytes = entries, measure()
	}
	return e.bytes / e.entries * entries
}

func (c *Context) measureCells() (bytes int64) {
	for _, cell := range c.keys.cells {
		var sampled, sum int64
		// Every stride has a first entry, unless the cell is sparse there.
		for run := range slices.Chunk(cell.values, len(cell.values)/sampleSize+1) {
			if at := slices.IndexFunc(run, func(v any) bool { return v != nil }); at >= 0 {
				sampled, sum = sampled+1, sum+beyond(reflect.ValueOf(&run[at]).Elem(), sampleDepth)
			}
		}
		bytes += 16*int64(cap(cell.values)) + sum*int64(cell.filled)/max(sampled, 1)
	}
	return bytes
}

func (c *Context) measureShared() (bytes int64) {
	for _, held := range c.shared {
		bytes += beyond(reflect.ValueOf(held), sampleDepth)
	}
	return bytes
}

// beyond estimates the memory that a value leads to. It never looks into a
// map, which another goroutine of the user's may be writing.
func beyond(v reflect.Value, depth int) (bytes int64) {
	if depth == 0 || v.Type() == timeType || v.Type() == typeType {
		return 0
	}
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Map:
		const perEntry = 48
		return int64(v.Len()) * int64(v.Type().Key().Size()+v.Type().Elem().Size()+perEntry)
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return int64(v.Elem().Type().Size()) + beyond(v.Elem(), depth-1)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			bytes += beyond(field, depth)
		}
	case reflect.Slice:
		const ends = 2 // the first element and the last
		if n := v.Len(); n > 0 {
			bytes = int64(n) * (beyond(v.Index(0), depth-1) + beyond(v.Index(n-1), depth-1)) / ends
		}
		bytes += int64(v.Cap()) * int64(v.Type().Elem().Size())
	}
	return bytes
}

var (
	timeType = reflect.TypeFor[time.Time]()
	typeType = reflect.TypeFor[reflect.Type]()
)
