package closure

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// typeMap gives each of the checker's types its run-time form.
type typeMap struct {
	history *history
	current typeutil.Map // to reflect.Type
	// earlier holds the forms that a type had before its methods changed.
	earlier typeutil.Map // to []reflect.Type

	// These last until the next settle.
	added   []types.Type
	unbound []unboundMethod
	err     error
}

// unboundMethod is an entry in a table of methods that has no code yet.
type unboundMethod struct {
	receiver types.Type
	method   *types.Func
	entry    *rtype.Entry
}

var basicTypes = [...]any{
	types.Bool: false, types.String: "", types.UnsafePointer: unsafe.Pointer(nil), types.UntypedNil: unsafe.Pointer(nil),
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0), types.Uint64: uint64(0),
	types.Uintptr: uintptr(0), types.Float32: float32(0), types.Float64: 0.0, types.Complex64: complex64(0), types.Complex128: 0i,
}

var channelDirections = [...]reflect.ChanDir{
	types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
}

func (m *typeMap) of(t types.Type) reflect.Type {
	t = types.Unalias(types.Default(t))
	if basic, ok := t.(*types.Basic); ok {
		return reflect.TypeOf(basicTypes[basic.Kind()])
	}
	if m.current.At(t) == nil {
		// Building a type that refers to itself may record it on the way.
		if rt := m.build(t); m.current.At(t) == nil {
			m.record(t, rt)
		}
	}
	return m.current.At(t).(reflect.Type)
}

func (m *typeMap) record(t types.Type, rt reflect.Type) {
	m.current.Set(t, rt)
	m.history.addForm(t, rt)
	m.added = append(m.added, t)
}

// settle ends a compilation. The types of a failed one may lack code, so they are dropped.
func (m *typeMap) settle(succeeded bool) {
	for _, t := range m.added {
		if !succeeded {
			m.current.Delete(t)
		}
	}
	m.added, m.unbound, m.err = nil, nil, nil
}

// renew makes way for new forms of the types whose methods have changed, and
// of all that mention them. The runtime remembers which interfaces a form
// satisfies, so the old one cannot be changed.
func (m *typeMap) renew(changed []*types.Named) {
	if len(changed) == 0 {
		return
	}
	for _, t := range m.current.Keys() {
		stale := false
		check.Walk(t, map[types.Type]bool{}, func(part types.Type) {
			named, ok := part.(*types.Named)
			stale = stale || ok && slices.Contains(changed, named.Origin())
		})
		if stale {
			m.earlier.Set(t, append(m.earlierForms(t), m.current.At(t).(reflect.Type)))
			m.current.Delete(t)
		}
	}
}

func (m *typeMap) earlierForms(t types.Type) []reflect.Type {
	forms, _ := m.earlier.At(t).([]reflect.Type)
	return forms
}

