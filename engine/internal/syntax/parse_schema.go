package syntax

// tableDefinition parses what follows the name in CREATE TABLE.
func (p *parser) tableDefinition(t *CreateTable) {
	if p.at("(") {
		parenList(p, func() *Column { return p.schemaEntry(&t.Schema) })
	}
	t.Comment = p.comment()
	if p.at("DISTRIBUTED") {
		t.Distribution = p.distribution()
	}
	if p.begins("PARTITIONED BY") {
		t.PartitionedBy = parenList(p, p.columnName)
	}
	t.Options = p.withOptions()
	switch {
	case (t.Replace || t.OrReplace) && p.atStatementEnd():
		p.expected("AS").Hintf("only a table that a query fills can be replaced; write DROP TABLE IF EXISTS %s; and then CREATE TABLE", t.Name)
	case t.Replace, t.OrReplace, p.at("AS"):
		p.expect("AS")
		t.Query = p.query()
	case p.at("LIKE"):
		t.Like = p.like()
	}
	p.checkColumnTypes(t)
}

// checkColumnTypes allows columns without types only as a list of names that
// orders the columns of a query.
func (p *parser) checkColumnTypes(t *CreateTable) {
	var bare []*Column
	for _, column := range t.Columns {
		if column.Type == nil && column.Expr == nil {
			bare = append(bare, column)
		}
	}
	if bare != nil && (t.Query == nil || len(bare) < len(t.Columns)) {
		p.untypedColumn(bare[0])
	}
}

func (p *parser) untypedColumn(column *Column) {
	p.fail(column.At, "the column %q has no type", column.Name.Name).Hintf("add one, such as STRING or INT")
}

// schemaEntry adds one entry to a schema, and returns it if it is a column.
func (p *parser) schemaEntry(schema *Schema) *Column {
	start := p.peek().At
	switch {
	case p.accept("WATERMARK FOR"):
		column, strategy := p.columnPath(), p.exprAfter("AS")
		if schema.Watermark != nil {
			p.fail(start, "a table has at most one WATERMARK")
		}
		schema.Watermark = &Watermark{Place: p.since(start), Column: column, Expr: strategy}
	case p.at("PRIMARY KEY"), p.at("UNIQUE ("), p.at("CONSTRAINT") && p.atConstraintKind(2):
		p.constraint(schema, nil)
	default:
		column := p.column(schema)
		schema.Columns = append(schema.Columns, column)
		return column
	}
	return nil
}

// placedSchemaEntry is schemaEntry for ALTER TABLE, where a column may say
// where it goes.
func (p *parser) placedSchemaEntry(schema *Schema) *Column {
	column := p.schemaEntry(schema)
	if column == nil {
		return nil
	}
	if column.Type == nil && column.Expr == nil {
		p.untypedColumn(column)
	}
	if column.First = p.accept("FIRST"); !column.First && p.accept("AFTER") {
		column.After = p.columnName()
	}
	return column
}

func (p *parser) column(schema *Schema) *Column {
	start := p.peek().At
	column := &Column{Name: p.columnName()}
	switch {
	case p.at(","), p.at(")"):
	case p.accept("AS"):
		column.Expr = p.expr()
	default:
		column.Type = p.typeName()
		if p.at("METADATA") {
			column.Metadata = p.metadata()
		} else if p.at("CONSTRAINT") || p.atConstraintKind(0) {
			p.constraint(schema, column)
		}
	}
	column.Comment = p.comment()
	column.Place = p.since(start)
	return column
}

func (p *parser) metadata() *Metadata {
	start := p.next().At
	m := &Metadata{}
	if p.accept("FROM") {
		m.Key = p.text("a metadata key").Text
	}
	m.Virtual = p.accept("VIRTUAL")
	m.Place = p.since(start)
	return m
}

func (p *parser) atConstraintKind(ahead int) bool {
	key := p.ahead(ahead).key
	return key == "PRIMARY" || key == "UNIQUE"
}

// constraint parses a constraint of a column, or of the table if column is nil.
func (p *parser) constraint(schema *Schema, column *Column) {
	start := p.peek().At
	key := &PrimaryKey{}
	if p.accept("CONSTRAINT") {
		key.Name = p.ident("a constraint's name")
	}
	if p.at("UNIQUE") {
		p.unsupported(p.peek().At, "UNIQUE constraints").Hintf("declare a PRIMARY KEY ... NOT ENFORCED")
	}
	p.expect("PRIMARY KEY")
	if column != nil {
		key.Columns = []Ident{column.Name}
	} else {
		key.Columns = parenList(p, p.columnName)
	}
	key.NotEnforced = !p.accept("ENFORCED") && p.begins("NOT ENFORCED")
	key.Place = p.since(start)
	if schema.PrimaryKey != nil {
		p.fail(key.At, "a table has at most one PRIMARY KEY").Hintf("for a key of several columns, write PRIMARY KEY (a, b) NOT ENFORCED")
	}
	schema.PrimaryKey = key
}

func (p *parser) distribution() *Distribution {
	start := p.next().At
	d := &Distribution{}
	if !p.at("INTO") {
		p.expect("BY")
		d.Kind, d.Columns = p.acceptAny("HASH", "RANGE"), parenList(p, p.columnName)
	}
	if p.accept("INTO") {
		if d.Buckets = p.integer(); d.Buckets == 0 {
			p.fail(p.last, "a table needs at least one bucket")
		}
		p.expect("BUCKETS")
	}
	d.Place = p.since(start)
	return d
}

func (p *parser) like() *Like {
	start := p.next().At
	like := &Like{Table: p.tableName()}
	if p.accept("(") {
		for !p.at(")") && !p.atEnd() {
			like.Options = append(like.Options, p.likeOption())
		}
		p.expect(")")
	}
	like.Place = p.since(start)
	return like
}

func (p *parser) likeOption() LikeOption {
	start := p.peek().At
	strategy := p.expectAny("INCLUDING", "EXCLUDING", "OVERWRITING")
	feature := p.expectAny("ALL", "CONSTRAINTS", "DISTRIBUTION", "GENERATED", "METADATA", "OPTIONS", "PARTITIONS", "WATERMARKS")
	return LikeOption{Place: p.since(start), Strategy: strategy, Feature: feature}
}
