package export

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/runnel/runnel/internal/host"
)

// needs finds the units that the wanted statements depend on. Where it cannot tell, it
// takes a unit: a program may be longer than it must, but does what the session did.
type needs struct {
	*history
	// does holds the effects of each unit, and words those of the needed ones.
	does      map[*unit]effects
	words     map[string]bool
	buildsSQL bool
	// ran holds the statements whose jobs the program runs, and filled those whose sinks they write.
	ran    map[*Statement]bool
	filled map[*host.Cell]bool
	// last is the index of the last unit that matters.
	last int
}

func (h *history) markNeeded() {
	n := &needs{history: h, does: map[*unit]effects{}, words: map[string]bool{}, ran: map[*Statement]bool{}, filled: map[*host.Cell]bool{}}
	for _, u := range h.units {
		if n.does[u] = u.effects(); u.Wanted {
			n.run(u.Statement)
			n.last = u.index
		}
	}
	n.followResults()
	for found := true; found; {
		found = false
		for _, u := range h.units {
			if !u.needed && n.isNeeded(u) {
				n.take(u)
				found = true
			}
		}
	}
}

// followResults wants the later statements that look at what the last job has given,
// as by printing the rows that it collected.
func (n *needs) followResults() {
	last := n.units[n.last].Statement
	isResult := func(s *symbol) bool {
		return s.definer != nil && s.definer.Statement == last && n.does[s.definer].executes && s.object != nil
	}
	for _, u := range n.units[n.last+1:] {
		if u.Go != nil && !u.Ran && u.defines == nil && !u.isInert() && slices.ContainsFunc(u.uses, isResult) {
			u.Wanted, n.last = true, u.index
			n.take(u)
		}
	}
}

func (n *needs) run(s *Statement) {
	n.ran[s] = true
	for _, run := range s.Executed {
		n.filled[run] = true
	}
}

func (n *needs) take(u *unit) {
	u.needed, n.buildsSQL = true, n.buildsSQL || n.does[u].buildsSQL || u.later.buildsSQL
	for _, s := range slices.Concat(u.defines, u.uses, slices.Collect(maps.Values(n.variables[u]))) {
		s.needed = true
	}
	for _, word := range slices.Concat(u.now.words, u.later.words) {
		n.words[word] = true
	}
	for _, other := range n.units {
		executesItsSinks := n.does[u].addsSinks && slices.Contains(other.Executed, u.Run) && other.index <= n.last
		if executesItsSinks || other == u && u.Ran && n.does[u].executes {
			n.run(other.Statement)
		}
	}
}

func (n *needs) isNeeded(u *unit) bool {
	does := n.does[u]
	isNeeded := func(s *symbol) bool { return s.needed }
	switch {
	case slices.ContainsFunc(u.defines, isNeeded):
		return true
	case u.method != nil:
		return u.method.receiver.needed && n.isLatest(u)
	case u.index > n.last || u.isInert() && does.changes == nil:
		return false
	case does.addsSinks && n.filled[u.Run], n.ran[u.Statement] && (does.executes || u.node == nil):
		return true
	case u.Wanted && u.Ran && u.defines == nil && (u.isLast || !isBareValue(u.node)) && !does.addsSinks:
		return true // it may print what the job has given
	case does.addsSinks && !n.wasExecuted(u) && does.catalog == nil && !does.isGeneral:
		return false
	default:
		return does.isGeneral || slices.ContainsFunc(does.changes, isNeeded) ||
			slices.ContainsFunc(does.catalog, func(change catalogChange) bool { return n.matters(u, change) })
	}
}

func isBareValue(node ast.Node) bool {
	statement, ok := node.(*ast.ExprStmt)
	if !ok {
		return false
	}
	switch value := ast.Unparen(statement.X).(type) {
	case *ast.CallExpr:
		return false
	case *ast.UnaryExpr:
		return value.Op != token.ARROW
	default:
		return true
	}
}

func (n *needs) wasExecuted(u *unit) bool {
	return slices.ContainsFunc(n.units, func(other *unit) bool { return slices.Contains(other.Executed, u.Run) })
}

// isLatest reports whether a method was in force when the last wanted statement ran.
func (n *needs) isLatest(u *unit) bool {
	isKnown := func(m *unit) bool { return m.index <= n.last || m.Statement == n.units[n.last].Statement }
	return isKnown(u) && !slices.ContainsFunc(u.method.receiver.methods, func(other *unit) bool {
		return other.index > u.index && other.method.name == u.method.name && isKnown(other)
	})
}

// matters reports whether a needed unit could see a change to the catalog.
func (n *needs) matters(u *unit, change catalogChange) bool {
	switch {
	case !n.words[change.name] && !n.buildsSQL:
		return false
	case change.drops:
		return n.dropsNeeded(u, change)
	}
	for _, later := range n.units[u.index+1 : n.last+1] {
		does := n.does[later]
		switch {
		case later.needed && n.mayRead(does, change.name, map[string]bool{}):
			return true
		case slices.ContainsFunc(does.catalog, func(next catalogChange) bool { return next.place == change.place && next.replaces }):
			return false
		case slices.Contains(does.words, "use") && does.isGeneral: // one text may now name another entry
			return true
		}
	}
	return false
}

// mayRead reports whether code could read an entry: by its name, or through views.
func (n *needs) mayRead(does effects, name string, seen map[string]bool) bool {
	if does.buildsSQL || slices.Contains(does.words, name) {
		return true
	}
	seen[name] = true
	return slices.ContainsFunc(n.units, func(view *unit) bool {
		return view.needed && slices.Contains(n.does[view].words, name) &&
			slices.ContainsFunc(n.does[view].catalog, func(made catalogChange) bool { return !seen[made.name] && n.mayRead(does, made.name, seen) })
	})
}

// dropsNeeded reports whether the entry that a DROP removes is one that the program has made.
func (n *needs) dropsNeeded(u *unit, drop catalogChange) bool {
	for _, earlier := range slices.Backward(n.units[:u.index]) {
		for _, made := range n.does[earlier].catalog {
			if made.name == drop.name && earlier.needed && !made.drops || made.place == drop.place && made.replaces {
				return earlier.needed && !made.drops
			}
		}
	}
	return false
}
