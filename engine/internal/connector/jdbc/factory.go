// Package jdbc reads, looks up and writes the tables of PostgreSQL and SQLite.
package jdbc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Factory returns the connector 'jdbc'.
func Factory() connector.Factory {
	return connector.Factory{
		Name: "jdbc",
		Doc:  "Reads, looks up and writes a table of PostgreSQL or SQLite.",
		Options: []connector.OptionDoc{
			{Key: "url", Doc: "jdbc:postgresql://host:port/database, or jdbc:sqlite:path."},
			{Key: "table-name", Doc: "The table or view, after its schema and a dot if need be."},
			{Key: "username", Doc: "The user."},
			{Key: "password", Doc: "The password, or ${env:NAME}."},
			{Key: "driver", Doc: "The Java class that goes with the URL."},
			{Key: "connection.max-retry-timeout", Default: "60 s", Doc: "How long to wait for a locked SQLite file, or to go on retrying."},
			{Key: "scan.fetch-size", Default: "2048", Doc: "The most rows that are handed on at once."},
			{Key: "scan.partition.column", Doc: "An integer column by whose ranges the table is read in parallel."},
			{Key: "scan.partition.num", Doc: "The number of ranges."},
			{Key: "scan.partition.lower-bound", Doc: "The least value that is read."},
			{Key: "scan.partition.upper-bound", Doc: "The greatest value that is read."},
			{Key: "lookup.cache", Default: "NONE", Doc: "NONE or PARTIAL."},
			{Key: "lookup.partial-cache.max-rows", Doc: "The most rows in each subtask's cache."},
			{Key: "lookup.partial-cache.expire-after-write", Doc: "How long after it was fetched a key is forgotten."},
			{Key: "lookup.partial-cache.expire-after-access", Doc: "How long after its last use a key is forgotten."},
			{Key: "lookup.partial-cache.cache-missing-key", Default: "true", Doc: "Remembers the keys that have no rows."},
			{Key: "lookup.cache.max-rows", Doc: "The older form of a PARTIAL cache's max-rows. It needs 'lookup.cache.ttl'."},
			{Key: "lookup.cache.ttl", Doc: "The older form of its expire-after-write."},
			{Key: "lookup.cache.caching-missing-key", Default: "true", Doc: "The older form of its cache-missing-key."},
			{Key: "lookup.max-retries", Default: "3", Doc: "How often a lookup is tried again after losing its connection."},
			{Key: "sink.buffer-flush.max-rows", Default: "100", Doc: "Writes once this many rows wait; 0 for no such limit."},
			{Key: "sink.buffer-flush.interval", Default: "1 s", Doc: "Writes once a row has waited this long; 0 for no such limit."},
			{Key: "sink.max-retries", Default: "3", Doc: "How often a write is tried again after losing its connection."},
		},
		NewSource: func(t connector.Table) (connector.Source, error) {
			declared, err := newTable(t)
			return source{declared}, err
		},
		NewSink: func(t connector.Table) (connector.Sink, error) {
			declared, err := newTable(t)
			return sink{declared}, err
		},
	}
}

// table is what CREATE TABLE declared.
type table struct {
	connector.Table
	db database
	// remote is the database's name for it.
	remote    string
	patience  time.Duration
	fetchSize int
	ranges    ranges
	cache     cacheOptions

	lookupRetries, sinkRetries int
	flushRows                  int
	flushInterval              time.Duration
}

// ranges divides a scan by the values of a column, unless count is 0.
type ranges struct {
	column                 int
	count, least, greatest int64
}

func newTable(declared connector.Table) (*table, error) {
	o := connector.ReadOptions(declared)
	t := &table{
		Table: declared, db: readDatabase(o, "url", ""), remote: o.Required("table-name"),
		patience:  o.Duration("connection.max-retry-timeout", time.Minute),
		fetchSize: cmp.Or(int(o.Count("scan.fetch-size", 0, 0)), batch.DefaultRows),
		ranges:    readRanges(o, declared.Columns), cache: readCacheOptions(o),
		lookupRetries: int(o.Count("lookup.max-retries", 3, 0)), sinkRetries: int(o.Count("sink.max-retries", 3, 0)),
		flushRows: int(o.Count("sink.buffer-flush.max-rows", 100, 0)), flushInterval: o.Duration("sink.buffer-flush.interval", time.Second),
	}
	o.Unsupported("scan.auto-commit", "sink.parallelism", "compatible-mode", "filter.handling.policy")
	for _, c := range t.Columns {
		if t.db != nil && !canHold(t.db, c.Type) {
			o.Fail(diag.Errorf(t.Span, diag.Type, "%s cannot hold column %q of type %s", t.db, c.Name, c.Type).Hintf("declare it as STRING"))
		}
	}
	if t.PartitionKeys != nil {
		o.Fail(diag.Errorf(t.Span, diag.Invalid, "a jdbc table has no partitions").Hintf("remove PARTITIONED BY"))
	}
	return t, o.Err()
}

func canHold(db database, t types.Type) bool {
	if _, hasArrays := db.(*postgres); hasArrays && t.Kind == types.KindArray {
		t = t.Fields[0].Type
	}
	return t.Kind > types.KindNull && t.Kind <= types.KindTimestampLTZ
}

// readDatabase returns nil after a mistake. Name replaces the URL's database,
// unless it is empty.
func readDatabase(o *connector.Options, key, name string) database {
	o.Required(key)
	address, user, password := o.Secret(key), o.Secret("username"), o.Secret("password")
	var db database
	var driver string
	if rest, ok := strings.CutPrefix(address, "jdbc:postgresql://"); ok {
		db, driver = readPostgres(o, key, rest, name, user, password), "org.postgresql.Driver"
	} else if path, ok := strings.CutPrefix(address, "jdbc:sqlite:"); ok {
		db, driver = readSQLite(o, key, path), "org.sqlite.JDBC"
		if user != "" || password != "" {
			o.RejectSecret(key, "that of a server if there is a 'username' or 'password'; SQLite has no users")
		}
	} else {
		o.RejectSecret(key, "jdbc:postgresql://host:port/database or jdbc:sqlite:path; other databases are not supported")
	}
	o.Choice("driver", driver)
	return db
}

func readRanges(o *connector.Options, columns []types.Field) ranges {
	keys := []string{"scan.partition.column", "scan.partition.num", "scan.partition.lower-bound", "scan.partition.upper-bound"}
	if !slices.ContainsFunc(keys, func(key string) bool { _, given := o.Lookup(key); return given }) {
		return ranges{}
	}
	for _, key := range keys {
		o.Required(key)
	}
	r := ranges{slices.Index(types.NamesOf(columns), o.Text(keys[0], "")), o.Int(keys[1], 1), o.Int(keys[2], 0), o.Int(keys[3], 0)}
	const mostRanges = 10_000
	switch {
	case r.column < 0 || !columns[r.column].Type.IsInteger():
		o.Reject(keys[0], "one of the table's integer columns")
	case r.count < 1 || r.count > mostRanges:
		o.Reject(keys[1], fmt.Sprint("from 1 to ", mostRanges))
	case r.least > r.greatest:
		o.Reject(keys[3], "no less than the lower bound")
	}
	return r
}
