package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/flinksql"
)

// packSQL packs a relational job for the gateway, or else for the JobManager.
func (o order) packSQL(e *Env) (shipment, error) {
	script, err := flinksql.Generate(e.Config, o.queries...)
	if err != nil {
		return shipment{}, err
	}
	statements := flink.Statements{Config: script.Settings, Main: script.Statement}
	for _, table := range script.Tables {
		statements.Setup = append(statements.Setup, table.Definition)
	}
	// Recovery is set as for any job. A query's rows would wait for checkpoints.
	packed := shipment{paths: script.Paths, notes: script.Notes}
	maps.DeleteFunc(statements.Config, func(key, value string) bool {
		isOfRecovery := strings.HasPrefix(key, "execution.checkpointing.") || strings.HasPrefix(key, "restart-strategy.") || key == config.RecoveryPathKey
		if isOfRecovery {
			packed.paths = slices.DeleteFunc(packed.paths, func(path string) bool { return flink.URI(path) == value })
		}
		return isOfRecovery
	})
	if len(script.Functions) > 0 {
		return e.packFunctions(packed, statements, script)
	}
	if o.settings.Cluster.Gateway != "" {
		packed.statements = &statements
	} else {
		packed.program = statements.Program(nil)
	}
	return packed, nil
}
