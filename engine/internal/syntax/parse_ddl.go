package syntax

import (
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// objectHead is the words between CREATE, ALTER or DROP and a name.
type objectHead struct {
	kind              ObjectKind
	temporary, system bool
}

func (p *parser) objectHead(verb string) objectHead {
	start := p.peek().At
	head := objectHead{temporary: p.accept("TEMPORARY")}
	head.system = head.temporary && p.accept("SYSTEM")
	p.refuse(verb+" ", "MODEL", "MATERIALIZED TABLE", "OR ALTER MATERIALIZED TABLE")
	if p.at("TEMP") {
		p.expected("TABLE, VIEW or FUNCTION").Hintf("write TEMPORARY")
	}
	head.kind = ObjectKind(p.expectAny("TABLE", "VIEW", "FUNCTION", "DATABASE", "CATALOG"))
	switch {
	case head.system && head.kind != FunctionObject:
		p.fail(start, "only a function can be TEMPORARY SYSTEM")
	case head.temporary && (head.kind == DatabaseObject || head.kind == CatalogObject):
		p.fail(start, "a %s cannot be TEMPORARY", strings.ToLower(string(head.kind)))
	}
	return head
}

func (p *parser) objectName(kind ObjectKind) *Name {
	name := p.name("a " + strings.ToLower(string(kind)) + " name")
	if kind == CatalogObject && len(name.Parts) > 1 {
		p.fail(name.At, "a catalog's name has only one part")
	}
	return name
}

func (p *parser) ifNotExists() bool { return p.at("IF NOT") && p.begins("IF NOT EXISTS") }

func (p *parser) create() Statement {
	start := p.peek().At
	verb := p.expectAny("CREATE OR REPLACE", "CREATE", "REPLACE")
	head := p.objectHead(verb)
	if verb != "CREATE" && head.kind != TableObject && (verb == "REPLACE" || head.kind != ViewObject) {
		p.fail(p.since(start).At, "there is no %s %s", verb, head.kind).Hintf("drop it, and then create it")
	}
	ifNotExists := p.ifNotExists()
	if ifNotExists && verb != "CREATE" {
		p.fail(p.since(start).At, "%s and IF NOT EXISTS exclude each other", verb)
	}
	orReplace, name := verb == "CREATE OR REPLACE", p.objectName(head.kind)

	switch head.kind {
	case TableObject:
		t := &CreateTable{Temporary: head.temporary, IfNotExists: ifNotExists, OrReplace: orReplace, Replace: verb == "REPLACE", Name: name}
		p.tableDefinition(t)
		t.Place = p.since(start)
		return t
	case ViewObject:
		v := &CreateView{Temporary: head.temporary, IfNotExists: ifNotExists, OrReplace: orReplace, Name: name}
		p.viewDefinition(v)
		v.Place = p.since(start)
		return v
	case FunctionObject:
		function := p.function(head, name)
		return &CreateFunction{Place: p.since(start), IfNotExists: ifNotExists, Function: function}
	}
	comment, options := p.comment(), p.withOptions()
	return &CreateNamespace{Place: p.since(start), Kind: head.kind, IfNotExists: ifNotExists, Name: name, Comment: comment, Options: options}
}

func (p *parser) viewDefinition(v *CreateView) {
	if p.at("(") {
		v.Columns = parenList(p, p.columnName)
	}
	v.Comment = p.comment()
	p.expect("AS")
	v.Query = p.query()
}

func (p *parser) function(head objectHead, name *Name) Function {
	p.expect("AS")
	f := Function{Temporary: head.temporary, System: head.system, Name: name, Class: p.text("a class name").Text}
	if p.accept("LANGUAGE") {
		f.Language = p.expectAny("JAVA", "SCALA", "PYTHON", "SQL")
	}
	if p.accept("USING") {
		f.Resources = commaList(p, func() string {
			p.expectAny("JAR", "ARTIFACT")
			return p.text("a path").Text
		})
	}
	f.Options = p.withOptions()
	return f
}

// comment parses a COMMENT clause, if one comes next.
func (p *parser) comment() string {
	if !p.accept("COMMENT") {
		return ""
	}
	return p.text("a comment").Text
}

// withOptions parses a WITH clause, if one comes next.
func (p *parser) withOptions() []Option {
	if !p.accept("WITH") {
		return nil
	}
	return p.options()
}

func (p *parser) options() []Option {
	if p.accept("( )") {
		return nil
	}
	return parenList(p, func() Option {
		key := p.text("an option's name")
		p.expect("=")
		return *p.optionOf(key, p.text("the option's value"))
	})
}

func (p *parser) optionOf(key, value *Literal) *Option {
	return &Option{Place: p.since(key.At), Key: key.Text, KeySpan: key.At, Value: value.Text, ValueSpan: value.At}
}

func (p *parser) drop(start diag.Span) Statement {
	head := p.objectHead("DROP")
	drop := &Drop{Kind: head.kind, Temporary: head.temporary, System: head.system, IfExists: p.accept("IF EXISTS")}
	drop.Name = p.objectName(head.kind)
	if head.kind == DatabaseObject {
		drop.Cascade = p.acceptAny("CASCADE", "RESTRICT") == "CASCADE"
	}
	drop.Place = p.since(start)
	return drop
}

func (p *parser) alter(start diag.Span) Statement {
	head := p.objectHead("ALTER")
	if head.temporary && head.kind != FunctionObject {
		p.fail(p.since(start).At, "a temporary %s cannot be altered", strings.ToLower(string(head.kind))).
			Hintf("drop it, and then create it")
	}
	ifExists, name := p.accept("IF EXISTS"), p.objectName(head.kind)
	a := &Alter{Kind: head.kind, IfExists: ifExists, Name: name}
	switch head.kind {
	case FunctionObject:
		function := p.function(head, name)
		return &AlterFunction{Place: p.since(start), IfExists: ifExists, Function: function}
	case CatalogObject:
		a.Action = AlterAction(p.expectAny("SET", "RESET", "COMMENT"))
	case DatabaseObject:
		p.expect("SET")
		a.Action = SetOptions
	case ViewObject:
		a.Action = AlterAction(p.expectAny("RENAME TO", "AS"))
	case TableObject:
		a.Action = p.alterTableAction()
	}
	p.alterOperands(a)
	a.Place = p.since(start)
	return a
}

func (p *parser) alterTableAction() AlterAction {
	p.refuse("ALTER TABLE ... ", "ADD PARTITION", "ADD IF NOT EXISTS PARTITION", "DROP PARTITION",
		"DROP IF EXISTS PARTITION", "ADD DISTRIBUTION", "MODIFY DISTRIBUTION", "DROP DISTRIBUTION")
	if action := p.acceptAny("RENAME TO", "DROP PRIMARY KEY", "DROP CONSTRAINT", "DROP WATERMARK"); action != "" {
		return AlterAction(action)
	}
	action := p.expectAny("ADD", "MODIFY", "DROP", "RENAME", "SET", "RESET")
	if p.at("COLUMN") && isName(p.ahead(1)) {
		p.fail(p.peek().At, "Flink SQL has no COLUMN after %s", action).Hintf("leave the word out")
	}
	return AlterAction(action)
}

func (p *parser) alterOperands(a *Alter) {
	switch a.Action {
	case RenameObject:
		a.NewName = p.objectName(a.Kind)
	case SetOptions:
		a.Options = p.options()
	case ResetOptions:
		a.Options = parenList(p, func() Option { return *p.optionOf(p.text("an option's name"), &Literal{}) })
	case SetComment:
		a.Comment = p.text("a comment").Text
	case SetQuery:
		a.Query = p.query()
	case AddToSchema, ModifySchema:
		oneOrList(p, func() *Column { return p.placedSchemaEntry(&a.Schema) })
	case RenameColumn:
		a.Targets = []*Name{p.columnPath()}
		p.expect("TO")
		a.NewName = p.columnPath()
	case DropColumns:
		a.Targets = oneOrList(p, p.columnPath)
	case DropConstraint:
		a.Targets = []*Name{p.name("a constraint's name")}
	}
}
