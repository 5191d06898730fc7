package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// Statement is a SQL statement or a run of Go lines that a session has run.
type Statement struct {
	Span diag.Span
	// Go is nil for SQL. Name is what %%sql calls a query.
	Go   *check.Cell
	Name string
	// Execute, if set, names an environment whose sinks are yet to be executed. There
	// is then no code.
	Execute    string
	Background bool
	// Ran is set if the statement has started a job or shown rows, and Wanted if
	// the program is to do so too.
	Ran, Wanted bool
	// Run identifies the statement, and Executed those whose sinks its jobs wrote to.
	Run      *host.Cell
	Executed []*host.Cell
}

// unit is what a program has or lacks as a whole: a declaration or a statement at
// the top level of a cell, or a SQL statement.
type unit struct {
	*Statement
	// node is nil for SQL.
	node  ast.Node
	index int
	// isLast is set for a statement whose value the session has shown.
	isLast        bool
	defines, uses []*symbol
	// method is set for the declaration of one.
	method *method
	// now is what running the unit does, and later what its functions do when called.
	now, later effects
	needed     bool
}

type method struct {
	receiver *symbol
	name     string
}

// symbol is a name at the top level. Declaring it again makes another.
type symbol struct {
	name string
	// object is nil for an environment of the session and for a name that %%sql gives.
	object types.Object
	// definer is nil for an environment.
	definer *unit
	methods []*unit
	needed  bool
	// isGlobal is set for a variable that a declared function uses.
	isGlobal bool
	isRead   bool
}

// effects is what code may do besides computing values.
type effects struct {
	changes []*symbol
	// catalog holds the tables and functions that it defines or drops.
	catalog []catalogChange
	// words holds those of its SQL and its strings in lower case, and params the
	// names of their ${variables}.
	words, params []string
	// isGeneral is set if any later code might depend on it, as on a setting or a file.
	isGeneral bool
	// buildsSQL is set if it passes SQL that is no constant.
	buildsSQL           bool
	addsSinks, executes bool
}

func (e *effects) add(other effects) {
	e.changes, e.catalog = append(e.changes, other.changes...), append(e.catalog, other.catalog...)
	e.words, e.params = append(e.words, other.words...), append(e.params, other.params...)
	e.isGeneral, e.buildsSQL = e.isGeneral || other.isGeneral, e.buildsSQL || other.buildsSQL
	e.addsSinks, e.executes = e.addsSinks || other.addsSinks, e.executes || other.executes
}

// environments are the variables that a session starts with.
var environments = []string{"env", "benv", "tenv"}

// history is the units of a session, in the order in which they ran.
type history struct {
	units   []*unit
	symbols map[types.Object]*symbol
	// named holds what each name means by now, and given what it means to the
	// variables that no cell declares.
	named, given map[string]*symbol
	// variables holds those that each unit's SQL may read as ${name}.
	variables map[*unit]map[string]*symbol
}

func newHistory(statements []Statement) *history {
	h := &history{symbols: map[types.Object]*symbol{}, named: map[string]*symbol{}, given: map[string]*symbol{}, variables: map[*unit]map[string]*symbol{}}
	for _, name := range environments {
		h.given[name] = &symbol{name: name}
	}
	tenv := h.given["tenv"]
	for i := range statements {
		switch s := &statements[i]; {
		case s.Go != nil:
			h.addGo(s)
		case s.Execute != "":
			h.add(&unit{Statement: s, uses: []*symbol{h.environment(s.Execute)}, now: effects{executes: true}})
		default:
			u := &unit{Statement: s, uses: []*symbol{tenv}, isLast: true}
			if u.now.addSQL(s.Span.Text()); s.Name != "" {
				h.given[s.Name] = &symbol{name: s.Name, definer: u}
				u.defines = []*symbol{h.given[s.Name]}
				u.now.catalog = append(u.now.catalog, registered(s.Name, "TABLE"))
			}
			h.add(u)
		}
	}
	return h
}

// environment returns one of the session's own, though its name may have been reused.
func (h *history) environment(name string) *symbol {
	for _, u := range h.units {
		for _, s := range u.uses {
			if s.name == name && s.definer == nil {
				return s
			}
		}
	}
	return h.given[name]
}

// add puts a unit last, once all that it calls is known.
func (h *history) add(u *unit) {
	u.index, h.units, h.variables[u] = len(h.units), append(h.units, u), map[string]*symbol{}
	for _, name := range u.effects().params {
		if s := h.named[name]; s != nil {
			h.variables[u][name] = s
		}
	}
	for _, s := range u.defines {
		h.named[s.name] = s
	}
}

func (h *history) addGo(s *Statement) {
	var units []*unit
	for _, node := range s.Go.TopLevel() {
		u := &unit{Statement: s, node: node}
		for _, name := range declaredBy(node) {
			if object := s.Go.Info.Defs[name]; object != nil && name.Name != "_" {
				h.symbols[object] = &symbol{name: name.Name, object: object, definer: u}
				u.defines = append(u.defines, h.symbols[object])
			}
		}
		units = append(units, u)
	}
	for _, u := range units {
		h.inspect(u)
	}
	for i, u := range units {
		_, isValue := u.node.(*ast.ExprStmt)
		u.isLast = isValue && i == len(units)-1
		h.add(u)
	}
}

func declaredBy(node ast.Node) (names []*ast.Ident) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil {
			return []*ast.Ident{node.Name}
		}
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	case ast.Stmt:
		return check.DeclaredBy(node)
	}
	return names
}

// symbolOf returns what an identifier of a unit means, if that is a name at the top level.
func (h *history) symbolOf(u *unit, name *ast.Ident) *symbol {
	object := u.Go.Info.Uses[name]
	if object == nil {
		object = u.Go.Info.Defs[name]
	}
	if v, ok := object.(*types.Var); ok && h.symbols[v] == nil && check.InCell(v) && !v.Pos().IsValid() && !v.IsField() {
		h.symbols[v] = h.given[v.Name()]
	}
	return h.symbols[object]
}

// isInert reports whether the unit only declares things, or names functions.
func (u *unit) isInert() bool {
	var values []ast.Expr
	switch node := u.node.(type) {
	case *ast.FuncDecl:
		return true
	case *ast.GenDecl:
		return node.Tok != token.VAR
	case *ast.AssignStmt:
		values = node.Rhs
	}
	return values != nil && !slices.ContainsFunc(values, func(e ast.Expr) bool { _, ok := e.(*ast.FuncLit); return !ok })
}

// effects returns all that running the unit may do, through the functions that it can reach too.
func (u *unit) effects() (all effects) {
	if all.add(u.now); u.isInert() {
		return all
	}
	seen := map[*unit]bool{nil: true}
	var reach func(*unit)
	reach = func(next *unit) {
		if seen[next] {
			return
		}
		seen[next] = true
		all.add(next.later)
		for _, s := range next.uses {
			reach(s.definer)
			for _, method := range s.methods {
				reach(method)
			}
		}
	}
	reach(u)
	return all
}
