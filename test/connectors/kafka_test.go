//go:build integration

package connectors

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	openBroker, secureBroker = "127.0.0.1:19092", "127.0.0.1:19094"
	// The broker tells clients of relayedBroker to go to relayAddress.
	relayedBroker, relayAddress = "127.0.0.1:19095", "127.0.0.1:19096"

	whole = "'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'"
)

// topic is a new one, and a client that goes around runnel.
type topic struct {
	*kgo.Client
	t    testing.TB
	name string
}

func newClient(t testing.TB, options ...kgo.Opt) *kgo.Client {
	c, err := kgo.NewClient(append(options, kgo.SeedBrokers(openBroker), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50*time.Millisecond))...)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func newTopic(t testing.TB, partitions int32) topic {
	name := fmt.Sprint("test", time.Now().UnixNano())
	c := newClient(t, kgo.DefaultProduceTopic(name))
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: partitions, ReplicationFactor: 1}}
	eventually(t, "the broker of test/setup.sh start makes a topic", func() bool {
		response, err := request.RequestWith(t.Context(), c)
		return err == nil && response.Topics[0].ErrorCode == 0
	})
	eventually(t, "the broker knows the topic", func() bool {
		response, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}}).RequestWith(t.Context(), c)
		return err == nil && response.Topics[0].ErrorCode == 0
	})
	return topic{c, t, name}
}

func (p topic) table(name, connector, columns string, options ...string) string {
	if columns != "" {
		columns = "(" + columns + ")"
	}
	return fmt.Sprintf("CREATE TABLE %s %s WITH ('connector' = '%s', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', %s)",
		name, columns, connector, p.name, openBroker, strings.Join(options, ", "))
}

func (p topic) put(records ...*kgo.Record) {
	p.t.Helper()
	must(p.t, p.ProduceSync(p.t.Context(), records...).FirstErr())
}

func (p topic) say(partition int32, values ...string) {
	p.t.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(value)})
	}
	p.put(records...)
}

// first reads a message, as partition:key=value.
func (p topic) first() string {
	ctx, cancel := context.WithTimeout(p.t.Context(), 30*time.Second)
	defer cancel()
	fetches := newClient(p.t, kgo.ConsumeTopics(p.name)).PollFetches(ctx)
	must(p.t, fetches.Err())
	r := fetches.Records()[0]
	return fmt.Sprintf("%d:%s=%s", r.Partition, r.Key, r.Value)
}

func TestKafkaKeysAndMetadata(t *testing.T) {
	p := newTopic(t, 7)
	s := newSession(t, p.table("t", "kafka", "sent TIMESTAMP(3) METADATA FROM 'timestamp', k_id STRING, headers MAP<STRING, BYTES> METADATA, id INT, "+
		"`offset` INT METADATA VIRTUAL, kind STRING METADATA FROM 'timestamp-type' VIRTUAL", whole,
		"'key.format' = 'raw', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_', 'value.fields-include' = 'EXCEPT_KEY'",
		"'value.format' = 'json', 'value.json.ignore-parse-errors' = 'true', 'properties.compression.type' = 'zstd'"),
		"INSERT INTO t VALUES (TIMESTAMP '2024-01-01 10:00:00.123', 'abc', MAP['h', x'01'], 5)")
	// Java's client puts "abc" there: its murmur2 is 479470107.
	if got, want := p.first(), fmt.Sprintf(`%d:abc={"id":5}`, 479470107%7); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	s.expect("SELECT * FROM t", "[2024-01-01 10:00:00.123, abc, {h=x'01'}, 5, 0, CreateTime]")
	p.put(&kgo.Record{Value: []byte(`{"id": 6}`)}, &kgo.Record{Key: []byte("bad"), Value: []byte(`{"id"`)}, &kgo.Record{Key: []byte("gone")},
		&kgo.Record{Key: []byte("two"), Value: []byte(`{"id": 7} {"id": 8}`)})
	s.expect("SELECT k_id, id, `offset` FROM t", "[NULL, 6, 0] [abc, 5, 0] [two, 7, 3] [two, 8, 3]")
	s.fails("SELECT id FROM t /*+ OPTIONS('value.json.ignore-parse-errors' = 'false') */", p.name+"/0@1")
}

