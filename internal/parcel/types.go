package parcel

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/runnel/runnel/internal/gotype"
)

// typeName says how to find a type: among those of cells, among those of the
// binary, or else by making it of its parts.
type typeName struct {
	Cell string `json:",omitempty"`
	// Offset tells apart types of one name, such as those declared in two functions.
	Compiled string `json:",omitempty"`
	Offset   int64  `json:",omitempty"`

	Kind  reflect.Kind `json:",omitempty"`
	Parts []typeName   `json:",omitempty"`
	// Number is an array's length, a channel's direction, or the number of a function's parameters.
	Number   int         `json:",omitempty"`
	Variadic bool        `json:",omitempty"`
	Fields   []fieldName `json:",omitempty"`
}

type fieldName struct {
	Name, PkgPath string
	Tag           reflect.StructTag
	Embedded      bool
}

func nameType(t reflect.Type, cells Cells) string {
	name, _ := json.Marshal(describe(t, cells)) // its fields all can be
	return string(name)
}

func describe(t reflect.Type, cells Cells) typeName {
	if cells != nil {
		if id, ok := cells.TypeID(t); ok {
			return typeName{Cell: id}
		}
	}
	if t.Name() != "" || t.Kind() == reflect.Interface || t.Kind() == reflect.Struct && slices.Contains(compiledTypes()[fullName(t)], t) {
		return typeName{Compiled: fullName(t), Offset: offsetOf(t)}
	}
	name := typeName{Kind: t.Kind()}
	var parts []reflect.Type
	switch t.Kind() {
	case reflect.Array:
		name.Number, parts = t.Len(), append(parts, t.Elem())
	case reflect.Chan:
		name.Number, parts = int(t.ChanDir()), append(parts, t.Elem())
	case reflect.Map:
		parts = append(parts, t.Key(), t.Elem())
	case reflect.Func:
		name.Number, name.Variadic, parts = t.NumIn(), t.IsVariadic(), slices.AppendSeq(slices.Collect(t.Ins()), t.Outs())
	case reflect.Struct:
		for f := range t.Fields() {
			name.Fields, parts = append(name.Fields, fieldName{f.Name, f.PkgPath, f.Tag, f.Anonymous}), append(parts, f.Type)
		}
	default:
		parts = append(parts, t.Elem())
	}
	for _, part := range parts {
		name.Parts = append(name.Parts, describe(part, cells))
	}
	return name
}

func findType(text string, cells Cells) (reflect.Type, error) {
	var name typeName
	if json.Unmarshal([]byte(text), &name) != nil {
		return nil, errDamaged
	}
	return name.find(cells)
}

func (n typeName) find(cells Cells) (reflect.Type, error) {
	switch {
	case n.Cell != "" && cells != nil:
		if t, ok := cells.Type(n.Cell); ok {
			return t, nil
		}
		return nil, errMissing("the type " + n.Cell)
	case n.Compiled != "":
		candidates := compiledTypes()[n.Compiled]
		for _, t := range candidates {
			if len(candidates) == 1 || offsetOf(t) == n.Offset {
				return t, nil
			}
		}
		return nil, errMissing("one type named " + n.Compiled)
	}
	parts := make([]reflect.Type, len(n.Parts))
	for i, part := range n.Parts {
		var err error
		if parts[i], err = part.find(cells); err != nil {
			return nil, err
		}
	}
	return n.compose(parts)
}

func (n typeName) compose(parts []reflect.Type) (reflect.Type, error) {
	switch n.Kind {
	case reflect.Pointer:
		return reflect.PointerTo(parts[0]), nil
	case reflect.Slice:
		return reflect.SliceOf(parts[0]), nil
	case reflect.Array:
		return reflect.ArrayOf(n.Number, parts[0]), nil
	case reflect.Chan:
		return reflect.ChanOf(reflect.ChanDir(n.Number), parts[0]), nil
	case reflect.Map:
		return reflect.MapOf(parts[0], parts[1]), nil
	case reflect.Func:
		return reflect.FuncOf(parts[:n.Number], parts[n.Number:], n.Variadic), nil
	case reflect.Struct:
		fields := make([]reflect.StructField, len(parts))
		for i, f := range n.Fields {
			fields[i] = reflect.StructField{Name: f.Name, PkgPath: f.PkgPath, Tag: f.Tag, Anonymous: f.Embedded, Type: parts[i]}
		}
		return reflect.StructOf(fields), nil
	default:
		return nil, errDamaged
	}
}

func fullName(t reflect.Type) string {
	if t.PkgPath() == "" {
		return t.String()
	}
	return t.PkgPath() + "." + t.Name()
}

func offsetOf(t reflect.Type) int64 {
	return int64(reflect.ValueOf(t).Pointer()) - int64(reflect.ValueOf(timeType).Pointer())
}

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

// compiledTypes holds the binary's types by name. The linker lists those without
// a name, and among them is a pointer to each that has one.
var compiledTypes = sync.OnceValue(func() map[string][]reflect.Type {
	byName := map[string][]reflect.Type{}
	add := func(t reflect.Type) {
		if t.Name() == "" && t.Kind() != reflect.Struct && t.Kind() != reflect.Interface {
			return
		}
		if name := fullName(t); !slices.Contains(byName[name], t) {
			byName[name] = append(byName[name], t)
		}
	}
	add(reflect.TypeFor[any]())
	sections, offsets := typelinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			t := gotype.At(unsafe.Add(section, offset))
			if add(t); t.Kind() == reflect.Pointer {
				add(t.Elem())
			}
		}
	}
	return byName
})
