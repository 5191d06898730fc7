package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

func (b Binder) matchRecognize(e *syntax.MatchRecognize) (scope, error) {
	switch {
	case e.AllRows:
		return scope{}, unsupported(e, "ALL ROWS PER MATCH").Hintf("use ONE ROW PER MATCH, and aggregates in MEASURES")
	case e.Subsets != nil:
		return scope{}, unsupported(e.Subsets[0], "SUBSET").Hintf("name each variable")
	case e.OrderBy == nil:
		return scope{}, diag.Errorf(e.Span(), diag.Invalid, "MATCH_RECOGNIZE needs an ORDER BY").Hintf("order by the time of the rows")
	}
	b.outer = nil
	input, err := b.from(e.Table)
	if err != nil {
		return input, err
	}
	m := &matchBinder{input: input, op: &plan.Match{}}
	for _, step := range []func(Binder, *syntax.MatchRecognize) error{m.partitioning, m.pattern, m.limits, m.defines, m.measures} {
		if err := step(b, e); err != nil {
			return scope{}, err
		}
	}
	return scopeOf(plan.New(e.Span(), m.op, input.node.Computing(m.operands...)), ""), nil
}

func (m *matchBinder) partitioning(b Binder, e *syntax.MatchRecognize) error {
	list := slices.Clone(e.PartitionBy)
	for _, item := range e.OrderBy {
		list = append(list, item.Expr)
	}
	columns, err := b.plainColumns("PARTITION BY or ORDER BY", m.input, list)
	if err != nil {
		return err
	}
	for i, c := range columns {
		if operand := m.operand(m.input.node.Ref(c)); i < len(e.PartitionBy) {
			m.op.Partition = append(m.op.Partition, operand)
		} else {
			m.op.Order = append(m.op.Order, sortKey(operand, e.OrderBy[i-len(e.PartitionBy)]))
		}
	}
	if at := slices.IndexFunc(m.input.node.Columns, plan.Column.IsEventTime); at >= 0 {
		m.operand(m.input.node.Ref(at)) // so that an error can name it
	}
	if first := m.op.Order[0]; first.Descending || !m.operands[first.Column].Type.IsTimestamp() {
		return diag.Errorf(e.OrderBy[0].Span(), diag.Invalid, "MATCH_RECOGNIZE reads rows as time passes, so its ORDER BY must start with a time, ascending").
			Hintf("put the column of the WATERMARK, or a PROCTIME() column, first")
	}
	return nil
}

func (m *matchBinder) pattern(_ Binder, e *syntax.MatchRecognize) error {
	if err := m.addVariables(e.Pattern); err != nil {
		return err
	}
	switch pattern := m.op.Pattern; {
	case !slices.ContainsFunc(pattern, func(v plan.Variable) bool { return v.Min > 0 }):
		return diag.Errorf(e.Pattern.Span(), diag.Invalid, "this pattern could match no rows at all").Hintf("require at least one row, as with + for *")
	case pattern[len(pattern)-1].Greedy:
		return unsupported(e.Pattern, "a pattern that ends with a greedy quantifier").
			Hintf("add a variable for the first row that does not fit, or make the quantifier reluctant with ?")
	}
	return nil
}

func (m *matchBinder) addVariables(p *syntax.Pattern) error {
	if p.Kind == syntax.PatternSequence {
		for _, item := range p.Items {
			if err := m.addVariables(item); err != nil {
				return err
			}
		}
		return nil
	}
	v, item := plan.Variable{Min: 1, Max: 1, Condition: expr.And()}, p
	if p.Kind == syntax.PatternRepeat {
		if item, v.Min, v.Max = p.Items[0], p.Min, p.Max; p.Max < 0 {
			v.Max = plan.Unlimited
		}
		v.Greedy = !p.Reluctant && v.Max > max(v.Min, 1)
	}
	v.Name = item.Variable.Name
	switch earlier := m.op.Pattern; {
	case item.Kind != syntax.PatternVariable:
		return unsupported(p, "this form of pattern").Hintf("write a sequence of variables, each with a quantifier of its own")
	case v.Max < max(v.Min, 1):
		return diag.Errorf(p.Span(), diag.Invalid, "this quantifier allows no rows").Hintf("write {least,most}")
	case p.Reluctant && v.Min == 0 && v.Max == 1:
		return unsupported(p, "the quantifier ??").Hintf("use ?")
	case slices.Contains(m.variableNames(), v.Name):
		return unsupported(p, "naming a variable twice in a pattern").Hintf("define a second one with the same condition")
	case v.Min == 0 && len(earlier) > 0 && earlier[len(earlier)-1].Greedy:
		return unsupported(p, "an optional variable after a greedy one").Hintf("make the one before it reluctant, with ?")
	}
	m.op.Pattern = append(m.op.Pattern, v)
	return nil
}

func (m *matchBinder) variableNames() (names []string) {
	for _, v := range m.op.Pattern {
		names = append(names, v.Name)
	}
	return names
}

func (m *matchBinder) variable(name syntax.Ident) (int, error) {
	names := m.variableNames()
	if found := catalog.Match(name.Name, names); len(found) == 1 {
		return found[0], nil
	}
	return 0, diag.Errorf(name.Span(), diag.UnknownName, "no variable %q in the PATTERN", name.Name).
		Hintf("it has %s", listSome(names)).Suggest(name.Name, names)
}

func (m *matchBinder) limits(b Binder, e *syntax.MatchRecognize) (err error) {
	m.op.Skip = plan.Skip{Variable: plan.WholeMatch}
	if skip := e.Skip; skip != nil {
		m.op.Skip.Last, m.op.Skip.Span = skip.Kind == syntax.SkipPastLastRow || skip.Kind == syntax.SkipToLast, skip.Span()
		if skip.Kind == syntax.SkipToFirst || skip.Kind == syntax.SkipToLast {
			m.op.Skip.Variable, err = m.variable(skip.Variable)
		}
	}
	if e.Within != nil && err == nil {
		m.op.Within, err = b.millis(e.Within, true)
	}
	return err
}

func (m *matchBinder) defines(b Binder, e *syntax.MatchRecognize) error {
	defined := map[int]bool{}
	for _, define := range e.Defines {
		v, err := m.variable(define.Variable)
		if err != nil {
			return err
		}
		if defined[v] {
			return diag.Errorf(define.Span(), diag.Invalid, "%s is defined twice", define.Variable.Name).Hintf("join the conditions with AND")
		}
		condition, err := m.in(b, "DEFINE").condition(define.Cond)
		if err != nil {
			return err
		}
		m.op.Pattern[v].Condition, defined[v] = m.overReadings(condition), true
	}
	return nil
}

func (m *matchBinder) measures(b Binder, e *syntax.MatchRecognize) error {
	var names []syntax.Ident
	for _, measure := range e.Measures {
		value, err := m.in(b, "MEASURES").expr(measure.Expr)
		if err != nil {
			return err
		}
		m.op.Measures, names = append(m.op.Measures, m.overReadings(value)), append(names, measure.Alias)
	}
	if m.op.Names = identNames(names); len(names)+len(m.op.Partition) == 0 {
		return diag.Errorf(e.Span(), diag.Invalid, "this MATCH_RECOGNIZE has no columns").Hintf("add MEASURES")
	}
	return checkDistinct(names)
}
