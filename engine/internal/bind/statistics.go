package bind

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// origin is all that decides which rows a table's source gives.
type origin struct {
	goTable     *catalog.GoTable
	declaration string
}

func (b Binder) originOf(table *catalog.Table, columns []types.Field) origin {
	parts := []string{table.Name, b.build.Zone.String(), fmt.Sprintf("%q %q %q", table.OptionValues(), table.PartitionKeys, table.PrimaryKey)}
	for _, column := range columns {
		parts = append(parts, column.Name, column.Type.String())
	}
	for _, column := range table.Columns {
		if column.Metadata != nil {
			parts = append(parts, column.MetadataKey())
		}
	}
	return origin{table.Go, fmt.Sprintf("%q", parts)}
}

// inferredOrigin is that of a source that has no declaration.
func (b Binder) inferredOrigin(scan *plan.Scan, format string, options []connector.Option) origin {
	parts := []string{scan.Table, format, b.build.Zone.String()}
	for _, option := range options {
		parts = append(parts, option.Key, option.Value)
	}
	for _, column := range scan.Physical {
		parts = append(parts, column.Name, column.Type.String())
	}
	return origin{declaration: fmt.Sprintf("%q", parts)}
}

// analysisOf returns what ANALYZE TABLE found of a source's columns, or nil.
func analysisOf(table *catalog.Table, columns []types.Field) *connector.Statistics {
	if table.Analyzed == nil {
		return nil
	}
	stats := &connector.Statistics{Rows: table.Analyzed.Rows}
	for _, column := range columns {
		found, ok := table.Analyzed.Columns[column.Name]
		if !ok {
			found = connector.ColumnStatistics{Nulls: connector.Unknown, Distinct: connector.Unknown}
		}
		stats.Columns = append(stats.Columns, found)
	}
	return stats
}
