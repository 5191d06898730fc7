package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/types"
)

// element is a column of a file or a part of one, without the groups that
// Parquet wraps around the elements of lists and maps.
type element struct {
	name string
	// typ is the type that holds its values best.
	typ   types.Type
	parts []*element // one for each of typ.Fields
	// slot holds the levels of the innermost list around the element. An entry of
	// a leaf below starts a new value, which may be NULL, if it repeats at no
	// deeper level and is defined that far.
	slot levels
	// defined is the definition level from which the value is not NULL.
	defined  uint8
	optional bool

	// A leaf has its place among the file's columns, and a way to decode values.
	column int
	physical
}

type levels struct{ repetition, definition uint8 }

// place is the levels around an element while the schema is read.
type place struct {
	slot    levels
	defined uint8
}

// within returns the place of the elements of a list.
func (p place) within() place {
	return place{levels{p.slot.repetition + 1, p.defined + 1}, p.defined + 1}
}

// node is an entry of the schema as the file has it.
type node struct {
	spec.SchemaElement
	children []*node
	column   int
}

func (n *node) is(repetition spec.FieldRepetitionType) bool { return n.RepetitionType.V == repetition }

// schemaReader turns the flat list of a footer into a tree.
type schemaReader struct {
	rest   []spec.SchemaElement
	leaves int
}

var errSchema = errors.New("its schema is damaged")

func (s *schemaReader) root() (*element, error) {
	top, err := s.node(0)
	if err != nil {
		return nil, err
	}
	if len(top.children) == 0 {
		return nil, errors.New("it has no columns")
	}
	root := &element{}
	return root, root.beRow(top.children, place{})
}

func (s *schemaReader) node(depth int) (*node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("its schema is nested beyond the limit of %d levels", maxDepth)
	}
	if len(s.rest) == 0 {
		return nil, errSchema
	}
	n := &node{SchemaElement: s.rest[0], column: s.leaves}
	s.rest = s.rest[1:]
	if n.NumChildren.V <= 0 && depth > 0 {
		if s.leaves++; !n.Type.Valid {
			return nil, fmt.Errorf("its group %q has no fields", n.Name)
		}
	}
	for range n.NumChildren.V {
		child, err := s.node(depth + 1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

// newElement reads a field. One that is repeated without being in a list is a list itself.
func newElement(n *node, at place) (*element, error) {
	if !n.is(spec.Repeated) {
		return newValue(n, at)
	}
	item, err := newValue(n, at.within())
	if err != nil {
		return nil, err
	}
	return &element{name: n.Name, typ: types.Array(item.typ), parts: []*element{item}, slot: at.slot, defined: at.defined}, nil
}

func newValue(n *node, at place) (e *element, err error) {
	if n.is(spec.Optional) {
		at.defined++
	}
	e = &element{name: n.Name, slot: at.slot, defined: at.defined, optional: n.is(spec.Optional), column: n.column}
	switch {
	case n.children == nil:
		e.typ, e.physical, err = leafType(&n.SchemaElement)
	case n.isCollection():
		err = e.beCollection(n, at.within())
	default:
		err = e.beRow(n.children, at)
	}
	return e, err
}

func (n *node) isCollection() bool {
	_, isList := n.LogicalType.Value.(*spec.ListType)
	isList = isList || n.ConvertedType.Valid && n.ConvertedType.V == deprecated.List
	return (isList || n.isMap()) && len(n.children) == 1 && n.children[0].is(spec.Repeated)
}

func (n *node) isMap() bool {
	_, isMap := n.LogicalType.Value.(*spec.MapType)
	return isMap || n.ConvertedType.Valid && (n.ConvertedType.V == deprecated.Map || n.ConvertedType.V == deprecated.MapKeyValue)
}

func (e *element) beCollection(n *node, inside place) error {
	repeated := n.children[0]
	if n.isMap() && len(repeated.children) == 2 {
		if err := e.beRow(repeated.children, inside); err != nil {
			return err
		}
		e.typ = types.Map(e.parts[0].typ, e.parts[1].typ)
		return nil
	}
	// Old writers make the repeated field the element itself.
	read := newValue
	if len(repeated.children) == 1 && !repeated.children[0].is(spec.Repeated) && repeated.Name != "array" && repeated.Name != n.Name+"_tuple" {
		repeated, read = repeated.children[0], newElement
	}
	item, err := read(repeated, inside)
	if err == nil {
		e.typ, e.parts = types.Array(item.typ), []*element{item}
	}
	return err
}

func (e *element) beRow(children []*node, at place) error {
	e.typ = types.Row()
	taken := map[string]bool{}
	for _, child := range children {
		part, err := newElement(child, at)
		if err != nil {
			return err
		}
		part.name = strings.ToValidUTF8(part.name, "\ufffd")
		for n, base := len(taken)+1, part.name; taken[part.name] || part.name == ""; n++ {
			part.name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[part.name] = true
		e.parts, e.typ.Fields = append(e.parts, part), append(e.typ.Fields, types.Field{Name: part.name, Type: part.typ})
	}
	return nil
}

// find returns the field of a ROW that has a name, in any letter case if anyCase
// is set and none has it exactly. It returns nil if there is none.
func (e *element) find(name string, anyCase bool) *element {
	at := slices.IndexFunc(e.parts, func(part *element) bool { return part.name == name })
	if at < 0 && anyCase {
		at = slices.IndexFunc(e.parts, func(part *element) bool { return strings.EqualFold(part.name, name) })
	}
	if at < 0 {
		return nil
	}
	return e.parts[at]
}

// Columns returns the file's columns. All allow NULL.
func (f *File) Columns() []types.Field { return f.root.typ.Fields }

// Notes tells what reading the file will lose.
func (f *File) Notes() (notes []string) {
	for _, column := range f.root.parts {
		if column.losesDigits() {
			notes = append(notes, fmt.Sprintf("column %q keeps only milliseconds, as every TIME does", column.name))
		}
	}
	return notes
}

func (e *element) losesDigits() bool {
	return e.typ.Kind == types.KindTime && e.stored == spec.Int64 || slices.ContainsFunc(e.parts, (*element).losesDigits)
}
