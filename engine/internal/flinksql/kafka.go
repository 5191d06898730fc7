package flinksql

import (
	"cmp"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector/filesystem"
)

// shadedSecurity is the package of Kafka's login modules in flink-sql-connector-kafka.
const shadedSecurity = "org.apache.flink.kafka.shaded.org.apache.kafka.common.security."

// adaptKafka spells out what runnel's client takes for granted, and Java's does not.
func (g *generator) adaptKafka(d *definition) {
	for _, store := range []string{"properties.ssl.truststore.", "properties.ssl.keystore."} {
		if path, ok := d.options[store+"location"]; ok {
			g.localPath(d.span, path)
			d.options[store+"location"], _ = filesystem.Absolute(path) // localPath has told of a failure
		}
		if d.options[store+"location"]+d.options[store+"certificates"]+d.options[store+"key"] != "" {
			d.options[store+"type"] = "PEM"
		}
	}
	const loginKey, mechanismKey = "properties.sasl.jaas.config", "properties.sasl.mechanism"
	login, ok := d.options[loginKey]
	if !ok {
		return
	}
	module, mechanism := "scram.ScramLoginModule", strings.ToUpper(cmp.Or(d.options[mechanismKey], "PLAIN"))
	if d.options[mechanismKey] = mechanism; mechanism == "PLAIN" {
		module = "plain.PlainLoginModule"
	}
	// A whole entry that comes from the environment is left as it is.
	if given, rest, ok := strings.Cut(strings.TrimSpace(login), " "); ok && strings.HasSuffix(given, "LoginModule") {
		d.options[loginKey] = shadedSecurity + module + " " + rest
	}
}
