package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/repl"
)

// learn runs the command, and fails unless it has a status and says something.
func learn(t *testing.T, stdin string, status int, says string, args ...string) {
	t.Helper()
	var output bytes.Buffer
	got := run(append([]string{"learn"}, args...), repl.Streams{Stdin: strings.NewReader(stdin), Stdout: &output, Stderr: &output})
	if text := output.String(); got != status || !strings.Contains(text, says) || strings.Contains(text, "warning") {
		t.Errorf("learn %v with %q: status %d, want %d and %q:\n%s", args, stdin, got, status, says, text[max(len(text)-2000, 0):])
	}
}

// TestEveryLesson gives each lesson its starter and its solution, and then
// answers that a learner might: a wrong one, and a right one in other words.
func TestEveryLesson(t *testing.T) {
	answers := map[string]struct{ wrong, verdict, right string }{
		"lazy": {
			"prices.Map(func(p int) int { return p + 3 }).Filter(func(p int) bool { return p >= 10 })", "1 row too many",
			"SELECT `value` + 3 AS `value` FROM ${prices} WHERE `value` > 9;",
		},
		"keys": {`bids.KeyBy("Bidder").Max("Price")`, "2 rows missing, and 2 rows too many", `bids.KeyBy(0).MaxBy(2)`},
		"chaining": {
			"numbers.Map(square).Filter(isEven).SetParallelism(4)", "the rows are right, but the tasks should be",
			"numbers.Filter(isEven).Rebalance().Map(square).SetParallelism(4)",
		},
		"watermarks": {
			"bids.AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: madeAt, Delay: time.Minute}).Map(judge)", "5 rows missing",
			"bids.AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: madeAt, Delay: 4e9}).Map(judge)",
		},
		"windows": {
			"bids.WindowAll(stream.Session(5 * time.Second)).Process(summarize)", "4 rows missing",
			"bids.KeyBy(0).Window(stream.Session(5e9)).Process(summarize)",
		},
		"late": {
			"bids.WindowAll(tens).AllowedLateness(6 * time.Second).Process(count)", "1 row missing",
			"bids.WindowAll(tens).AllowedLateness(time.Hour).Process(count)",
		},
		"changelogs": {
			"SELECT lot FROM bids WHERE lot = 'desk';", "4 changes missing",
			"SELECT lot FROM (SELECT lot, COUNT(price) AS n FROM bids GROUP BY lot) WHERE n < 2;",
		},
		"joins": {
			"SELECT l.Lot, Price FROM lots l LEFT JOIN bids b ON l.Lot = LOWER(b.Lot) AND b.Second <= l.Second + 10;", "4 changes too many",
			"SELECT Price, l.Lot FROM bids b RIGHT JOIN lots l ON UPPER(l.Lot) = UPPER(b.Lot) " +
				"AND b.rowtime >= l.rowtime AND b.rowtime < l.rowtime + INTERVAL '10' SECOND;",
		},
		"state": {
			"best := map[string]int{}\n%check byLot.Filter(func(b Bid) bool { was := best[b.Lot]; best[b.Lot] = max(was, b.Price); return b.Price > was })",
			"other rows each time",
			`byLot.Filter(func(ctx *stream.RuntimeContext, b Bid) bool {
				var top int
				if ctx.ValueState("top").Load(&top); b.Price > top {
					ctx.ValueState("top").Store(b.Price)
				}
				return b.Price > top
			})`,
		},
		"optimizer": {
			"SELECT id, l.lot FROM bids, lots l WHERE price - reserve = 10;", "the plan has a NestedLoopJoin",
			"SELECT id, l.lot FROM bids, lots l WHERE price - 10 = reserve;",
		},
	}
	lessons, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, l := range lessons {
		t.Run(l.Name, func(t *testing.T) {
			learn(t, "", 0, "Not yet: ", l.Name, "--verify")
			learn(t, answers[l.Name].wrong+"\n%check", 1, answers[l.Name].verdict, l.Name)
			learn(t, answers[l.Name].right+"\n%check", 0, "Right.", l.Name)
			if left, _ := os.ReadDir("."); len(left) > 0 {
				t.Errorf("the lesson has left %v", left)
			}
		})
	}
}

