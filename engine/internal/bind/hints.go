package bind

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/dialect"
)

// withHint replaces the next step of an error of a kind, unless hint is empty.
func withHint(err error, kind diag.Code, hint func() string) error {
	if mistake, ok := errors.AsType[*diag.Error](err); ok && mistake.Code == kind {
		if better := hint(); better != "" {
			mistake.Hint = better
		}
	}
	return err
}

// foreignCallHint gives the Flink SQL for a function of other databases, or "".
func foreignCallHint(call *syntax.Call) string {
	given := slices.Clone(call.Args)
	if len(call.WithinGroup) == 1 && !call.WithinGroup[0].Desc {
		given = append(given, call.WithinGroup[0].Expr)
	}
	var arguments []dialect.Argument
	for _, e := range given {
		arguments = append(arguments, dialect.Argument{Text: e.Span().Text(), IsOperation: isOperation(e)})
	}
	if call.Distinct || call.Filter != nil || call.Over != nil {
		arguments = nil // SQL without these clauses would pass for the same
	}
	hint, ok := dialect.Function(call.Name, arguments)
	switch isPercentile := strings.Contains(hint, "PERCENTILE("); {
	case !ok || len(call.WithinGroup) == 0 || isPercentile && !call.WithinGroup[0].Desc:
		return hint
	case isPercentile:
		return hint + "; for DESC, take 1 - fraction"
	default:
		hint, _ = dialect.Function(call.Name, nil)
		return hint + "; it takes no ORDER BY, and goes by the order in which rows arrive"
	}
}

func isOperation(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Name, *syntax.Literal, *syntax.Interval, *syntax.Param, *syntax.Cast, *syntax.Case, *syntax.Subquery:
		return false
	case *syntax.Call:
		return e.Func == nil && len(e.Args) > 0
	default:
		return true
	}
}

// argumentsHint knows some calls whose types other databases would convert.
func argumentsHint(name string, args []expr.Arg) string {
	if slices.ContainsFunc(args, func(arg expr.Arg) bool { return arg.Value == nil }) {
		return ""
	}
	for i, arg := range args {
		t, written, other := arg.Value.Type, arg.Span.Text(), args[len(args)-1-i].Value.Type
		switch name {
		case "||", "CONCAT", "CONCAT_WS":
			if !t.IsText() && !t.IsBinary() && t.Kind != types.KindNull && t.Kind != types.KindArray {
				return "write CAST(" + written + " AS STRING)"
			}
		case "TO_TIMESTAMP":
			if t.IsNumeric() && len(args) == 1 {
				return "for seconds since 1970, write TO_TIMESTAMP_LTZ(" + written + ", 0)"
			}
		case "=", "<>", "<", "<=", ">", ">=":
			if regexp.MustCompile(`^\d{4}-\d\d-\d\d$`).MatchString(written) {
				return "without quotes this is a subtraction; write DATE '" + written + "'"
			}
			if other.IsNumeric() && regexp.MustCompile(`^'-?[\d.]+'$`).MatchString(written) {
				return "write the number without quotes"
			}
		}
	}
	return ""
}

// unknownColumnHint knows some names that are no misspelling of a column.
func unknownColumnHint(name syntax.Ident) string {
	_, isAggregate := agg.Lookup(strings.ToUpper(name.Name))
	switch lower := strings.ToLower(name.Name); {
	case lower == "window_start" || lower == "window_end" || lower == "window_time":
		return "a window adds it: FROM TUMBLE(TABLE t, DESCRIPTOR(time_column), INTERVAL '10' SECOND)"
	case isAggregate && !name.Quoted:
		return "a function needs its arguments, and its result has a name only after AS"
	default:
		return ""
	}
}

// unknownTableHint looks for a Go variable or a file that was meant.
func (b Binder) unknownTableHint(name *syntax.Name) string {
	if len(name.Parts) > 1 {
		return ""
	}
	word := name.Last().Name
	switch value, _ := b.param(word); value.(type) {
	case Relation, *plan.Node:
		return word + " is a Go variable; write ${" + word + "}"
	}
	entries, _ := os.ReadDir(".") // only for the hint
	for _, entry := range entries {
		if stem, _, _ := strings.Cut(entry.Name(), "."); !entry.IsDir() && (entry.Name() == word || stem == word) {
			return "if you mean the file, write " + syntax.QuoteString(entry.Name())
		}
	}
	return ""
}

// aliasNote tells of a word that Flink takes for a table's alias, and other databases for a join.
func aliasNote(e *syntax.Aliased) string {
	alias := e.Alias.Span()
	instead, isJoin := map[string]string{"SEMI": "WHERE EXISTS (...)", "ANTI": "WHERE NOT EXISTS (...)"}[strings.ToUpper(alias.Text())]
	if !isJoin || !regexp.MustCompile(`^\s+(?i:join)\b`).MatchString(alias.Source.Text[alias.End:]) {
		return ""
	}
	return alias.Text() + " is the table's alias here, and the join an inner one; for that kind of join, write " + instead
}

// commaNote tells of a column that only seems to be selected, since no comma precedes it.
func commaNote(items []syntax.SelectItem, from scope) string {
	for _, item := range items {
		column, isColumn := item.Expr.(*syntax.Name)
		if !isColumn || !item.Alias.Span().Known() || !from.has(item.Alias.Name) || catalog.Match(item.Alias.Name, []string{column.Last().Name}) != nil {
			continue
		}
		if slices.Equal(strings.Fields(item.Span().Text()), []string{column.Span().Text(), item.Alias.Span().Text()}) {
			return item.Alias.Name + " is only a new name for " + column.Last().Name + " here; is a comma missing between them?"
		}
	}
	return ""
}

// noted puts a note on a step that has just been made by project.
func noted(n *plan.Node, note string) *plan.Node {
	n.Op.(*plan.Project).Note = note
	return n
}
