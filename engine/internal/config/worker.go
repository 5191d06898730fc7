package config

import (
	"maps"
	"strings"

	"github.com/runnel/runnel/internal/userpath"
)

func workerKeys() []Key {
	return []Key{{
		Name: "runnel.cluster.worker", Takes: "a local path",
		Doc: "This same program, built for the cluster's machines, which runs Go functions there. Without it, the running binary is sent.",
		parse: func(value string, s *Settings) bool {
			s.Worker = userpath.Expand(value)
			return true
		},
	}}
}

// ForWorker returns the values that were set, but for those of the cluster, which hold secrets.
func (c *Config) ForWorker() map[string]string {
	values, _ := c.chosen()
	maps.DeleteFunc(values, func(name, _ string) bool { return strings.HasPrefix(name, "runnel.cluster.") })
	return values
}

// Adopt replaces all values with those that ForWorker gave.
func (c *Config) Adopt(values map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values = maps.Clone(values)
}
