package closure

import (
	"go/ast"
	"go/types"
	"slices"
)

// substitution puts type arguments in the place of a function's type parameters.
// A generic function is compiled once for each list of them.
type substitution struct {
	decl *ast.FuncDecl
	done map[types.Type]types.Type
}

// newSubstitution returns nil, which changes nothing, if there are no arguments.
func newSubstitution(b body, args []types.Type) *substitution {
	if len(args) == 0 {
		return nil
	}
	s := &substitution{decl: b.decl, done: map[types.Type]types.Type{}}
	params := slices.AppendSeq(slices.Collect(b.signature.TypeParams().TypeParams()), b.signature.RecvTypeParams().TypeParams())
	for i, param := range params {
		s.done[param] = args[i]
	}
	return s
}

func (s *substitution) apply(t types.Type) types.Type {
	if s == nil {
		return t
	}
	t = types.Unalias(t)
	if s.done[t] == nil {
		s.done[t] = s.rebuild(t)
	}
	return s.done[t]
}

func (s *substitution) applyAll(list *types.TypeList) (result []types.Type) {
	for t := range list.Types() {
		result = append(result, s.apply(t))
	}
	return result
}

func (s *substitution) rebuild(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Named:
		return s.named(t)
	case *types.Pointer:
		return types.NewPointer(s.apply(t.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(t.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(s.apply(t.Key()), s.apply(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), s.apply(t.Elem()))
	case *types.Tuple:
		return s.tuple(t)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, s.tuple(t.Params()), s.tuple(t.Results()), t.Variadic())
	case *types.Struct:
		fields, tags := make([]*types.Var, t.NumFields()), make([]string, t.NumFields())
		for i := range fields {
			field := t.Field(i)
			fields[i], tags[i] = types.NewField(field.Pos(), field.Pkg(), field.Name(), s.apply(field.Type()), field.Embedded()), t.Tag(i)
		}
		return types.NewStruct(fields, tags)
	case *types.Interface:
		var methods []*types.Func
		for method := range t.Methods() {
			methods = append(methods, types.NewFunc(method.Pos(), method.Pkg(), method.Name(), s.rebuild(method.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	}
	return t
}

func (s *substitution) tuple(t *types.Tuple) *types.Tuple {
	var list []types.Type
	for v := range t.Variables() {
		list = append(list, s.apply(v.Type()))
	}
	return tupleOf(list)
}

func (s *substitution) named(t *types.Named) types.Type {
	if t.TypeArgs().Len() > 0 {
		instance, _ := types.Instantiate(nil, t.Origin(), s.applyAll(t.TypeArgs()), false) // only validation fails
		return instance
	}
	obj := t.Obj()
	if obj.Pos() < s.decl.Pos() || obj.Pos() >= s.decl.End() {
		return t
	}
	// Each instance of a function has its own copy of the types that it declares.
	local := types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
	s.done[t] = local
	local.SetUnderlying(s.apply(t.Underlying()))
	return local
}

func tupleOf(list []types.Type) *types.Tuple {
	vars := make([]*types.Var, len(list))
	for i, t := range list {
		vars[i] = types.NewParam(0, nil, "", t)
	}
	return types.NewTuple(vars...)
}

// TypesOf returns the types of a tuple's parts. Any other type is its only part.
func TypesOf(t types.Type) (list []types.Type) {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

func signatureOf(params, results []types.Type) *types.Signature {
	return types.NewSignatureType(nil, nil, nil, tupleOf(params), tupleOf(results), false)
}

// flatten returns s as it is called: a receiver is the first parameter, and
// variadic arguments are a slice.
func flatten(s *types.Signature) *types.Signature {
	if s.Recv() != nil {
		return withReceiver(s.Recv().Type(), s)
	}
	return signatureOf(TypesOf(s.Params()), TypesOf(s.Results()))
}

func withReceiver(receiver types.Type, s *types.Signature) *types.Signature {
	return signatureOf(append([]types.Type{receiver}, TypesOf(s.Params())...), TypesOf(s.Results()))
}
