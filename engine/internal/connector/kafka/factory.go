// Package kafka reads and writes the topics of Kafka.
package kafka

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/message"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Factory returns the connector 'kafka'.
func Factory() connector.Factory {
	f := factory(false)
	f.Name, f.Doc, f.Infer = "kafka", "Reads and writes topics of Kafka.", infer
	f.Options = append(f.Options, []connector.OptionDoc{
		{Key: "key.fields", Doc: "The columns of the key, with semicolons between."},
		{Key: "scan.startup.mode", Default: "group-offsets", Doc: "earliest-offset, latest-offset, group-offsets, timestamp or specific-offsets."},
		{Key: "scan.startup.timestamp-millis", Doc: "The time of the first message, in milliseconds since 1970."},
		{Key: "scan.startup.specific-offsets", Doc: "Such as partition:0,offset:42;partition:1,offset:300."},
		{Key: "sink.partitioner", Default: "default", Doc: "default, fixed or round-robin."},
	}...)
	return f
}

// UpsertFactory returns the connector 'upsert-kafka'.
func UpsertFactory() connector.Factory {
	f := factory(true)
	f.Name, f.Doc = "upsert-kafka", "Reads and writes a topic as the latest value of each primary key."
	return f
}

func factory(upserts bool) connector.Factory {
	formats, ofFormats := message.Names(), message.Options()
	if upserts {
		formats = slices.DeleteFunc(formats, message.OfChanges)
		ofFormats = slices.DeleteFunc(ofFormats, func(o connector.OptionDoc) bool { return message.OfChanges(o.Key) })
	}
	return connector.Factory{
		Options: slices.Concat([]connector.OptionDoc{
			{Key: "topic", Doc: "The topic, or for a source, several with semicolons between."},
			{Key: "topic-pattern", Doc: "A regular expression for the topics of a source."},
			{Key: "value.format", Doc: "One of " + strings.Join(formats, ", ") + "."},
			{Key: "format", Doc: "The same as 'value.format'."},
			{Key: "value.fields-include", Default: "ALL", Doc: "EXCEPT_KEY leaves the key's columns out of the value."},
			{Key: "key.format", Doc: "The format of the key."},
			{Key: "key.fields-prefix", Doc: "What the names of the key's columns start with, but not its fields."},
			{Key: "scan.bounded.mode", Default: "unbounded", Doc: "latest-offset, group-offsets, timestamp or specific-offsets."},
			{Key: "scan.bounded.timestamp-millis", Doc: "The time before which a bounded scan's messages lie."},
			{Key: "scan.bounded.specific-offsets", Doc: "The offsets before which a bounded scan ends."},
			{Key: "scan.topic-partition-discovery.interval", Default: "5 min", Doc: "How often to look for new partitions, which fail the job; 0 for never."},
			{Key: "scan.watermark.idle-timeout", Doc: "How long a partition may be silent before it stops holding back the watermark."},
			{Key: "sink.delivery-guarantee", Default: "at-least-once", Doc: "at-least-once, none, or exactly-once, which commits a transaction with each checkpoint."},
			{Key: "sink.transactional-id-prefix", Default: "runnel", Doc: "What the IDs of transactions start with. The job's identity follows it."},
			{Key: "properties.transaction.timeout.ms", Default: "900000", Doc: "When brokers abort an open transaction. A job must be resumed within this time."},
		}, clusterOptions(), ofFormats),
		Metadata: metadata(), Writable: []string{"headers", "timestamp"},
		NewSource: func(t connector.Table) (connector.Source, error) {
			declared, err := newTable(t, upserts)
			if err == nil {
				err = declared.checkStart()
			}
			return source{declared}, err
		},
		NewSink: func(t connector.Table) (connector.Sink, error) {
			declared, err := newTable(t, upserts)
			if err == nil && len(declared.topics) != 1 {
				err = diag.Errorf(t.Span, diag.Invalid, "a sink needs exactly one topic").Hintf("name it in 'topic'")
			}
			return sink{declared}, err
		},
	}
}

// table is what CREATE TABLE declared.
type table struct {
	transactional      bool
	transactionPrefix  string
	transactionTimeout time.Duration

	connector.Table
	*cluster
	upserts bool
	topics  []string
	pattern *regexp.Regexp
	// key has no format if the table has no use for keys.
	key, value part

	start, end  position
	discovery   time.Duration
	partitioner string
}

// part is the key or the value of messages.
type part struct {
	format message.Format
	// columns lists the table's columns that it holds.
	columns []int
}

func newTable(declared connector.Table, upserts bool) (*table, error) {
	o := connector.ReadOptions(declared)
	t := readPlace(declared, o, upserts)
	t.readParts(o)
	return t, o.Err()
}

// readPlace reads all options but those of the formats.
func readPlace(declared connector.Table, o *connector.Options, upserts bool) *table {
	t := &table{Table: declared, cluster: readCluster(declared, o), upserts: upserts, start: position{mode: earliest}, partitioner: "default"}
	if pattern, given := o.Lookup("topic-pattern"); given {
		if t.pattern, _ = regexp.Compile("^(?:" + pattern.Value + ")$"); t.pattern == nil {
			o.Reject(pattern.Key, "a regular expression")
		}
	} else if t.topics = splitList(o.Required("topic"), ";"); t.topics == nil {
		o.Reject("topic", "the name of a topic")
	}
	if !upserts {
		t.start = readPosition(o, "scan.startup.", committed, earliest, latest, byTime, specific)
		if _, given := o.Lookup("scan.startup.mode"); !given && t.group == "" && t.Guess != nil {
			t.start.mode = earliest
		}
		t.partitioner = o.Choice("sink.partitioner", "default", "fixed", "round-robin")
	}
	t.end = readPosition(o, "scan.bounded.", unbounded, latest, committed, byTime, specific)
	if (t.start.mode == specific || t.end.mode == specific) && len(t.topics) != 1 {
		o.Fail(diag.Errorf(t.Span, diag.Invalid, "specific offsets need exactly one topic"))
	}
	t.discovery = o.Duration("scan.topic-partition-discovery.interval", 5*time.Minute)
	t.readGuarantee(o)
	o.Unsupported("sink.parallelism", "scan.parallelism", "sink.semantic", "sink.buffer-flush.max-rows", "sink.buffer-flush.interval")
	if t.PartitionKeys != nil {
		o.Fail(diag.Errorf(t.Span, diag.Invalid, "a Kafka table is partitioned by its key").Hintf("remove PARTITIONED BY"))
	}
	return t
}

