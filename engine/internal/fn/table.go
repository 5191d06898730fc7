package fn

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/internal/diag"
)

// Lookup returns the function or operator with an upper-case name or alias.
func Lookup(name string) (*Scalar, bool) {
	s, ok := byName()[name]
	return s, ok
}

// All returns every function and operator, ordered by name.
func All() []*Scalar {
	return slices.SortedFunc(slices.Values(scalars()), func(a, b *Scalar) int { return strings.Compare(a.Name, b.Name) })
}

var scalars = sync.OnceValue(func() []*Scalar {
	return slices.Concat(
		arithmeticOperators(), comparisonOperators(), predicates(), likeOperators(),
		mathFunctions(), roundingFunctions(),
		stringFunctions(), searchFunctions(), regexFunctions(),
		calendarFunctions(), shiftFunctions(), timeTextFunctions(), clockFunctions(),
		constructors(), arrayFunctions(), mapFunctions(),
		encodingFunctions(), hashFunctions(), urlFunctions(), inspectionFunctions(), randomFunctions(),
		jsonReaders(), jsonWriters(), variantFunctions(), structuredFunctions(),
		[]*Scalar{differenceOperator(), CurrentDatabase("default_database")},
	)
})

var byName = sync.OnceValue(func() map[string]*Scalar {
	index := make(map[string]*Scalar, len(scalars()))
	for _, s := range scalars() {
		index[s.Name] = s
		for _, alias := range s.Aliases {
			index[alias] = s
		}
	}
	return index
})

type binder = func(*Call) (Binding, error)

// function returns an entry whose name is the start of its usage.
func function(usage, doc string, example Example, bind binder) *Scalar {
	name, _, _ := strings.Cut(usage, "(")
	return operator(name, usage, doc, example, bind)
}

// operator returns an entry. An error of its binder that offers no other next
// step shows the usage.
func operator(name, usage, doc string, example Example, bind binder) *Scalar {
	return &Scalar{Name: name, Usage: usage, Doc: doc, Example: example, Bind: func(c *Call) (Binding, error) {
		b, err := bind(c)
		if known, ok := errors.AsType[*diag.Error](err); ok && known.Hint == "" {
			known.Hint = "write " + usage
		}
		return b, err
	}}
}

func (s *Scalar) alias(names ...string) *Scalar {
	s.Aliases = names
	return s
}
