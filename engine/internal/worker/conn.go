// Package worker is the process that runs Go functions beside a TaskManager: its
// files in a job's jar, its pipes to the Java class Worker, and its failures.
package worker

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"sync"
	"time"
)

// RoleVariable is set in a worker's environment, to what it is wanted for.
const RoleVariable = "RUNNEL_WORKER"

// These kinds of frame mean the same in every role.
const (
	// Parcel is the first frame that a worker gets.
	Parcel = 'P'
	// Failed is the last that it sends, if it fails.
	Failed = 'F'
)

// Conn passes frames: a kind, a length in four bytes, and a body.
type Conn struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out *bufio.Writer
}

// NewConn returns one end of a pair of pipes.
func NewConn(in io.Reader, out io.Writer) *Conn {
	const pipeBytes = 64 << 10
	return &Conn{in: bufio.NewReaderSize(in, pipeBytes), out: bufio.NewWriterSize(out, pipeBytes)}
}

// Connect returns the pipes of a process that was started as a worker. They are not
// its standard ones, to which any code may print. The process ends with its parent.
func Connect() *Conn {
	_ = os.Unsetenv(RoleVariable) // a function may make an environment, or start a program
	go func(parent int) {
		for os.Getppid() == parent {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}(os.Getppid())
	return NewConn(os.NewFile(3, "from Flink"), os.NewFile(4, "to Flink"))
}

// Read returns the next frame, which the caller owns. It is for one goroutine.
func (c *Conn) Read() (kind byte, body []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(c.in, head[:]); err != nil {
		return 0, nil, err
	}
	body = make([]byte, binary.BigEndian.Uint32(head[1:]))
	_, err = io.ReadFull(c.in, body)
	return head[0], body, err
}

// Write sends a frame whose body is the parts, one after another. Any goroutine may call it.
func (c *Conn) Write(kind byte, parts ...[]byte) error {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.out.Write(binary.BigEndian.AppendUint32([]byte{kind}, uint32(length))) // Flush repeats an error
	for _, part := range parts {
		_, _ = c.out.Write(part)
	}
	return c.out.Flush()
}
