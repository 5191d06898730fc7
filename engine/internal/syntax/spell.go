package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// Spell writes an expression as Flink's DESCRIBE and SHOW CREATE do: names in
// backticks, keywords in upper case, and no more parentheses than it needs.
// Rare forms stay as they were written.
func Spell(e Expr) string { return spellAbove(e, precNone) }

// spellAbove adds parentheses unless e binds more tightly than floor.
func spellAbove(e Expr, floor precedence) string {
	text, prec := spell(e)
	if prec <= floor {
		return "(" + text + ")"
	}
	return text
}

const precPrimary = precSign + 1

func spell(e Expr) (string, precedence) {
	switch e := e.(type) {
	case *Name:
		parts := make([]string, len(e.Parts))
		for i, part := range e.Parts {
			parts[i] = QuoteName(part.Name)
		}
		return strings.Join(parts, "."), precPrimary
	case *Literal:
		return spellLiteral(e), precPrimary
	case *Interval:
		return spellInterval(e), precPrimary
	case *Symbol:
		return e.Name, precPrimary
	case *Field:
		return spellAbove(e.Expr, precSign) + "." + QuoteName(e.Name.Name), precPrimary
	case *Cast:
		return spellCast(e), precPrimary
	case *Case:
		return spellCase(e), precPrimary
	case *Call:
		return spellCall(e)
	case *Between, *InList:
		return spellPredicate(e, ""), precPredicate
	default:
		return e.Span().Text(), precPrimary
	}
}

func spellList(list []Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = Spell(e)
	}
	return strings.Join(texts, ", ")
}

func spellLiteral(e *Literal) string {
	switch e.Kind {
	case NullLiteral:
		return "NULL"
	case StringLiteral:
		return QuoteString(e.Text)
	case BinaryLiteral:
		return "X'" + strings.ToUpper(e.Text) + "'"
	case DateLiteral:
		return "DATE " + QuoteString(e.Text)
	case TimeLiteral:
		return "TIME " + QuoteString(e.Text)
	case TimestampLiteral:
		return "TIMESTAMP " + QuoteString(e.Text)
	case TimestampLTZLiteral:
		return "TIMESTAMP WITH LOCAL TIME ZONE " + QuoteString(e.Text)
	default:
		return strings.ToUpper(e.Text)
	}
}

func spellInterval(e *Interval) string {
	text, units := "INTERVAL ", e.Range
	if e.Negative {
		text += "-"
	}
	text += QuoteString(e.Text) + " "
	switch {
	case units.Precision >= 0 || units.Fraction >= 0:
		return text + strings.ToUpper(units.Span().Text())
	case units.To != units.From:
		return text + units.From + " TO " + units.To
	default:
		return text + units.From
	}
}

func spellCast(e *Cast) string {
	name, to := "CAST", e.Type.Span().Text()
	if e.Try {
		name = "TRY_CAST"
	}
	if t := e.Type; t.Elems == nil && t.Fields == nil && t.Interval == nil && t.Class == "" && !t.NotNull {
		if to = t.Name; to == "INT" {
			to = "INTEGER"
		}
		if len(t.Params) > 0 {
			to += "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Params), "[]"), " ", ", ") + ")"
		}
	}
	return name + "(" + Spell(e.Expr) + " AS " + to + ")"
}

func spellCase(e *Case) string {
	words := []string{"CASE"}
	for _, when := range e.Whens {
		condition := when.Cond
		if e.Operand != nil {
			condition = &Call{Name: "=", Args: []Expr{e.Operand, when.Cond}}
		}
		words = append(words, "WHEN", Spell(condition), "THEN", Spell(when.Result))
	}
	otherwise := "NULL"
	if e.Else != nil {
		otherwise = Spell(e.Else)
	}
	return strings.Join(append(words, "ELSE", otherwise, "END"), " ")
}

// spellPredicate writes BETWEEN, IN, LIKE or SIMILAR TO, with not before the
// keyword. It returns "" for anything else.
func spellPredicate(e Expr, not string) string {
	operand := func(e Expr) string { return spellAbove(e, precPredicate) }
	switch e := e.(type) {
	case *Between:
		order := "ASYMMETRIC "
		if e.Symmetric {
			order = "SYMMETRIC "
		}
		return operand(e.Expr) + " " + not + "BETWEEN " + order + operand(e.Low) + " AND " + operand(e.High)
	case *InList:
		return operand(e.Expr) + " " + not + "IN (" + spellList(e.List) + ")"
	case *Call:
		if e.Func != nil || e.Name != "LIKE" && e.Name != "SIMILAR TO" {
			return ""
		}
		text := operand(e.Args[0]) + " " + not + e.Name + " " + operand(e.Args[1])
		if len(e.Args) > 2 {
			text += " ESCAPE " + operand(e.Args[2])
		}
		return text
	default:
		return ""
	}
}

