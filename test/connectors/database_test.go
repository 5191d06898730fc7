package connectors

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// database is an empty one, and what is true of both kinds is tested on each.
type database struct {
	// options reach it from a table, and catalog from a catalog.
	options, catalog string
	// folding is a collation that ignores letter case.
	folding string
	exec    func(sql string)
}

func (d database) table(name, columns, remote string, more ...string) string {
	options := append([]string{"'connector' = 'jdbc'", d.options, "'table-name' = '" + remote + "'"}, more...)
	return "CREATE TABLE " + name + " (" + columns + ") WITH (" + strings.Join(options, ", ") + ")"
}

func testDatabase(t *testing.T, open func(*testing.T) database) {
	for name, test := range map[string]func(*testing.T, database){
		"push-down": testPushDown, "ranges": testRanges, "lookup": testLookup, "cache": testCache, "sinks": testSinks,
		"live sink": testLiveSink, "catalog": testCatalog, "mistakes": testMistakes,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

// Each condition must give what it gives over a subquery that hides it from the source.
func testPushDown(t *testing.T, d database) {
	d.exec(`CREATE TABLE things (n INTEGER, s TEXT COLLATE ` + d.folding + `, c CHAR(3), price NUMERIC(6, 2), at TIMESTAMP, day DATE, ok BOOLEAN);
		INSERT INTO things VALUES (1, 'a', 'a', 1.24, '2024-01-01 00:00:00.0005', '2024-01-01', TRUE), (2, 'A', 'ab ', 1.25, '2024-01-01 00:00:00', '2024-01-02', FALSE),
			(10, 'B', 'abc', 1.3, '2024-01-01 00:00:00.001', NULL, NULL), (NULL, 'é', NULL, NULL, NULL, NULL, TRUE), (-1, NULL, '', 0, NULL, NULL, TRUE), (3, 'it''s', 'b', 2, NULL, NULL, TRUE)`)
	s := newSession(t, d.table("things", "n INT, s STRING, c STRING, price DECIMAL(6, 1), `at` TIMESTAMP(3), `day` DATE, ok BOOLEAN", "things"),
		d.table("texts", "n STRING, price DECIMAL(6, 2), `at` TIMESTAMP(6), ok STRING", "things"))
	conditions := map[string][]string{
		"things": {"n ? 2", "2 ? n", "n ? 5000000000", "n ? 1.5", "s ? 'a'", "s ? 'it''s'", "s ? U&'\\0000'", "c ? 'a'", "c ? 'ab '", "price ? 1.3", "price ? 1.2",
			"`at` ? TIMESTAMP '2024-01-01 00:00:00.000'", "`day` ? DATE '2024-01-02'", "ok ? TRUE", "s IN ('a', 'B') AND n ? 1", "n IS NULL OR n ? 1", "s IS NOT NULL AND n ? 1"},
		"texts": {"n ? '2'", "n ? '02'", "price ? 1.25", "price ? 1", "`at` ? TIMESTAMP '2024-01-01 00:00:00.000500'", "ok ? 'true'"},
	}
	for name, list := range conditions {
		for _, condition := range list {
			for _, op := range []string{"=", "<>", "<", "<=", ">", ">="} {
				where := " WHERE " + strings.Replace(condition, "?", op, 1)
				s.expect("SELECT * FROM "+name+where, s.rows("SELECT * FROM (SELECT * FROM "+name+" LIMIT 100)"+where))
			}
		}
	}
	s.expect("SELECT n FROM things WHERE s > 'B'", "[1] [3] [NULL]")
	s.expect("SELECT COUNT(*) FROM (SELECT n FROM things LIMIT 2 OFFSET 3)", "[2]")

	// A row that cannot be read shows that the database does leave rows out.
	d.exec("INSERT INTO things (n, s) VALUES (1000, 'big')")
	s.run(d.table("narrow", "n TINYINT, s STRING", "things"))
	s.fails("SELECT n FROM narrow", `column "n"`, `"1000"`, "TINYINT")
	s.expect("SELECT n FROM narrow WHERE s IN ('a', 'B')", "[10] [1]")
	s.expect("SELECT n FROM narrow WHERE n > 3 AND n < 100", "[10]")
	s.expect("SELECT n FROM narrow LIMIT 1", "[1]")
	if plan := s.rows("EXPLAIN SELECT n FROM narrow WHERE 'a' < s"); !strings.Contains(plan, "hint s > 'a'") {
		t.Error(plan)
	}
}

func testRanges(t *testing.T, d database) {
	d.exec(`CREATE TABLE numbers (n BIGINT);
		WITH RECURSIVE up(n) AS (SELECT -10 UNION ALL SELECT n + 1 FROM up WHERE n < 9989) INSERT INTO numbers SELECT n FROM up`)
	for bounds, want := range map[[3]int64]string{
		{7, -10, 9989}: "[10000, 10000]", {50, 1, 3}: "[3, 3]", {1, math.MinInt64, math.MaxInt64}: "[10000, 10000]", {3, math.MinInt64, math.MaxInt64}: "[10000, 10000]",
	} {
		newSession(t, d.table("numbers", "n BIGINT", "numbers", fmt.Sprintf(`'scan.partition.column' = 'n', 'scan.partition.num' = '%d',
			'scan.partition.lower-bound' = '%d', 'scan.partition.upper-bound' = '%d'`, bounds[0], bounds[1], bounds[2]))).
			expect("SELECT COUNT(*), COUNT(DISTINCT n) FROM numbers", want)
	}
}

func testLookup(t *testing.T, d database) {
	d.exec(`CREATE TABLE people (id INTEGER, name TEXT COLLATE ` + d.folding + `);
		INSERT INTO people VALUES (1, 'ann'), (2, 'Ann'), (2, 'bo'), (NULL, 'nobody')`)
	s := newSession(t, d.table("people", "id INT, name STRING, loud AS COALESCE(UPPER(name), '?')", "people"),
		`CREATE VIEW visits AS SELECT *, PROCTIME() AS now FROM (VALUES (1, 'ann'), (2, 'ann'), (5000000000, 'x'), (NULL, 'bo'), (1, 'bo')) AS v(id, name)`,
		`CREATE TABLE many (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '9000')`)
	const people = " JOIN people FOR SYSTEM_TIME AS OF v.now AS p ON "
	s.expect("SELECT v.id, p.name FROM visits v"+people+"v.id = p.id", "[1, ann] [1, ann] [2, Ann] [2, bo]")
	s.expect("SELECT v.id, p.id FROM visits v"+people+"p.name = v.name AND p.id = v.id", "[1, 1]")
	s.expect("SELECT v.id, p.loud FROM visits v LEFT"+people+"p.id = v.id + 1 AND p.name <> v.name", "[1, ANN] [1, ANN] [1, BO] [2, NULL] [5000000000, NULL] [NULL, NULL]")
	s.expect("SELECT v.id FROM visits v LEFT"+people+"p.name = v.name WHERE p.name IS NULL", "[5000000000]")
	s.expect("SELECT COUNT(*) FROM visits v"+people+"p.id = v.id JOIN people FOR SYSTEM_TIME AS OF v.now ON people.name = p.name", "[4]")
	s.expect("SELECT COUNT(*), COUNT(name) FROM many LEFT JOIN people FOR SYSTEM_TIME AS OF PROCTIME() ON id = MOD(n, 3)", "[12000, 9000]")
	s.fails("SELECT * FROM visits v"+people+"p.id > v.id", "needs an equality")
	s.fails("SELECT * FROM visits v JOIN people FOR SYSTEM_TIME AS OF v.id ON people.id = v.id", "not the processing time")
}

func testCache(t *testing.T, d database) {
	d.exec("CREATE TABLE rates (id INTEGER, rate INTEGER); INSERT INTO rates VALUES (1, 10)")
	const cached = "'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.expire-after-write' = "
	s := newSession(t, d.table("kept", "id INT, rate INT", "rates", cached+"'1 h'"), d.table("brief", "id INT, rate INT", "rates", cached+"'50 ms'"),
		"CREATE TABLE ticks (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '50', 'fields.id.min' = '1', 'fields.id.max' = '1')")
	cursor := s.preview(`SELECT kept.rate, brief.rate FROM ticks JOIN kept FOR SYSTEM_TIME AS OF PROCTIME() ON kept.id = ticks.id
		JOIN brief FOR SYSTEM_TIME AS OF PROCTIME() ON brief.id = ticks.id`)
	cursor.expect("+I[10, 10]")
	d.exec("UPDATE rates SET rate = 20")
	eventually(t, "only the brief cache forgets", func() bool { return cursor.next() == "+I[10, 20]" })
}

func testSinks(t *testing.T, d database) {
	d.exec(`CREATE TABLE "odd ""name" ("a b" TEXT, blob BYTEA, price NUMERIC(10, 2), at TIMESTAMP, zoned TIMESTAMPTZ, day DATE, clock TIME, ok BOOLEAN, x FLOAT8);
		CREATE TABLE totals (k TEXT PRIMARY KEY, n BIGINT); CREATE TABLE numbers (n BIGINT); CREATE TABLE copies (n BIGINT)`)
	s := newSession(t, "SET 'table.local-time-zone' = 'Europe/Berlin'",
		d.table("odd", "`a b` STRING, `blob` BYTES, price DECIMAL(10, 2), `at` TIMESTAMP(6), zoned TIMESTAMP_LTZ(3), `day` DATE, clock TIME, ok BOOLEAN, x DOUBLE", `odd "name`),
		d.table("totals", "k STRING PRIMARY KEY NOT ENFORCED, n BIGINT", "totals"), d.table("numbers", "n BIGINT", "numbers"), d.table("copies", "n BIGINT", "copies"),
		`CREATE VIEW samples AS VALUES ('''); DROP TABLE totals; --', x'00ff', 12.50, TIMESTAMP '2024-03-05 10:00:01.123456', TO_TIMESTAMP_LTZ(1700000000123, 3),
			DATE '1969-12-31', TIME '13:14:15', TRUE, 1e-7), ('', x'', NULL, NULL, NULL, NULL, NULL, FALSE, 1e300)`,
		"INSERT INTO odd SELECT * FROM samples",
		`CREATE TABLE up (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '20000')`,
		"INSERT INTO numbers SELECT * FROM up", "INSERT INTO copies SELECT * FROM numbers", "SET 'execution.runtime-mode' = 'streaming'")
	s.expect("SELECT * FROM odd", s.rows("SELECT * FROM samples"))
	s.expect("SELECT COUNT(*), SUM(n) FROM copies", "[20000, 200010000]")
	s.fails("INSERT INTO copies SELECT COUNT(*) FROM numbers", "takes only inserts")

	s.run("INSERT INTO totals SELECT CAST(MOD(n, 3) AS STRING), COUNT(*) FROM numbers GROUP BY CAST(MOD(n, 3) AS STRING)")
	s.expect("SELECT * FROM totals", "[0, 6666] [1, 6667] [2, 6667]")
	// The key moves with each update, and passes from one group to another.
	d.exec("DELETE FROM totals")
	s.run("INSERT INTO totals SELECT CAST(COUNT(*) AS STRING), k FROM (SELECT CASE WHEN n <= 3000 THEN 1 ELSE 2 END AS k FROM numbers) GROUP BY k")
	s.expect("SELECT * FROM totals", "[17000, 2] [3000, 1]")
}

func testLiveSink(t *testing.T, d database) {
	d.exec("CREATE TABLE seen (n INTEGER)")
	s := newSession(t, d.table("seen", "n INT", "seen", "'sink.buffer-flush.max-rows' = '1000000', 'sink.buffer-flush.interval' = '20 ms'"),
		"CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5')")
	s.start("INSERT INTO seen SELECT * FROM ticks")
	eventually(t, "a row is in view", func() bool { return s.rows("SELECT * FROM seen") != "" })
}

func testCatalog(t *testing.T, d database) {
	d.exec(`CREATE TABLE stock (item TEXT, shelf BIGINT, price DECIMAL(8, 2) NOT NULL, PRIMARY KEY (shelf, item));
		CREATE VIEW "Cheap.ones" AS SELECT item FROM stock WHERE price < 2`)
	s := newSession(t, "CREATE CATALOG shop WITH ('type' = 'jdbc', "+d.catalog+")", "USE CATALOG shop",
		"INSERT INTO stock VALUES ('tea', 1, 1.5), ('jam', 1, 9)", "INSERT INTO stock VALUES ('jam', 1, 3)")
	s.expect("SELECT * FROM stock", "[jam, 1, 3.00] [tea, 1, 1.50]")
	tables, _ := s.try("SHOW TABLES")
	if len(tables) != 2 || tables[1] != "[stock]" {
		t.Fatal(tables)
	}
	s.expect("SELECT * FROM `"+strings.Trim(tables[0], "[]")+"`", "[tea]")
	if ddl := s.rows("SHOW CREATE TABLE stock") + s.rows("SHOW CREATE CATALOG shop"); !strings.Contains(ddl, "PRIMARY KEY (`shelf`, `item`)") || strings.Contains(ddl, "sesame") {
		t.Error(ddl)
	}
}

func testMistakes(t *testing.T, d database) {
	d.exec("CREATE TABLE a (price INTEGER UNIQUE); INSERT INTO a VALUES (NULL), (1)")
	s := newSession(t, d.table("gone", "n INT", "b"), d.table("slip", "prise INT", "a"), d.table("strict", "PRICE INT NOT NULL", "a"))
	s.fails("SELECT * FROM gone", `has no table "b"`)
	s.fails("INSERT INTO gone VALUES (1)", `has no table "b"`)
	s.fails("SELECT * FROM slip", `has no column "prise"`)
	s.fails("SELECT * FROM strict", "holds NULL")
	s.fails("INSERT INTO strict VALUES (1)", `table "a" of`)
	s.fails(d.table("c", "n INT", "a", "'lookup.cache' = 'PARTIAL'"), "lookup.partial-cache.max-rows")
	s.fails(d.table("d", "n MAP<INT, INT>", "a"), "cannot hold")
}
