package check

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/runnel/runnel/internal/diag"
)

// extendTypes attaches methods to the types of earlier cells, which the checker
// has finished with.
func (c *Cell) extendTypes() error {
	for _, fn := range c.Funcs {
		base := c.earlierReceiver(fn.Object)
		if base == nil || fn.Object.Name() == "_" {
			continue
		}
		if err := c.checkExtension(base, fn); err != nil {
			return err
		}
		for old := range base.Methods() {
			if old.Name() == fn.Object.Name() {
				saved := *old
				retire(old)
				c.undo = append(c.undo, func() { *old = saved })
			}
		}
		base.AddMethod(fn.Object)
		c.undo = append(c.undo, func() { retire(fn.Object) })
		if !slices.Contains(c.Extended, base) {
			c.Extended = append(c.Extended, base)
		}
	}
	if slices.ContainsFunc(c.Extended, func(t *types.Named) bool { return t.TypeParams().Len() > 0 }) {
		c.refreshInstances()
		c.undo = slices.Insert(c.undo, 0, c.refreshInstances)
	}
	return nil
}

// earlierReceiver returns the type that fn is a method of, if another cell declared it.
func (c *Cell) earlierReceiver(fn *types.Func) *types.Named {
	if base := Receiver(fn); base != nil && InCell(base.Obj()) && c.own.Lookup(base.Obj().Name()) != base.Obj() {
		return base
	}
	return nil
}

// Receiver returns the type that fn is a method of, or nil.
func Receiver(fn *types.Func) *types.Named {
	if fn.Signature().Recv() == nil {
		return nil
	}
	t := types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Origin()
	}
	return nil
}

func (c *Cell) checkExtension(base *types.Named, fn Func) error {
	span := c.SpanOf(fn.Decl.Name.Pos(), fn.Decl.Name.End())
	member, path, _ := types.LookupFieldOrMethod(base, true, c.pkg, fn.Object.Name())
	if _, isField := member.(*types.Var); isField && len(path) == 1 {
		return diag.Errorf(span, diag.Type, "%s has a field named %s already", base.Obj().Name(), member.Name())
	}
	if len(path) == 1 && slices.ContainsFunc(c.Funcs, func(other Func) bool { return other.Object == member }) {
		return diag.Errorf(span, diag.Invalid, "method %s is declared twice in this cell", member.Name())
	}
	return nil
}

// retire hides a method, since go/types cannot remove one.
func retire(method *types.Func) {
	*method = *types.NewFunc(token.NoPos, method.Pkg(), "_", method.Signature())
}

// refreshInstances makes the instances of extended generic types forget the
// methods that they have worked out.
func (c *Cell) refreshInstances() {
	var stale []*types.Named
	seen := map[types.Type]bool{}
	for _, obj := range c.scope.objects {
		Walk(obj.Type(), seen, func(t types.Type) {
			if named, ok := t.(*types.Named); ok && named != named.Origin() && slices.Contains(c.Extended, named.Origin()) {
				stale = append(stale, named)
			}
		})
	}
	for _, named := range stale {
		fresh, _ := types.Instantiate(nil, named.Origin(), slices.Collect(named.TypeArgs().Types()), false)
		reflect.ValueOf(named).Elem().Set(reflect.ValueOf(fresh).Elem())
	}
}
