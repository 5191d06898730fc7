package plan

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/types"
)

// Unnest emits each row once for every element of its last column, which is an
// ARRAY, MAP or MULTISET. The element takes that column's place: a ROW as its
// fields, a MAP's entry as key and value.
type Unnest struct {
	// Outer keeps a row that has no elements, with NULLs.
	Outer bool
	// Ordinality adds the element's position, from 1.
	Ordinality bool
}

// Name implements Op.
func (*Unnest) Name() string { return "Unnest" }

// Detail implements Op.
func (*Unnest) Detail(inputs []*Node) string {
	return inputs[0].Columns[len(inputs[0].Columns)-1].Name
}

func (u *Unnest) derive(n *Node) {
	input := n.Inputs[0].Columns
	collection := input[len(input)-1].Type
	fields := []types.Field{{Name: "f0", Type: collection.Fields[0].Type}}
	switch element := fields[0].Type; {
	case collection.Kind == types.KindMap:
		fields = []types.Field{{Name: "KEY", Type: element}, {Name: "VALUE", Type: collection.Fields[1].Type}}
	case element.Kind == types.KindRow:
		fields = element.Fields
	}
	added := columnsOf(fields)
	for i := range added {
		added[i].Type = added[i].Type.Optional()
	}
	if u.Ordinality {
		added = append(added, Column{Name: "ORDINALITY", Type: types.Int.WithNullable(u.Outer)})
	}
	n.Columns = slices.Concat(input[:len(input)-1], added)
}
