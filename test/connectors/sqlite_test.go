package connectors

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

func openSQLite(t *testing.T) database {
	path := filepath.Join(t.TempDir(), "my #1 %41.db")
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)")
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	address := "'jdbc:sqlite:" + path + "'"
	return database{options: "'url' = " + address, catalog: "'base-url' = " + address, folding: "NOCASE", exec: func(sql string) {
		t.Helper()
		_, err := db.Exec(sql)
		must(t, err)
	}}
}

func TestSQLite(t *testing.T) { testDatabase(t, openSQLite) }

func TestSQLiteLocked(t *testing.T) {
	d := openSQLite(t)
	d.exec("CREATE TABLE a (n INTEGER); BEGIN EXCLUSIVE")
	s := newSession(t, d.table("a", "n INT", "a", "'connection.max-retry-timeout' = '50 ms'"))
	s.fails("SELECT * FROM a", "has locked the file")
	s.fails("INSERT INTO a VALUES (1)", "has locked the file")
}

func TestSQLiteDateWithATime(t *testing.T) {
	d := openSQLite(t)
	d.exec("CREATE TABLE a (d DATE); INSERT INTO a VALUES ('2024-01-02 00:00:00'), ('2024-01-01 10:00')")
	s := newSession(t, d.table("a", "d DATE", "a"))
	s.fails("SELECT * FROM a", `column "d" of table "a"`, "2024-01-01 10:00", "as TIMESTAMP")
	s.fails("SELECT * FROM a WHERE d = DATE '2024-01-01'", "2024-01-01 10:00")
}

func TestSQLiteCreatesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "none.db")
	s := newSession(t, database{options: "'url' = 'jdbc:sqlite:" + path + "'"}.table("a", "n INT", "a"))
	s.fails("SELECT * FROM a", path)
	s.fails("INSERT INTO a VALUES (1)", path)
	if _, err := os.Stat(path); err == nil {
		t.Error("the file was made")
	}
}

func TestSQLiteEndlessQueryIsCancelled(t *testing.T) {
	d := openSQLite(t)
	d.exec("CREATE VIEW stuck AS WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT n FROM up WHERE n <= 128")
	cursor := newSession(t, d.table("stuck", "n INT", "stuck")).preview("SELECT * FROM stuck")
	cursor.expect("+I[1]")
	cursor.Close()
}

func TestDatabaseThatIsDown(t *testing.T) {
	dead, silent := deadAddress(t), newRelay(t, "127.0.0.1:0", "").Addr().String()
	at := func(address string) string {
		return "'jdbc:postgresql://me:sesame@" + address + "/shop?connectTimeout=1&password=sesame'"
	}
	s := newSession(t, database{options: "'url' = " + at(dead)}.table("dead", "n INT", "a"), database{options: "'url' = " + at(silent)}.table("silent", "n INT", "a"))
	s.fails("SELECT * FROM dead", "PostgreSQL at "+dead+"/shop", "refused")
	s.fails("INSERT INTO dead VALUES (1)", dead)
	s.fails("CREATE CATALOG c WITH ('type' = 'jdbc', 'base-url' = "+at(dead)+")", dead)
	s.fails("SELECT * FROM silent", silent, "timeout")
	s.preview("SELECT * FROM silent").Close()
	if shown := s.rows("SHOW CREATE TABLE dead") + s.rows("EXPLAIN SELECT * FROM dead"); strings.Contains(shown, "sesame") || !strings.Contains(shown, dead) {
		t.Error(shown)
	}
	s.fails(database{options: "'url' = 'jdbc:mysql://me:sesame@host/x'"}.table("other", "n INT", "a"), "other databases are not supported")
	s.fails(database{options: "'url' = " + at(dead) + ", 'password' = '${env:RUNNEL_UNSET}'"}.table("unset", "n INT", "a"), "RUNNEL_UNSET, which is not set")
}

// When b moves on, the key 1 must go back to a, which came before the checkpoint.
func TestAnUpsertSinkRemembersItsRowsThroughARestore(t *testing.T) {
	for _, parallelism := range []string{"1", "3"} {
		d := openSQLite(t)
		d.exec("CREATE TABLE by_count (n INTEGER PRIMARY KEY, k TEXT)")
		s := newSession(t, d.table("by_count", "n BIGINT PRIMARY KEY NOT ENFORCED, k STRING", "by_count"), "SET 'parallelism.default' = '"+parallelism+"'",
			"SET 'execution.runtime-mode' = 'streaming'", "SET 'runnel.batch-size' = '1'", "SET 'runnel.recovery-drill' = '1'",
			"INSERT INTO by_count SELECT COUNT(*), k FROM (VALUES ('a'), ('b'), ('b')) AS t(k) GROUP BY k", "RESET 'runnel.recovery-drill'")
		s.expect("SELECT * FROM by_count", "[1, a] [2, b]")
	}
}
