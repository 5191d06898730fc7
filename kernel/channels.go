package kernel

import (
	"fmt"
	"net"
	"strings"

	"github.com/go-zeromq/zmq4"

	"github.com/runnel/runnel/kernel/internal/socket"
	"github.com/runnel/runnel/kernel/internal/wire"
)

// maxSmallMessage is the limit on the channels that take no signed messages.
const maxSmallMessage = 64 << 10

// ports are where the five channels listen.
type ports struct{ shell, control, stdin, iopub, heartbeat net.Listener }

func listen(c wire.Connection) (ports, error) {
	var open []net.Listener
	for _, port := range []int{c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort} {
		listener, err := c.Listen(port)
		if err != nil {
			for _, earlier := range open {
				earlier.Close()
			}
			return ports{}, fmt.Errorf("cannot open the kernel's ports: %w", err)
		}
		open = append(open, listener)
	}
	return ports{shell: open[0], control: open[1], stdin: open[2], iopub: open[3], heartbeat: open[4]}, nil
}

// request is a message from a front end.
type request struct {
	*wire.Message
	peer *socket.Peer
	// number counts the requests of the shell channel, in order of arrival.
	number int64
}

// openChannels starts to accept front ends, and returns the sockets.
func (s *server) openChannels(p ports) []*socket.Socket {
	s.iopub = socket.Serve(p.iopub, socket.Options{Type: zmq4.XPub, Receive: socket.Subscriptions(s.welcome), MaxMessage: maxSmallMessage})
	s.stdin = s.router(p.stdin, s.input.receive)
	return []*socket.Socket{
		s.router(p.shell, s.enqueue), s.router(p.control, s.control), s.stdin, s.iopub,
		socket.Serve(p.heartbeat, socket.Options{Type: zmq4.Router, Receive: (*socket.Peer).Send, MaxMessage: maxSmallMessage}),
	}
}

func (s *server) router(listener net.Listener, handle func(request)) *socket.Socket {
	return socket.Serve(listener, socket.Options{Type: zmq4.Router, Receive: func(peer *socket.Peer, frames socket.Frames) {
		message, err := s.codec.Decode(frames)
		if err == nil {
			handle(request{Message: message, peer: peer})
		} else {
			s.logDrop(err)
		}
	}})
}

// logDrop falls silent after a while, so that no peer can fill a log.
func (s *server) logDrop(reason error) {
	const maxLogged = 20
	if s.dropped.Add(1) <= maxLogged {
		s.log.Print("dropped a message: ", reason)
	}
}

// welcome tells a new subscriber that it will miss nothing from now on.
func (s *server) welcome(topic []byte) socket.Frames {
	frames, _ := s.codec.Encode(socket.Frames{topic}, "iopub_welcome", nil, nil, wire.Object{"subscription": string(topic)})
	return frames
}

func (s *server) publish(cause *wire.Message, kind string, content wire.Object) {
	frames, _ := s.codec.Encode(socket.Frames{[]byte(kind)}, kind, cause, nil, content)
	s.iopub.Publish(frames)
}

func (s *server) reply(to request, content wire.Object) {
	kind := strings.TrimSuffix(to.Header.Type, "_request") + "_reply"
	frames, _ := s.codec.Encode(to.Route, kind, to.Message, nil, content)
	to.peer.Send(frames)
}
