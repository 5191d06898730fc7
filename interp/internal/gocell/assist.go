package gocell

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// Complete lists, in order, the names that could replace code[start:cursor].
// Offsets count bytes.
func (in *Interpreter) Complete(code string, cursor int) (start int, completions []Completion) {
	cursor = max(0, min(cursor, len(code)))
	start = len(strings.TrimRightFunc(code[:cursor], check.IsNameRune))
	typed := code[start:cursor]
	in.lock()
	defer in.mu.Unlock()
	candidates := in.scope.Candidates(code[:start])
	for _, obj := range candidates {
		if hasPrefixFold(obj.Name(), typed) {
			completions = append(completions, Completion{obj.Name(), kindOf(obj), detailOf(obj)})
		}
	}
	if len(candidates) > 0 && typed != "" && !strings.HasSuffix(strings.TrimSpace(code[:start]), ".") {
		for keyword := token.BREAK; keyword <= token.VAR; keyword++ {
			if strings.HasPrefix(keyword.String(), typed) {
				completions = append(completions, Completion{Text: keyword.String(), Kind: "keyword"})
			}
		}
	}
	slices.SortFunc(completions, func(a, b Completion) int { return strings.Compare(a.Text, b.Text) })
	return start, completions
}

// hasPrefixFold ignores letter case unless the prefix has capitals.
func hasPrefixFold(name, prefix string) bool {
	if !strings.ContainsFunc(prefix, unicode.IsUpper) {
		name = strings.ToLower(name)
	}
	return strings.HasPrefix(name, prefix)
}

func kindOf(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.Var:
		if obj.IsField() {
			return "field"
		}
		return "variable"
	case *types.Func:
		if obj.Signature().Recv() != nil {
			return "method"
		}
		return "function"
	case *types.Builtin:
		return "function"
	case *types.TypeName:
		return "type"
	case *types.PkgName:
		return "package"
	}
	return "constant"
}

func detailOf(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.PkgName:
		return obj.Imported().Path()
	case *types.Builtin, *types.TypeName:
		return ""
	}
	if obj.Type() == nil || obj.Type() == types.Typ[types.Invalid] {
		return ""
	}
	return check.TypeString(obj.Type())
}

// Describe returns the declaration of the name at the cursor, or else of the
// function whose arguments the cursor is among.
func (in *Interpreter) Describe(code string, cursor int) (string, bool) {
	cursor = max(0, min(cursor, len(code)))
	in.lock()
	defer in.mu.Unlock()
	for _, at := range []int{cursor, check.OpenCall(code[:cursor])} {
		start := len(strings.TrimRightFunc(code[:at], check.IsNameRune))
		end := len(code) - len(strings.TrimLeftFunc(code[at:], check.IsNameRune))
		if at == 0 && cursor > 0 || !token.IsIdentifier(code[start:end]) {
			continue
		}
		if obj := in.scope.Resolve(code[:start], code[start:end]); obj != nil {
			return describe(obj), true
		}
	}
	return "", false
}

func describe(obj types.Object) string {
	if _, isType := obj.(*types.TypeName); !isType || obj.Pkg() == nil {
		return types.ObjectString(obj, check.Qualify)
	}
	underlying := check.TypeString(obj.Type().Underlying())
	switch obj.Type().Underlying().(type) {
	case *types.Struct:
		underlying = "struct"
	case *types.Interface:
		underlying = "interface"
	}
	lines := []string{"type " + check.TypeString(obj.Type()) + " " + underlying}
	for _, member := range check.Members(obj.Type()) {
		if _, isMethod := member.(*types.Func); isMethod {
			lines = append(lines, "  "+member.Name()+strings.TrimPrefix(detailOf(member), "func"))
		} else {
			lines = append(lines, "  "+member.Name()+" "+detailOf(member))
		}
	}
	return strings.Join(lines, "\n")
}
