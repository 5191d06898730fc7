package state

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
)

// fewestToSort is how many entries must have gathered for sorting them to beat a heap.
const fewestToSort = 256

// Timeline is a queue of ids, each due at a time. Entries gather unsorted until one
// of them is the first. Many then become a sorted run, and few go into a heap.
type Timeline struct {
	gathered []Entry
	earliest int64 // of gathered
	// run is what is left of sorted.
	run, sorted []Entry
	heap        entryHeap
	added       int64
	counts      []int32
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

func compareEntries(a, b Entry) int {
	if a.before(&b) {
		return -1
	}
	return oneIf(a.number != b.number)
}

// Add queues an id.
func (t *Timeline) Add(at, tie int64, id int32) {
	if t.added++; len(t.gathered) == 0 || at < t.earliest {
		t.earliest = at
	}
	t.gathered = append(t.gathered, Entry{at, tie, id, t.added})
}

// Due reports whether the first entry is due by a time.
func (t *Timeline) Due(by int64) bool {
	return len(t.run) > 0 && t.run[0].At <= by || len(t.heap) > 0 && t.heap[0].At <= by || len(t.gathered) > 0 && t.earliest <= by
}

// First returns the first entry, which must exist.
func (t *Timeline) First() Entry {
	if t.startsWithRun() {
		return t.run[0]
	}
	return t.heap[0]
}

// Take removes the first entry, and returns it.
func (t *Timeline) Take() Entry {
	if !t.startsWithRun() {
		return t.heap.take()
	}
	first := t.run[0]
	t.run = t.run[1:]
	return first
}

// startsWithRun makes sure that the first entry is in the run or the heap, and tells which.
func (t *Timeline) startsWithRun() bool {
	isEarlier := func(others []Entry) bool { return len(others) > 0 && others[0].At < t.earliest }
	if len(t.gathered) > 0 && !isEarlier(t.run) && !isEarlier(t.heap) {
		t.order()
	}
	return len(t.heap) == 0 || len(t.run) > 0 && t.run[0].before(&t.heap[0])
}

func (t *Timeline) order() {
	if len(t.gathered) < max(fewestToSort, len(t.run)) {
		for _, e := range t.gathered {
			t.heap.add(e)
		}
	} else {
		t.gathered = slices.Insert(t.gathered, 0, t.run...)
		t.sorted = batch.Resize(t.sorted, len(t.gathered))
		t.run = t.sorted
		t.sortInto(t.run, t.gathered)
	}
	t.gathered = t.gathered[:0]
}

// sortInto sorts by counting if the times are close together. That keeps the order
// of entries with one time, which need sorting again only if their ties differ.
func (t *Timeline) sortInto(sorted, entries []Entry) {
	least, greatest, tiesDiffer := entries[0].At, entries[0].At, false
	for _, e := range entries {
		least, greatest, tiesDiffer = min(least, e.At), max(greatest, e.At), tiesDiffer || e.Tie != entries[0].Tie
	}
	if uint64(greatest-least) > uint64(8*len(entries)) {
		copy(sorted, entries)
		slices.SortFunc(sorted, compareEntries)
		return
	}
	t.counts = Extend(t.counts[:0], int(greatest-least)+2)
	for _, e := range entries {
		t.counts[e.At-least+1]++
	}
	for at := 1; at < len(t.counts); at++ {
		t.counts[at] += t.counts[at-1]
	}
	for _, e := range entries {
		sorted[t.counts[e.At-least]] = e
		t.counts[e.At-least]++
	}
	for at, start := 0, int32(0); tiesDiffer && at < len(t.counts); at, start = at+1, t.counts[at] {
		slices.SortFunc(sorted[start:t.counts[at]], compareEntries)
	}
}

// Sorted returns all entries in the order in which they would be taken.
func (t *Timeline) Sorted() []Entry {
	sorted := slices.Concat(t.run, t.heap, t.gathered)
	slices.SortFunc(sorted, compareEntries)
	return sorted
}

// Bytes returns the memory that the entries take.
func (t *Timeline) Bytes() int64 {
	return int64(32*(cap(t.gathered)+cap(t.sorted)+cap(t.heap)) + 4*cap(t.counts))
}

// entryHeap spares its entries the boxing of container/heap.
type entryHeap []Entry

func (h *entryHeap) add(e Entry) {
	*h = append(*h, e)
	entries, hole := *h, len(*h)-1
	for parent := (hole - 1) / 2; hole > 0 && e.before(&entries[parent]); hole, parent = parent, (parent-1)/2 {
		entries[hole] = entries[parent]
	}
	entries[hole] = e
}

func (h *entryHeap) take() Entry {
	entries, n := *h, len(*h)-1
	first, last, hole := entries[0], entries[n], 0
	for child := 1; child < n; hole, child = child, 2*child+1 {
		if child+1 < n && entries[child+1].before(&entries[child]) {
			child++
		}
		if !entries[child].before(&last) {
			break
		}
		entries[hole] = entries[child]
	}
	entries[hole], *h = last, entries[:n]
	return first
}
