package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Alter returns a table as an ALTER TABLE leaves it. It does not rename tables.
func (b Binder) Alter(old *catalog.Table, statement *syntax.Alter) (*catalog.Table, error) {
	a := alteration{old.Clone(), statement}
	var err error
	switch statement.Action {
	case syntax.SetOptions, syntax.ResetOptions:
		err = a.changeOptions()
	case syntax.AddToSchema, syntax.ModifySchema:
		err = a.changeSchema()
	case syntax.RenameColumn:
		err = a.renameColumn()
	case syntax.DropColumns:
		err = a.dropColumns()
	case syntax.DropPrimaryKey, syntax.DropConstraint:
		err = a.dropKey()
	case syntax.DropWatermark:
		err = a.expect(a.Watermark != nil, statement, "watermark")
		a.Watermark = nil
	default:
		err = unsupported(statement, "ALTER TABLE "+string(statement.Action))
	}
	if err != nil {
		return nil, err
	}
	return a.Table, b.complete(a.Table)
}

// alteration changes a table in place.
type alteration struct {
	*catalog.Table
	statement *syntax.Alter
}

// expect checks that the table lacks what ADD adds, and has what is changed otherwise.
func (a alteration) expect(has bool, at syntax.Node, what string) error {
	switch adds := a.statement.Action == syntax.AddToSchema; {
	case adds && has:
		return diag.Errorf(at.Span(), diag.Invalid, "%s already has a %s", a.Name, what).Hintf("change it with MODIFY")
	case !adds && !has:
		return diag.Errorf(at.Span(), diag.Invalid, "%s has no %s", a.Name, what).Hintf("DESCRIBE %s shows what it has", a.Name)
	default:
		return nil
	}
}

func (a alteration) changeOptions() error {
	resets := a.statement.Action == syntax.ResetOptions
	for _, option := range a.statement.Options {
		if resets && option.Key == "connector" {
			return diag.Errorf(option.KeySpan, diag.Invalid, "a table cannot do without its 'connector'").Hintf("SET another")
		}
		a.Options = slices.DeleteFunc(a.Options, func(old syntax.Option) bool { return old.Key == option.Key })
		if !resets {
			a.Options = append(a.Options, option)
		}
	}
	return nil
}

func (a alteration) changeSchema() error {
	schema := a.statement.Schema
	columns, err := declaredColumns(schema.Columns)
	if err != nil {
		return err
	}
	for i, column := range columns {
		if err := a.putColumn(column, schema.Columns[i]); err != nil {
			return err
		}
	}
	if schema.Watermark != nil {
		if err := a.expect(a.Watermark != nil, schema.Watermark, "watermark"); err != nil {
			return err
		}
		a.Watermark = schema.Watermark
	}
	if schema.PrimaryKey == nil {
		return nil
	}
	if err := a.expect(a.PrimaryKey != nil, schema.PrimaryKey, "primary key"); err != nil {
		return err
	}
	return setPrimaryKey(a.Table, schema.PrimaryKey)
}

func (a alteration) putColumn(column catalog.Column, declared *syntax.Column) error {
	at := a.Index(column.Name)
	if err := a.expect(at >= 0, declared.Name, "column "+column.Name); err != nil {
		return err
	}
	if at < 0 {
		at = len(a.Columns)
	} else {
		if use := a.keyUse(column.Name); use != "" && !column.IsPhysical() {
			return diag.Errorf(declared.Span(), diag.Invalid, "%s is %s, so the data must hold it", column.Name, use)
		}
		if column.Comment == "" {
			column.Comment = a.Columns[at].Comment
		}
		a.Columns = slices.Delete(a.Columns, at, at+1)
	}
	if declared.First {
		at = 0
	} else if declared.After.Name != "" {
		previous, err := findName(declared.After, a.Names(), a.Name)
		if err != nil {
			return err
		}
		at = a.Index(previous) + 1
	}
	a.Columns = slices.Insert(a.Columns, at, column)
	return nil
}

func (a alteration) target(name *syntax.Name) (string, error) {
	if len(name.Parts) > 1 {
		return "", diag.Errorf(name.Span(), diag.Invalid, "a field within a column cannot be altered alone").Hintf("MODIFY the whole column")
	}
	return findName(name.Last(), a.Names(), a.Name)
}

func (a alteration) renameColumn() error {
	from, to := a.statement.Targets[0], a.statement.NewName
	name, err := a.target(from)
	if err != nil {
		return err
	}
	if len(to.Parts) > 1 || a.Index(to.Last().Name) >= 0 {
		return diag.Errorf(to.Span(), diag.Invalid, "%s is not a new name for a column of %s", to, a.Name).Hintf("choose a plain name that no column has")
	}
	if at := slices.Index(a.PrimaryKey, name); at >= 0 {
		a.PrimaryKey[at] = to.Last().Name
	}
	if err := a.checkUnused(from, name); err != nil {
		return err
	}
	a.Columns[a.Index(name)].Name = to.Last().Name
	return nil
}

func (a alteration) dropColumns() error {
	names := make([]string, len(a.statement.Targets))
	for i, target := range a.statement.Targets {
		var err error
		if names[i], err = a.target(target); err != nil {
			return err
		}
	}
	a.Columns = slices.DeleteFunc(a.Columns, func(c catalog.Column) bool { return slices.Contains(names, c.Name) })
	for i, target := range a.statement.Targets {
		if err := a.checkUnused(target, names[i]); err != nil {
			return err
		}
	}
	return nil
}

func (a alteration) checkUnused(at syntax.Node, name string) error {
	use := a.keyUse(name)
	if a.Watermark != nil && (mentions(a.Watermark.Column, name) || mentions(a.Watermark.Expr, name)) {
		use = "used by the watermark"
	}
	for _, column := range a.Columns {
		if mentions(column.Expr, name) {
			use = "used by the computed column " + column.Name
		}
	}
	if use == "" {
		return nil
	}
	return diag.Errorf(at.Span(), diag.Invalid, "column %s is %s", name, use).Hintf("change or drop that first")
}

// keyUse tells which of the table's keys has a column, or returns "".
func (a alteration) keyUse(name string) string {
	switch {
	case slices.Contains(a.PrimaryKey, name):
		return "part of the primary key"
	case slices.Contains(a.PartitionKeys, name):
		return "a partition key"
	case a.Distribution != nil && slices.Contains(identNames(a.Distribution.Columns), name):
		return "a distribution key"
	default:
		return ""
	}
}

func mentions(e syntax.Expr, column string) (found bool) {
	syntax.Walk(e, func(e syntax.Expr) bool {
		name, ok := e.(*syntax.Name)
		found = found || ok && len(catalog.Match(name.Parts[0].Name, []string{column})) > 0
		return !found
	})
	return found
}

func (a alteration) dropKey() error {
	if err := a.expect(a.PrimaryKey != nil, a.statement, "primary key"); err != nil {
		return err
	}
	if names := a.statement.Targets; names != nil && names[0].String() != a.KeyName {
		return diag.Errorf(names[0].Span(), diag.UnknownName, "%s has no constraint %s", a.Name, names[0]).Hintf("its primary key is named %s", a.KeyName)
	}
	a.PrimaryKey, a.KeyName = nil, ""
	return nil
}
