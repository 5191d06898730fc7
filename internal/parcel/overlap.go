package parcel

import (
	"cmp"
	"slices"
	"unsafe"
)

// A pointer into a slice, a struct or a variable arrives as a pointer to a copy of
// that part. If the whole travels too, addresses that were equal would differ.

// region is memory that a user's variable leads to.
type region struct {
	start, end uintptr
	isPointed  bool
	within     Variable
}

func (w *Writer) noteRegion(start unsafe.Pointer, size uintptr, isPointed bool) {
	if w.detached && w.standard == 0 && w.within.Name != "" && size > 0 {
		w.regions = append(w.regions, region{uintptr(start), uintptr(start) + size, isPointed, w.within})
	}
}

// refuseOverlaps refuses a pointer's target that shares memory with any other region.
func (w *Writer) refuseOverlaps() {
	slices.SortFunc(w.regions, func(a, b region) int { return cmp.Compare(a.start, b.start) })
	defer func(outer Variable) { w.within = outer }(w.within)
	var furthest, pointed region // those so far that end last
	for _, r := range w.regions {
		switch {
		case r.isPointed && r.start < furthest.end:
			w.within = r.within
		case r.start < pointed.end:
			w.within = pointed.within
		default:
			if r.isPointed {
				pointed = r
			}
			if r.end > furthest.end {
				furthest = r
			}
			continue
		}
		w.refuse("a pointer into another value that the job uses", "keep an index or a copy instead, or make the other a slice of pointers")
		return
	}
}
