package state

import "slices"

// Timeline is a queue of ids, each due at a time. It is a heap.
type Timeline struct {
	entries []Entry
	added   int64
}

// Entry is an id in a Timeline. Of entries with one time, the lower Tie comes
// first, and then the one that was added first.
type Entry struct {
	At, Tie int64
	ID      int32
	number  int64
}

func (e *Entry) before(other *Entry) bool {
	if e.At != other.At {
		return e.At < other.At
	}
	return e.Tie < other.Tie || e.Tie == other.Tie && e.number < other.number
}

// Add queues an id.
func (t *Timeline) Add(at, tie int64, id int32) {
	t.added++
	e, hole := Entry{at, tie, id, t.added}, len(t.entries)
	t.entries = append(t.entries, e)
	for parent := (hole - 1) / 2; hole > 0 && e.before(&t.entries[parent]); hole, parent = parent, (parent-1)/2 {
		t.entries[hole] = t.entries[parent]
	}
	t.entries[hole] = e
}

// Due reports whether the first entry is due by a time.
func (t *Timeline) Due(by int64) bool { return len(t.entries) > 0 && t.entries[0].At <= by }

// First returns the first entry, which must exist.
func (t *Timeline) First() Entry { return t.entries[0] }

// Take removes the first entry, and returns it.
func (t *Timeline) Take() Entry {
	first, n := t.entries[0], len(t.entries)-1
	last, hole := t.entries[n], 0
	for child := 1; child < n; hole, child = child, 2*child+1 {
		if child+1 < n && t.entries[child+1].before(&t.entries[child]) {
			child++
		}
		if !t.entries[child].before(&last) {
			break
		}
		t.entries[hole] = t.entries[child]
	}
	t.entries[hole] = last
	t.entries = t.entries[:n]
	return first
}

// Sorted returns all entries in the order in which they would be taken.
func (t *Timeline) Sorted() []Entry {
	rest, sorted := Timeline{entries: slices.Clone(t.entries)}, make([]Entry, len(t.entries))
	for i := range sorted {
		sorted[i] = rest.Take()
	}
	return sorted
}

// Bytes returns the memory that the entries take.
func (t *Timeline) Bytes() int64 { return int64(32 * cap(t.entries)) }