func TestKafkaFormats(t *testing.T) {
	registry := newRegistry(t)
	for _, format := range []string{"json", "csv", "avro", "avro-confluent", "debezium-json", "canal-json", "debezium-avro-confluent"} {
		t.Run(format, func(t *testing.T) {
			options := "'format' = '" + format + "'"
			if strings.HasSuffix(format, "confluent") {
				options += ", '" + format + ".url' = '" + registry + "', '" + format + ".basic-auth.user-info' = 'me:sesame'"
			}
			p := newTopic(t, 3)
			s := newSession(t, p.table("t", "kafka", "n BIGINT, s STRING, price DECIMAL(10, 2), ts TIMESTAMP(3), tags ARRAY<INT>", whole, options), sequence(5000, 1e6),
				`CREATE VIEW v AS SELECT n, CASE WHEN n = 77 THEN U&'a,"\000Ab' ELSE 'é' END AS s, CAST(-n * 0.25 AS DECIMAL(10, 2)) AS price,
					TIMESTAMP '2024-01-01 10:00:00.123' AS ts, ARRAY[1, 2] AS tags FROM up`, "INSERT INTO t SELECT * FROM v")
			s.expect("SELECT * FROM t", s.rows("SELECT * FROM v"))
			s.expect("SELECT COUNT(*) FROM t", "[5000]")
			if strings.HasSuffix(format, "confluent") {
				s.run(p.table("guessed", "kafka", "", whole, options))
				s.expect("SELECT price, tags FROM guessed WHERE n = 1", "[-0.25, [1, 2]]")
				s.fails("SELECT * FROM t /*+ OPTIONS('"+format+".basic-auth.user-info' = 'no:sesame') */", "401")
			}
		})
	}
}

// sequence declares the table up, which counts from 1.
func sequence(last, perSecond int) string {
	return fmt.Sprintf(`CREATE TABLE up (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '%d',
		'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d')`, perSecond, last)
}

// newRegistry stands in for Confluent's.
func newRegistry(t *testing.T) string {
	var schemas sync.Map
	var count atomic.Int32
	routes := http.NewServeMux()
	routes.HandleFunc("POST /subjects/{subject}/versions", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id := fmt.Sprint(count.Add(1))
		schemas.Store(id, string(body))
		fmt.Fprintf(w, `{"id": %s}`, id)
	})
	routes.HandleFunc("GET /schemas/ids/{id}", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+password != "mesesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := schemas.Load(r.PathValue("id"))
		fmt.Fprint(w, body)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func TestKafkaPositions(t *testing.T) {
	p := newTopic(t, 2)
	for i, value := range []string{"a", "b", "c", "d", "e", "f"} {
		p.put(&kgo.Record{Partition: int32(i % 2), Value: []byte(value), Timestamp: time.UnixMilli(int64(1000 + i))})
	}
	commit := kmsg.NewPtrOffsetCommitRequest()
	commit.Group = p.name
	commit.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: p.name, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: 2, LeaderEpoch: -1}}}}
	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &p.name}}}).RequestWith(t.Context(), p)
	must(t, err)
	commit.Topics[0].TopicID = metadata.Topics[0].TopicID
	eventually(t, "the offset is committed", func() bool {
		response, err := commit.RequestWith(t.Context(), p)
		return err == nil && response.Topics[0].Partitions[0].ErrorCode == 0
	})
	s := newSession(t, p.table("t", "kafka", "v STRING", whole, "'format' = 'raw', 'properties.group.id' = '"+p.name+"'"))
	with := func(options string) string { return "SELECT * FROM t /*+ OPTIONS(" + options + ") */" }
	for _, c := range [][2]string{
		{"'scan.startup.mode' = 'latest-offset'", ""},
		{"'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1003'", "[d] [e] [f]"},
		{"'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1005'", "[f]"},
		{"'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:1,offset:1'", "[d] [e] [f]"},
		{"'scan.bounded.mode' = 'timestamp', 'scan.bounded.timestamp-millis' = '1003'", "[a] [b] [c]"},
		{"'scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = 'partition:0,offset:1;partition:1,offset:0'", "[a]"},
		{"'scan.bounded.mode' = 'group-offsets'", "[a] [b] [c] [d] [f]"},
		// None of that has moved the group's offsets.
		{"'scan.startup.mode' = 'group-offsets', 'properties.auto.offset.reset' = 'latest'", "[e]"},
	} {
		s.expect(with(c[0]), c[1])
	}
	s.fails(with("'scan.startup.mode' = 'group-offsets'"), "no offset is known for partition "+p.name+"/1")
	s.fails(with("'topic' = 'absent'"), `has no topic "absent"`)
	s.run(strings.Replace(p.table("matched", "kafka", "v STRING", whole, "'format' = 'raw'"), "'topic' = 'test", "'topic-pattern' = '.*", 1))
	s.expect("SELECT COUNT(*) FROM matched", "[6]")

	endless := "'scan.bounded.mode' = 'unbounded', 'scan.startup.mode' = "
	expectError(t, s.preview(with(endless+"'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:99'")).failure(), "does not have the offset")
	cursor := s.preview(with(endless + "'latest-offset', 'properties.group.id' = 'onlooker', 'scan.topic-partition-discovery.interval' = '100 ms'"))
	p.say(1, "new")
	cursor.expect("+I[new]")
	groups, err := kmsg.NewPtrListGroupsRequest().RequestWith(t.Context(), p)
	must(t, err)
	if slices.ContainsFunc(groups.Groups, func(g kmsg.ListGroupsResponseGroup) bool { return g.Group == "onlooker" }) {
		t.Error("the preview has joined a group")
	}
	_, err = (&kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: p.name, Count: 3}}, TimeoutMillis: 10_000}).RequestWith(t.Context(), p)
	must(t, err)
	expectError(t, cursor.failure(), p.name+"/2 is new")
}

