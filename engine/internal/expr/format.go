package expr

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// Format writes e for people to read, naming the input's columns.
func (e *Expr) Format(names []string) string {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Format(names)
		if arg.isInfix() && (e.isInfix() || e.Op == OpRetype) && (e.Op == OpCall || arg.Op != OpCall) {
			args[i] = "(" + args[i] + ")"
		}
	}
	switch e.Op {
	case OpColumn:
		return names[e.Index]
	case OpOuter, OpPending:
		return e.Name
	case OpLiteral:
		return e.formatLiteral()
	case OpRetype:
		return args[0]
	case OpField:
		return args[0] + "." + e.Args[0].Type.Fields[e.Index].Name
	case OpAnd:
		return strings.Join(args, " AND ")
	case OpOr:
		return strings.Join(args, " OR ")
	case OpCase:
		return formatCase(args)
	case OpCoalesce:
		return "COALESCE(" + strings.Join(args, ", ") + ")"
	default:
		return e.formatCall(args)
	}
}

func (e *Expr) isInfix() bool {
	if e.Op == OpRetype {
		return e.Args[0].isInfix()
	}
	return e.Op == OpAnd || e.Op == OpOr ||
		e.Op == OpCall && len(e.Args) == 2 && (!unicode.IsLetter(rune(e.Name[0])) || e.Name == "LIKE" || strings.Contains(e.Name, " "))
}

func (e *Expr) formatLiteral() string {
	value := string(text.Append(nil, e.Value, 0, time.UTC))
	if e.Type.IsText() && !e.Value.IsNull(0) {
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	if e.Type.Kind == types.KindIntervalMillis && !e.Value.IsNull(0) {
		return (time.Duration(e.Value.Ints[0]) * time.Millisecond).String()
	}
	return value
}

func (e *Expr) formatCall(args []string) string {
	switch {
	case e.isInfix():
		return args[0] + " " + e.Name + " " + args[1]
	case e.Name == "CAST" || e.Name == "TRY_CAST":
		return fmt.Sprintf("%s(%s AS %s)", e.Name, args[0], e.Type)
	case strings.HasPrefix(e.Name, "IS ") && len(args) == 1:
		if e.Args[0].isInfix() {
			return "(" + args[0] + ") " + e.Name
		}
		return args[0] + " " + e.Name
	default:
		return e.Name + "(" + strings.Join(slices.Concat(e.Symbols, args), ", ") + ")"
	}
}

func formatCase(args []string) string {
	var sql strings.Builder
	sql.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		sql.WriteString(" WHEN " + args[0] + " THEN " + args[1])
	}
	return sql.String() + " ELSE " + args[0] + " END"
}
