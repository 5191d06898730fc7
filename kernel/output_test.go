package kernel

import (
	"slices"
	"testing"
)

const endlessTable = `CREATE TABLE ticks (k INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200',
	'fields.k.min' = '1', 'fields.k.max' = '3');`

func TestRichOutputsHaveAPlainFormToo(t *testing.T) {
	c := newClient(t)
	for code, want := range map[string]struct{ html, plain string }{
		"SELECT 42 AS n;":                         {">42</td>", "│  42 │"},
		"%explain SELECT 42 AS n;":                {"42 AS n", "42 AS n"},
		"%plot bar VALUES ('tea', 3), ('jam', 5)": {"data:image/svg+xml;base64,", "jam │"},
	} {
		result := c.result(code)
		contains(t, result.html(), want.html)
		contains(t, result.plain(), want.plain)
	}
}

func TestALongResultSaysThatItIsCut(t *testing.T) {
	result := newClient(t).result(`CREATE TABLE many (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '500');
		SELECT * FROM many;`)
	contains(t, result.html(), "first 100 rows; there are more")
}

func TestAnEndlessQueryUpdatesInPlaceAndLeavesItsLastTable(t *testing.T) {
	c := newClient(t)
	c.run(endlessTable)
	id, queued := c.start("SELECT k, COUNT(*) AS n FROM ticks GROUP BY k;"), c.start("1")
	first := c.iopub.await("display_data", "")
	update := c.iopub.await("update_display_data", "live · 3 rows")
	equal(t, update.get("transient", "display_id"), first.get("transient", "display_id"))
	contains(t, update.html(), ">+U</td>", ">-U</td>", "rows/s")

	c.control.ask("interrupt", object{})
	reply, outputs := c.finish(id)
	equal(t, reply.get("status"), "ok")
	equal(t, kinds(outputs[len(outputs)-2:]), []string{"clear_output", "execute_result"})
	contains(t, outputs[len(outputs)-1].html(), "stopped · 3 rows")
	equal(t, c.shell.replyTo(queued).get("status"), "aborted")
}

func TestAnEndlessQueryDoesNotClearEarlierOutputs(t *testing.T) {
	c := newClient(t)
	id := c.start(endlessTable + "\nSELECT 1;\nSELECT * FROM ticks;")
	c.iopub.await("update_display_data", "live")
	c.control.ask("interrupt", object{})
	_, outputs := c.finish(id)
	equal(t, slices.Contains(kinds(outputs), "clear_output"), false)
	contains(t, outputs[len(outputs)-1].html(), "stopped")
}

func TestAChartOfAnEndlessQueryIsRedrawn(t *testing.T) {
	c := newClient(t)
	id := c.start(endlessTable + "\n%plot bar SELECT k, COUNT(*) FROM ticks GROUP BY k;")
	c.iopub.await("update_display_data", "3 rows")
	c.control.ask("interrupt", object{})
	reply, outputs := c.finish(id)
	equal(t, reply.get("status"), "ok")
	contains(t, outputs[len(outputs)-1].html(), "data:image/svg+xml;base64,")
}

func TestABackgroundQueryOutlivesItsWatcher(t *testing.T) {
	c := newClient(t)
	contains(t, c.result(endlessTable+"\n%%bg\nSELECT k, COUNT(*) FROM ticks GROUP BY k;").plain(), "job 1 is running")
	id := c.start("%watch 1")
	c.iopub.await("update_display_data", "live · 3 rows")
	c.control.ask("interrupt", object{})
	_, outputs := c.finish(id)
	contains(t, outputs[len(outputs)-1].plain(), "still running")
	contains(t, c.result("%jobs").html(), ">running</td>")
	contains(t, c.result("%cancel 1").plain(), "job 1: cancelled")
	contains(t, c.result("%watch 1").plain(), "stopped · 3 rows")
}

func TestProgressIsShownAndThenClearedAway(t *testing.T) {
	c := newClient(t)
	id := c.start(endlessTable + `
		CREATE TABLE nowhere (k INT) WITH ('connector' = 'blackhole');
		INSERT INTO nowhere SELECT * FROM ticks;`)
	c.iopub.await("display_data", "rows read")
	c.control.ask("interrupt", object{})
	reply, outputs := c.finish(id)
	equal(t, reply.get("ename"), "interrupted")
	equal(t, kinds(outputs[len(outputs)-3:]), []string{"clear_output", "display_data", "error"})
	contains(t, outputs[len(outputs)-2].plain(), "job 1 cancelled")
}