func TestKafkaTransactions(t *testing.T) {
	p := newTopic(t, 1)
	p.Client = newClient(t, kgo.DefaultProduceTopic(p.name), kgo.TransactionalID(p.name))
	for _, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		must(t, p.BeginTransaction())
		p.say(0, fmt.Sprint(end))
		must(t, p.EndTransaction(t.Context(), end))
	}
	s := newSession(t, p.table("t", "kafka", "v STRING", whole, "'format' = 'raw'"))
	s.expect("SELECT * FROM t", "[false] [true]")
	s.expect("SELECT * FROM t /*+ OPTIONS('properties.isolation.level' = 'read_committed') */", "[true]")
}

func TestKafkaWatermarkOfEachPartition(t *testing.T) {
	p := newTopic(t, 2)
	const windows = "SELECT SECOND(window_start), COUNT(*) FROM TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end"
	const columns, options = "s INT, ts AS TO_TIMESTAMP_LTZ(s, 0), WATERMARK FOR ts AS ts", "'format' = 'csv', 'scan.startup.mode' = 'earliest-offset'"
	s := newSession(t, "SET 'parallelism.default' = '1'", p.table("t", "kafka", columns, options),
		p.table("idling", "kafka", columns, options, "'scan.watermark.idle-timeout' = '500 ms'"))
	p.say(0, "1", "55")
	patient := s.preview(fmt.Sprintf(windows, "t"))
	s.preview(fmt.Sprintf(windows, "idling")).expect("+I[0, 1]")
	p.say(1, "2", "11")
	patient.expect("+I[0, 2]")
}

func TestUpsertKafka(t *testing.T) {
	p := newTopic(t, 1)
	s := newSession(t, "SET 'execution.runtime-mode' = 'streaming'", "SET 'parallelism.default' = '1'",
		p.table("t", "upsert-kafka", "k STRING PRIMARY KEY NOT ENFORCED, n BIGINT NOT NULL, ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts",
			"'key.format' = 'raw', 'value.format' = 'csv', 'value.fields-include' = 'EXCEPT_KEY'"),
		"INSERT INTO t VALUES ('a', 1), ('b', 1), ('a', 2)")
	cursor := s.preview("SELECT k, n FROM t")
	cursor.expect("+I[a, 1]", "+I[b, 1]", "-U[a, 1]", "+U[a, 2]")
	p.put(&kgo.Record{Key: []byte("b")})
	cursor.expect("-D[b, 1]")
	s.run("INSERT INTO t VALUES ('c', 9)", sequence(3, 10), "INSERT INTO t SELECT IF(n < 3, 'c', 'd'), COUNT(*) FROM up GROUP BY IF(n < 3, 'c', 'd') HAVING COUNT(*) < 2")
	s.expect("SELECT k, n FROM t /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */", "[a, 2] [d, 1]")
}

func TestKafkaGuesses(t *testing.T) {
	p := newTopic(t, 2)
	read := "read_kafka('" + p.name + "', servers => '" + openBroker + "', to_offset => 'latest')"
	s := newSession(t)
	s.fails("SELECT * FROM "+read, "has no messages")
	p.say(0, `{"id": 1, "at": "2024-01-01T10:00:00Z"}`)
	p.say(1, `{"id": 2, "who": {"name": "ann"}}`)
	s.expect("SELECT id + 1, HOUR(`at`), who.name FROM "+read, "[2, 10, NULL] [3, NULL, ann]")
	s.run(p.table("t", "kafka", "part INT METADATA FROM 'partition' VIRTUAL", "'scan.bounded.mode' = 'latest-offset'"))
	s.expect("SELECT id, part FROM t", "[1, 0] [2, 1]")
	p.say(0, `{"id": 2.5}`)
	s.fails("SELECT id FROM t", p.name+"/0@1", "2.5")
}

