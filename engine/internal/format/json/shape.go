package json

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
)

const (
	// maxColumns bounds the keys of the records of a table that is guessed.
	maxColumns = 16384
	// A nested value with more keys or levels than these is kept as JSON text.
	mostFields = 1000
	mostLevels = 32
)

// shape is what the values at one path have looked like.
type shape struct {
	// scalars has seen the strings, numbers and booleans, if there were any.
	scalars *field.Guess
	// elements is set once an array was seen.
	elements *shape
	// fields is set once an object was seen. The keys are in the order of their appearance.
	fields map[string]*shape
	keys   []string
	// unwieldy is set if the values are too wide or deep for a column each.
	unwieldy bool
}

// add shows the shape the value at hand.
func (sh *shape) add(s *scanner, prefs *field.Preferences) {
	first := s.peek()
	switch sh.unwieldy = sh.unwieldy || s.depth > mostLevels; {
	case first == 'n' || sh.unwieldy:
		s.skipValue()
	case first == '{':
		sh.addObject(s, prefs)
	case first == '[':
		if sh.elements == nil {
			sh.elements = new(shape)
		}
		for more := s.open(']'); more; more = s.next(']') {
			sh.elements.add(s, prefs)
		}
	default:
		if sh.scalars == nil {
			sh.scalars = field.NewGuess(prefs)
		}
		if first == '"' {
			sh.scalars.AddQuoted(field.View(s.text()))
		} else {
			sh.scalars.Add(field.View(s.literal()))
		}
	}
}

func (sh *shape) addObject(s *scanner, prefs *field.Preferences) {
	most := mostFields
	if s.depth == 0 {
		most = maxColumns
	}
	if sh.fields == nil {
		sh.fields = map[string]*shape{}
	}
	for more := s.open('}'); more; more = s.next('}') {
		key := s.key()
		part := sh.fields[string(key)]
		if part == nil && len(sh.keys) == most {
			sh.unwieldy = true
			s.skipValue()
			continue
		}
		if part == nil {
			part = sh.addKey(string(key))
		}
		part.add(s, prefs)
	}
}

func (sh *shape) addKey(key string) *shape {
	sh.keys, sh.fields[key] = append(sh.keys, key), new(shape)
	return sh.fields[key]
}

// column returns the column that holds every value seen. Values of mixed kinds
// are kept as text.
func (sh *shape) column(name, path string, in *inference) field.Column {
	onlyObjects := len(sh.keys) > 0 && sh.elements == nil && sh.scalars == nil
	onlyArrays := sh.elements != nil && sh.fields == nil && sh.scalars == nil
	switch {
	case sh.unwieldy || in.prefs.HasChosenType(path):
	case onlyObjects:
		parts := sh.columns(path, in)
		return field.Column{Name: name, Type: types.Row(field.Fields(parts)...), Parts: parts}
	case onlyArrays:
		element := sh.elements.column("element", path+"[]", in)
		return field.Column{Name: name, Type: types.Array(element.Type), Parts: []field.Column{element}}
	}
	guess := sh.scalars
	if guess == nil || sh.fields != nil || sh.elements != nil || sh.unwieldy {
		guess = field.NewGuess(in.prefs)
	}
	column, remark := guess.Column(name, path, field.Habits{})
	column.Spelling.Numbers = field.NumberStyle{} // JSON has one way to write a number
	if remark != "" {
		in.remarks = append(in.remarks, remark)
	}
	return column
}

// columns returns a column for each key of an object, and for each that the user added.
func (sh *shape) columns(path string, in *inference) []field.Column {
	var columns []field.Column
	for _, key := range sh.keys {
		columns = append(columns, sh.fields[key].column(key, fieldPath(path, key), in))
	}
	for _, chosen := range in.prefs.Unclaimed() {
		if key, ok := strings.CutPrefix(chosen, fieldPath(path, "")); ok && (path == "" || !strings.Contains(key, ".")) &&
			!slices.Contains(in.prefs.FolderKeys, chosen) {
			columns = append(columns, new(shape).column(key, chosen, in))
			in.remarks = append(in.remarks, "the first rows lack the key "+chosen)
		}
	}
	return columns
}
