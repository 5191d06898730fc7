package flinksql

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/replay"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// definition is a CREATE TEMPORARY TABLE in the making.
type definition struct {
	name string
	span diag.Span
	// lines holds the columns, the watermark and the primary key.
	lines         []string
	columns       []types.Field
	partitionKeys []string
	options       map[string]string
}

func (d *definition) addColumn(name string, t types.Type, metadata string) {
	line := quoted(name) + " " + declarable(t).Summary()
	if t.NotNull {
		line += " NOT NULL"
	}
	d.lines, d.columns = append(d.lines, line+metadata), append(d.columns, types.Field{Name: name, Type: t})
}

func (d *definition) addKey(columns []string) {
	if len(columns) > 0 {
		d.lines = append(d.lines, "PRIMARY KEY ("+nameList(columns)+") NOT ENFORCED")
	}
}

func metadataClause(column catalog.Column) string {
	return " METADATA FROM " + stringLiteral(column.MetadataKey())
}

func (g *generator) define(d *definition) {
	g.adaptOptions(d)
	head := "CREATE TEMPORARY TABLE " + quoted(d.name) + " (\n" + indented(strings.Join(d.lines, ",\n")) + "\n)"
	if d.partitionKeys != nil {
		head += " PARTITIONED BY (" + nameList(d.partitionKeys) + ")"
	}
	var given, shown []string
	for _, key := range optionOrder(d.options) {
		value := d.options[key]
		given = append(given, syntax.QuoteString(key)+" = "+stringLiteral(g.withSecrets(d.span, key, value)))
		if !strings.Contains(value, "${env:") || !secretReference().MatchString(strings.TrimSpace(value)) {
			value = connector.Shown(key, value)
		}
		shown = append(shown, syntax.QuoteString(key)+" = "+stringLiteral(value))
	}
	with := func(options []string) string {
		return head + " WITH (\n" + indented(strings.Join(options, ",\n")) + "\n)"
	}
	g.Tables = append(g.Tables, Table{Name: quoted(d.name), Definition: with(given), Shown: with(shown)})
}

// optionOrder puts first what says most.
func optionOrder(options map[string]string) []string {
	rank := func(key string) int {
		return slices.Index([]string{"format", "topic", "path", "url", "connector"}, key)
	}
	return slices.SortedFunc(maps.Keys(options), func(a, b string) int { return cmp.Or(rank(b)-rank(a), strings.Compare(a, b)) })
}

var (
	secretReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{env:[^}]*\}$`) })
	anyReference    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{env:[^}]*\}`) })
)

// withSecrets puts in the variables of the environment that an option names.
func (g *generator) withSecrets(at diag.Span, key, value string) string {
	if key == "path" {
		return value
	}
	options := connector.ReadOptions(connector.Table{})
	value = anyReference().ReplaceAllStringFunc(value, func(reference string) string {
		return options.Expand(connector.Option{Key: key, KeySpan: at}, reference)
	})
	g.fail(options.Mistake())
	return value
}

// adaptOptions turns runnel's reading of a table's options into Flink's.
func (g *generator) adaptOptions(d *definition) {
	switch name := d.options["connector"]; name {
	case "filesystem":
		d.options["path"], d.options["format"] = g.localPath(d.span, d.options["path"]), strings.ToLower(d.options["format"])
		if d.options["format"] == "parquet" { // as runnel reads and writes timestamps
			d.options["parquet.utc-timezone"], d.options["parquet.write.int64.timestamp"] = "true", "true"
		}
	case "datagen":
		if _, isCounted := d.options["number-of-rows"]; !isCounted && !g.streaming {
			countSequences(d.options)
		}
	case "jdbc":
		g.adaptDatabase(d)
	case "kafka", "upsert-kafka":
		g.adaptKafka(d)
	case "print":
		g.note("%s prints to the output of the TaskManagers", d.name)
	case replay.Name:
		g.refuse(d.span, "Flink cannot replay the recording "+d.name, "read the table that was recorded")
	}
}

// countSequences says where the shortest sequence ends, as Flink takes a table without a count for endless.
func countSequences(options map[string]string) {
	var lengths []int64
	for key, kind := range options {
		if field, ok := strings.CutSuffix(key, ".kind"); ok && strings.EqualFold(kind, "sequence") {
			start, _ := strconv.ParseInt(strings.TrimSpace(options[field+".start"]), 10, 64) // the connector has checked both
			end, _ := strconv.ParseInt(strings.TrimSpace(options[field+".end"]), 10, 64)
			lengths = append(lengths, end-start+1)
		}
	}
	if len(lengths) > 0 {
		options["number-of-rows"] = strconv.FormatInt(slices.Min(lengths), 10)
	}
}

// insert writes an INSERT, and defines its table.
func (q *query) insert(n *plan.Node, sink *plan.Sink) string {
	table, rows := sink.Declared.(*catalog.Table), n.Inputs[0]
	d := &definition{name: q.names.claim(table.Name), span: n.Span, partitionKeys: table.PartitionKeys, options: table.OptionValues()}
	metadata := table.WrittenMetadata()
	for _, name := range rows.Names() {
		if column := table.Columns[table.Index(name)]; column.IsPhysical() {
			d.addColumn(name, column.Type, "")
		} else {
			d.addColumn(name, metadata[0].Type, metadataClause(column))
			metadata = metadata[1:]
		}
	}
	d.addKey(table.PrimaryKey)
	if hasHeader(d.options) {
		q.refuse(n.Span, "Flink cannot write the header line of "+table.Name, "remove '"+headerOption+"'")
	}
	delete(d.options, headerOption)
	delete(d.options, catalog.IdleTimeoutOption)
	q.define(d)

	keyword := "INSERT INTO "
	if sink.Overwrite {
		if keyword = "INSERT OVERWRITE "; q.streaming {
			q.refuse(n.Span, "Flink cannot overwrite a table from a stream", "use INSERT INTO, or SET '"+config.ModeKey+"' = 'batch'")
		}
	}
	q.needsInserts = !sink.Sink.Traits().TakesUpdates
	return keyword + quoted(d.name) + "\n" + q.write(q.withOneEventTime(rows))
}

// withOneEventTime returns rows for a sink, which takes its timestamps from one column.
func (q *query) withOneEventTime(rows *plan.Node) *block {
	if !q.streaming {
		return q.translate(rows)
	}
	values, first := rows.Refs(), slices.IndexFunc(rows.Columns, plan.Column.IsEventTime)
	for c, column := range rows.Columns {
		if column.IsEventTime() && c > first {
			values[c] = timeless(values[c])
		}
	}
	return q.translate(plan.New(rows.Span, &plan.Project{Exprs: values, Names: rows.Names()}, rows))
}
