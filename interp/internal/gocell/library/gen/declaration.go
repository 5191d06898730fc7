package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

func (s *stub) declaration(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.Const:
		return s.constant(obj)
	case *types.Var:
		return fmt.Sprintf("var %s %s\n", obj.Name(), s.text(obj.Type()))
	case *types.Func:
		return fmt.Sprintf("func %s%s\n", obj.Name(), s.signature(obj))
	}
	if alias, ok := obj.Type().(*types.Alias); ok {
		return fmt.Sprintf("type %s%s = %s\n", obj.Name(), s.typeParams(alias.TypeParams()), s.text(alias.Rhs()))
	}
	named := obj.Type().(*types.Named)
	return fmt.Sprintf("type %s%s %s\n%s", obj.Name(), s.typeParams(named.TypeParams()), s.underlying(named), s.methods(named))
}

func (s *stub) constant(c *types.Const) string {
	if variesBySystem(c) {
		return ""
	}
	value := c.Val().ExactString()
	basic := c.Type().Underlying().(*types.Basic)
	switch {
	case basic.Kind() == types.UntypedRune:
		value = `'\x00' + ` + value
	case basic.Info()&types.IsFloat != 0 && !strings.Contains(value, "0x"):
		value = strings.Replace(value, "/", ".0/", 1) + ".0"
	}
	if basic.Info()&types.IsUntyped != 0 {
		return fmt.Sprintf("const %s = %s\n", c.Name(), value)
	}
	return fmt.Sprintf("const %s %s = %s\n", c.Name(), s.text(c.Type()), value)
}

// signature leaves a private method's parameters out: only its name matters,
// as the mark of the types that satisfy an interface.
func (s *stub) signature(fn *types.Func) string {
	if !fn.Exported() {
		return "()"
	}
	return strings.TrimPrefix(s.text(fn.Type()), "func")
}

func (s *stub) typeParams(list *types.TypeParamList) string {
	var params []string
	for param := range list.TypeParams() {
		params = append(params, param.Obj().Name()+" "+s.text(param.Constraint()))
	}
	return bracket(params)
}

func bracket(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (s *stub) underlying(named *types.Named) string {
	switch t := named.Underlying().(type) {
	case *types.Struct:
		return "struct{" + strings.Join(s.fields(named, t), "; ") + "}"
	case *types.Interface:
		if t.IsMethodSet() {
			return "interface{" + strings.Join(s.interfaceMethods(t), "; ") + "}"
		}
	}
	return s.text(named.Underlying())
}

func (s *stub) interfaceMethods(t *types.Interface) (methods []string) {
	if strings.HasPrefix(s.pkg.Path(), module) {
		// The engine's types get their private methods from other packages, which
		// no declaration can express. Compiling a cell finds one that is missing.
		for method := range t.Methods() {
			if method.Exported() {
				methods = append(methods, method.Name()+s.signature(method))
			}
		}
		return methods
	}
	embedded := map[*types.Func]bool{}
	for part := range t.EmbeddedTypes() {
		methods = append(methods, s.text(part))
		for method := range part.Underlying().(*types.Interface).Methods() {
			embedded[method] = true
		}
	}
	for method := range t.ExplicitMethods() {
		if !embedded[method] {
			methods = append(methods, method.Name()+s.signature(method))
		}
	}
	return methods
}

// fields lists the exported fields, with those promoted from private ones. One
// field named after the type stands for all that are private.
func (s *stub) fields(named *types.Named, t *types.Struct) (fields []string) {
	private := s.pkg.Path() == "syscall" // its fields differ between systems
	for i := 0; i < t.NumFields() && s.pkg.Path() != "syscall"; i++ {
		field := t.Field(i)
		if !field.Exported() {
			private = true
			fields = append(fields, s.promotedFields(named, field)...)
			continue
		}
		text := s.text(field.Type())
		if !field.Embedded() {
			text = field.Name() + " " + text
		}
		if tag := t.Tag(i); tag != "" {
			text += fmt.Sprintf(" %q", tag)
		}
		fields = append(fields, text)
	}
	switch {
	case private && types.Comparable(named):
		fields = append(fields, "_"+named.Obj().Name()+" struct{}")
	case private:
		fields = append(fields, "_"+named.Obj().Name()+" [0]func()")
	}
	return fields
}

func (s *stub) promotedFields(outer *types.Named, embedded *types.Var) (fields []string) {
	t := embedded.Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	inner, ok := t.Underlying().(*types.Struct)
	if !ok || !embedded.Embedded() || types.Identical(t, outer) {
		return nil
	}
	for field := range inner.Fields() {
		if !field.Exported() {
			fields = append(fields, s.promotedFields(outer, field)...)
		} else if found, _, _ := types.LookupFieldOrMethod(outer, true, nil, field.Name()); found == field {
			fields = append(fields, field.Name()+" "+s.text(field.Type()))
		}
	}
	return fields
}

// methods declares the type's own methods and those promoted from its private fields.
func (s *stub) methods(named *types.Named) string {
	if types.IsInterface(named) || s.pkg.Path() == "syscall" {
		return ""
	}
	var text strings.Builder
	byValue := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		method, path := selection.Obj().(*types.Func), selection.Index()
		if len(path) > 1 && named.Underlying().(*types.Struct).Field(path[0]).Exported() {
			continue
		}
		if !method.Exported() && !s.isMark(method) {
			continue
		}
		var params []string
		for param := range method.Signature().RecvTypeParams().TypeParams() {
			params = append(params, param.Obj().Name())
		}
		receiver := named.Obj().Name() + bracket(params)
		if byValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + receiver
		}
		fmt.Fprintf(&text, "func (%s) %s%s\n", receiver, method.Name(), s.signature(method))
	}
	return text.String()
}

// isMark reports whether an exported interface of the package asks for the private method.
func (s *stub) isMark(method *types.Func) bool {
	return slices.ContainsFunc(exported(s.pkg), func(obj types.Object) bool {
		if !types.IsInterface(obj.Type()) {
			return false
		}
		found, _, _ := types.LookupFieldOrMethod(obj.Type(), false, method.Pkg(), method.Name())
		return found != nil
	})
}