func spellCall(e *Call) (string, precedence) {
	if e.Func != nil {
		return spellFunction(e), precPrimary
	}
	switch e.Name {
	case "OR":
		return spellChain(e, precOr)
	case "AND":
		return spellChain(e, precAnd)
	case "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM":
		return spellChain(e, precCompare)
	case "+", "-":
		return spellChain(e, precAdd)
	case "*", "/", "%", "||":
		return spellChain(e, precMultiply)
	case "LIKE", "SIMILAR TO":
		return spellPredicate(e, ""), precPredicate
	case "NOT":
		return spellNot(e)
	case "NEGATE":
		return "- " + spellAbove(e.Args[0], precSign), precSign
	case "IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE":
		return spellAbove(e.Args[0], precIs) + " " + e.Name, precIs
	case "ITEM":
		return spellAbove(e.Args[0], precSign) + "[" + Spell(e.Args[1]) + "]", precPrimary
	case "ARRAY", "MAP":
		return e.Name + "[" + spellList(e.Args) + "]", precPrimary
	case "ROW":
		return "ROW(" + spellList(e.Args) + ")", precPrimary
	}
	if isNiladic(e.Name) {
		return e.Name, precPrimary
	}
	return e.Span().Text(), precOr
}

func spellNot(e *Call) (string, precedence) {
	if e.Span().Start == e.Args[0].Span().Start { // the NOT stood within
		if text := spellPredicate(e.Args[0], "NOT "); text != "" {
			return text, precPredicate
		}
		return e.Span().Text(), precOr
	}
	return "NOT " + spellAbove(e.Args[0], precAnd), precNot
}

func spellChain(e *Call, prec precedence) (string, precedence) {
	texts := []string{spellAbove(e.Args[0], prec-1)}
	for _, arg := range e.Args[1:] {
		texts = append(texts, spellAbove(arg, prec))
	}
	return strings.Join(texts, " "+e.Name+" "), prec
}

// spelledAsNames are the starts of the functions that Flink's grammar does not
// know, and so writes in backticks.
var spelledAsNames = strings.Fields(`ARRAY_ BTRIM CURRENT_WATERMARK ELT ENDSWITH GREATEST IFNULL JSON_QUOTE JSON_UNQUOTE LEAST MAP_ OBJECT_
	PARSE_JSON PRINTF REGEXP_COUNT REGEXP_EXTRACT_ALL REGEXP_INSTR REGEXP_SUBSTR SOURCE_WATERMARK STARTSWITH TO_TIMESTAMP_LTZ
	TRY_PARSE_JSON TYPEOF UNHEX URL_`)

func spellFunction(e *Call) string {
	hasSymbol := slices.ContainsFunc(e.Args, func(arg Expr) bool { _, ok := arg.(*Symbol); return ok })
	isName := e.Name == "SPLIT" || e.Func.Last().Quoted || len(e.Func.Parts) > 1 ||
		slices.ContainsFunc(spelledAsNames, func(start string) bool { return strings.HasPrefix(e.Name, start) })
	switch {
	case isName:
		return Spell(e.Func) + "(" + spellList(e.Args) + ")"
	case e.Name == "EXTRACT":
		return "EXTRACT(" + Spell(e.Args[0]) + " FROM " + Spell(e.Args[1]) + ")"
	case e.Name == "TRIM":
		return "TRIM(" + Spell(e.Args[0]) + " " + Spell(e.Args[1]) + " FROM " + Spell(e.Args[2]) + ")"
	case hasSymbol && (e.Name == "FLOOR" || e.Name == "CEIL"):
		return e.Name + "(" + Spell(e.Args[0]) + " TO " + Spell(e.Args[1]) + ")"
	case (e.Name == "JSON_VALUE" || e.Name == "JSON_QUERY" || e.Name == "JSON_EXISTS") && e.Returning == nil && !slices.ContainsFunc(e.Args[2:], isWritten):
		return e.Name + "(" + spellList(e.Args[:2]) + ")"
	case hasSymbol && !strings.HasPrefix(e.Name, "TIMESTAMP"), e.Name == "POSITION", e.Name == "OVERLAY":
		return e.Span().Text()
	default:
		return e.Name + "(" + spellList(e.Args) + ")"
	}
}

func isWritten(e Expr) bool { return e.Span().Text() != "" }
