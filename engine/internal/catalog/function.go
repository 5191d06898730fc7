package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/fn"
)

// Function is a function that was registered from Go, and that every database
// sees. One of Scalar, Table and Aggregate is set.
type Function struct {
	Name, Usage, Doc string
	Scalar           *fn.Scalar
	// Table gives the rows of a table function as an ARRAY.
	Table     *fn.Scalar
	Aggregate *agg.Function
}

// PutFunction adds a function, or replaces the one of its name.
func (s *store) PutFunction(f Function) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.functions[strings.ToUpper(f.Name)] = f
}

// RemoveFunction removes a function, and reports whether there was one.
func (s *store) RemoveFunction(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := s.functions[strings.ToUpper(name)]
	delete(s.functions, strings.ToUpper(name))
	return ok
}

// Function finds a function by its name in upper case.
func (s *store) Function(name string) (Function, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, ok := s.functions[name]
	return f, ok
}

// Functions returns the functions, by name.
func (s *store) Functions() []Function {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.functions), func(a, b Function) int { return strings.Compare(a.Name, b.Name) })
}
