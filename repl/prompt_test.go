//go:build unix

package repl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTypingAndEditing(t *testing.T) {
	u := atPrompt(t)
	u.press("ELECT 6 * 8 AS n;", ctrlA, "S", strings.Repeat(right, 11), backspace, "7")
	u.see(`^runnel> SELECT 6 \* 7 AS n;\z`)
	u.run("", `│ INT │\n.*\n│  42 │\n.*\n1 row · batch`)
	u.look(func(screen *emulator) {
		if !screen.colored {
			t.Error("nothing was highlighted")
		}
	})
}

func TestEditingAnEarlierLine(t *testing.T) {
	u := atPrompt(t)
	u.press("SELECT 1", enter, "+ 20 AS n")
	u.see(`^runnel> SELECT 1\n   \.\.\.> \+ 20 AS n\z`)
	u.press(up, "00", down, ";")
	u.run("", `^runnel> SELECT 100\n(?s:.*)│ 120 │`)
}

func TestGoIsIndentedAndMayHoldAnEmptyLine(t *testing.T) {
	u := atPrompt(t)
	u.press("func twice(n int) int {", enter)
	u.await("an indented line", func(screen *emulator) bool { return screen.column == 12 && screen.row == 2 })
	u.press("return 2 * n", enter, enter, "}", enter)
	u.run("twice(21)", `^42$`)
}

func TestEmptyLinesEndAnOpenCell(t *testing.T) {
	u := atPrompt(t)
	u.run("SELECT 40 + 2"+enter, `│ +42 │`)
	u.run("if true {"+enter+enter, `^cell 2:`)
}

func TestAMissingSemicolonIsPointedOut(t *testing.T) {
	u := atPrompt(t)
	u.press("SELECT 40 + 2", enter)
	u.see(`run it with ;`)
	u.run(";", `│ +42 │`)
}

func TestLongPasteArrivesWholeAndWaitsForEnter(t *testing.T) {
	u := atPrompt(t)
	var cell strings.Builder
	cell.WriteString("sum := 0\r")
	for n := 1; n <= 500; n++ {
		fmt.Fprintf(&cell, "\tsum += %d // 日本語\r", n)
	}
	u.paste(cell.String() + "sum")
	u.see(`sum \+= 500 // 日本語\n   \.\.\.> sum\z`)
	u.run(" + 1", `^125251$`)
}

func TestLongPasteWithoutMarks(t *testing.T) {
	u := atPrompt(t)
	u.run(`len("`+strings.Repeat("é", 3000)+`")`, `^6000$`)
}

func TestLinesTypedAheadAllRun(t *testing.T) {
	u := atPrompt(t)
	u.run("a := 20\rtime.Sleep(50 * time.Millisecond)\ra += 22\ra", `^42$`)
}

func TestWideCharacters(t *testing.T) {
	u := atPrompt(t)
	u.press("SELECT '日本👍🏽語' AS w;", strings.Repeat(left, 8), backspace)
	u.await("the cursor after two wide characters", func(screen *emulator) bool {
		return strings.HasSuffix(screen.text(), "'日本語' AS w;") && screen.column == len("runnel> SELECT '")+4
	})
	u.run("", `│ 日本語 +│`)
	u.press("x", strings.Repeat("語", 40))
	u.see(`^runnel> x語{35}\n語{5}\z`)
}

func TestResizeWrapsTheDraftAnew(t *testing.T) {
	u := atPrompt(t)
	u.press(strings.Repeat("a", 100))
	u.see(`^runnel> a{71}\na{29}\z`)
	u.resize(120, 24)
	u.see(`leaves\.\nrunnel> a{100}\z`)
}

func TestCompletionAndHelp(t *testing.T) {
	u := atPrompt(t)
	u.write("trips.csv", "distance,district\n12,north\n")
	u.press("SELECT  FROM 'tri\t")
	u.see(`FROM 'trips\.csv`)
	u.press("';", ctrlA, strings.Repeat(right, 7), "d\t")
	u.see(`distance +column +BIGINT\n +district +column +STRING`)
	u.press("\t\t", enter)
	u.run("", `│ north +│`)
	u.press("SELECT UPPER(", "\x1bOP")
	u.see(`^│ Example:`)
}

func TestTildeIsTheHomeFolder(t *testing.T) {
	u := atPrompt(t)
	u.write("setup.sql", "SELECT 6 * 7;")
	u.run("%load ~/set\t", `│ +42 │`)
}

func TestHistoryLastsAndIsSearched(t *testing.T) {
	u := atPrompt(t)
	u.run("SELECT 'needle'\rAS found;", `1 row`)
	u.run("1 + 1", `^2$`)
	u.press(ctrlD)
	u.awaitExit(0)

	u = setup{home: u.home}.start(t)
	u.awaitPrompt()
	u.press(up)
	u.see(`^runnel> 1 \+ 1\z`)
	u.press(ctrlC, ctrlR, "NEED")
	u.see(`AS found;\nsearch history: NEED\z`)
	u.run("", `│ needle +│`)
	u.press(ctrlR, "haystack")
	u.see(`^no match in history`)
}

