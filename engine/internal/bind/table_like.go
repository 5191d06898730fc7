package bind

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// merger combines a new table with the one after its LIKE.
type merger struct {
	like       *syntax.Like
	base       *catalog.Table
	strategies map[string]string // by feature
	err        error
}

// inherit adds to a table what its LIKE clause takes from another.
func (b Binder) inherit(table *catalog.Table, statement *syntax.CreateTable) error {
	m := &merger{like: statement.Like}
	entry, err := b.catalog.Resolve(m.like.Table)
	if err != nil {
		return err
	}
	if m.base = entry.Table; m.base == nil {
		return diag.Errorf(m.like.Table.Span(), diag.Invalid, "%s is a view, but LIKE needs a table", entry.Name).
			Hintf("to copy its rows, use CREATE TABLE ... AS")
	}
	if m.strategies, err = likeStrategies(m.like.Options); err != nil {
		return err
	}
	table.Columns = m.columns(table.Columns)
	if m.takes("WATERMARKS", m.base.Watermark != nil, table.Watermark != nil, "a watermark") {
		table.Watermark = m.base.Watermark
	}
	if m.takes("CONSTRAINTS", m.base.PrimaryKey != nil, statement.PrimaryKey != nil, "a primary key") {
		table.PrimaryKey, table.KeyName = m.base.PrimaryKey, m.base.KeyName
	}
	// As in Flink, EXCLUDING these two only allows the new table to have its own.
	m.takes("PARTITIONS", m.base.PartitionKeys != nil, statement.PartitionedBy != nil, "partitions")
	m.takes("DISTRIBUTION", m.base.Distribution != nil, table.Distribution != nil, "a distribution")
	table.PartitionKeys, table.Distribution = m.base.PartitionKeys, cmp.Or(table.Distribution, m.base.Distribution)
	own := table.OptionValues()
	inherited := slices.DeleteFunc(slices.Clone(m.base.Options), func(option syntax.Option) bool {
		_, clashes := own[option.Key]
		return !m.takes("OPTIONS", true, clashes, "the option '"+option.Key+"'")
	})
	table.Options = append(inherited, table.Options...)
	return m.err
}

var (
	overwritable = []string{"GENERATED", "METADATA", "OPTIONS", "WATERMARKS"}
	likeFeatures = append([]string{"CONSTRAINTS", "DISTRIBUTION", "PARTITIONS"}, overwritable...)
)

func likeStrategies(options []syntax.LikeOption) (map[string]string, error) {
	written := map[string]string{}
	for _, option := range options {
		if written[option.Feature] != "" {
			return nil, diag.Errorf(option.Span(), diag.Invalid, "%s is listed twice", option.Feature)
		}
		if option.Strategy == "OVERWRITING" && !slices.Contains(overwritable, option.Feature) {
			return nil, diag.Errorf(option.Span(), diag.Invalid, "there is no OVERWRITING %s", option.Feature).Hintf("write INCLUDING or EXCLUDING")
		}
		written[option.Feature] = option.Strategy
	}
	strategies := map[string]string{"OPTIONS": "OVERWRITING"}
	for _, feature := range likeFeatures {
		for _, strategy := range []string{written["ALL"], written[feature]} {
			if strategy != "" {
				strategies[feature] = strategy
			}
		}
	}
	return strategies, nil
}

// takes reports whether the new table gets something that the base may have. It
// notes a mistake if both have it, and LIKE does not say which counts.
func (m *merger) takes(feature string, inBase, inNew bool, what string) bool {
	strategy := m.strategies[feature]
	if !inBase || strategy == "EXCLUDING" {
		return false
	}
	if inNew && strategy != "OVERWRITING" && m.err == nil {
		remedy := "EXCLUDING"
		if slices.Contains(overwritable, feature) {
			remedy = "OVERWRITING"
		}
		m.err = diag.Errorf(m.like.Span(), diag.Invalid, "%s already has %s", m.base.Name, what).
			Hintf("write LIKE %s (%s %s)", m.like.Table.Span().Text(), remedy, feature)
	}
	return !inNew
}

func featureOf(c catalog.Column) string {
	switch {
	case c.Expr != nil:
		return "GENERATED"
	case c.Metadata != nil:
		return "METADATA"
	default:
		return ""
	}
}

// columns returns the base's columns, and then the new ones. One that
// overwrites another takes its place.
func (m *merger) columns(declared []catalog.Column) []catalog.Column {
	merged := slices.DeleteFunc(slices.Clone(m.base.Columns), func(c catalog.Column) bool { return m.strategies[featureOf(c)] == "EXCLUDING" })
	for _, column := range declared {
		switch at := slices.IndexFunc(merged, func(c catalog.Column) bool { return c.Name == column.Name }); {
		case at < 0:
			merged = append(merged, column)
		case column.IsPhysical() || featureOf(column) != featureOf(merged[at]):
			m.err = diag.Errorf(column.Span, diag.Invalid, "%s already has a column %s", m.base.Name, column.Name).Hintf("give this one another name")
		default:
			m.takes(featureOf(column), true, true, "a column "+column.Name)
			merged[at] = column
		}
	}
	return merged
}
