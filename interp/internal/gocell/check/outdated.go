package check

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// recordUses notes which of the session's names the cell's code goes on using
// after the cell has ended.
func (c *Cell) recordUses() {
	for _, fn := range c.Funcs {
		c.scope.uses[fn.Object] = c.usesIn(fn.Decl)
	}
	for node := range ast.Preorder(c.declarations) {
		if spec, ok := node.(*ast.TypeSpec); ok && c.scope.Lookup(spec.Name.Name) == c.Info.Defs[spec.Name] {
			c.scope.uses[c.Info.Defs[spec.Name]] = c.usesIn(spec)
		}
	}
	for _, statement := range c.Statements {
		var uses []types.Object
		ast.Inspect(statement, func(node ast.Node) bool {
			literal, ok := node.(*ast.FuncLit)
			if ok {
				uses = append(uses, c.usesIn(literal)...)
			}
			return !ok
		})
		for _, name := range DeclaredBy(statement) {
			// A plain value is finished with the functions that computed it.
			if v := c.Info.Defs[name]; v != nil && mayHoldCode(v.Type()) {
				c.scope.uses[v] = uses
			}
		}
	}
}

func mayHoldCode(t types.Type) (holds bool) {
	Walk(t, map[types.Type]bool{}, func(part types.Type) {
		switch part := part.(type) {
		case *types.Signature:
			holds = holds || part.Recv() == nil
		case *types.Named:
			holds = holds || library.InEngine(part.Obj())
		}
	})
	return holds
}

func (c *Cell) usesIn(root ast.Node) (uses []types.Object) {
	for node := range ast.Preorder(root) {
		if name, ok := node.(*ast.Ident); ok {
			obj := c.Info.Uses[name]
			if _, isPackage := obj.(*types.PkgName); obj != nil && !isPackage && c.scope.Lookup(name.Name) == obj {
				uses = append(uses, obj)
			}
		}
	}
	return uses
}

// outdated names the current declarations that use replaced ones.
func (s *Scope) outdated(replaced []types.Object) (notes []string) {
	for _, old := range replaced {
		var users []string
		for user, uses := range s.uses {
			if name, current := s.title(user); !current {
				delete(s.uses, user)
			} else if slices.Contains(uses, old) {
				users = append(users, name)
			}
		}
		slices.Sort(users)
		switch len(users) {
		case 0:
		case 1:
			notes = append(notes, fmt.Sprintf("%s still uses the earlier %s; declare it again to use the new one", users[0], old.Name()))
		default:
			notes = append(notes, fmt.Sprintf("%s still use the earlier %s; declare them again to use the new one", strings.Join(users, ", "), old.Name()))
		}
	}
	return notes
}

// holdersOfEarlierMethods names the variables that may keep values of an extended
// type where new methods do not reach them: in an interface or in the engine.
func (c *Cell) holdersOfEarlierMethods() (notes []string) {
	for _, base := range c.Extended {
		var holders []string
		for _, name := range c.scope.Names() {
			v, ok := c.scope.Lookup(name).(*types.Var)
			if ok && v.Pos() > base.Obj().Pos() && !slices.Contains(c.Globals, v) && mayHoldAnything(v.Type()) {
				holders = append(holders, name)
			}
		}
		if len(holders) > 0 {
			notes = append(notes, fmt.Sprintf("any %s inside %s keeps its earlier methods; run that code again to use the new ones",
				base.Obj().Name(), strings.Join(holders, ", ")))
		}
	}
	return notes
}

// isOpenInterface leaves out error, which nearly every session has a variable
// of, and type parameters, which methods' signatures lead to.
func isOpenInterface(t types.Type) bool {
	_, isParam := t.(*types.TypeParam)
	return !isParam && types.IsInterface(t) && t != types.Universe.Lookup("error").Type()
}

func mayHoldAnything(t types.Type) (holds bool) {
	Walk(t, map[types.Type]bool{}, func(part types.Type) {
		named, ok := part.(*types.Named)
		holds = holds || isOpenInterface(part) || ok && library.InEngine(named.Obj())
	})
	return holds
}

// title returns the name of a declaration, and whether cells can still refer to it.
func (s *Scope) title(obj types.Object) (string, bool) {
	if fn, ok := obj.(*types.Func); ok && Receiver(fn) != nil {
		base := Receiver(fn).Obj()
		return base.Name() + "." + fn.Name(), fn.Name() != "_" && s.Lookup(base.Name()) == base
	}
	return obj.Name(), s.Lookup(obj.Name()) == obj
}
