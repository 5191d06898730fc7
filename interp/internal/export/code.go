package export

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// write returns the code of a unit, with the comment that stands above it.
func (w *writer) write(u *unit) string {
	switch {
	case u.Execute != "":
		return fmt.Sprintf("%s(%s.Execute(%q))", w.helper("must"), w.names[u.uses[0]], "exported job")
	case u.node == nil:
		return commentAbove(u.Span) + w.setVariables(u) + w.sql(u)
	}
	if call, ok := u.Go.StartUpCall(u.node); ok {
		return w.names[w.history.symbolOf(u, call)] + "()"
	}
	span := u.Go.SpanOf(u.node.Pos(), u.node.End())
	e := &editor{writer: w, unit: u, info: u.Go.Info}
	ast.PreorderStack(u.node, nil, e.visit)
	rest, _, _ := strings.Cut(span.Source.Text[span.End:], "\n")
	if !strings.HasPrefix(strings.TrimSpace(rest), "//") {
		rest = ""
	}
	code := e.apply(span.Text())
	if strings.TrimSpace(code) == "" {
		return ""
	}
	return commentAbove(span) + w.setVariables(u) + code + rest
}

func commentAbove(span diag.Span) (comment string) {
	lines := strings.Split(span.Source.Text[:span.Start], "\n")
	if strings.TrimSpace(lines[len(lines)-1]) != "" {
		return ""
	}
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		switch line = strings.TrimSpace(line); {
		case strings.Contains(line, "Exported by runnel"):
		case strings.HasPrefix(line, "//") || strings.HasPrefix(line, "--"):
			comment = "//" + line[2:] + "\n" + comment
		case !strings.HasPrefix(line, "%%") || line == "%%":
			return comment
		}
	}
	return comment
}

// setVariables hands the variables that a unit's SQL names to its table environments.
func (w *writer) setVariables(u *unit) (code string) {
	variables := w.history.variables[u]
	if _, isDeclaration := u.node.(ast.Decl); isDeclaration || len(variables) == 0 {
		return ""
	}
	for _, s := range w.symbolList {
		isOwn := s.object != nil && s.definer.index < u.index && strings.HasSuffix(s.object.Type().String(), "/table.Environment")
		if !isOwn && (s.name != "tenv" || s.definer != nil) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			code += fmt.Sprintf("%s.SetVariable(%q, %s)\n", w.names[s], name, w.names[variables[name]])
		}
	}
	return code
}

func (w *writer) sql(u *unit) string {
	tenv, text := w.names[u.uses[0]], stringLiteral(strings.TrimRight(u.Span.Text(), "; \t\r\n"))
	query := tenv + ".SQLQuery(" + text + ")"
	switch {
	case u.Name != "":
		name := w.names[u.defines[0]]
		code := fmt.Sprintf("%s%s%s\n%s(%s.RegisterTable(%q, %[1]s))", name, w.defineOrAssign(u.defines[0]), query, w.helper("check"), tenv, u.Name)
		if u.Wanted {
			code += "\n" + w.helper("show") + "(" + name + ")"
		}
		return code
	case u.isQuery():
		return w.helper("show") + "(" + query + ")"
	case u.Background && w.waits:
		return w.helper("must") + "(" + tenv + ".ExecuteSQLAsync(" + text + "))"
	default:
		return w.helper("must") + "(" + tenv + ".ExecuteSQL(" + text + "))"
	}
}

// stringLiteral keeps the lines of a text.
func stringLiteral(text string) string {
	if strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strconv.Quote(line))
	}
	return strings.Join(lines, " +\n")
}

// editor collects the changes that make a unit of a cell valid in a program.
type editor struct {
	*writer
	unit  *unit
	info  *types.Info
	edits []edit
}

type edit struct {
	start, end token.Pos
	text       string
}

func (e *editor) replace(start, end token.Pos, text string) {
	e.edits = append(e.edits, edit{start, end, text})
}

func (e *editor) surround(n ast.Node, before, after string) {
	e.replace(n.Pos(), n.Pos(), before)
	e.replace(n.End(), n.End(), after)
}

func (e *editor) apply(text string) string {
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var edited strings.Builder
	first := e.unit.node.Pos()
	at := first
	for _, next := range e.edits {
		if next.start >= at { // or else it lies within what was replaced
			edited.WriteString(text[at-first:next.start-first] + next.text)
			at = next.end
		}
	}
	return edited.String() + text[at-first:]
}

func (e *editor) visit(n ast.Node, stack []ast.Node) bool {
	var around ast.Node
	if len(stack) > 0 {
		around = stack[len(stack)-1]
	}
	switch n := n.(type) {
	case *ast.Ident:
		e.rename(n, around)
	case *ast.ExprStmt:
		e.useValue(n, around == nil)
	case *ast.AssignStmt, *ast.DeclStmt:
		if around != nil || !e.assignGlobals(n.(ast.Stmt)) {
			e.useVariables(n.(ast.Stmt), around)
		}
	case *ast.RangeStmt:
		if n.Tok == token.DEFINE {
			e.replace(n.Body.Lbrace+1, n.Body.Lbrace+1, thenMore(e.reading(n.Key, n.Value)))
		}
	case *ast.TypeSwitchStmt:
		isRead := func(clause ast.Stmt) bool {
			return e.info.Implicits[clause] != nil && e.isRead[e.info.Implicits[clause]]
		}
		if assign, ok := n.Assign.(*ast.AssignStmt); ok && !slices.ContainsFunc(n.Body.List, isRead) {
			e.replace(assign.Pos(), assign.Rhs[0].Pos(), "")
		}
	}
	return true
}

