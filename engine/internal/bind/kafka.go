package bind

import (
	"cmp"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/kafka"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// readKafka binds read_kafka('topic', servers => 'host:port', ...). Any other
// argument is an option of the connector.
func (b Binder) readKafka(call *syntax.Call) (scope, error) {
	options, err := b.constantArgs(call)
	if err != nil {
		return scope{}, err
	}
	if len(options) < max(len(call.Args), 2) {
		return scope{}, diag.Errorf(call.Span(), diag.Invalid, "read_kafka takes a topic, and then named options").
			Hintf("write read_kafka('topic', servers => 'localhost:9092')")
	}
	short := map[string]string{
		"": "topic", "servers": "properties.bootstrap.servers", "from_offset": "scan.startup.mode", "to_offset": "scan.bounded.mode", "registry": "avro-confluent.url",
	}
	for i, option := range options {
		if strings.HasSuffix(option.Key, "_offset") {
			options[i].Value += "-offset"
		}
		options[i].Key = cmp.Or(short[option.Key], option.Key)
	}
	topic := options[0].Value
	source, guess, err := kafka.Infer(b.catalog.Context(), connector.Table{Name: topic, Span: call.Span(), Options: options, Zone: b.build.Zone})
	if err != nil {
		return scope{}, diag.At(call.Span(), diag.IO, err)
	}
	scan := plan.NewScan(syntax.QuoteString(topic), source, guess.Columns)
	scan.Notes, scan.Origin = guess.Notes, b.inferredOrigin(scan, "kafka", options)
	return scopeOf(plan.New(call.Span(), scan), ""), nil
}
