//go:build integration

package connectors

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const postgresAddress = "127.0.0.1:15432"

func connectPostgres(t *testing.T, name string) *pgconn.PgConn {
	c, err := pgconn.Connect(t.Context(), "postgres://tester:open-sesame@"+postgresAddress+"/"+name)
	if err != nil {
		t.Fatal("run test/setup.sh start: ", err)
	}
	t.Cleanup(func() { c.Close(context.Background()) })
	return c
}

func openPostgres(t *testing.T) database {
	name := fmt.Sprint("test", time.Now().UnixNano())
	must(t, connectPostgres(t, "postgres").Exec(t.Context(), "CREATE DATABASE "+name).Close())
	c := connectPostgres(t, name)
	t.Setenv("SHOP_PASSWORD", "open-sesame")
	d := database{
		options: "'url' = 'jdbc:postgresql://" + postgresAddress + "/" + name + "', 'username' = 'tester', 'password' = '${env:SHOP_PASSWORD}'",
		catalog: "'base-url' = 'jdbc:postgresql://" + postgresAddress + "', 'default-database' = '" + name + "', 'username' = 'tester', 'password' = 'open-sesame'",
		folding: "folding",
		exec: func(sql string) {
			t.Helper()
			must(t, c.Exec(t.Context(), sql).Close())
		},
	}
	d.exec("CREATE COLLATION folding (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
	return d
}

func TestPostgres(t *testing.T) { testDatabase(t, openPostgres) }

func TestPostgresTypes(t *testing.T) {
	d := openPostgres(t)
	d.exec(`CREATE SCHEMA other; CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN count AS INT;
		CREATE TABLE other.t (id UUID PRIMARY KEY, doc JSONB, mood mood, tags TEXT[], sizes INT[], n count, x REAL, free NUMERIC);
		INSERT INTO other.t VALUES ('00000000-0000-0000-0000-00000000000a', '{"a":1}', 'glad', ARRAY['a,b', NULL, 'NULL', '"\', ''], '{}', 7, '-Infinity', 0.5)`)
	s := newSession(t, "CREATE CATALOG c WITH ('type' = 'jdbc', "+d.catalog+")", "USE CATALOG c",
		"INSERT INTO `other.t` SELECT REPLACE(id, 'a', 'b'), doc, mood, tags, sizes, n, x, `free` FROM `other.t`")
	s.expect("SELECT doc, mood, tags, tags[3] IS NULL, sizes, n + 1, x, `free` FROM `other.t` WHERE id IN ('00000000-0000-0000-0000-00000000000b', 'no') AND mood <> 'sad'",
		`[{"a": 1}, glad, [a,b, NULL, NULL, "\, ], FALSE, [], 8, -Infinity, 0.500000000000000000]`)
	s.expect("SELECT t.n FROM (VALUES 'no', '00000000-0000-0000-0000-00000000000a') AS v(id) JOIN `other.t` FOR SYSTEM_TIME AS OF PROCTIME() AS t ON t.id = v.id", "[7]")
	s.fails("CREATE CATALOG d WITH ('type' = 'jdbc', "+strings.Replace(d.catalog, "open-", "shut-", 1)+")", "password authentication failed")
}

func TestPostgresScanOnlyReads(t *testing.T) {
	d := openPostgres(t)
	d.exec("CREATE SEQUENCE tickets; CREATE VIEW drawn AS SELECT nextval('tickets') AS n")
	newSession(t, d.table("drawn", "n BIGINT", "drawn")).fails("SELECT * FROM drawn", "read-only transaction")
}

func TestPostgresCancelEndsTheQuery(t *testing.T) {
	d := openPostgres(t)
	d.exec(`CREATE VIEW slow AS SELECT pg_sleep(600)::text AS s;
		CREATE VIEW sleepers AS SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`)
	s := newSession(t, d.table("slow", "s STRING", "slow"), d.table("sleepers", "pid INT", "sleepers"))
	cursor := s.preview("SELECT * FROM slow")
	eventually(t, "the query runs", func() bool { return s.rows("SELECT * FROM sleepers") != "" })
	cursor.Close()
	eventually(t, "the query is gone", func() bool { return s.rows("SELECT * FROM sleepers") == "" })

	d.options = strings.Replace(d.options, "', 'username'", "?socketTimeout=0.5', 'username'", 1)
	newSession(t, d.table("slow", "s STRING", "slow")).fails("SELECT * FROM slow", "silent for 500ms")
}

func TestPostgresGoesDown(t *testing.T) {
	direct := openPostgres(t)
	direct.exec("CREATE VIEW endless AS SELECT generate_series(1, 2000000000) AS n; CREATE TABLE seen (n INT PRIMARY KEY)")
	r, relayed := newRelay(t, "127.0.0.1:0", postgresAddress), direct
	relayed.options = strings.Replace(direct.options, postgresAddress, r.Addr().String(), 1)
	s := newSession(t, relayed.table("endless", "n INT", "endless"), direct.table("seen", "n INT", "seen"),
		relayed.table("target", "n INT PRIMARY KEY NOT ENFORCED", "seen", "'sink.buffer-flush.max-rows' = '1', 'sink.max-retries' = '1'"),
		"CREATE TABLE up (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '100000')")
	ended := s.start("INSERT INTO target SELECT * FROM up")
	cursor := s.preview("SELECT * FROM endless")
	cursor.expect("+I[1]")
	eventually(t, "rows are written", func() bool { return s.rows("SELECT * FROM seen") != "" })

	r.drop()
	expectError(t, cursor.failure(), r.Addr().String(), "no connection")
	direct.exec("DELETE FROM seen")
	eventually(t, "the sink is back", func() bool { return s.rows("SELECT * FROM seen") != "" })

	r.stop()
	expectError(t, <-ended, r.Addr().String(), "refused")
}
