// Package flink talks to an Apache Flink cluster: to its JobManager, which runs
// jars and tells of jobs, and to its SQL gateway, which also gives back rows.
package flink

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
)

// client sends requests to one server.
type client struct {
	// role is what messages call the server.
	role, url     string
	authorization string
	// patience is how long the server may be silent.
	patience time.Duration
	http     *http.Client
}

func newClient(role, address string, settings config.Cluster) (*client, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := settings.CAFile; path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, fault(diag.IO, "cannot read the cluster's CA file: %w", err).Hintf("check '%s'", config.CAFileKey)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fault(diag.Invalid, "%s holds no certificate", path).Hintf("'%s' takes a file in PEM format", config.CAFileKey)
		}
	}
	authorization, err := settings.Header()
	if err != nil {
		return nil, err
	}
	const toConnect = 10 * time.Second
	return &client{role: role, url: address, authorization: authorization, patience: settings.Timeout, http: &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, IdleConnTimeout: 30 * time.Second,
			DialContext: (&net.Dialer{Timeout: toConnect}).DialContext, TLSHandshakeTimeout: toConnect,
		},
		// A redirect would repeat a submission, and might take the credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (c *client) String() string { return "the " + c.role + " at " + c.url }

// IsLoopback reports whether a URL names this machine.
func IsLoopback(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (strings.EqualFold(parsed.Hostname(), "localhost") || net.ParseIP(parsed.Hostname()).IsLoopback())
}

// call sends one request, with body as JSON unless that is nil.
func (c *client) call(ctx context.Context, method, path string, body, answer any) error {
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // bodies hold only text and numbers
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.patience, errSilent)
	defer cancel()
	return c.send(ctx, method, path, "application/json", bytes.NewReader(content), answer)
}

// insist is call for a request that may be repeated, which it is while the server cannot be reached.
func (c *client) insist(ctx context.Context, method, path string, body, answer any) error {
	return c.retry(ctx, IsLost, func() error { return c.call(ctx, method, path, body, answer) })
}

// retry makes attempts while their errors may pass, and patience lasts.
func (c *client) retry(ctx context.Context, mayPass func(error) bool, attempt func() error) error {
	for start, wait := time.Now(), 50*time.Millisecond; ; wait = min(2*wait, 2*time.Second) {
		err := attempt()
		if err == nil || !mayPass(err) || time.Since(start) >= c.patience {
			return err
		}
		if err := Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// Sleep returns early, with its error, if ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *client) send(ctx context.Context, method, path, contentType string, body io.Reader, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", contentType); c.authorization != "" {
		request.Header.Set("Authorization", c.authorization)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreached(ctx, err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return c.unreached(ctx, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return c.refused(response, content)
	case answer != nil && json.Unmarshal(content, answer) != nil:
		return c.stranger()
	}
	return nil
}

// tidy sends a request that frees something, even if ctx has ended. The server
// frees it in time anyway, so a failure is of no interest.
func (c *client) tidy(ctx context.Context, path string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_ = c.call(ctx, http.MethodDelete, path, nil, nil)
}

var (
	errSilent   = errors.New("it did not answer in time")
	errStranger = errors.New("does not answer as Flink does")
)

// lost is a request of which it is unknown whether the server acted on it.
type lost struct{ error }

// IsLost reports whether an error is one of the connection, and so may pass.
func IsLost(err error) bool { return errors.As(err, new(lost)) }

func fault(code diag.Code, format string, args ...any) *diag.Error {
	return diag.Errorf(diag.Span{}, code, format, args...)
}

func (c *client) stranger() error {
	return fault(diag.IO, "%s %w", c, errStranger).Hintf("check the URL; %%connect finds out what it is")
}

func (c *client) unreached(ctx context.Context, err error) error {
	if errors.Is(context.Cause(ctx), errSilent) {
		err = errSilent
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault(diag.IO, "%s is not to be trusted: %w", c, untrusted.Err).Hintf("name its CA's certificate in '%s'", config.CAFileKey)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fault(diag.IO, "%s does not speak TLS", c).Hintf("write http:// in its URL")
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		err = call.Err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the connection was closed")
	}
	return c.lostTo(err)
}

func (c *client) lostTo(cause error) error {
	return fault(diag.IO, "cannot reach %s: %w", c, lost{cause}).Hintf("check that it runs, and its URL")
}

func (c *client) refused(response *http.Response, content []byte) error {
	var answer struct{ Errors []string }
	_ = json.Unmarshal(content, &answer) // a proxy answers otherwise
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fault(diag.IO, "%s refuses access (HTTP %d)", c, status).Hintf("set '%s' to a header that it accepts, such as 'Bearer TOKEN'", config.AuthorizationKey)
	case status < http.StatusBadRequest:
		return fault(diag.IO, "%s redirects to %s", c, response.Header.Get("Location")).Hintf("give the URL at which Flink itself answers")
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout || status == http.StatusTooManyRequests:
		return c.lostTo(errors.New("HTTP " + response.Status))
	case len(answer.Errors) > 0:
		return Exception{Trace: strings.Join(answer.Errors, "\n"), status: status}.explain("Flink refused")
	case status == http.StatusRequestEntityTooLarge:
		return fault(diag.IO, "%s takes no request this large", c).Hintf("raise the limit of the proxy in front of it")
	default:
		return fault(diag.IO, "%s %w (HTTP %d)", c, errStranger, status).Hintf("check the URL, and whether it starts with https")
	}
}