func (m *typeMap) build(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Named:
		return m.named(t)
	case *types.Pointer:
		return reflect.PointerTo(m.of(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(m.of(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), m.of(t.Elem()))
	case *types.Map:
		return reflect.MapOf(m.of(t.Key()), m.of(t.Elem()))
	case *types.Chan:
		return reflect.ChanOf(channelDirections[t.Dir()], m.of(t.Elem()))
	case *types.Signature:
		return reflect.FuncOf(m.list(t.Params()), m.list(t.Results()), t.Variadic())
	case *types.Interface:
		return m.interfaceOf(t)
	case *types.Struct:
		if len(methodsOf(t)) > 0 && m.compiledStruct(t) == nil {
			return m.forge(t, rtype.Spec{Text: m.structOf(t).String()})
		}
		return m.structOf(t)
	}
	panic(fmt.Sprintf("type %s has no run-time form", t))
}

func (m *typeMap) list(tuple *types.Tuple) (list []reflect.Type) {
	for v := range tuple.Variables() {
		list = append(list, m.of(v.Type()))
	}
	return list
}

// isCompiled reports whether the program already has the type.
func isCompiled(t *types.Named) bool { return !check.InCell(t.Obj()) && t.TypeArgs().Len() == 0 }

func (m *typeMap) named(t *types.Named) reflect.Type {
	obj := t.Obj()
	if obj.Pkg() == nil {
		return reflect.TypeFor[error]()
	}
	if isCompiled(t) {
		rt, ok := library.Type(obj)
		if !ok {
			m.err = diag.Errorf(diag.Span{}, diag.Unsupported, "type %s is not supported in cells", check.TypeString(t)).
				Hintf("use it in a compiled program")
			return m.shape(t.Underlying())
		}
		return rt
	}
	text := obj.Pkg().Name() + "." + obj.Name()
	if t.TypeArgs().Len() > 0 {
		var args []string
		for arg := range t.TypeArgs().Types() {
			args = append(args, m.of(arg).String())
		}
		text += "[" + strings.Join(args, ",") + "]"
	}
	return m.forge(t, rtype.Spec{Text: text, PkgPath: obj.Pkg().Path(), Named: true})
}

// forge makes a type that has a name or methods.
func (m *typeMap) forge(t types.Type, spec rtype.Spec) reflect.Type {
	if rt, ok := m.current.At(t).(reflect.Type); ok {
		return rt
	}
	methods := methodsOf(t)
	spec.Shape, spec.Methods = m.shape(t.Underlying()), len(methods)
	draft := rtype.NewDraft(spec)
	m.record(t, draft.Type())
	if fields, ok := t.Underlying().(*types.Struct); ok {
		draft.SetUnderlying(m.structOf(fields))
	} else {
		draft.SetUnderlying(m.of(t.Underlying()))
	}
	byValue := types.NewMethodSet(t)
	table := make([]rtype.Method, len(methods))
	for i, method := range methods {
		table[i] = m.describe(method)
		table[i].ByPointer = m.entry(types.NewPointer(t), method)
		if byValue.Lookup(method.Pkg(), method.Name()) != nil {
			table[i].ByValue = m.entry(t, method)
		}
	}
	if m.err == nil {
		draft.SetMethods(table)
	}
	return draft.Type()
}

// methodsOf returns the methods of *t that a cell can call.
func methodsOf(t types.Type) (methods []*types.Func) {
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := selection.Obj().(*types.Func); method.Exported() || check.InCell(method) && method.Name() != "_" {
			methods = append(methods, method)
		}
	}
	return methods
}

func (m *typeMap) describe(method *types.Func) rtype.Method {
	described := rtype.Method{Name: method.Name(), Type: m.of(method.Type())}
	if !method.Exported() {
		described.PkgPath = method.Pkg().Path()
	}
	return described
}

func (m *typeMap) entry(receiver types.Type, method *types.Func) *rtype.Entry {
	entry, err := rtype.NewEntry()
	if err != nil {
		m.err = diag.Errorf(diag.Span{}, diag.Unsupported, "another method is not supported: %w", err).Hintf("restart runnel")
	}
	m.unbound = append(m.unbound, unboundMethod{receiver, method, entry})
	return entry
}

func (m *typeMap) interfaceOf(t *types.Interface) reflect.Type {
	if t.NumMethods() == 0 {
		return reflect.TypeFor[any]()
	}
	var methods []rtype.Method
	for method := range t.Methods() {
		methods = append(methods, m.describe(method))
	}
	return rtype.InterfaceOf(methods)
}

// compiledStruct returns the compiled type whose underlying type is t, if t
// hides fields. The library names such a struct's last field after its type.
func (m *typeMap) compiledStruct(t *types.Struct) reflect.Type {
	if t.NumFields() == 0 {
		return nil
	}
	last := t.Field(t.NumFields() - 1)
	name, marked := strings.CutPrefix(last.Name(), "_")
	if !marked || check.InCell(last) || last.Pkg().Scope().Lookup(name) == nil {
		return nil
	}
	if owner := last.Pkg().Scope().Lookup(name).Type().(*types.Named); owner.TypeParams().Len() == 0 {
		return m.of(owner)
	}
	return nil
}

