package state

// Lists threads ids into numbered lists, in the order they were added. An id
// is in at most one list.
type Lists struct {
	// Both hold ids plus one, so that zero means none.
	ends  []link // by list: its first and last
	links []link // by id: its neighbours
}

type link struct{ next, previous int32 }

// Add puts id at the end of a list.
func (l *Lists) Add(list, id int32) {
	l.ends, l.links = Extend(l.ends, int(list)+1), Extend(l.links, int(id)+1)
	last := l.ends[list].previous
	l.links[id] = link{previous: last}
	l.at(list, last).next = id + 1
	l.ends[list].previous = id + 1
}

// Remove takes id out of its list.
func (l *Lists) Remove(list, id int32) {
	around := l.links[id]
	l.at(list, around.previous).next = around.next
	l.at(list, around.next).previous = around.previous
}

// at treats a list's ends as one more link of a ring.
func (l *Lists) at(list, ref int32) *link {
	if ref == 0 {
		return &l.ends[list]
	}
	return &l.links[ref-1]
}

// First returns the first id of a list, or None. The list may be None too.
func (l *Lists) First(list int32) int32 {
	if uint(list) >= uint(len(l.ends)) {
		return None
	}
	return l.ends[list].next - 1
}

// Last returns the last id of a list, or None.
func (l *Lists) Last(list int32) int32 {
	if uint(list) >= uint(len(l.ends)) {
		return None
	}
	return l.ends[list].previous - 1
}

// Next returns the id after id in its list, or None.
func (l *Lists) Next(id int32) int32 { return l.links[id].next - 1 }

// Bytes returns the memory that the lists take.
func (l *Lists) Bytes() int64 { return int64(8 * (cap(l.ends) + cap(l.links))) }
