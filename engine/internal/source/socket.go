package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/internal/diag"
)

const (
	connectTimeout = 10 * time.Second
	retryDelay     = 500 * time.Millisecond
	readBytes      = 64 << 10
)

// Socket says how text is read from a server.
type Socket struct {
	Address, Delimiter string
	// Retries is how often to connect again after a failure or the server's end,
	// or -1 for ever.
	Retries int
}

// Open returns the source. Its connection lasts from one preview to the next, as
// what the server has sent would be lost with it. It closes when an Execute
// ends, or when lifetime does.
func (s Socket) Open(lifetime context.Context, site diag.Span) *Once {
	c := &connection{Socket: s, lifetime: lifetime, site: site}
	once := newOnce("SocketTextStream", site, c.take)
	once.rest = c.hangUp
	return once
}

type connection struct {
	Socket
	lifetime context.Context
	site     diag.Span

	conn net.Conn // nil while there is none
	// release stops watching lifetime.
	release func() bool
	retried int
	// pending is what has been read beyond the last record. Up to searched, it has
	// no delimiter.
	pending  []byte
	searched int
}

func (c *connection) take(ctx context.Context) (any, error) {
	for {
		if at := bytes.Index(c.pending[c.searched:], []byte(c.Delimiter)); at >= 0 {
			return c.cut(c.searched+at, len(c.Delimiter)), nil
		}
		if c.searched = max(0, len(c.pending)-len(c.Delimiter)+1); len(c.pending) > format.MaxRecordBytes {
			c.hangUp()
			c.cut(len(c.pending), 0)
			return nil, diag.Errorf(c.site, diag.Data, "%s has sent over %d MB without a %q", c.Address, format.MaxRecordBytes>>20, c.Delimiter).
				Hintf("check the delimiter")
		}
		err := c.fill(ctx)
		if errors.Is(err, io.EOF) && len(c.pending) > 0 {
			return c.cut(len(c.pending), 0), nil
		}
		if err != nil {
			return nil, c.explain(ctx, err)
		}
	}
}

func (c *connection) cut(length, skip int) string {
	record := string(c.pending[:length])
	if c.pending, c.searched = c.pending[length+skip:], 0; c.Delimiter == "\n" {
		return strings.TrimSuffix(record, "\r")
	}
	return record
}

// fill reads more. It connects if need be, and tries again as often as it may.
func (c *connection) fill(ctx context.Context) error {
	for {
		err := c.read(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF) && len(c.pending) > 0:
			return err // the last record of a connection needs no delimiter
		}
		if c.hangUp(); c.retried == c.Retries {
			c.retried = 0
			return err
		}
		c.retried++
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *connection) read(ctx context.Context) error {
	if c.conn == nil {
		conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", c.Address)
		if err != nil {
			return err
		}
		c.conn, c.release = conn, context.AfterFunc(c.lifetime, func() { conn.Close() })
	}
	conn, interrupted := c.conn, make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		_ = conn.SetReadDeadline(time.Unix(1, 0)) // it fails only if conn is closed, which ends the read too
	})
	c.pending = slices.Grow(c.pending, readBytes)
	n, err := conn.Read(c.pending[len(c.pending):cap(c.pending)])
	if c.pending = c.pending[:len(c.pending)+n]; !stop() {
		<-interrupted
		return conn.SetReadDeadline(time.Time{})
	}
	return err
}

func (c *connection) explain(ctx context.Context, err error) error {
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return err
	}
	if detailed, ok := errors.AsType[*net.OpError](err); ok {
		err = detailed.Err
	}
	return diag.Errorf(c.site, diag.IO, "cannot read from %s: %w", c.Address, err).
		Hintf("start the server first, as with nc -lk PORT, or pass stream.SocketRetries(n)")
}

func (c *connection) hangUp() {
	if c.conn != nil {
		c.release()
		c.conn.Close()
		c.conn = nil
	}
}