func (m *typeMap) structOf(t *types.Struct) reflect.Type {
	if compiled := m.compiledStruct(t); compiled != nil {
		return compiled
	}
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		fields[i] = reflect.StructField{Name: field.Name(), Type: m.of(field.Type()), Tag: reflect.StructTag(t.Tag(i)), Anonymous: field.Embedded()}
		if !field.Exported() {
			fields[i].PkgPath = field.Pkg().Path()
		}
	}
	return rtype.StructOf(fields)
}

// shape returns a type with the layout of t, without following its pointers.
func (m *typeMap) shape(t types.Type) reflect.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok && isCompiled(named) {
		return m.of(t)
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return reflect.TypeFor[*byte]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map:
		return reflect.TypeFor[map[int]int]()
	case *types.Chan:
		return reflect.TypeFor[chan int]()
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), m.shape(t.Elem()))
	case *types.Signature:
		filler := []reflect.Type{reflect.TypeFor[int]()}
		return reflect.FuncOf(slices.Repeat(filler, t.Params().Len()), slices.Repeat(filler, t.Results().Len()), false)
	case *types.Interface:
		if t.NumMethods() > 0 {
			return reflect.TypeFor[error]()
		}
		return reflect.TypeFor[any]()
	case *types.Struct:
		if compiled := m.compiledStruct(t); compiled != nil {
			return compiled
		}
		var fields []reflect.Type
		for field := range t.Fields() {
			fields = append(fields, m.shape(field.Type()))
		}
		return structWith(fields)
	}
	return m.of(t.Underlying())
}

func structWith(fieldTypes []reflect.Type) reflect.Type {
	fields := make([]reflect.StructField, len(fieldTypes))
	for i, t := range fieldTypes {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: t}
	}
	return reflect.StructOf(fields)
}

// lookup returns the checker's type for a run-time one, if cells can name it.
func (m *typeMap) lookup(rt reflect.Type) (t types.Type, ok bool) {
	for _, known := range m.current.Keys() {
		if m.current.At(known) == rt {
			return known, true
		}
	}
	if rt.Name() != "" {
		return lookupNamed(rt)
	}
	switch rt.Kind() {
	case reflect.Interface:
		return types.Universe.Lookup("any").Type(), rt.NumMethod() == 0
	case reflect.Func:
		in, inKnown := m.lookupAll(slices.Collect(rt.Ins()))
		out, outKnown := m.lookupAll(slices.Collect(rt.Outs()))
		if !inKnown || !outKnown {
			return nil, false
		}
		return types.NewSignatureType(nil, nil, nil, tupleOf(in), tupleOf(out), rt.IsVariadic()), true
	case reflect.Struct:
		return types.NewStruct(nil, nil), rt.NumField() == 0
	}
	elem, ok := m.lookup(rt.Elem())
	switch rt.Kind() {
	case reflect.Pointer:
		return types.NewPointer(elem), ok
	case reflect.Slice:
		return types.NewSlice(elem), ok
	case reflect.Array:
		return types.NewArray(elem, int64(rt.Len())), ok
	case reflect.Chan:
		return types.NewChan(types.ChanDir(slices.Index(channelDirections[:], rt.ChanDir())), elem), ok
	}
	key, keyKnown := m.lookup(rt.Key())
	return types.NewMap(key, elem), ok && keyKnown
}

func (m *typeMap) lookupAll(list []reflect.Type) (found []types.Type, ok bool) {
	for _, rt := range list {
		t, ok := m.lookup(rt)
		if !ok {
			return nil, false
		}
		found = append(found, t)
	}
	return found, true
}

func lookupNamed(rt reflect.Type) (types.Type, bool) {
	scope := types.Universe
	if rt.PkgPath() != "" {
		pkg, err := library.Import(rt.PkgPath())
		if err != nil {
			return nil, false
		}
		scope = pkg.Scope()
	}
	if obj := scope.Lookup(rt.Name()); obj != nil {
		return obj.Type(), true
	}
	return nil, false
}
