package flinksql

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
)

// jsonArgs writes what stands between the parentheses of a JSON function. Its
// keywords and arguments are in the order that syntax.Call describes.
func (g *generator) jsonArgs(e *expr.Expr, args []*expr.Expr) string {
	if fn.EmbedsJSON(e.Name) {
		return g.jsonMembers(e, args)
	}
	text := g.sql(args[0]) + ", " + g.sql(args[1])
	if slices.Contains(e.Symbols, fn.Returning) {
		text += " RETURNING " + typeName(e.Type)
	}
	switch e.Name {
	case "JSON_EXISTS":
		return text + unlessUsual(e.Symbols[0], "FALSE", " ON ERROR")
	case "JSON_VALUE":
		for i, event := range []string{" ON EMPTY", " ON ERROR"} {
			action := e.Symbols[i]
			if action == "DEFAULT" {
				action += " " + g.sql(args[2+i])
			}
			text += unlessUsual(action, "NULL", event)
		}
		return text
	default:
		if e.Symbols[0] != "WITHOUT" {
			text += " WITH " + e.Symbols[0] + " ARRAY WRAPPER"
		}
		return text + unlessUsual(e.Symbols[1], "NULL", " ON EMPTY") + unlessUsual(e.Symbols[2], "NULL", " ON ERROR")
	}
}

func unlessUsual(action, usual, event string) string {
	if action == usual {
		return ""
	}
	return " " + action + event
}

func (g *generator) jsonMembers(e *expr.Expr, args []*expr.Expr) string {
	embedded := map[int]bool{}
	for i, place := range e.SymbolPlaces {
		embedded[place-i] = e.Symbols[i] == fn.Embedded
	}
	var members []string
	for i, arg := range args {
		// Flink embeds the value of a call that gives JSON, and of nothing else.
		text := g.sql(arg)
		switch givesJSON := arg.Op == expr.OpCall && fn.GivesJSON(arg.Name); {
		case embedded[i] && !givesJSON:
			text = "JSON(" + text + ")"
		case givesJSON && !embedded[i]:
			text = "CONCAT(" + text + ", '')"
		}
		if e.Name == "JSON_OBJECT" && i%2 == 1 {
			members[len(members)-1] = "KEY " + members[len(members)-1] + " VALUE " + text
		} else {
			members = append(members, text)
		}
	}
	text := strings.Join(members, ", ")
	if usual, ok := map[string]string{"JSON_OBJECT": "NULL", "JSON_ARRAY": "ABSENT"}[e.Name]; ok {
		text += unlessUsual(e.Symbols[0], usual, " ON NULL")
	}
	return text
}
