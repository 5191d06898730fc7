package kernel

import (
	"os"
	"strings"
	"testing"
)

const (
	endlessCell = "fmt.Println(\"started\")\nfor { time.Sleep(time.Millisecond) }"
	// readingCell waits for a line, so a test can queue cells behind it.
	readingCell = "var line string\nfmt.Scanln(&line)\n"
)

func TestOnlyStoredCellsAreCounted(t *testing.T) {
	c := newClient(t)
	for _, step := range []struct {
		content object
		count   float64
		outputs []string
	}{
		{object{"code": "n := 1\nn"}, 1, []string{"execute_result"}},
		{object{"code": "n++\nn", "store_history": false}, 1, []string{"execute_result"}},
		{object{"code": "n++\nfmt.Println(n)\nSELECT 1;", "silent": true}, 1, nil},
		{object{"code": "unknown", "silent": true}, 1, nil},
		{object{"code": " \n"}, 1, nil},
		{object{"code": "unknown"}, 2, []string{"error"}},
	} {
		reply, outputs := c.finish(c.shell.send("execute_request", step.content))
		equal(t, reply.get("execution_count"), step.count)
		equal(t, kinds(outputs), step.outputs)
	}
	equal(t, c.result("n").plain(), "3")
	equal(t, c.result("%history").plain(), "   1  n := 1\n      n\n   2  unknown\n   3  n\n   4  %history")
}

func TestUserExpressions(t *testing.T) {
	c := newClient(t)
	c.run(endlessTable)
	reply, outputs := c.finish(c.shell.send("execute_request", object{
		"code": "n := 6", "user_expressions": object{"good": "n * 7", "bad": "unknown", "endless": "SELECT * FROM ticks;"},
	}))
	equal(t, kinds(outputs), []string(nil))
	equal(t, reply.get("user_expressions", "good", "data", "text/plain"), "42")
	equal(t, reply.get("user_expressions", "bad", "status"), "error")
	contains(t, reply.get("user_expressions", "endless", "evalue"), "never ends")
}

func TestAnErrorNamesItsPlace(t *testing.T) {
	c := connect(t, startKernel(t, true).addresses)
	reply, outputs := c.finish(c.start("SELECT prise FROM (VALUES (1)) AS t(price)"))
	equal(t, reply.get("status"), "error")
	equal(t, kinds(outputs), []string{"error"})
	contains(t, reply.get("traceback"), "cell 1:1:8", "^^^^^", `did you mean "price"?`)
}

func TestStopOnError(t *testing.T) {
	for stop, want := range map[bool]string{true: "aborted", false: "ok"} {
		c := newClient(t)
		failing := c.shell.send("execute_request", object{"code": readingCell + "panic(line)", "stop_on_error": stop})
		queued := c.start("1")
		c.stdin.await("input_request", "")
		c.stdin.send("input_reply", object{"value": "now"})
		equal(t, c.shell.replyTo(failing).get("status"), "error")
		equal(t, c.shell.replyTo(queued).get("status"), want)
		equal(t, c.result("2").plain(), "2")
	}
}

func TestAnInterruptStopsTheCellAndNotTheSession(t *testing.T) {
	k := startKernel(t, false)
	c := connect(t, k.addresses)
	byMessage := func() { equal(t, c.control.ask("interrupt", object{}).get("status"), "ok") }
	bySignal := func() { k.interrupts <- os.Interrupt }
	byMessage() // while idle, it must not reach the next cell
	c.run("kept := 7")
	for _, interrupt := range []func(){byMessage, bySignal} {
		id := c.start(endlessCell)
		c.iopub.await("stream", "started")
		interrupt()
		reply, _ := c.finish(id)
		equal(t, reply.get("ename"), "interrupted")
		equal(t, c.result("kept").plain(), "7")
	}
}

func TestInput(t *testing.T) {
	c := newClient(t)
	id := c.start("fmt.Print(\"name? \")\ntext, _ := io.ReadAll(os.Stdin)\nstring(text) == \"wörld\\n\\n\"")
	c.iopub.await("stream", "name? ")
	for _, line := range []string{"wörld", "", endOfInput} {
		equal(t, c.stdin.replyTo(id).kind, "input_request")
		c.stdin.send("input_reply", object{"value": line})
	}
	_, outputs := c.finish(id)
	equal(t, outputs[0].plain(), "true")
}

func TestInputEndsWithAnInterrupt(t *testing.T) {
	c := newClient(t)
	id := c.start(readingCell)
	c.stdin.replyTo(id)
	c.control.ask("interrupt", object{})
	c.finish(id)

	id = c.start(readingCell + "line")
	c.stdin.replyTo(id)
	c.stdin.send("input_reply", object{"value": "fresh"})
	_, outputs := c.finish(id)
	equal(t, outputs[0].plain(), `"fresh"`)
}

func TestInputFailsIfTheFrontEndTakesNone(t *testing.T) {
	c := newClient(t)
	reply, _ := c.finish(c.shell.send("execute_request", object{"code": readingCell, "allow_stdin": false}))
	contains(t, reply.get("evalue"), "takes no input")
}

func TestPrintedTextIsGatheredAndKeepsItsPlace(t *testing.T) {
	c := newClient(t)
	outputs := c.run(`for range 5000 { fmt.Println("é"); fmt.Fprint(os.Stderr, "!") }` + "\n42")
	equal(t, printed(outputs, "stdout"), strings.Repeat("é\n", 5000))
	equal(t, printed(outputs, "stderr"), strings.Repeat("!", 5000))
	equal(t, outputs[len(outputs)-1].plain(), "42")
	if len(outputs) > 2000 {
		t.Errorf("10,000 writes took %d messages", len(outputs))
	}
}

func TestACharacterMayBePrintedInPieces(t *testing.T) {
	outputs := newClient(t).run(`for _, b := range []byte("😀") { os.Stdout.Write([]byte{b}); time.Sleep(60 * time.Millisecond) }`)
	equal(t, printed(outputs, "stdout"), "😀")
}

func TestExitAsksAConsoleToClose(t *testing.T) {
	reply := newClient(t).shell.ask("execute", object{"code": "exit\nSELECT nothing;"}).content
	equal(t, reply["status"], any("ok"))
	equal(t, reply["payload"], any([]any{map[string]any{"source": "ask_exit", "keepkernel": false}}))
}
