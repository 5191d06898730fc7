package flink

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// heartbeatInterval is far below the ten minutes after which a gateway forgets an idle session.
const heartbeatInterval = 3 * time.Second

// session is one of a gateway. It runs one statement at a time.
type session struct {
	*client
	path string
	// close ends the session, and with it a query's job. It may be called twice.
	close func()
}

// openSession returns one in UTC. The gateway shifts instants to the session's
// zone, where an hour may come twice; a statement's own zone it leaves alone.
func (c *client) openSession(ctx context.Context) (*session, error) {
	var answer struct{ SessionHandle string }
	request := map[string]any{"sessionName": "runnel", "properties": map[string]string{"table.local-time-zone": "UTC"}}
	if err := c.insist(ctx, http.MethodPost, "/v2/sessions", request, &answer); err != nil {
		return nil, err
	}
	s := &session{client: c, path: "/v2/sessions/" + url.PathEscape(answer.SessionHandle)}
	alive, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	beating.Go(func() {
		for Sleep(alive, heartbeatInterval) == nil {
			_ = c.call(alive, http.MethodPost, s.path+"/heartbeat", nil, nil) // the next statement or fetch tells of a loss
		}
	})
	s.close = sync.OnceFunc(func() {
		stop()
		beating.Wait()
		c.tidy(ctx, s.path)
	})
	return s, nil
}

// isExpired reports whether the gateway has forgotten the session, or was started again.
func isExpired(err error) bool {
	return mentions(err, "Session '") && mentions(err, "' does not exist")
}

// operation is a statement that was posted.
type operation struct {
	*session
	path string
	// next is the path of the next page, or empty after the last.
	next string
}

// post must not be repeated blindly, as it would run the statement again.
func (s *session) post(ctx context.Context, statement string, config map[string]string) (*operation, error) {
	var answer struct{ OperationHandle string }
	if err := s.call(ctx, http.MethodPost, s.path+"/statements", map[string]any{"statement": statement, "executionConfig": config}, &answer); err != nil {
		return nil, err
	}
	path := s.path + "/operations/" + url.PathEscape(answer.OperationHandle)
	return &operation{session: s, path: path, next: path + "/result/0?rowFormat=JSON"}, nil
}

// Change is a row of a result, with its values as the gateway writes them.
type Change struct {
	Kind   string
	Fields []json.RawMessage
}

// fetch returns the next page, which may be empty, and whether the statement has
// been planned and started. The gateway gives its latest page again if asked,
// so a lost answer loses no rows.
func (o *operation) fetch(ctx context.Context) (rows []Change, ready bool, err error) {
	if o.next == "" {
		return nil, true, io.EOF
	}
	var page struct {
		ResultType, NextResultURI string
		Results                   struct{ Data []Change }
	}
	if err := o.insist(ctx, http.MethodGet, o.next, nil, &page); err != nil {
		return nil, false, err
	}
	switch {
	case page.ResultType == "EOS":
		o.next = ""
	case len(page.NextResultURI) > 0 && page.NextResultURI[0] == '/':
		o.next = page.NextResultURI
	default:
		return nil, false, o.stranger()
	}
	return page.Results.Data, page.ResultType != "NOT_READY", nil
}

// await returns the next page that has rows or, if those are not needed, that is ready.
func (o *operation) await(ctx context.Context, needsRows bool) ([]Change, error) {
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		rows, ready, err := o.fetch(ctx)
		if err != nil || len(rows) > 0 || ready && !needsRows {
			return rows, err
		}
		if o.next != "" {
			if err := Sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
	}
}

func (o *operation) all(ctx context.Context) (rows []Change, _ error) {
	for {
		page, err := o.await(ctx, true)
		if err == io.EOF { //nolint:errorlint // fetch does not wrap it
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, page...)
	}
}

// run returns all rows of a statement.
func (s *session) run(ctx context.Context, statement string, config map[string]string) ([]Change, error) {
	o, err := s.post(ctx, statement, config)
	if err != nil {
		return nil, err
	}
	rows, err := o.all(ctx)
	if !IsLost(err) && ctx.Err() == nil {
		s.tidy(ctx, o.path+"/close")
	}
	return rows, err
}
