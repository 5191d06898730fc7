package state

// None is the id of nothing.
const None int32 = -1

// ids hands out small numbers by which entries are kept in slices. The one
// that was released last is reused first.
type ids struct {
	inUse []bool
	free  []int32
}

func (s *ids) take() int32 {
	if last := len(s.free) - 1; last >= 0 {
		id := s.free[last]
		s.free, s.inUse[id] = s.free[:last], true
		return id
	}
	s.inUse = append(s.inUse, true)
	return int32(len(s.inUse) - 1)
}

func (s *ids) release(id int32) {
	s.inUse[id] = false
	s.free = append(s.free, id)
}

// Len returns the number of entries.
func (s *ids) Len() int { return len(s.inUse) - len(s.free) }

// Limit returns a number that is greater than every id.
func (s *ids) Limit() int { return len(s.inUse) }

// Each calls visit with the ids in use, ascending, at most n at a time.
func (s *ids) Each(n int, visit func(ids []int32) error) error {
	run := make([]int32, 0, min(n, s.Len()))
	for id, inUse := range s.inUse {
		if !inUse {
			continue
		}
		if run = append(run, int32(id)); len(run) == n {
			if err := visit(run); err != nil {
				return err
			}
			run = run[:0]
		}
	}
	if len(run) == 0 {
		return nil
	}
	return visit(run)
}
