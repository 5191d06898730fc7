// Package parsed keeps the columns that queries have decoded from files, so that
// the next query over an unchanged file need not decode them again.
//
// A file is kept as its reader cuts it, chunk by chunk. Only a chunk whose every
// record became a row without remark is kept, so those with faults are read again
// and tell of them again.
package parsed

import (
	"container/list"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/runnel/runnel/engine/internal/task"
)

// cache is the process's, as the memory budget is.
var cache struct {
	mu    sync.Mutex
	files map[string][]*file // by path
	// columns is in order of use, the latest last.
	columns list.List
	bytes   atomic.Int64
}

// file is one version of a file, read in one way.
type file struct {
	path string
	info os.FileInfo
	way  any
	// chunks is as long as the file once ended is set.
	chunks  []chunkSize
	ended   bool
	columns map[int]*column
}

type chunkSize struct {
	bytes int64
	rows  int // unknownRows until it has been kept
}

const unknownRows = -1

// rowsOnly is the index of a column with no values, which is used whenever its file is.
const rowsOnly = -1

type column struct {
	file  *file
	index int
	// chunks holds the parts of each chunk, or nil for one that is not kept.
	chunks     [][]part
	dictionary dictionary
	text       slab[byte]
	ends       slab[int]
	ints       slab[int64]
	bytes      int64
	// user is the last job that used it, and no job gives up its own.
	user  weak.Pointer[task.Job]
	place *list.Element
}

// Forget gives up all that is kept.
func Forget() {
	if cache.bytes.Load() == 0 {
		return
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	shrink(0, nil)
}

// Bytes returns the memory of all that is kept.
func Bytes() int64 { return cache.bytes.Load() }

// isSettled reports whether a change to a file would show in its time of change,
// which moves in steps: of some milliseconds, or on old file systems of two seconds.
func isSettled(info os.FileInfo) bool {
	step := 50 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		step = 2 * time.Second
	}
	return time.Since(info.ModTime()).Abs() > step && time.Since(changeTime(info)).Abs() > step
}

func isUnchanged(before, now os.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime()) && changeTime(before).Equal(changeTime(now))
}

// find returns what is kept of a file, or nil. It gives up the file's earlier versions.
func find(path string, info os.FileInfo, way any) *file {
	for _, f := range slices.Clone(cache.files[path]) {
		if !isUnchanged(f.info, info) {
			f.columns[rowsOnly].evict()
		}
	}
	if at := slices.IndexFunc(cache.files[path], func(f *file) bool { return reflect.DeepEqual(f.way, way) }); at >= 0 {
		return cache.files[path][at]
	}
	return nil
}

func add(path string, info os.FileInfo, way any) *file {
	f := &file{path: path, info: info, way: way, columns: map[int]*column{}}
	if cache.files == nil {
		cache.files = map[string][]*file{}
	}
	cache.files[path] = append(cache.files[path], f)
	return f
}

// use returns some columns of a file for a job, followed by its rowsOnly.
func (f *file) use(indexes []int, job *task.Job) (columns []*column) {
	for _, index := range append(slices.Clip(indexes), rowsOnly) {
		c := f.columns[index]
		if c == nil {
			c = &column{file: f, index: index, dictionary: dictionary{closed: f.info.Size() < leastFileBytes}}
			f.columns[index], c.place = c, cache.columns.PushBack(c)
			c.charge(entryBytes)
		}
		cache.columns.MoveToBack(c.place)
		c.user, columns = weak.Make(job), append(columns, c)
	}
	return columns
}

func (c *column) charge(bytes int64) {
	c.bytes += bytes
	cache.bytes.Add(bytes)
}

func (c *column) isEvicted() bool { return c.file.columns[c.index] != c }

// evict gives up a column, and with a file's rowsOnly the whole file.
func (c *column) evict() {
	f := c.file
	delete(f.columns, c.index)
	c.charge(-c.bytes)
	cache.columns.Remove(c.place)
	if c.chunks = nil; c.index != rowsOnly {
		return
	}
	for _, other := range f.columns {
		other.evict()
	}
	if cache.files[f.path] = slices.DeleteFunc(cache.files[f.path], func(other *file) bool { return other == f }); len(cache.files[f.path]) == 0 {
		delete(cache.files, f.path)
	}
}

// shrink gives up the columns that were used longest ago, but for those of a job,
// and reports whether what is left is within limit.
func shrink(limit int64, job *task.Job) bool {
	for cache.bytes.Load() > limit && cache.columns.Len() > 0 {
		oldest := cache.columns.Front().Value.(*column)
		if job != nil && oldest.user.Value() == job {
			break
		}
		oldest.evict()
	}
	return cache.bytes.Load() <= limit
}
