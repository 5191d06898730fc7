package library

import (
	"go/constant"
	"go/types"
	"os"
	"runtime"
	"testing"
)

func TestEveryDeclarationCanRun(t *testing.T) {
	for _, path := range Paths() {
		if _, err := Import(path); err != nil {
			t.Fatal(err)
		}
	}
	for path, u := range loaded {
		for _, name := range u.types.Scope().Names() {
			if obj := u.types.Scope().Lookup(name); !canRun(obj) && path != "hash/maphash" {
				t.Errorf("%s.%s has neither a symbol nor source", path, name)
			}
		}
	}
}

func canRun(obj types.Object) bool {
	_, ok := Symbol(obj)
	switch obj := obj.(type) {
	case *types.Const:
		return true
	case *types.Func:
		_, _, hasSource := Source(obj)
		return ok || hasSource
	case *types.TypeName:
		named, isNamed := obj.Type().(*types.Named)
		if !isNamed || named.TypeParams().Len() > 0 {
			return true
		}
		if constraint, ok := named.Underlying().(*types.Interface); ok && !constraint.IsMethodSet() {
			return true
		}
		_, ok = Type(obj)
	}
	return ok
}

func TestConstantsOfThisSystem(t *testing.T) {
	for _, c := range []struct {
		path, name string
		want       any
	}{
		{"os", "O_APPEND", int64(os.O_APPEND)},
		{"os", "PathSeparator", int64(os.PathSeparator)},
		{"runtime", "GOOS", runtime.GOOS},
	} {
		pkg, err := Import(c.path)
		if err != nil {
			t.Fatal(err)
		}
		if got := constant.Val(pkg.Scope().Lookup(c.name).(*types.Const).Val()); got != c.want {
			t.Errorf("%s.%s = %v, want %v", c.path, c.name, got, c.want)
		}
	}
}
