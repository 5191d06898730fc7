//go:build integration

package flink

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/runnel/runnel/repl"
)

// TestKafkaAndPostgreSQL needs the servers of "test/setup.sh start" too.
func TestKafkaAndPostgreSQL(t *testing.T) {
	t.Parallel()
	name := "t" + strconv.FormatInt(time.Now().UnixNano(), 36)
	db, err := pgx.Connect(t.Context(), "postgres://tester:open-sesame@127.0.0.1:15432/postgres")
	must(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), strings.ReplaceAll(`CREATE SCHEMA NAME;
		CREATE TABLE NAME."Items" (id int PRIMARY KEY, title text, "user" text);
		INSERT INTO NAME."Items" VALUES (1, 'a\b', 'ann'), (2, 'ab', 'bo'), (3, 'a\bc', 'cy');
		CREATE TABLE NAME.items AS SELECT 99 AS id, 'a\b' AS title;
		CREATE TABLE NAME."order" (title text PRIMARY KEY, n bigint)`, "NAME", name))
	must(t, err)
	table := func(declaration, remote string) string {
		return fmt.Sprintf(`CREATE TABLE %s WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://127.0.0.1:15432/postgres',
			'username' = 'tester', 'password' = 'open-sesame', 'table-name' = '%s.%s');`, declaration, name, remote)
	}
	tables := table("items (id INT, title STRING)", "Items") + table("owners (id INT, `user` STRING)", "Items") +
		table("totals (title STRING, n BIGINT, PRIMARY KEY (title) NOT ENFORCED)", "order") +
		fmt.Sprintf(`CREATE TABLE sales (item INT, seen AS PROCTIME()) WITH ('connector' = 'kafka', 'topic' = '%s', 'format' = 'json',
			'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset', 'properties.bootstrap.servers' = '127.0.0.1:19094',
			'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.mechanism' = 'SCRAM-SHA-256',
			'properties.sasl.jaas.config' = 'ScramLoginModule required username="tester" password="open-sesame";',
			'properties.ssl.truststore.location' = '%s/runnel-test-servers-%d/broker.crt');`, name, os.TempDir(), os.Getuid())

	cluster := viaJobManager(jobManager(t))
	runScript(t, tables+`INSERT INTO sales SELECT id FROM items WHERE title LIKE 'a\b%';
		SET 'execution.runtime-mode' = 'streaming';
		INSERT INTO totals SELECT title, SUM(CAST(id AS BIGINT)) FROM sales JOIN items FOR SYSTEM_TIME AS OF seen ON id = item GROUP BY title;`, cluster).expect(0, "on Flink")
	runScript(t, tables+"SELECT * FROM totals ORDER BY n").expect(0, "title,n\na\\b,1\na\\bc,3\n")
	runScript(t, tables+"INSERT INTO sales SELECT id FROM owners", cluster).expect(repl.Failed, "cannot name the column `user`")
}