func (e *editor) rename(name *ast.Ident, around ast.Node) {
	object, own := e.info.Uses[name], e.names[e.history.symbolOf(e.unit, name)]
	selector, isSelected := around.(*ast.SelectorExpr)
	switch object := object.(type) {
	case nil:
	case *types.PkgName:
		own = e.importedAs(name.Name, object.Imported().Path())
	default:
		if field, ok := object.(*types.Var); ok && field.Embedded() { // it has the name of its type
			t := field.Type()
			if pointer, ok := t.(*types.Pointer); ok {
				t = pointer.Elem()
			}
			if named, ok := t.(*types.Named); ok {
				own = e.names[e.history.symbols[named.Obj()]]
			}
		}
		if pkg := object.Pkg(); pkg != nil && !check.InCell(object) && object.Parent() == pkg.Scope() && (!isSelected || selector.Sel != name) {
			own = e.imported(pkg.Path()) + "." + name.Name // of a dot import
		}
	}
	if own != "" && own != name.Name {
		e.replace(name.Pos(), name.End(), own)
	}
}

// useValue does what a session does with the value of a statement: it shows the last,
// and stops at an error of the engine's.
func (e *editor) useValue(s *ast.ExprStmt, isTop bool) {
	t, shows := e.info.TypeOf(s.X), isTop && e.unit.isLast && e.unit.Wanted
	results := []types.Type{t}
	if tuple, ok := t.(*types.Tuple); ok {
		results = nil
		for v := range tuple.Variables() {
			results = append(results, v.Type())
		}
	}
	var callee *types.Func
	if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
		callee = calleeOf(e.info, call)
	}
	prints := callee != nil && (packageOf(callee) == "fmt" && !strings.HasPrefix(callee.Name(), "Sprint") || strings.HasPrefix(callee.Name(), "Write") && !library.InEngine(callee))
	if t == nil || len(results) == 0 || prints {
		return
	}
	before, after := "", ""
	if last := len(results) - 1; results[last].String() == "error" && last < 2 && (isTop && e.unit.isLast || callee != nil && library.InEngine(callee)) {
		before, after, results = e.helper([]string{"check", "must"}[last])+"(", ")", results[:last]
	}
	switch {
	case shows && len(results) == 1 && isDataflow(results[0]):
		before, after = e.helper("show")+"("+before, after+")"
	case shows && len(results) == 1 && strings.HasSuffix(results[0].String(), "/table.Result"):
		before, after = "if result := "+before, after+"; result.Table != nil {\n"+e.helper("show")+"(result.Table)\n}"
	case shows && len(results) == 1 && !isEngineType(results[0], ""):
		before, after = e.imported("fmt")+`.Printf("%+v\n", `+before, after+")"
	case before == "" && isTop && (isBareValue(s) || callee == nil && len(results) == 1):
		before = "_ = "
	}
	e.surround(s, before, after)
}

func isDataflow(t types.Type) bool {
	engine, err := library.Import(library.Engine)
	return err == nil && types.AssignableTo(t, engine.Scope().Lookup("Dataflow").Type())
}

// assignGlobals makes a statement set variables that are declared outside main, and
// reports whether it declares such.
func (e *editor) assignGlobals(s ast.Stmt) bool {
	if !slices.ContainsFunc(e.unit.defines, func(s *symbol) bool { return s.isGlobal }) {
		return false
	}
	for _, defined := range e.unit.defines {
		defined.isGlobal = true
	}
	if assign, ok := s.(*ast.AssignStmt); ok {
		e.replace(assign.TokPos, assign.TokPos+2, "=")
		return true
	}
	decl := s.(*ast.DeclStmt).Decl.(*ast.GenDecl)
	e.replace(decl.Pos(), decl.Specs[0].Pos(), "")
	for _, spec := range decl.Specs {
		if spec := spec.(*ast.ValueSpec); spec.Values == nil {
			e.replace(spec.Pos(), spec.End(), "")
		} else {
			e.replace(spec.Names[len(spec.Names)-1].End(), spec.Values[0].Pos(), " = ")
		}
	}
	e.replace(decl.Specs[len(decl.Specs)-1].End(), decl.End(), "")
	return true
}

// useVariables reads those that a statement declares and nothing reads: cells may have them.
func (e *editor) useVariables(s ast.Stmt, around ast.Node) {
	var names []ast.Expr
	if decl, ok := s.(*ast.DeclStmt); ok && decl.Decl.(*ast.GenDecl).Tok != token.VAR {
		return
	}
	for _, name := range check.DeclaredBy(s) {
		names = append(names, name)
	}
	at, reading := s.End(), e.reading(names...)
	switch around := around.(type) {
	case *ast.IfStmt:
		at = around.Body.Lbrace + 1
	case *ast.ForStmt:
		at = around.Body.Lbrace + 1
	case *ast.CommClause:
		if around.Comm == s {
			at = around.Colon + 1
		}
	case *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return
	}
	if at != s.End() {
		reading = thenMore(reading)
	}
	e.replace(at, at, reading)
}

// thenMore ends statements that others may follow on their line.
func thenMore(code string) string {
	if code == "" {
		return ""
	}
	return code + ";"
}

func (e *editor) reading(names ...ast.Expr) (code string) {
	for _, name := range names {
		name, _ := name.(*ast.Ident)
		if object := e.info.Defs[name]; object != nil && name.Name != "_" && !e.isRead[object] {
			if s := e.history.symbols[object]; s == nil || !s.isRead {
				code += "\n_ = " + cmp.Or(e.names[s], name.Name)
			}
		}
	}
	return code
}
