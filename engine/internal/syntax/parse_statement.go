package syntax

import (
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

func (p *parser) statement() Statement {
	start := p.peek().At
	switch {
	case p.at("SELECT"), p.at("WITH"), p.at("VALUES"), p.at("TABLE"), p.at("("):
		return p.query()
	case p.at("INSERT"), p.at("EXECUTE"), p.at("STATEMENT"):
		return p.write()
	case p.at("CREATE"), p.at("REPLACE"):
		return p.create()
	case p.accept("ALTER"):
		return p.alter(start)
	case p.accept("DROP"):
		return p.drop(start)
	case p.accept("SET"):
		return p.set(start)
	case p.accept("RESET"):
		return p.reset(start)
	case p.accept("USE"):
		return p.use(start)
	case p.accept("SHOW"):
		return p.show(start)
	case p.accept("DESCRIBE"), p.accept("DESC"):
		return p.describeStatement(start)
	case p.accept("SUMMARIZE"):
		query := p.tableOrQuery()
		return &Summarize{Place: p.since(start), Query: query}
	case p.accept("EXPLAIN"):
		return p.explain(start)
	case p.begins("ANALYZE TABLE"):
		return p.analyze(start)
	case p.begins("BEGIN STATEMENT SET"):
		return &BeginStatementSet{p.since(start)}
	case p.accept("END"):
		return &EndStatementSet{p.since(start)}
	}
	p.refuseRareStatement()
	p.expected("a statement, such as SELECT, CREATE or INSERT")
	return nil
}

func (p *parser) refuseRareStatement() {
	p.refuse("", "UPDATE", "DELETE", "MERGE", "UPSERT", "TRUNCATE TABLE", "CALL", "ADD JAR", "REMOVE JAR",
		"LOAD MODULE", "UNLOAD MODULE", "STOP JOB", "COMPILE PLAN", "COMPILE AND EXECUTE PLAN")
}

func (p *parser) atStatementEnd() bool { return p.atEnd() || p.at(";") }

// write parses an insert or a set of them.
func (p *parser) write() Statement {
	start := p.peek().At
	p.refuse("", "EXECUTE PLAN")
	p.accept("EXECUTE")
	if !p.begins("STATEMENT SET BEGIN") {
		insert := p.insert()
		insert.Place = p.since(start)
		return insert
	}
	set := &StatementSet{}
	for set.Inserts == nil || p.at("INSERT") {
		set.Inserts = append(set.Inserts, p.insert())
		p.expect(";")
	}
	if !p.accept("END") {
		p.expected("INSERT or END")
	}
	set.Place = p.since(start)
	return set
}

func (p *parser) insert() *Insert {
	start := p.peek().At
	p.expect("INSERT")
	insert := &Insert{Overwrite: p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"}
	insert.Table, insert.Hints = p.tableName(), p.hints()
	insert.Partition = p.partition(true)
	if p.at("(") && !p.queryAt(p.pos+1) {
		insert.Columns = parenList(p, p.columnPath)
	}
	if insert.Partition == nil {
		insert.Partition = p.partition(true)
	}
	insert.Query = p.query()
	insert.Place = p.since(start)
	return insert
}

// partition parses a PARTITION clause, if one comes next.
func (p *parser) partition(needsValues bool) []PartitionValue {
	if !p.accept("PARTITION") {
		return nil
	}
	return parenList(p, func() PartitionValue {
		start := p.peek().At
		entry := PartitionValue{Column: p.columnName()}
		if needsValues || p.at("=") {
			entry.Value = p.exprAfter("=")
			switch entry.Value.(type) {
			case *Literal, *Param:
			default:
				p.fail(entry.Value.Span(), "a partition's value must be a literal")
			}
		}
		entry.Place = p.since(start)
		return entry
	})
}

func (p *parser) set(start diag.Span) Statement {
	if p.atStatementEnd() {
		return &Set{Place: p.since(start)}
	}
	key := p.setting("a setting's name", "=;")
	p.expect("=")
	value := p.setting("a value", ";")
	return &Set{Place: p.since(start), Option: p.optionOf(key, value)}
}

func (p *parser) reset(start diag.Span) Statement {
	reset := &Reset{}
	if !p.atStatementEnd() {
		reset.Key = p.setting("a setting's name", ";")
	}
	reset.Place = p.since(start)
	return reset
}

// setting parses a string or, as Flink's client allows, bare text up to a space
// or one of the stops. Bare text such as file:///tmp is not made of tokens, so
// what follows it is tokenized anew.
func (p *parser) setting(what, stops string) *Literal {
	token := p.peek()
	if p.atEnd() || token.Kind == ParamToken || strings.ContainsAny(token.Text(), "'\"`") {
		return p.text(what)
	}
	rest := token.At.Through(p.input)
	size := skipWhile(rest.Text(), 0, func(r rune) bool { return !isSpace(r) && !strings.ContainsRune(stops, r) })
	if size == 0 {
		return p.text(what)
	}
	p.last = rest.Slice(0, size)
	p.load(rest.Slice(size, len(rest.Text())))
	return &Literal{Place: Place{p.last}, Kind: StringLiteral, Text: p.last.Text()}
}

func (p *parser) use(start diag.Span) Statement {
	use := &Use{Kind: DatabaseObject}
	if isName(p.ahead(1)) {
		p.refuse("USE ", "MODULES")
		if p.accept("CATALOG") {
			use.Kind = CatalogObject
		}
	}
	use.Name = p.objectName(use.Kind)
	use.Place = p.since(start)
	return use
}

func (p *parser) show(start diag.Span) Statement {
	p.refuse("SHOW ", "JARS", "JOBS", "MODULES", "FULL MODULES", "MODELS", "PROCEDURES",
		"MATERIALIZED TABLES", "CREATE MODEL", "CREATE MATERIALIZED TABLE", "CREATE OR ALTER MATERIALIZED TABLE")
	if p.accept("CREATE") {
		kind := ObjectKind(p.expectAny("TABLE", "VIEW", "CATALOG"))
		name := p.objectName(kind)
		return &ShowCreate{Place: p.since(start), Kind: kind, Name: name}
	}
	show := &Show{What: p.expectAny("TABLES", "VIEWS", "COLUMNS", "FUNCTIONS", "USER FUNCTIONS",
		"DATABASES", "CATALOGS", "CURRENT DATABASE", "CURRENT CATALOG", "PARTITIONS")}
	switch show.What {
	case "CURRENT DATABASE", "CURRENT CATALOG":
	case "PARTITIONS":
		show.In, show.Partition = p.tableName(), p.partition(true)
	case "COLUMNS":
		p.expectAny("FROM", "IN")
		show.In, show.Like = p.tableName(), p.showFilter()
	default:
		if show.What != "CATALOGS" && p.acceptAny("FROM", "IN") != "" {
			show.In = p.name("a name")
		}
		show.Like = p.showFilter()
	}
	show.Place = p.since(start)
	return show
}

func (p *parser) showFilter() *ShowFilter {
	if !p.at("NOT") && !p.at("LIKE") && !p.at("ILIKE") {
		return nil
	}
	start := p.peek().At
	filter := &ShowFilter{Not: p.accept("NOT"), IgnoreCase: p.expectAny("LIKE", "ILIKE") == "ILIKE"}
	filter.Pattern = p.text("a pattern").Text
	filter.Place = p.since(start)
	return filter
}

func (p *parser) describeStatement(start diag.Span) Statement {
	d := &Describe{Kind: TableObject}
	// Each keyword here is a table's name unless more follows.
	if isName(p.ahead(1)) || p.ahead(1).Kind == StringToken {
		p.refuse("DESCRIBE ", "JOB", "MODEL", "MATERIALIZED TABLE")
		if kind := p.acceptAny("CATALOG", "DATABASE", "FUNCTION", "TABLE"); kind != "" {
			d.Kind = ObjectKind(kind)
		}
	}
	d.Extended = isName(p.ahead(1)) && p.accept("EXTENDED")
	if d.Kind != TableObject {
		d.Name = p.objectName(d.Kind)
	} else {
		d.Query = p.tableOrQuery()
	}
	if table, ok := d.Query.(*ExplicitTable); ok {
		d.Name, d.Query = table.Name, nil
	}
	d.Place = p.since(start)
	return d
}

func (p *parser) tableOrQuery() Query {
	if p.at("(") || p.queryAt(p.pos) {
		return p.query()
	}
	return p.allRowsOf(p.peek().At)
}

func (p *parser) explain(start diag.Span) Statement {
	explain := &Explain{Analyze: p.accept("ANALYZE")}
	if !p.begins("PLAN FOR") {
		explain.Details = p.explainDetails()
	}
	switch {
	case p.at("INSERT"), p.at("EXECUTE"), p.at("STATEMENT"):
		explain.Statement = p.write()
	case p.at("CREATE"), p.at("REPLACE"):
		explain.Statement = p.create()
		if table, ok := explain.Statement.(*CreateTable); !ok || table.Query == nil {
			p.fail(p.since(start).At, "EXPLAIN needs a statement that runs a query")
		}
	default:
		p.refuseRareStatement()
		explain.Statement = p.query()
	}
	explain.Place = p.since(start)
	return explain
}

func (p *parser) explainDetails() []string {
	details := []string{"ESTIMATED_COST", "CHANGELOG_MODE", "JSON_EXECUTION_PLAN", "PLAN_ADVICE"}
	first := p.acceptAny(details...)
	if first == "" {
		return nil
	}
	chosen := []string{first}
	for p.accept(",") {
		chosen = append(chosen, p.expectAny(details...))
	}
	return chosen
}

func (p *parser) analyze(start diag.Span) Statement {
	a := &Analyze{Table: p.tableName(), Partition: p.partition(false)}
	p.expect("COMPUTE STATISTICS")
	if p.accept("FOR") {
		if a.AllColumns = p.expectAny("ALL COLUMNS", "COLUMNS") == "ALL COLUMNS"; !a.AllColumns {
			a.Columns = commaList(p, p.columnName)
		}
	}
	a.Place = p.since(start)
	return a
}