func TestSecretsStayOutOfHistory(t *testing.T) {
	u := atPrompt(t)
	u.run("CREATE TABLE t (a INT) WITH ('connector' = 'jdbc',\r'password' = 'hunter2'); 1 + 1", `hunter2`)
	u.press(up)
	u.see(`'password' = '\*\*\*'\); 1 \+ 1\z`)
	u.press(ctrlC, ctrlD)
	u.awaitExit(0)
	const file = ".local/state/runnel/history"
	if saved := u.read(file); strings.Contains(saved, "hunter2") || !strings.Contains(saved, "CREATE TABLE t") {
		t.Errorf("the history holds %s", saved)
	}
	if mode := must(os.Stat(filepath.Join(u.home, file))).Mode(); mode != 0o600 {
		t.Errorf("the history's mode is %v", mode)
	}
}

func TestUnwritableHistoryIsAWarning(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	check(os.WriteFile(filepath.Join(home, ".local"), nil, 0o600))
	u := setup{home: home}.start(t)
	u.see(`^warning: the history will not be kept`)
	u.run("6 * 7", `^42$`)
}

func TestErrorHasACaretAndEndsOnlyItsCell(t *testing.T) {
	u := atPrompt(t)
	u.run("n := 41; SELECT prise FROM (VALUES (1)) AS t(price); n = 0", `^cell 1:1:17: no column "prise".*\n.*\n {18}\^{5} did you mean "price"\?`)
	u.run("n + 1", `^42$`)
}

func TestCtrlCEndsTheStatementAndNotTheSession(t *testing.T) {
	u := atPrompt(t)
	u.run("kept := 42; kept + 1", `^43$`)
	u.press("kept = 0", ctrlC)
	u.see(`^runnel> kept = 0\^C\n` + emptyPrompt)
	u.press(`fmt.Println("looping"); for {}`, enter)
	u.see(`^looping$`)
	u.press("typed ahead", ctrlC)
	u.see(`^looping\ninterrupted\n` + emptyPrompt)
	u.run("kept", `^42$`)
}

func TestProgressOfALongJob(t *testing.T) {
	for name, cell := range map[string]string{
		"insert":  ticks(100) + "CREATE TABLE sink WITH ('connector' = 'blackhole') AS SELECT k FROM ticks;",
		"preview": "CREATE TABLE t (k INT) WITH ('connector' = 'datagen', 'number-of-rows' = '100000000'); SELECT SUM(k) FROM t;",
	} {
		t.Run(name, func(t *testing.T) {
			u := atPrompt(t)
			u.press(cell, enter)
			u.see(`^[░█]{20} .* rows/s`)
			u.press(ctrlC)
			u.see(`;\n(job 1 cancelled · .* written · .*\n)?interrupted\n` + emptyPrompt)
		})
	}
}

func TestProgressOfAScript(t *testing.T) {
	t.Parallel()
	code := ticks(100) + "CREATE TABLE sink WITH ('connector' = 'blackhole') AS SELECT k FROM ticks;"
	u := setup{command: []string{runnel, "run", "-e", code}}.start(t)
	u.see(`^[░█]{20} .* rows/s`)
	u.press(ctrlC)
	u.awaitExit(130)
	u.see(`\Ajob 1 cancelled · .* written · .*\ninterrupted\z`)
}

func TestLiveChart(t *testing.T) {
	u := atPrompt(t)
	u.press(ticks(100), enter, "%plot bar SELECT k, COUNT(*) AS n FROM ticks GROUP BY k", enter)
	u.see(`█.*\n3 rows · streaming\nCtrl-C stops watching\z`)
	u.press(ctrlC)
	u.see(`█.*\n3 rows · streaming\n` + emptyPrompt)
}

func TestCellReadsTypedLines(t *testing.T) {
	u := atPrompt(t)
	u.run("var name string; fmt.Scanln(&name); strings.ToUpper(name)\rada", `^"ADA"$`)
}

func TestOutputGoesAboveTheDraft(t *testing.T) {
	u := atPrompt(t)
	u.press(`go func() { for { if _, err := os.Stat("now"); err == nil { fmt.Println("news"); return }; time.Sleep(1e7) } }()`, enter, "draft")
	u.see(`^runnel> draft\z`)
	u.write("now", "")
	u.see(`^news\nrunnel> draft\z`)
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	u := atPrompt(t)
	u.write("odd.csv", "a\x1b[5n,b\n\x1b]0;title\x07,1\n")
	u.run("SELECT * FROM 'odd.csv';", `\\x1b\]0;title\\a`)
	u.press(ctrlO)
	u.see(`finished(?s:.*)\\x1b\]0;title\\a`)
	u.press(enter)
	u.see(`a\\x1b\[5n +STRING +\\x1b\]0;title\\a`)
	u.press("qq")
	u.run(`fmt.Println("\x1b[6n")`, `^\\x1b\[6n$`)
	u.paste("\x1b[6n")
	u.see(`^runnel> \\x1b\[6n\z`)
}

func TestTheInitScriptRestoresTables(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	for _, config := range []string{".config", "Library/Application Support"} {
		folder := filepath.Join(home, config, "runnel")
		check(os.MkdirAll(folder, 0o700))
		check(os.WriteFile(filepath.Join(folder, "init.sql"), []byte("CREATE VIEW v AS SELECT 42 AS n;\nSELECT nope;"), 0o600))
	}
	u := setup{home: home}.start(t)
	u.awaitPrompt()
	u.see(`SELECT nope;`)
	u.run("TABLE v;", `│ +42 │`)

	u = setup{home: home, command: []string{runnel, "--init="}}.start(t)
	u.awaitPrompt()
	u.run("TABLE v;", `no table "v"`)
}
