package socket

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"go.uber.org/goleak"
)

// Most tests here are of a fault that zmq4's own sockets have.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience ends a test that would hang. No test measures time.
const patience = time.Minute

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, options Options) *Socket {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	s := Serve(listener, options)
	t.Cleanup(s.Close)
	return s
}

func serveEcho(t *testing.T, options Options) *Socket {
	options.Type, options.Receive = zmq4.Router, (*Peer).Send
	return serve(t, options)
}

func servePublisher(t *testing.T, options Options) *Socket {
	options.Type, options.Receive = zmq4.XPub, Subscriptions(func(topic []byte) Frames { return Frames{topic, []byte("welcome")} })
	return serve(t, options)
}

func dial(t *testing.T, s *Socket) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", s.listener.Addr().String())
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

// client reads only when a test tells it to.
type client struct {
	*zmq4.Conn
	t *testing.T
}

func connect(t *testing.T, s *Socket, kind zmq4.SocketType, identity string) client {
	t.Helper()
	conn, err := zmq4.Open(dial(t, s), null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	check(t, err)
	return client{conn, t}
}

func subscribe(t *testing.T, s *Socket, topic string) client {
	t.Helper()
	c := connect(t, s, zmq4.Sub, "")
	c.send("\x01" + topic)
	c.expect(topic, "welcome")
	return c
}

func (c client) send(frames ...string) {
	c.t.Helper()
	check(c.t, c.SendMsg(zmq4.NewMsgFromString(frames)))
}

func (c client) expect(frames ...string) {
	c.t.Helper()
	got, err := c.RecvMsg()
	check(c.t, err)
	if !slices.EqualFunc(got.Frames, frames, func(a []byte, b string) bool { return string(a) == b }) {
		c.t.Fatalf("got %.40q, want %.40q", got.Frames, frames)
	}
}

func (c client) expectEcho() {
	c.t.Helper()
	c.send("hello", "there")
	c.expect("hello", "there")
}

func expectHangUp(t *testing.T, conn io.Reader) {
	t.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the peer is still connected")
	}
}

func TestASubscriberThatStopsReadingIsDroppedAndStarvesNobody(t *testing.T) {
	s := servePublisher(t, Options{MaxBacklog: 1 << 20})
	stuck, healthy := subscribe(t, s, ""), subscribe(t, s, "")
	payload := strings.Repeat("x", 256<<10)
	for range 256 { // far more than TCP buffers
		s.Publish(Frames{[]byte(payload)})
		healthy.expect(payload)
	}
	expectHangUp(t, stuck)
}

func TestAClientThatNeverReadsItsRepliesIsDropped(t *testing.T) {
	s := serveEcho(t, Options{MaxBacklog: 1 << 20})
	stuck, large := connect(t, s, zmq4.Dealer, ""), zmq4.NewMsg(make([]byte, 256<<10))
	for sent := 0; stuck.SendMsg(large) == nil; sent++ {
		if sent == 1000 {
			t.Fatal("the replies pile up without bound")
		}
	}
	connect(t, s, zmq4.Dealer, "").expectEcho()
}

func TestNoMessageOfABurstIsLost(t *testing.T) {
	const messages = 5000 // zmq4's high-water mark is 1,000
	s := servePublisher(t, Options{})
	late := subscribe(t, s, "")
	for i := range messages {
		s.Publish(Frames{[]byte(strconv.Itoa(i))})
	}
	for i := range messages {
		late.expect(strconv.Itoa(i))
	}
}

func TestASubscriberGetsJustItsTopicFromTheWelcomeOn(t *testing.T) {
	s := servePublisher(t, Options{})
	c := subscribe(t, s, "a")
	publish := func(topics ...string) {
		for _, topic := range topics {
			s.Publish(Frames{[]byte(topic)})
		}
	}
	publish("b1", "a1")
	c.expect("a1")
	c.send("\x00a")
	c.send("\x01b")
	c.expect("b", "welcome")
	publish("a2", "b2")
	c.expect("b2")
}

func TestASilentConnectionBlocksNobody(t *testing.T) {
	s := serveEcho(t, Options{HandshakeTime: time.Hour})
	dial(t, s)
	connect(t, s, zmq4.Dealer, "").expectEcho()
}

func TestASilentConnectionIsDropped(t *testing.T) {
	expectHangUp(t, dial(t, serveEcho(t, Options{HandshakeTime: time.Millisecond})))
}

func TestAMalformedPeerIsDroppedAndHarmsNobody(t *testing.T) {
	greeting := "\xff" + strings.Repeat("\x00", 8) + "\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)
	command := func(body string) string { return string([]byte{commandFlag, byte(len(body))}) + body }
	ready := greeting + command("\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER")
	claim := func(size uint64) string { return string(binary.BigEndian.AppendUint64([]byte{longFlag}, size)) }

	s := serveEcho(t, Options{MaxMessage: 1000, HandshakeTime: time.Hour})
	bystander := connect(t, s, zmq4.Dealer, "")
	for name, sent := range map[string]string{
		"no greeting":                    strings.Repeat("garbage!", 8),
		"metadata cut short":             greeting + command("\x05READY\x0bSocket-Type\x00"),
		"metadata longer than its frame": greeting + command("\x05READY\x0bSocket-Type\x7f\x00\x00\x00D"),
		"an unknown type of socket":      greeting + command("\x05READY\x0bSocket-Type\x00\x00\x00\x01?"),
		"a huge frame in the handshake":  greeting + claim(1<<62),
		"a huge frame":                   ready + claim(1<<62),
		"a negative length":              ready + claim(1<<63),
		"empty frames without end":       ready + strings.Repeat("\x01\x00", 100),
		"an empty command":               ready + command(""),
		"a name longer than its command": ready + command("\xffPING"),
	} {
		t.Run(name, func(t *testing.T) {
			conn := dial(t, s)
			_, err := io.WriteString(conn, sent)
			check(t, err)
			expectHangUp(t, conn)
		})
		bystander.expectEcho()
	}
}

func TestPingGetsAPongWithItsContext(t *testing.T) {
	for _, c := range []client{connect(t, serveEcho(t, Options{}), zmq4.Dealer, ""), subscribe(t, servePublisher(t, Options{}), "")} {
		check(t, c.SendCmd(zmq4.CmdPing, []byte("\x00\x0acontext")))
		pong, err := c.RecvCmd()
		check(t, err)
		if pong.Name != zmq4.CmdPong || !bytes.Equal(pong.Body, []byte("context")) {
			t.Errorf("got %q", pong)
		}
	}
}

func TestSendToReachesThePeersNewestConnection(t *testing.T) {
	s := serveEcho(t, Options{})
	connect(t, s, zmq4.Dealer, "a").expectEcho()
	again := connect(t, s, zmq4.Dealer, "a")
	again.expectEcho()
	if news := (Frames{[]byte("news")}); !s.SendTo("a", news) || s.SendTo("b", news) {
		t.Fatal("only a is connected")
	}
	again.expect("news")
}
