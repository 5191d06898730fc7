package table

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/assist"
	"github.com/runnel/runnel/internal/diag"
)

// Completion is text that could be typed at the cursor.
type Completion = assist.Completion

// Complete lists what could replace sql[start:cursor] in an unfinished
// statement: tables, the columns in scope, functions, keywords, options and
// paths, as suits the place. Offsets count bytes.
func (e *Environment) Complete(sql string, cursor int) (start int, completions []Completion) {
	d := draft{text: sql}
	var current syntax.Token
	for _, token := range syntax.Tokenize((&diag.Source{Text: sql}).Whole()) {
		span := token.Span()
		switch {
		case span.Start < cursor && (cursor < span.End || cursor == span.End && continues(token)):
			current = token
		case token.Kind == syntax.CommentToken || token.Kind == syntax.HintToken:
		default:
			if d.tokens = append(d.tokens, token); span.End <= cursor {
				d.at = len(d.tokens)
			}
		}
	}
	switch start = current.Span().Start; {
	case !current.Span().Known():
		return cursor, assist.Matching("", e.names(d))
	case current.Kind == syntax.StringToken:
		prefix := sql[start+1 : cursor]
		return start + 1, assist.Matching(prefix, e.texts(d, prefix))
	case current.Kind == syntax.WordToken || current.Kind == syntax.QuotedNameToken:
		return start, assist.Matching(sql[start:cursor], inCaseOf(sql[start:cursor], e.names(d)))
	default:
		return cursor, nil
	}
}

// continues reports whether typing right after a token would lengthen it.
func continues(token syntax.Token) bool {
	return token.Unclosed || token.Kind == syntax.WordToken || token.Kind == syntax.NumberToken ||
		token.Kind == syntax.CommentToken && !strings.HasSuffix(token.Text(), "*/")
}

// inCaseOf spells keywords and functions in lower case for those who type so.
func inCaseOf(typed string, candidates []Completion) []Completion {
	for i, c := range candidates {
		if typed != strings.ToUpper(typed) && c.Text == strings.ToUpper(c.Text) && c.Kind != "column" && c.Kind != "table" {
			candidates[i].Text = strings.ToLower(c.Text)
		}
	}
	return candidates
}

func (e *Environment) names(d draft) []Completion {
	switch before := d.word(d.at - 1); {
	case before == ".":
		return append(e.columns(d, d.qualifier()), e.members(d.qualifier())...)
	case before == "USE":
		return append(e.databases(nil), words("keyword", "CATALOG")...)
	case before == "FROM" && d.clause() == "FROM", before == "JOIN", before == "," && d.clause() == "FROM":
		return slices.Concat(e.tableNames(d), words("function", "TUMBLE", "HOP", "read_csv", "read_json", "read_parquet", "read_xlsx"), words("keyword", "TABLE"))
	case slices.Contains([]string{"INTO", "OVERWRITE", "TABLE", "VIEW", "DESCRIBE"}, before):
		return e.tableNames(d)
	}
	all := e.columns(d, "")
	for _, f := range e.binder().Functions() {
		if d.at > 0 {
			all = append(all, Completion{Text: f.Name, Kind: "function", Detail: f.Usage})
		}
	}
	return slices.Concat(all, words("keyword", assist.SQLKeywords()...), words("type", assist.SQLTypes()...))
}

func words(kind string, texts ...string) []Completion {
	completions := make([]Completion, len(texts))
	for i, text := range texts {
		completions[i] = Completion{Text: text, Kind: kind}
	}
	return completions
}

func (e *Environment) tableNames(d draft) []Completion {
	return append(words("table", d.withNames()...), e.tablesIn(e.catalog.Current())...)
}

func (e *Environment) tablesIn(n catalog.Namespace) []Completion {
	var tables []Completion
	names, _ := e.catalog.Names(n) // nothing completes if an external catalog fails
	views := e.catalog.Views(n)
	for _, name := range names {
		kind := syntax.TableObject
		if slices.Contains(views, name) {
			kind = syntax.ViewObject
		}
		tables = append(tables, Completion{Text: spell(name), Kind: "table", Detail: lower(kind)})
	}
	return tables
}

// members lists the tables of the database, or the databases of the catalog,
// that a qualifier names.
func (e *Environment) members(qualifier string) []Completion {
	name, err := syntax.ParseTableName((&diag.Source{Text: strings.TrimSuffix(qualifier, ".")}).Whole())
	if err != nil {
		return nil
	}
	if n, err := e.catalog.FindDatabase(name.Parts); err == nil {
		return e.tablesIn(n)
	}
	return e.databases(name)
}

func (e *Environment) databases(catalogName *syntax.Name) []Completion {
	var databases []Completion
	names, _ := e.databasesIn(catalogName) // an unknown catalog has none
	for _, name := range names {
		databases = append(databases, Completion{Text: spell(name), Kind: "table", Detail: "database"})
	}
	return databases
}

// spell quotes a name if it must be.
func spell(name string) string {
	parsed, _ := syntax.ParseExpr((&diag.Source{Text: name}).Whole())
	if path, ok := parsed.(*syntax.Name); ok && path.Last().Name == name {
		return name
	}
	return syntax.QuoteName(name)
}

// columns asks the binder what a star gives over each part of the FROM clause,
// so that it works while the rest of the query is unfinished.
func (e *Environment) columns(d draft, qualifier string) []Completion {
	var all []Completion
	for _, item := range d.fromItems() {
		sql := d.withClause() + " SELECT " + qualifier + "* FROM " + item
		statement, _ := syntax.Parse((&diag.Source{Text: sql}).Whole())
		query, ok := statement.(syntax.Query)
		if !ok {
			continue
		}
		if n, err := e.binder().Query(query); err == nil {
			for _, column := range n.Columns {
				all = append(all, Completion{Text: spell(column.Name), Kind: "column", Detail: column.Type.String()})
			}
		}
	}
	return all
}

// texts lists what a string at the cursor could hold.
func (e *Environment) texts(d draft, prefix string) []Completion {
	before := d.word(d.at - 1)
	switch key := d.word(d.at - 2); {
	case before == "FROM" || before == "JOIN" || before == "DESCRIBE" || before == "," && d.clause() == "FROM",
		before == "(" && strings.HasPrefix(key, "READ_"), before == "=" && key == "'PATH'":
		return assist.Paths(prefix)
	case before == "=" && key == "'CONNECTOR'":
		return e.topicNames("connector", "")
	case before == "=" && key == "'EXECUTION.RUNTIME-MODE'":
		return words("value", "automatic", "batch", "streaming")
	case before == "=" && key == "'FORMAT'":
		return words("value", filesystem.Formats()...)
	case before == "SET" || before == "RESET":
		return e.topicNames("setting", "")
	case (before == "(" || before == ",") && d.word(d.opening(d.at)-1) == "WITH":
		return append(words("option", "connector"), e.topicNames("option", d.connector())...)
	default:
		return nil
	}
}

func (e *Environment) topicNames(kind, connector string) []Completion {
	var names []Completion
	for _, topic := range e.Topics() {
		if topic.Kind == kind && (connector == "" || topic.Connector == connector) {
			names = append(names, Completion{Text: topic.Name, Kind: kind, Detail: topic.Doc})
		}
	}
	return names
}

// connector returns the connector that the statement names, if it is known.
func (d draft) connector() string {
	for _, factory := range catalog.Connectors() {
		for i := range d.tokens {
			if d.word(i) == "'CONNECTOR'" && d.word(i+2) == strings.ToUpper(syntax.QuoteString(factory.Name)) {
				return factory.Name
			}
		}
	}
	return ""
}
