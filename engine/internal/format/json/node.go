package json

import (
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
)

// node is what a decoder knows of a column, or of a part of one.
type node struct {
	field.Column
	// path names the node from the top, as in who.name or tags[].
	path   string
	parser *field.Parser // of a scalar
	parts  []*node

	// For a field of a ROW: its key as it is usually written, with quotes and
	// colon; the index of its vector, or -1 if it is not wanted; and the serial
	// number of the last object that had it.
	written string
	vector  int
	seenIn  int

	// For a ROW.
	byName map[string]int
	wanted int
}

func newNode(c field.Column, path string) *node {
	n := &node{Column: c, path: path, written: string(appendString(nil, c.Name)) + ":"}
	if field.IsScalar(c.Type) {
		n.parser = field.NewParser(c)
		return n
	}
	n.byName, n.wanted = make(map[string]int, len(c.Parts)), len(c.Parts)
	for i, part := range c.Parts {
		partPath := path + "[]"
		if c.Type.Kind == types.KindRow {
			partPath = fieldPath(path, part.Name)
		}
		n.parts = append(n.parts, newNode(part, partPath))
		n.parts[i].vector, n.byName[part.Name] = i, i
	}
	return n
}

func fieldPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// newRoot returns the node of a record, of which only some columns are wanted.
func newRoot(all []field.Column, wanted []int) *node {
	root := newNode(field.Column{Type: types.Row(field.Fields(all)...), Parts: all}, "")
	for _, part := range root.parts {
		part.vector = -1
	}
	for k, i := range wanted {
		root.parts[i].vector = k
	}
	root.wanted = len(wanted)
	return root
}
