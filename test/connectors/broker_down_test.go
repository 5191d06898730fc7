package connectors

import (
	"testing"
)

func TestBrokerThatIsDown(t *testing.T) {
	for address, cause := range map[string]string{deadAddress(t): "refused", newRelay(t, "127.0.0.1:0", "").Addr().String(): "time"} {
		s := newSession(t, `CREATE TABLE t (v STRING) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'raw', 'scan.startup.mode' = 'earliest-offset',
			'properties.request.timeout.ms' = '200', 'properties.bootstrap.servers' = '`+address+`')`)
		s.fails("SELECT * FROM t LIMIT 1", "Kafka at "+address, cause)
		s.fails("INSERT INTO t VALUES ('a')", "Kafka at "+address, cause)
	}
}

func TestKafkaOptions(t *testing.T) {
	dead := deadAddress(t)
	for options, want := range map[string]string{
		"'sink.delivery-guarantee' = 'twice'":                                 "exactly-once",
		"'key.format' = 'raw'":                                                "lacks the option 'key.fields'",
		"'key.format' = 'raw', 'key.fields' = 'nope'":                         "the names of physical columns",
		"'value.json.ignore-parse-errors' = 'true'":                           "no use for the option",
		"'properties.enable.auto.commit' = 'true'":                            "must be 'false'",
		"'connector' = 'upsert-kafka'":                                        "needs a PRIMARY KEY",
		"'sink.transactional-id-prefix' = 'mine'":                             "no effect without 'sink.delivery-guarantee' = 'exactly-once'",
		"'sink.delivery-guarantee' = 'exactly-once', 'properties.acks' = '1'": "must be 'all'",
		"'key.fields-prefix' = 'k_', 'value.fields-include' = 'EXCEPT_KEY'":   "no effect without 'key.format'",
		"'json.map-null-key.literal' = 'none'":                                "no effect without 'json.map-null-key.mode' = 'LITERAL'",
		"'format' = 'protobuf'":                                               "is not supported",
		"'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:1x'": "must be like",
		"'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.jaas.config' = 'password=sesame'":      "username=",
	} {
		newSession(t).fails("CREATE TABLE t (v STRING) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json', 'properties.bootstrap.servers' = '"+dead+"', "+options+")", want)
	}
	newSession(t).fails(`CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'upsert-kafka', 'topic' = 't', 'key.format' = 'raw',
		'value.format' = 'raw', 'scan.startup.mode' = 'latest-offset', 'properties.bootstrap.servers' = '`+dead+"')", "no use for the option 'scan.startup.mode'")
}
