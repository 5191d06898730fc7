package kernel

import (
	"encoding/json"
	"net"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
)

func TestKernelInfoNamesTheLanguage(t *testing.T) {
	for onlySQL, mimetype := range map[bool]string{false: "text/x-go", true: "text/x-sql"} {
		c := connect(t, startKernel(t, onlySQL).addresses)
		for _, channel := range []*channel{c.shell, c.control} {
			info := channel.ask("kernel_info", object{})
			equal(t, info.get("status"), "ok")
			equal(t, info.get("implementation"), "runnel")
			equal(t, info.get("language_info", "mimetype"), mimetype)
		}
	}
}

func TestEverySubscriberSeesACellFromBusyToIdle(t *testing.T) {
	k := startKernel(t, false)
	sender, onlooker := connect(t, k.addresses), connect(t, k.addresses)
	id := sender.start("6 * 7")
	for _, c := range []*client{sender, onlooker} {
		equal(t, c.iopub.next(), message{"status", id, object{"execution_state": "busy"}})
		equal(t, c.iopub.next(), message{"execute_input", id, object{"code": "6 * 7", "execution_count": 1.0}})
		equal(t, c.iopub.next(), message{"execute_result", id, object{
			"data": object{"text/plain": "42"}, "metadata": object{}, "execution_count": 1.0,
		}})
		equal(t, c.iopub.next(), message{"status", id, object{"execution_state": "idle"}})
	}
	equal(t, sender.shell.replyTo(id).get("status"), "ok")
	onlooker.shell.ask("kernel_info", object{}) // and gets no reply of the sender's
}

func TestCursorsCountCodePoints(t *testing.T) {
	c := newClient(t)
	// 😀 is four bytes, two UTF-16 units and one code point.
	const code = "SELECT '😀é', CHAR_LEN FROM t"
	reply := c.shell.ask("complete", object{"code": code, "cursor_pos": 21})
	equal(t, reply.get("matches"), []any{"CHAR_LENGTH"})
	equal(t, []any{reply.get("cursor_start"), reply.get("cursor_end")}, []any{13.0, 21.0})

	help := c.shell.ask("inspect", object{"code": "SELECT '😀😀😀😀', UPPER(LOWER('a'))", "cursor_pos": 23})
	equal(t, help.get("found"), true)
	contains(t, help.plain(), "LOWER(")

	for cursor, want := range map[int]float64{-1: 0, 1000: 28} {
		equal(t, c.shell.ask("complete", object{"code": code, "cursor_pos": cursor}).get("cursor_end"), want)
	}
	equal(t, c.shell.ask("inspect", object{"code": "nothingKnown", "cursor_pos": 3}).get("found"), false)
}

func TestIsComplete(t *testing.T) {
	c := newClient(t)
	for code, want := range map[string]object{
		"SELECT 1;":             {"status": "complete"},
		"SELECT * FROM absent;": {"status": "complete"},
		"SELECT FROM;":          {"status": "invalid"},
		"f(1))":                 {"status": "invalid"},
		"SELECT 1\n  FROM":      {"status": "incomplete", "indent": "  "},
		"func f() {\n  if ok {": {"status": "incomplete", "indent": "      "},
	} {
		equal(t, c.shell.ask("is_complete", object{"code": code}).content, want)
	}
}

func TestHistory(t *testing.T) {
	c := newClient(t)
	for _, code := range []string{"SELECT 1;", "SELECT 2;", "SELECT 1;"} {
		c.run(code)
	}
	for query, want := range map[string]string{
		`"tail", "n": 1`:                               `[[1,3,"SELECT 1;"]]`,
		`"tail", "n": 1, "output": true`:               `[[1,3,["SELECT 1;",null]]]`,
		`"range", "session": 0, "start": 2, "stop": 3`: `[[1,2,"SELECT 2;"]]`,
		`"range", "session": -1`:                       `[]`,
		`"search", "pattern": "*1?"`:                   `[[1,1,"SELECT 1;"],[1,3,"SELECT 1;"]]`,
		`"search", "pattern": "S*", "unique": true`:    `[[1,2,"SELECT 2;"],[1,3,"SELECT 1;"]]`,
		`"search", "pattern": "SELECT .;", "n": null`:  `[]`,
	} {
		got, err := json.Marshal(c.shell.ask("history", json.RawMessage(`{"hist_access_type": `+query+`}`)).get("history"))
		check(t, err)
		equal(t, string(got), want)
	}
}

