package bind

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Scan reads a declared table.
func (b Binder) Scan(use diag.Span, table *catalog.Table) (*plan.Node, error) {
	source, columns, err := table.Source(use, b.build.Zone)
	if err != nil {
		return nil, diag.At(use, diag.Invalid, err)
	}
	scan := plan.NewScan(table.Name, source, columns)
	scan.Declared, scan.Origin, scan.Analyzed = table, b.originOf(table, columns), analysisOf(table, columns)
	for _, name := range table.PrimaryKey {
		scan.Key = append(scan.Key, slices.Index(types.NamesOf(columns), name))
	}
	idleness, err := b.idleTimeout(table)
	if err != nil {
		return nil, err
	}
	scan.Traits.Idleness = cmp.Or(idleness, scan.Traits.Idleness)
	stored := plan.New(use, scan)
	items, watermark, err := b.computeColumns(table, stored)
	if err != nil {
		return nil, err
	}
	n := project(use, stored, items)
	if scan.Watermark = watermark; watermark != nil {
		timed := *n.Op.(*plan.Project)
		timed.EventTime = watermark.Column
		n = plan.New(use, &timed, stored)
	}
	if !n.Updating || !b.settings.DuplicateChanges && !scan.Traits.Upserts {
		return n, nil
	}
	return normalize(use, table, n)
}

func normalize(use diag.Span, table *catalog.Table, changes *plan.Node) (*plan.Node, error) {
	if table.PrimaryKey == nil {
		return nil, diag.Errorf(use, diag.Invalid, "%s has no primary key by which to tell repeated events", table.Name).
			Hintf("declare one, or RESET 'table.exec.source.cdc-events-duplicate'")
	}
	op := &plan.Normalize{}
	for _, name := range table.PrimaryKey {
		op.Keys = append(op.Keys, table.Index(name))
	}
	return plan.New(use, op, changes), nil
}

// computeColumns puts all of a table's columns, and its watermark, in terms of
// those that its source gives.
func (b Binder) computeColumns(table *catalog.Table, stored *plan.Node) (items []selectItem, _ *plan.Watermark, err error) {
	data, all := scope{node: stored}, scope{node: stored}
	items = make([]selectItem, len(table.Columns))
	names := stored.Names()
	for i, column := range table.Columns {
		if items[i].name = column.Name; column.Expr != nil {
			continue
		}
		if items[i].value = stored.Ref(slices.Index(names, column.Name)); !items[i].value.Type.Same(column.Type) {
			if items[i].value, err = b.build.Cast(items[i].value.At(column.Span), column.Type); err != nil {
				return nil, nil, err
			}
		}
		data.columns = append(data.columns, scopeColumn{name: column.Name, value: items[i].value})
	}
	for i, column := range table.Columns {
		if column.Expr != nil {
			if items[i].value, err = b.in("a computed column", data).expr(column.Expr); err != nil {
				return nil, nil, err
			}
		}
		all.columns = append(all.columns, scopeColumn{name: column.Name, value: items[i].value})
	}
	if table.Watermark == nil {
		return items, nil, nil
	}
	watermark, err := b.in("a watermark", all).watermark(table.Watermark)
	return items, watermark, err
}

func (b exprBinder) watermark(clause *syntax.Watermark) (*plan.Watermark, error) {
	if len(clause.Column.Parts) > 1 {
		return nil, diag.Errorf(clause.Column.Span(), diag.Invalid, "a watermark cannot be declared on a field within a column").
			Hintf("add a computed column, ts AS %s, and use that", clause.Column)
	}
	eventTime, name, err := b.scope.resolve(clause.Column)
	if err != nil {
		return nil, err
	}
	mark, err := b.expr(clause.Expr)
	if err != nil {
		return nil, err
	}
	for _, e := range []*expr.Expr{eventTime, mark} {
		if !e.Type.IsTimestamp() || e.Type.Precision > 3 || e.Type.Kind != eventTime.Type.Kind {
			return nil, diag.Errorf(e.Span, diag.Type, "a watermark needs TIMESTAMP(3) or TIMESTAMP_LTZ(3), but this is %s", e.Type).
				Hintf("declare the column so, or compute one, such as ts AS TO_TIMESTAMP_LTZ(millis, 3)")
		}
	}
	return &plan.Watermark{Column: name, Time: eventTime, Mark: mark}, nil
}

func scopeOfEntry(n *plan.Node, entry *catalog.Entry) scope {
	s := scopeOf(n, entry.Name)
	for i := range s.columns {
		s.columns[i].home = entry.Namespace
	}
	return s
}

// withoutDatabase drops the catalog and database from a path that goes on with
// a table of the scope, and then at least so many parts.
func (s scope) withoutDatabase(parts []syntax.Ident, following int) []syntax.Ident {
	for at := 1; at <= 2 && at+following < len(parts) && !s.has(parts[0].Name); at++ {
		columns, isTable := s.of(parts[at].Name)
		if isTable && columns[0].home.Database == parts[at-1].Name && (at == 1 || columns[0].home.Catalog == parts[0].Name) {
			return parts[at:]
		}
	}
	return parts
}
