package batch

import "unsafe"

// largeBytes is the size from which memory is worth huge pages.
const largeBytes = 1 << 20

// Allocate is make, for a slice that may be large. It asks the system for huge
// pages, which spare a large table most of its page faults and TLB misses.
func Allocate[T any](n int) []T {
	s := make([]T, n)
	if bytes := uintptr(n) * unsafe.Sizeof(s[0]); bytes >= largeBytes {
		adviseHugePages(unsafe.Pointer(&s[0]), bytes)
	}
	return s
}

// Resize returns s with length n. It keeps the elements of s; those beyond
// them may be left over from earlier use.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = enlarge(s, n)
	}
	return s[:n]
}

func enlarge[T any](s []T, n int) []T {
	room := max(n, 2*cap(s))
	if n <= DefaultRows { // a batch that is being filled will need no more
		room = min(room, DefaultRows)
	}
	larger := Allocate[T](room)
	copy(larger, s[:cap(s)])
	return larger
}