func TestHistoryHidesSecrets(t *testing.T) {
	c := newClient(t)
	c.finish(c.start("CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'password' = 'sesame');"))
	contains(t, c.shell.ask("history", object{"hist_access_type": "tail", "n": 1}).content, "CREATE TABLE")
	equal(t, c.shell.ask("history", object{"hist_access_type": "search", "pattern": "*sesame*"}).get("history"), []any{})
}

func TestCommsAreRefused(t *testing.T) {
	c := newClient(t)
	c.shell.send("comm_open", object{"comm_id": "widget", "target_name": "jupyter.widget"})
	equal(t, c.iopub.await("comm_close", "").get("comm_id"), "widget")
	equal(t, c.shell.ask("comm_info", object{}).content, object{"status": "ok", "comms": object{}})
}

func TestABadRequestGetsAnError(t *testing.T) {
	c := newClient(t)
	contains(t, c.shell.ask("execute", object{"code": 7}).get("evalue"), "malformed execute_request")
	contains(t, c.shell.ask("history", object{"hist_access_type": "all"}).get("evalue"), `not "all"`)
	contains(t, c.control.ask("debug", object{}).get("evalue"), `no "debug_request"`)
	equal(t, c.result("1").plain(), "1")
}

func TestAMessageThatIsNotProperlySignedIsDropped(t *testing.T) {
	k := startKernel(t, false)
	c := connect(t, k.addresses)
	c.run("runs := 0")
	count := object{"code": "runs++"}
	genuine, id := encode(testKey, "execute_request", count)
	c.shell.sendFrames(genuine...)
	c.finish(id)

	wrongKey, _ := encode("another key", "execute_request", count)
	unsigned, _ := encode(testKey, "execute_request", count)
	unsigned[1] = nil
	altered, _ := encode(testKey, "execute_request", count)
	altered[5] = []byte(`{"code": "runs += 10"}`)
	for _, bad := range []struct {
		frames [][]byte
		reason string
	}{
		{wrongKey, "signature is wrong"}, {unsigned, "signature is wrong"}, {altered, "signature is wrong"},
		{genuine, "received before"}, {genuine[:4], "not a Jupyter message"}, {genuine[1:], "not a Jupyter message"},
	} {
		c.shell.sendFrames(bad.frames...)
		contains(t, receive(t, k.log), bad.reason)
	}
	shutdown, _ := encode("another key", "shutdown_request", object{})
	c.control.sendFrames(shutdown...)
	contains(t, receive(t, k.log), "signature is wrong")
	equal(t, c.result("runs").plain(), "1")
}

func TestGarbageOrSilenceOnAnyPortHarmsNobody(t *testing.T) {
	k := startKernel(t, false)
	for _, address := range []string{k.shell, k.control, k.stdin, k.iopub, k.heartbeat} {
		for _, text := range []string{"", strings.Repeat("GET / HTTP/1.1\r\n", 10)} {
			conn, err := net.Dial("tcp", strings.TrimPrefix(address, "tcp://"))
			check(t, err)
			t.Cleanup(func() { conn.Close() })
			_, err = conn.Write([]byte(text))
			check(t, err)
		}
	}
	equal(t, connect(t, k.addresses).result("6 * 7").plain(), "42")
}

func TestHeartbeatAndControlAnswerWhileACellRuns(t *testing.T) {
	k := startKernel(t, false)
	c := connect(t, k.addresses)
	c.start(endlessCell)
	c.iopub.await("stream", "started")
	heart := dial(t, zmq4.NewDealer, k.heartbeat, "heart")
	heart.sendFrames([]byte{}, []byte("beat")) // as a REQ socket frames it
	equal(t, receive(t, heart.received), [][]byte{{}, []byte("beat")})
	equal(t, c.control.ask("kernel_info", object{}).get("status"), "ok")
}

func TestShutdownEndsTheKernelWithItsCellAndJobs(t *testing.T) {
	for _, restart := range []bool{false, true} {
		k := startKernel(t, false)
		c := connect(t, k.addresses)
		c.run(endlessTable + "\n%%bg\nSELECT * FROM ticks;")
		c.start(endlessCell)
		c.iopub.await("stream", "started")
		equal(t, c.control.ask("shutdown", object{"restart": restart}).content, object{"status": "ok", "restart": restart})
		check(t, receive(t, k.ended))
	}
}
