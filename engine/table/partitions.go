package table

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/internal/diag"
)

// partitioned is a source that knows the values of the keys in each of its partitions.
type partitioned interface {
	Partitions() ([][]*batch.Vector, error)
}

// partitions names the partitions that SHOW PARTITIONS asks for, as key=value/key=value.
func (e *Environment) partitions(s *syntax.Show) ([]string, error) {
	entry, err := e.catalog.Resolve(s.In)
	if err != nil {
		return nil, err
	}
	table, zone := entry.Table, e.env.Config.Settings().Zone
	if table == nil || table.PartitionKeys == nil {
		return nil, diag.Errorf(s.In.Span(), diag.Invalid, "%s has no partitions", entry.Name).Hintf("declare a table with PARTITIONED BY")
	}
	wanted, err := e.binder().StaticPartition(table, s.Partition)
	if err != nil {
		return nil, err
	}
	source, _, err := table.Source(s.In.Span(), zone)
	lister, ok := source.(partitioned)
	if err != nil || !ok {
		return nil, err
	}
	partitions, err := lister.Partitions()
	var names []string
	for _, values := range partitions {
		var parts []string
		for k, key := range table.PartitionKeys {
			value := string(text.Append(nil, values[k], 0, zone))
			if wanted[key] == nil || value == string(text.Append(nil, wanted[key].Value, 0, zone)) {
				parts = append(parts, key+"="+value)
			}
		}
		if len(parts) == len(values) {
			names = append(names, strings.Join(parts, "/"))
		}
	}
	slices.Sort(names)
	return names, err
}
