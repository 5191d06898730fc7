// Package socket is the listening side of ZeroMQ's ROUTER and XPUB sockets.
//
// zmq4 speaks the protocol on each connection. Its own sockets are not used,
// because in them one silent, stuck or malformed peer stalls or kills them all.
package socket

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Frames are the parts of one message.
type Frames = [][]byte

// Options describe a socket. The limits have defaults.
type Options struct {
	Type zmq4.SocketType
	// Receive is called with each message, on its peer's goroutine.
	Receive func(*Peer, Frames)
	// MaxMessage is the size in bytes of the largest message that a peer may send.
	MaxMessage int
	// MaxBacklog is how many bytes may wait for a peer before it is disconnected.
	MaxBacklog int
	// HandshakeTime is how long a new peer has to introduce itself.
	HandshakeTime time.Duration
}

const (
	defaultMaxMessage    = 64 << 20
	defaultMaxBacklog    = 64 << 20
	defaultHandshakeTime = 10 * time.Second
	// lingerTime is how long Close lets peers take what was sent to them.
	lingerTime = 500 * time.Millisecond
	// acceptPause lets a shortage of file descriptors pass.
	acceptPause = 50 * time.Millisecond
)

// Socket accepts any number of peers. Its methods are safe for concurrent use.
type Socket struct {
	options  Options
	listener net.Listener
	running  sync.WaitGroup

	mu     sync.Mutex
	peers  []*Peer // oldest first
	closed bool
}

// Serve accepts peers until Close, which also closes the listener.
func Serve(listener net.Listener, options Options) *Socket {
	s := &Socket{options: options.withDefaults(), listener: listener}
	s.running.Go(s.accept)
	return s
}

func (o Options) withDefaults() Options {
	o.MaxMessage = cmp.Or(o.MaxMessage, defaultMaxMessage)
	o.MaxBacklog = cmp.Or(o.MaxBacklog, defaultMaxBacklog)
	o.HandshakeTime = cmp.Or(o.HandshakeTime, defaultHandshakeTime)
	return o
}

func (s *Socket) accept() {
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		s.add(newPeer(s, conn))
	}
}

func (s *Socket) add(p *Peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		p.conn.Close()
		return
	}
	s.peers = append(s.peers, p)
	s.running.Go(func() {
		p.serve()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.peers = slices.DeleteFunc(s.peers, func(other *Peer) bool { return other == p })
	})
}

func (s *Socket) connected() []*Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.peers)
}

// Publish sends a message to the peers that subscribe to its first frame. It
// never waits.
func (s *Socket) Publish(message Frames) {
	for _, p := range s.connected() {
		if p.subscribes(message[0]) {
			p.enqueue(outgoing{frames: message})
		}
	}
}

// SendTo sends a message to the newest peer that gave an identity, and reports
// whether there is one.
func (s *Socket) SendTo(identity string, message Frames) bool {
	for _, p := range slices.Backward(s.connected()) {
		if identity != "" && p.Identity() == identity && p.enqueue(outgoing{frames: message}) {
			return true
		}
	}
	return false
}

// Close delivers what it can, disconnects every peer, and waits for the calls
// of Receive to return.
func (s *Socket) Close() {
	s.listener.Close()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	peers := s.connected()
	for _, p := range peers {
		p.finish()
	}
	cutOff := time.AfterFunc(lingerTime, func() {
		for _, p := range peers {
			p.conn.Close()
		}
	})
	defer cutOff.Stop()
	s.running.Wait()
}
