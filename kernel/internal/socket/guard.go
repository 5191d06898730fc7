package socket

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
)

// The layout of ZMTP 3.
const (
	greetingSize                    = 64
	moreFlag, longFlag, commandFlag = 1, 2, 4
	pingName                        = "\x04PING"
	pingTTLSize                     = 2
)

// frameOverhead is what a frame is charged beside its bytes, so that limits
// hold for empty frames too.
const frameOverhead = 32

var errTooLarge = errors.New("the message is too large")

// guard is a connection that lets zmq4 read a frame only once all of it has
// arrived, because zmq4 allocates whatever length a header claims. It also takes
// out each PING, which zmq4 would answer in the middle of another's write.
type guard struct {
	net.Conn
	input      *bufio.Reader
	maxMessage int
	onPing     func(context []byte)

	greeted bool
	checked *bytes.Buffer // what zmq4 may read
	used    int           // the size of the message so far
}

func newGuard(conn net.Conn, maxMessage int, onPing func(context []byte)) *guard {
	return &guard{Conn: conn, input: bufio.NewReader(conn), maxMessage: maxMessage, onPing: onPing, checked: &bytes.Buffer{}}
}

func (g *guard) Read(p []byte) (int, error) {
	for g.checked.Len() == 0 {
		next, err := g.next()
		if err != nil {
			return 0, err
		}
		g.checked = next
	}
	return g.checked.Read(p)
}

// next reads the greeting or a frame.
func (g *guard) next() (*bytes.Buffer, error) {
	raw := &bytes.Buffer{}
	if !g.greeted {
		g.greeted = true
		_, err := io.CopyN(raw, g.input, greetingSize)
		return raw, err
	}
	flags, size, err := g.readHeader(raw)
	if err != nil {
		return nil, err
	}
	if room := g.maxMessage - g.used; room < 0 || size > uint64(room) {
		return nil, errTooLarge
	}
	if g.used += int(size) + frameOverhead; flags&moreFlag == 0 {
		g.used = 0
	}
	headerSize := raw.Len()
	if _, err := io.CopyN(raw, g.input, int64(size)); err != nil {
		return nil, err
	}
	if ping, ok := bytes.CutPrefix(raw.Bytes()[headerSize:], []byte(pingName)); ok && flags&commandFlag != 0 {
		g.onPing(ping[min(pingTTLSize, len(ping)):])
		return &bytes.Buffer{}, nil
	}
	return raw, nil
}

func (g *guard) readHeader(raw *bytes.Buffer) (flags byte, size uint64, err error) {
	if _, err := io.CopyN(raw, g.input, 2); err != nil {
		return 0, 0, err
	}
	if flags = raw.Bytes()[0]; flags&longFlag == 0 {
		return flags, uint64(raw.Bytes()[1]), nil
	}
	if _, err := io.CopyN(raw, g.input, 7); err != nil {
		return 0, 0, err
	}
	return flags, binary.BigEndian.Uint64(raw.Bytes()[1:]), nil
}
