package kernel

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

const (
	testKey = "a key for tests"
	// patience ends a test that would hang. No test measures time.
	patience = time.Minute
)

type object = map[string]any

// testKernel is a kernel in this process, on loopback.
type testKernel struct {
	addresses
	interrupts chan os.Signal
	ended      chan error
	log        chan string
}

type addresses struct{ shell, control, stdin, iopub, heartbeat string }

type lineWriter chan string

func (w lineWriter) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func startKernel(t *testing.T, onlySQL bool) *testKernel {
	t.Helper()
	k := &testKernel{interrupts: make(chan os.Signal), ended: make(chan error, 1), log: make(chan string, 100)}
	open := func(address *string) net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		*address = "tcp://" + listener.Addr().String()
		return listener
	}
	p := ports{open(&k.shell), open(&k.control), open(&k.stdin), open(&k.iopub), open(&k.heartbeat)}
	s := newServer(t.Context(), testKey, onlySQL, log.New(lineWriter(k.log), "", 0))
	go func() {
		defer close(k.ended)
		k.ended <- s.serve(p, k.interrupts)
	}()
	t.Cleanup(func() { check(t, receive(t, k.ended)) })
	return k
}

// message is what a front end sees. The client shares no code with package wire,
// so that a fault there cannot cancel itself out.
type message struct {
	kind, parent string
	content      object
}

// get returns a part of the content.
func (m message) get(path ...string) (value any) {
	value = m.content
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

func (m message) plain() string { return fmt.Sprint(m.get("data", "text/plain")) }
func (m message) html() string  { return fmt.Sprint(m.get("data", "text/html")) }

// channel is one of a client's zmq4 sockets.
type channel struct {
	t        *testing.T
	socket   zmq4.Socket
	received chan [][]byte
}

func dial(t *testing.T, open func(context.Context, ...zmq4.Option) zmq4.Socket, address, identity string) *channel {
	t.Helper()
	socket := open(t.Context(), zmq4.WithID(zmq4.SocketIdentity(identity)), zmq4.WithDialerMaxRetries(-1))
	check(t, socket.Dial(address))
	t.Cleanup(func() { socket.Close() })
	c := &channel{t: t, socket: socket, received: make(chan [][]byte, 10_000)}
	go func() {
		for {
			next, err := socket.Recv()
			if err != nil {
				return
			}
			c.received <- next.Frames
		}
	}()
	return c
}

func sign(key string, parts [][]byte) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(slices.Concat(parts...))
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func encode(key, kind string, content any) (frames [][]byte, id string) {
	id = rand.Text()
	header, _ := json.Marshal(object{"msg_id": id, "msg_type": kind, "session": "test", "version": "5.4"})
	body, _ := json.Marshal(content)
	parts := [][]byte{header, []byte("{}"), []byte("{}"), body}
	return append([][]byte{[]byte("<IDS|MSG>"), sign(key, parts)}, parts...), id
}

func (c *channel) sendFrames(frames ...[]byte) {
	c.t.Helper()
	check(c.t, c.socket.Send(zmq4.NewMsgFrom(frames...)))
}

func (c *channel) send(kind string, content any) (id string) {
	c.t.Helper()
	frames, id := encode(testKey, kind, content)
	c.sendFrames(frames...)
	return id
}

func (c *channel) next() (m message) {
	c.t.Helper()
	frames := receive(c.t, c.received)
	signature, parts := frames[len(frames)-5], frames[len(frames)-4:]
	equal(c.t, string(signature), string(sign(testKey, parts)))
	var header, parent struct {
		ID   string `json:"msg_id"`
		Kind string `json:"msg_type"`
	}
	for i, into := range []any{&header, &parent, &object{}, &m.content} {
		check(c.t, json.Unmarshal(parts[i], into))
	}
	m.kind, m.parent = header.Kind, parent.ID
	return m
}

// replyTo fails if the next message answers another request.
func (c *channel) replyTo(id string) message {
	c.t.Helper()
	reply := c.next()
	if reply.parent != id {
		c.t.Fatalf("got the reply to another request: %v", reply)
	}
	return reply
}

func (c *channel) ask(kind string, content any) message {
	c.t.Helper()
	reply := c.replyTo(c.send(kind+"_request", content))
	equal(c.t, reply.kind, kind+"_reply")
	return reply
}

// await skips messages until one of a kind has text in its content.
func (c *channel) await(kind, text string) message {
	c.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if m := c.next(); m.kind == kind && strings.Contains(fmt.Sprint(m.content), text) {
			return m
		}
	}
	c.t.Fatalf("no %s had %q", kind, text)
	return message{}
}

// client is a front end.
type client struct{ shell, control, stdin, iopub *channel }

func connect(t *testing.T, to addresses) *client {
	t.Helper()
	identity := rand.Text()
	c := &client{
		shell: dial(t, zmq4.NewDealer, to.shell, identity), control: dial(t, zmq4.NewDealer, to.control, identity),
		stdin: dial(t, zmq4.NewDealer, to.stdin, identity), iopub: dial(t, zmq4.NewSub, to.iopub, identity),
	}
	check(t, c.iopub.socket.SetOption(zmq4.OptionSubscribe, ""))
	equal(t, c.iopub.next().kind, "iopub_welcome")
	return c
}

func newClient(t *testing.T) *client { return connect(t, startKernel(t, false).addresses) }

func (c *client) start(code string) (id string) {
	return c.shell.send("execute_request", object{"code": code})
}

// finish returns a request's reply, and what is yet to be read of its outputs.
func (c *client) finish(id string) (reply message, outputs []message) {
	c.shell.t.Helper()
	for {
		switch m := c.iopub.next(); {
		case m.parent != id || m.kind == "execute_input" || m.get("execution_state") == "busy":
		case m.get("execution_state") == "idle":
			return c.shell.replyTo(id), outputs
		default:
			outputs = append(outputs, m)
		}
	}
}

// run returns the outputs of a cell that must succeed.
func (c *client) run(code string) []message {
	c.shell.t.Helper()
	reply, outputs := c.finish(c.start(code))
	if reply.get("status") != "ok" {
		c.shell.t.Fatalf("%s\nfailed: %v", code, reply.content)
	}
	return outputs
}

// result returns a cell's last output.
func (c *client) result(code string) message {
	c.shell.t.Helper()
	outputs := c.run(code)
	if len(outputs) == 0 {
		c.shell.t.Fatalf("%s\nshowed nothing", code)
	}
	return outputs[len(outputs)-1]
}

func kinds(messages []message) (names []string) {
	for _, m := range messages {
		names = append(names, m.kind)
	}
	return names
}

func printed(outputs []message, stream string) string {
	var text strings.Builder
	for _, m := range outputs {
		if m.kind == "stream" && m.get("name") == stream {
			text.WriteString(m.get("text").(string))
		}
	}
	return text.String()
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func contains(t *testing.T, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Errorf("no %q in %v", part, text)
		}
	}
}
