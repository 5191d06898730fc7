//go:build unix

package repl_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestViewerFollowsAnUpdatingQuery(t *testing.T) {
	u := atPrompt(t)
	u.press(ticks(200), "SELECT k, COUNT(*) AS n FROM ticks GROUP BY k;", enter)
	u.see(`^ live  table · [1-9]\d* rows/s read · watermark \d{4}-.* · 3 rows`)
	u.press("s")
	u.see(`k ↑(?s:.*)^ +1 │.*\n +2 │.*\n +3 │`)
	u.press("s")
	u.see(`k ↓(?s:.*)^ +3 │.*\n +2 │.*\n +1 │`)
	u.press("s\t")
	u.see(`changelog(?s:.*)^ -U │.*\n \+U │`)
	u.press("?")
	u.see(`Switch between the table`)
	u.press(escape)
	u.see(`q quit`)
	u.press(ctrlC)
	u.see(`^(│ +[123] │ +\d+ │\n){3}└.*\nstopped · 3 rows · streaming.*\n` + emptyPrompt)
	u.press(ctrlO)
	u.see(`^ stopped  table`)
}

func TestViewerPausesThePictureAndSaysWhatItDropped(t *testing.T) {
	u := atPrompt(t)
	u.press(ticks(50_000), "SELECT * FROM ticks;", enter)
	u.see(`older rows dropped; .* the newest 10,000\n 10,000 of 10,000 rows`)
	u.press(up)
	const paused = `^ paused .* watermark (\S+ \S+)(?s:.*)^ ([\d,]+) older rows.*\n 9,999 of 10,000 rows`
	before := u.see(paused)
	after := before
	for after[1] == before[1] {
		<-u.changed
		after = u.see(paused)
	}
	if after[2] != before[2] {
		t.Errorf("the picture went on from %s dropped rows to %s", before[2], after[2])
	}
	u.press(" ")
	u.see(`^ live (?s:.*)10,000 of 10,000 rows`)
}

func TestKeysAfterTheViewerReachThePrompt(t *testing.T) {
	u := atPrompt(t)
	u.run(ticks(100)+"SELECT * FROM ticks;\rq6 * 7", `^stopped(?s:.*)^42$`)
	u.await("paste marks to be back on", func(screen *emulator) bool { return screen.pasteMarks })
}

func TestViewerClosesWhenItsQueryFails(t *testing.T) {
	u := atPrompt(t)
	u.press(`tenv.RegisterFunction("checked", func(k int) (int, error) { if _, err := os.Stat("broken"); err == nil { return 0, errors.New("it " + "broke") }; return k, nil })`, enter)
	u.press(ticks(100), "SELECT checked(k) FROM ticks;", enter)
	u.see(`^ live .* [1-9]\d* rows ·`)
	u.write("broken", "")
	u.see(`^stopped(?s:.*)it\s+broke(?s:.*)` + emptyPrompt)
}

func TestLeavingAWatchedJobDoesNotStopIt(t *testing.T) {
	u := atPrompt(t)
	u.run(ticks(100)+"\r%%bg\rSELECT * FROM ticks;", `job 1 is running`)
	u.press("%watch 1", enter)
	u.see(`^ live `)
	u.press(ctrlC)
	u.see(`^still running(?s:.*)` + emptyPrompt)
	u.run("%jobs", `│ running │`)
}

func TestBrowsingALargeResult(t *testing.T) {
	u := atPrompt(t)
	var file strings.Builder
	file.WriteString("n,first,second,third,last\n")
	for n := range 100_001 {
		fmt.Fprintf(&file, "%d,%[2]s,%[2]s,%[2]s,end%[1]d\n", n, strings.Repeat("w", 30))
	}
	u.write("wide.csv", file.String())
	u.run("SELECT * FROM 'wide.csv';", `^first 15 rows; there are more(?s:.*)Ctrl-O shows more`)
	u.press(ctrlO)
	u.see(`there are more; .* the first 100,000 rows\n 1 of 100,000 rows · columns 1 to 3 of 5`)
	u.press("G$")
	u.see(`│ end99999\n.*\n 100,000 of 100,000 rows · columns 3 to 5 of 5`)
	u.press("/END777", enter)
	u.see(`1 of 111 rows with "END777"`)
	u.press("0ss", enter)
	u.see(`^ n +BIGINT +77799$`)
	u.resize(120, 12)
	u.press(enter)
	u.see(`\A.*\n +n ↓ │ first +│ second +│ third +│ last\n(.*\n){9} q quit.*\z`)
}

func TestSavingKeepsFormulasText(t *testing.T) {
	u := atPrompt(t)
	u.write("taken.csv", "mine")
	u.run("SELECT * FROM (VALUES ('=1+1', -1), ('tea', 2)) AS t(`@a`, n);", `2 rows`)
	u.press(ctrlO)
	u.see(`1 of 2 rows`)
	u.press("wtaken.csv", enter)
	u.see(`that file exists`)
	u.press("\x15out.xls", enter)
	u.see(`end the name in`)
	u.press("\x15missing/out.csv", enter)
	u.see(`cannot save: .*no such file`)
	u.press("\x15~/out.csv", enter)
	u.see(`saved 2 rows in ~/out.csv`)
	u.press("\twout.jsonl", enter)
	u.see(`saved 2 changes`)
	for name, want := range map[string]string{
		"taken.csv": "mine",
		"out.csv":   "'@a,n\n'=1+1,-1\ntea,2\n",
		"out.jsonl": `{"op":"+I","row":{"@a":"=1+1","n":-1}}` + "\n" + `{"op":"+I","row":{"@a":"tea","n":2}}` + "\n",
	} {
		if got := u.read(name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}
