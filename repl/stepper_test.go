//go:build unix

package repl_test

import "testing"

const timedBids = `CREATE TABLE bids (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'bids.csv');`

func TestSteppingOnTheFullScreen(t *testing.T) {
	u := atPrompt(t)
	u.write("bids.csv", "1,2025-03-01 10:00:01\n2,2025-03-01 10:00:12\n3,2025-03-01 10:00:07\n")
	u.press(timedBids, enter, "%step SELECT SUM(id) AS total FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end;", enter)
	u.see(`^ step 0\s+Nothing has been read yet`)
	u.press("r")
	u.see(`^ step 1  watermark 10:00:01\s+Row 1 of bids.* goes into the window(?s:.*)▶ WindowAggregate(?s:.*)open windows`)
	u.press("t")
	u.see(`The window 10:00:00–10:00:10 fires(?s:.*)\+I │ 1`)
	u.press("ulate", enter)
	u.see(`Row 3 of bids.* is late`)
	u.press("gri", "x", enter)
	u.see(`a row of bids has 2 values: id, ts`)
	u.press("\x7f", "40, 10:00:05", enter)
	u.see(`^ step 2 .*\s+Your row, \(40, 2025-03-01 10:00:05\)`)
	u.press("m+5s", enter)
	u.see(`You move the watermark to 10:00:10(?s:.*)\+I │ 41`)
	u.press("G")
	u.see(`^ step \d+  the end`)
	u.press("q")
	u.see(`go on with %step next(?s:.*)` + emptyPrompt)
}

func TestAnEmptyViewerSaysWhy(t *testing.T) {
	u := atPrompt(t)
	u.press(ticks(50), "SELECT k FROM ticks WHERE k > 9;", enter)
	u.see(`^ live (?s:.*)No rows yet: Filter k > 9 matches nothing`)
	u.press("q")
	u.see(`^stopped · 0 rows(?s:.*)matches nothing(?s:.*)` + emptyPrompt)
}

func TestAJobThatWritesNothingSaysWhy(t *testing.T) {
	u := atPrompt(t)
	u.press(`CREATE TABLE t (n INT, ts AS TO_TIMESTAMP_LTZ(n, 3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen', `+
		`'rows-per-second' = '20', 'fields.n.min' = '1', 'fields.n.max' = '2'); SET 'execution.checkpointing.interval' = '100 ms'; `+
		`CREATE TABLE sink WITH ('connector' = 'blackhole') AS SELECT COUNT(*) AS n FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE) `+
		`GROUP BY window_start, window_end;`, enter)
	u.see(`^No rows yet: 1 window is open(?s:.*)^[░█]{20} `)
	u.press(ctrlC)
	u.see(`job 1 cancelled(?s:.*)checkpoints taken(?s:.*)its checkpoints are gone(?s:.*)interrupted`)
}