func TestATeachersLesson(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder) // and back, since a lesson moves to its own folder
	write := func(name string, lines ...string) string {
		path := filepath.Join(folder, "course", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(strings.Join(lines, "\n"), "~", "```")), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write("n.csv", "n", "2", "1", "2")
	path := write("sort.md", "# Sorting", "~sql setup", "CREATE VIEW t AS SELECT * FROM 'n.csv';", "~",
		"Sort t.", "~hint", "Use ORDER BY.", "~", "~sql solution ordered", "SELECT n FROM t ORDER BY n;", "~",
		"Now give NULL.", "~sql solution", "SELECT CAST(NULL AS STRING) AS s;", "~", "Well done.")
	const first, second = "%check SELECT n FROM t ORDER BY 1;\n", "%check SELECT NULLIF('a', 'a') AS s;\n"
	learn(t, first+second, 0, "Well done.", filepath.Join("course", "sort.md"))
	learn(t, "", 0, "Verified", path, "--verify")
	for answer, says := range map[string]string{
		"":                                 "no answer has passed",
		first:                              "Now give NULL.",
		"exit\n" + first + second:          "no answer has passed",
		"%hint":                            "Hint 1 of 1. Use ORDER BY.",
		"%hint\n%hint":                     "no hints are left",
		"%solution":                        "SELECT n FROM t ORDER BY n;",
		"%check":                           "no answer to check yet",
		"%exercise v1:oops":                "no packed exercise",
		"%check SELECT m FROM t;":          `no column "m"`,
		"%check SELECT n AS m FROM t;":     "the columns should be (n), but are (m)",
		"%check SELECT n, n FROM t;":       "the columns should be (n)",
		"%check SELECT DISTINCT n FROM t;": "Not yet: 1 row missing\n",
		"%check SELECT * FROM (VALUES 1, 2, 2) AS t(n);": "typed out",
		"%check t":                                                         "from number 1 on their order is not",
		first + "%check SELECT 'NULL' AS s;":                               "1 row missing, and 1 row too many",
		"%check SELECT n * 1.0 AS N FROM t ORDER BY 1;":                    "Right.",
		"CREATE OR REPLACE VIEW t AS SELECT 1 AS n;\n" + first:             "2 rows missing",
		"DROP VIEW t;\n%exercise reset\n" + first:                          "Right.",
		"CREATE TABLE e (n INT) WITH ('connector' = 'datagen');\n%check e": "never end",
		"%check env.FromSequence(0, 1_000_000)":                            "more than 100,000 rows",
		"%check env.FromElements(0).Map(func(n int) int { return 1 / n })": "divide by zero",
	} {
		learn(t, answer, 1, says, path)
	}

	solution := func(code string) []string {
		return []string{"# T", "~sql", "CREATE VIEW v AS SELECT 1;", "~", "Task.", "~sql solution", code, "~"}
	}
	learn(t, "", 1, "open.md:2:1: this block is not closed", write("open.md", "# T", "~sql"))
	learn(t, "", 1, "example.md:3:8: ", write("example.md", "# T", "~sql", "SELECT x;", "~"))
	learn(t, "%check v", 1, "own solution fails", write("setup.md", solution("TABLE v;")...))
	learn(t, "%check v", 1, "rows.md:7", write("rows.md", solution("SET 'parallelism.default' = '1';")...))
	learn(t, "", 1, "the starter passes", write("easy.md", append(solution("SELECT 1;"), "~sql starter", "SELECT 1;", "~")...), "--verify")
}

func TestLearnCommandLine(t *testing.T) {
	t.Chdir(t.TempDir())
	learn(t, "", 0, " 5  windows ")
	learn(t, "", 2, `did you mean "windows"?`, "window")
	learn(t, "", 2, "no lesson or file", "0")
	learn(t, "", 2, "name a lesson", "--verify")
	learn(t, "", 0, `"nbformat": 4`, "5", "--notebook", "-")
	learn(t, "", 0, "Wrote a.ipynb", "5", "--notebook", "a.ipynb")
	learn(t, "", 1, "a.ipynb exists", "6", "--notebook", "a.ipynb")
}
