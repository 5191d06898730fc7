package catalog

import (
	"flag"
	"slices"
	"testing"

	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/format/message"
	"github.com/runnel/runnel/internal/testkit/promise"
)

var _ = flag.Bool("rewrite", false, "write api/connectors.txt")

func TestPromisedConnectors(t *testing.T) {
	formats := map[string][]string{"filesystem": filesystem.Formats(), "kafka": message.Names(), "upsert-kafka": slices.DeleteFunc(message.Names(), message.OfChanges)}
	lines := []string{"any option " + IdleTimeoutOption}
	for _, factory := range Connectors() {
		add := func(line string) { lines = append(lines, factory.Name+" "+line) }
		if factory.NewSource != nil {
			add("source")
		}
		if factory.NewSink != nil {
			add("sink")
		}
		for _, format := range formats[factory.Name] {
			add("format " + format)
		}
		for _, option := range factory.Options {
			if option.Default != "" {
				option.Key += ", by default " + option.Default
			}
			add("option " + option.Key)
		}
		for _, field := range factory.Metadata {
			if add("metadata " + field.Name + " " + field.Type.String()); slices.Contains(factory.Writable, field.Name) {
				add("metadata " + field.Name + " is written too")
			}
		}
	}
	promise.Check(t, "connectors.txt", lines)
}