func TestKafkaSecurity(t *testing.T) {
	p := newTopic(t, 1)
	p.say(0, "hello")
	t.Setenv("BROKER_PASSWORD", "open-sesame")
	trust := fmt.Sprintf(", 'properties.ssl.truststore.location' = '%s/runnel-test-servers-%d/broker.crt'", os.TempDir(), os.Getuid())
	open := func(mechanism, password, trust string) session {
		return newSession(t, p.table("t", "kafka", "v STRING", whole, fmt.Sprintf(`'format' = 'raw', 'properties.bootstrap.servers' = '%s',
			'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.mechanism' = '%s',
			'properties.sasl.jaas.config' = 'LoginModule required username="tester" password="%s";'%s`, secureBroker, mechanism, password, trust)))
	}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		open(mechanism, "${env:BROKER_PASSWORD}", trust).expect("SELECT * FROM t", "[hello]")
		open(mechanism, "shut-sesame", trust).fails("SELECT * FROM t", secureBroker, "SASL_AUTHENTICATION_FAILED")
	}
	open("PLAIN", "open-sesame", "").fails("SELECT * FROM t", "certificate")
}

func TestKafkaGoesDown(t *testing.T) {
	p, r := newTopic(t, 1), newRelay(t, relayAddress, relayedBroker)
	s := newSession(t, sequence(100000, 20), p.table("t", "kafka", "n BIGINT", "'format' = 'csv', 'scan.startup.mode' = 'earliest-offset'",
		"'properties.bootstrap.servers' = '"+relayAddress+"', 'properties.default.api.timeout.ms' = '3000', 'properties.delivery.timeout.ms' = '3000'"))
	ended, cursor, cancelled := s.start("INSERT INTO t SELECT * FROM up"), s.preview("SELECT * FROM t"), s.preview("SELECT * FROM t")
	for n := 1; n <= 20; n++ { // a short outage loses and repeats nothing
		if cursor.expect(fmt.Sprintf("+I[%d]", n)); n == 3 {
			r.drop()
		}
	}
	r.stop()
	cancelled.Close()
	expectError(t, cursor.failure(), "cannot read from Kafka at "+relayAddress)
	expectError(t, <-ended, "cannot write", relayAddress)
}

// A slow reader makes the fetcher pause its partitions, and resume them.
func TestKafkaBeyondItsBuffers(t *testing.T) {
	s := newSession(t, newTopic(t, 3).table("t", "kafka", "s STRING", whole, "'format' = 'raw', 'sink.partitioner' = 'round-robin'"),
		sequence(600000, 1e6), "INSERT INTO t SELECT CAST(n AS STRING) FROM up")
	s.expect("SELECT COUNT(*), SUM(CAST(s AS BIGINT)), MIN(CHAR_LENGTH(SHA512(s))) FROM t", "[600000, 180000300000, 128]")
}

func BenchmarkKafka(b *testing.B) {
	const rows = 1_000_000
	for _, format := range []string{"json", "avro"} {
		s := newSession(b, newTopic(b, 4).table("t", "kafka", "id BIGINT, name STRING, price DOUBLE", whole, "'format' = '"+format+"'"),
			fmt.Sprintf(`CREATE TABLE made (id BIGINT, name STRING, price DOUBLE)
				WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000', 'number-of-rows' = '%d', 'fields.name.length' = '20')`, rows),
			"INSERT INTO t SELECT * FROM made")
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				s.rows("SELECT MAX(id), MAX(name), MAX(price) FROM t")
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func TestKafkaResumesFromASavepoint(t *testing.T) {
	in, out := newTopic(t, 2), newTopic(t, 1)
	s := newSession(t, in.table("input", "kafka", "v STRING", "'format' = 'raw', 'scan.startup.mode' = 'latest-offset'"),
		out.table("output", "kafka", "v STRING", whole, "'format' = 'raw'"))
	copyUntil := func(then func(), want string) string {
		result, err := s.ExecuteSQLAsync("INSERT INTO output SELECT * FROM input")
		must(t, err)
		then()
		eventually(t, "the output is "+want, func() bool { return s.rows("SELECT * FROM output") == want })
		path, err := result.Job.StopWithSavepoint(t.Context(), t.TempDir())
		must(t, err)
		return path
	}
	path := copyUntil(func() { in.say(0, "a", "b") }, "[a] [b]")
	in.say(0, "c")
	in.say(1, "d")
	s.run("SET 'execution.state-recovery.path' = '" + path + "'")
	copyUntil(func() {}, "[a] [b] [c] [d]")
}

func TestKafkaIsRecorded(t *testing.T) {
	p := newTopic(t, 2)
	p.say(0, "a")
	p.say(1, "b", "c")
	s := newSession(t, p.table("t", "kafka", "`offset` INT METADATA, v STRING, ts TIMESTAMP(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts", whole, "'format' = 'raw'"))
	s.run("CREATE TABLE again " + s.record("t", time.Minute))
	s.expect("SELECT * FROM again", s.rows("SELECT * FROM t"))
}
