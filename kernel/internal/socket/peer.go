package socket

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const maxTopics = 64

// Peer is one connection. It has a reader and a writer of its own, so whatever
// it does or fails to do delays nobody else.
type Peer struct {
	socket *Socket
	conn   net.Conn

	mu       sync.Mutex
	changed  sync.Cond // of queue or finished
	identity string
	topics   [][]byte
	queue    []outgoing
	backlog  int  // the size of queue
	finished bool // nothing more may be queued
}

// outgoing is a message, or the answer to a PING.
type outgoing struct {
	frames Frames
	pong   bool
}

func (o outgoing) size() (size int) {
	for _, frame := range o.frames {
		size += len(frame) + frameOverhead
	}
	return size
}

func newPeer(s *Socket, conn net.Conn) *Peer {
	p := &Peer{socket: s, conn: conn}
	p.changed.L = &p.mu
	return p
}

func (p *Peer) serve() {
	defer p.conn.Close()
	options := p.socket.options
	guarded := newGuard(p.conn, options.MaxMessage, func(context []byte) {
		p.enqueue(outgoing{frames: Frames{context}, pong: true})
	})
	zconn, err := handshake(guarded, options)
	if err != nil {
		p.finish()
		return
	}
	p.mu.Lock()
	p.identity = zconn.Peer.Meta["Identity"]
	p.mu.Unlock()

	var writer sync.WaitGroup
	writer.Go(func() { p.write(zconn) })
	for {
		message, err := zconn.RecvMsg()
		if err != nil {
			break
		}
		if message.Type == zmq4.UsrMsg {
			options.Receive(p, message.Frames)
		}
	}
	p.finish()
	p.conn.Close()
	writer.Wait()
}

func handshake(conn net.Conn, options Options) (zconn *zmq4.Conn, err error) {
	defer func() {
		if recover() != nil { // zmq4 indexes past the end of malformed metadata
			err = zmq4.ErrBadFrame
		}
	}()
	if err := conn.SetDeadline(time.Now().Add(options.HandshakeTime)); err != nil {
		return nil, err
	}
	if zconn, err = zmq4.Open(conn, null.Security(), options.Type, nil, true, nil); err != nil {
		return nil, err
	}
	return zconn, conn.SetDeadline(time.Time{})
}

func (p *Peer) write(zconn *zmq4.Conn) {
	defer p.conn.Close()
	for {
		next, ok := p.dequeue()
		if !ok || next.writeTo(zconn) != nil {
			return
		}
	}
}

func (o outgoing) writeTo(zconn *zmq4.Conn) error {
	if o.pong {
		return zconn.SendCmd(zmq4.CmdPong, o.frames[0])
	}
	return zconn.SendMsg(zmq4.NewMsgFrom(o.frames...))
}

func (p *Peer) dequeue() (next outgoing, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) == 0 {
		if p.finished {
			return next, false
		}
		p.changed.Wait()
	}
	next, p.queue[0] = p.queue[0], outgoing{}
	p.queue, p.backlog = p.queue[1:], p.backlog-next.size()
	return next, true
}

func (p *Peer) enqueue(next outgoing) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.enqueueLocked(next)
}

// enqueueLocked disconnects a peer that has fallen too far behind, so that none
// that stays connected misses a message.
func (p *Peer) enqueueLocked(next outgoing) bool {
	defer p.changed.Signal()
	if p.backlog > p.socket.options.MaxBacklog {
		p.queue, p.backlog, p.finished = nil, 0, true
		p.conn.Close()
	}
	if !p.finished {
		p.queue, p.backlog = append(p.queue, next), p.backlog+next.size()
	}
	return !p.finished
}

// finish makes the writer hang up once the queue is empty.
func (p *Peer) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished = true
	p.changed.Signal()
}

// Identity returns the name that the peer gave itself, which may be empty.
func (p *Peer) Identity() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.identity
}

// Send sends a message to the peer, or to its new connection if it has
// reconnected. It never waits.
func (p *Peer) Send(message Frames) {
	if !p.enqueue(outgoing{frames: message}) {
		p.socket.SendTo(p.Identity(), message)
	}
}

// Subscriptions returns the Receive of an XPUB socket. A subscriber gets its
// welcome first, and then every message on its topic that is published later.
func Subscriptions(welcome func(topic []byte) Frames) func(*Peer, Frames) {
	const unsubscribe, subscribe = 0, 1
	return func(p *Peer, message Frames) {
		if len(message) != 1 || len(message[0]) == 0 {
			return
		}
		action, topic := message[0][0], message[0][1:]
		p.mu.Lock()
		defer p.mu.Unlock()
		at := slices.IndexFunc(p.topics, func(known []byte) bool { return bytes.Equal(known, topic) })
		switch {
		case action == subscribe && len(p.topics) < maxTopics:
			p.topics = append(p.topics, topic)
			p.enqueueLocked(outgoing{frames: welcome(topic)})
		case action == unsubscribe && at >= 0:
			p.topics = slices.Delete(p.topics, at, at+1)
		}
	}
}

func (p *Peer) subscribes(topic []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.topics, func(prefix []byte) bool { return bytes.HasPrefix(topic, prefix) })
}