func (t *table) readGuarantee(o *connector.Options) {
	const prefixKey, timeoutKey = "sink.transactional-id-prefix", "properties.transaction.timeout.ms"
	if t.transactional = o.Choice("sink.delivery-guarantee", "at-least-once", "none", "exactly-once") == "exactly-once"; !t.transactional {
		o.NeedlessWithout("'sink.delivery-guarantee' = 'exactly-once'", prefixKey, timeoutKey)
	} else if o.Text("properties.acks", "all") == "1" {
		o.Reject("properties.acks", "'all' for exactly-once delivery")
	}
	t.transactionPrefix, t.transactionTimeout = o.Text(prefixKey, "runnel"), time.Duration(o.Count(timeoutKey, 900_000, 100))*time.Millisecond
}

func (t *table) checkStart() error {
	if t.group == "" && (t.start.mode == committed || t.end.mode == committed) {
		return diag.Errorf(t.Span, diag.Invalid, "table %s reads by a group's offsets, but lacks 'properties.group.id'", t.Name).
			Hintf("add it, or 'scan.startup.mode' = 'earliest-offset'")
	}
	return nil
}

// valueFormat returns the option that names it, and what its own options start with.
func valueFormat(o *connector.Options) (name connector.Option, prefix string) {
	if name, given := o.Lookup("value.format"); given {
		return name, "value."
	}
	name, _ = o.Lookup("format")
	return name, ""
}

func (t *table) readParts(o *connector.Options) {
	for c := range t.Columns {
		t.value.columns = append(t.value.columns, c)
	}
	if guess, ok := t.Guess.(guess); ok && slices.EqualFunc(guess.Columns, t.Columns, isSameField) && guess.options == formatOptions(t.Options) {
		t.value.format = guess.Format
		for _, option := range t.Options { // they were checked with the guess
			if isOfFormat(option) {
				o.Lookup(option.Key)
			}
		}
		return
	}
	t.readKey(o)
	if o.Choice("value.fields-include", "ALL", "EXCEPT_KEY") != "ALL" {
		t.value.columns = slices.DeleteFunc(t.value.columns, func(c int) bool { return slices.Contains(t.key.columns, c) })
	} else if o.Text("key.fields-prefix", "") != "" {
		o.Reject("key.fields-prefix", "empty unless 'value.fields-include' is 'EXCEPT_KEY'")
	}
	name, prefix := valueFormat(o)
	if name.Key == "" {
		o.Required("value.format")
		return
	}
	t.value.format = t.readFormat(o, name, prefix, message.Pick(t.Columns, t.value.columns))
	switch {
	case t.value.format == nil:
	case t.upserts && t.value.format.Updating():
		o.Reject(name.Key, "a format of plain rows")
	case !t.upserts && t.PrimaryKey != nil && !t.value.format.Updating():
		o.Fail(diag.Errorf(t.Span, diag.Invalid, "the format '%s' only adds rows, so it cannot keep a primary key", name.Value).
			Hintf("use the connector 'upsert-kafka', or remove the key"))
	}
}

func (t *table) readKey(o *connector.Options) {
	name, given := o.Lookup("key.format")
	if t.upserts {
		if t.key.columns = t.PrimaryKey; t.PrimaryKey == nil {
			o.Fail(diag.Errorf(t.Span, diag.Invalid, "an upsert-kafka table needs a PRIMARY KEY").Hintf("declare the columns of the messages' key so"))
		}
		o.Required("key.format")
	} else if _, hasFields := o.Lookup("key.fields"); given || hasFields {
		o.Required("key.format")
		for _, column := range splitList(o.Required("key.fields"), ";") {
			t.key.columns = append(t.key.columns, slices.Index(types.NamesOf(t.Columns), column))
		}
		if t.key.columns == nil || slices.Contains(t.key.columns, -1) {
			o.Reject("key.fields", "the names of physical columns, with semicolons between")
			return
		}
	}
	if !given {
		o.NeedlessWithout("'key.format'", "key.fields-prefix")
		return
	}
	fields := message.Pick(t.Columns, t.key.columns)
	for k := range fields {
		var hasPrefix bool
		if fields[k].Name, hasPrefix = strings.CutPrefix(fields[k].Name, o.Text("key.fields-prefix", "")); !hasPrefix {
			o.Reject("key.fields-prefix", "the start of the name of each column of the key")
		}
	}
	if t.key.format = t.readFormat(o, name, "key.", fields); t.key.format != nil && t.key.format.Updating() {
		o.Reject(name.Key, "a format of plain rows")
	}
}

func (t *table) readFormat(o *connector.Options, name connector.Option, prefix string, columns []types.Field) (f message.Format) {
	held := t.Table
	held.Columns = columns
	o.Within(prefix, name.Value+".", func(o *connector.Options) { f = message.Declared(name, held, o) })
	return f
}

func splitList(list, separator string) (items []string) {
	for item := range strings.SplitSeq(list, separator) {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
