package parquet

import (
	"fmt"
	"slices"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Column is a column that is wanted of a file. One that the file lacks is NULL.
type Column struct {
	types.Field
	// Guessed is set if nobody chose the type. The name must then match exactly,
	// and no digit or field may be lost.
	Guessed bool
}

// value reads a column, or a part of one, as the type that is wanted.
type value struct {
	// source is nil if the file has nothing but NULLs for it.
	source *element
	path   string
	typ    types.Type
	parts  []*value
	// leaf reads the value, or for one with parts, the first of those that the
	// file has: the levels of any leaf tell the structure above it.
	leaf *columnReader
	// convert, unless it is nil, makes the wanted values of those in natural.
	convert conversion
	natural *batch.Vector
}

// matcher pairs wanted types with the elements of a file.
type matcher struct {
	guessed bool
	leaves  []*value
}

func (m *matcher) match(source *element, path string, want types.Type) (*value, error) {
	v := &value{source: source, path: path, typ: want}
	switch {
	case source == nil && want.NotNull:
		return nil, fmt.Errorf("it has no column %q, which is NOT NULL", path)
	case source == nil:
		return v, nil
	case source.parts == nil:
		return v, m.matchLeaf(v)
	case source.typ.Kind != want.Kind && (source.typ.Kind != types.KindMap || want.Kind != types.KindMultiset):
		return nil, v.mismatch()
	case m.guessed && want.Kind == types.KindRow && slices.ContainsFunc(source.parts, func(part *element) bool {
		return !slices.Contains(types.NamesOf(want.Fields), part.name)
	}):
		return nil, v.mismatch()
	}
	return v, m.matchParts(v)
}

func (v *value) mismatch() error {
	return fmt.Errorf("its column %q is %s, which cannot be read as %s", v.path, v.source.typ, v.typ.Optional())
}

func (m *matcher) matchParts(v *value) error {
	for i, f := range v.typ.Fields {
		var source *element
		if v.typ.Kind == types.KindRow {
			source = v.source.find(f.Name, !m.guessed)
		} else {
			source = v.source.parts[i]
		}
		part, err := m.match(source, v.path+"."+f.Name, f.Type)
		if err != nil {
			return err
		}
		if v.parts = append(v.parts, part); v.leaf == nil {
			v.leaf = part.leaf
		}
	}
	if v.leaf == nil {
		return v.mismatch()
	}
	return nil
}

func (m *matcher) matchLeaf(v *value) error {
	source := v.source
	physical, natural := source.physical, source.typ
	switch {
	case natural.Kind == types.KindNull:
		// Such a leaf has levels, but no values.
		natural, physical.plain = types.Boolean, func(*batch.Vector, int, int, []byte) ([]byte, error) { return nil, errDamaged }
		v.convert = func(_, _ *batch.Vector, _ int) bool { return false }
	case source.stored == spec.Int96 && v.typ.Kind == natural.Kind || source.stored == spec.Int96 && v.typ.IsTimestamp() && !m.guessed:
		natural = v.typ
		physical.plain = plainInt96(natural, m.guessed)
	default:
		var ok bool
		if v.convert, ok = convertible(natural, v.typ, m.guessed); !ok {
			return v.mismatch()
		}
	}
	if v.convert == nil {
		natural = v.typ
	} else {
		v.natural = batch.NewVector(natural)
	}
	v.leaf = &columnReader{
		physical: physical, natural: natural, column: source.column, dictionary: batch.NewVector(natural),
		top: levels{source.slot.repetition, source.defined}, slot: source.slot,
	}
	m.leaves = append(m.leaves, v)
	return nil
}

// read gives out the value in the next rows. Nested is set for a part of a column.
func (v *value) read(out *batch.Vector, rows int, nested bool) error {
	if v.parts != nil {
		return v.readParts(out, rows)
	}
	into := out
	if v.convert != nil {
		into = v.natural
	}
	err := v.leaf.read(into, rows, nested || v.typ.NotNull)
	if err == nil && v.convert != nil {
		err = v.convert.all(out, into)
	}
	if err != nil {
		return fmt.Errorf("column %q: %w", v.path, err)
	}
	return v.checkRequired()
}

func (v *value) checkRequired() error {
	if v.typ.NotNull && v.source.optional && slices.Contains(v.leaf.defs, int32(v.source.defined)-1) {
		return fmt.Errorf("column %q has a NULL, but is declared NOT NULL", v.path)
	}
	return nil
}

func (v *value) readParts(out *batch.Vector, rows int) error {
	// The vector is sized without its children, which size themselves.
	children := out.Children
	out.Children = nil
	defer func() { out.Children = children }()
	for i, part := range v.parts {
		if part.source != nil {
			if err := part.read(children[i], rows, true); err != nil {
				return err
			}
		}
	}
	size := v.shape(out)
	for i, part := range v.parts {
		if part.source == nil {
			children[i].Reset(0)
			children[i].AppendNulls(size)
		} else if children[i].Len() != size {
			return fmt.Errorf("column %q: %w", v.path, errDamaged)
		}
	}
	return v.checkRequired()
}

// shape gives out its positions, NULLs and ranges from the levels of its leaf. It
// returns the number of positions that each child must have, or -1 if none fits.
func (v *value) shape(out *batch.Vector) int {
	out.Reset(0)
	own, inner := v.source.slot, v.source.parts[0].slot
	isList, elements := v.typ.Kind != types.KindRow, int32(0)
	for k, def := range v.leaf.defs {
		rep := int32(0)
		if len(v.leaf.reps) > 0 {
			rep = v.leaf.reps[k]
		}
		if rep <= int32(own.repetition) && def >= int32(own.definition) {
			at := out.Grow(1)
			if def < int32(v.source.defined) {
				out.SetNull(at)
			}
			if isList {
				out.Lists[at] = batch.Range{Start: elements, End: elements}
			}
		}
		if isList && rep <= int32(inner.repetition) && def >= int32(inner.definition) {
			if out.Len() == 0 {
				return -1
			}
			elements++
			out.Lists[out.Len()-1].End = elements
		}
	}
	if isList {
		return int(elements)
	}
	return out.Len()
}
