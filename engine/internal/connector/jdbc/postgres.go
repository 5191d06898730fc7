package jdbc

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/runnel/runnel/engine/internal/connector"
)

// connectTimeout is how long a server has to accept a connection, by default.
const connectTimeout = 10 * time.Second

// postgres is one database of a server.
type postgres struct {
	address *url.URL
	// user and password replace those of the address, unless they are empty.
	user, password string
	// silence is how long an answer may take to go on, or 0.
	silence time.Duration
}

func readPostgres(o *connector.Options, key, rest, name, user, password string) database {
	address, err := url.Parse("postgresql://" + rest)
	if err != nil || address.Host == "" || strings.Contains(address.Path, "@") {
		o.RejectSecret(key, "jdbc:postgresql://host:port/database, with any special character of a password percent-encoded")
		return nil
	}
	given, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		o.RejectSecret(key, "a URL whose parameters are percent-encoded")
	}
	p := &postgres{address: address, user: cmp.Or(user, given.Get("user")), password: cmp.Or(password, given.Get("password"))}
	if name != "" {
		address.Path = "/" + name
	}
	// The text of values must not depend on the server's settings.
	settings := url.Values{
		"application_name": {"runnel"}, "client_encoding": {"UTF8"}, "DateStyle": {"ISO"}, "TimeZone": {"UTC"},
		"bytea_output": {"hex"}, "extra_float_digits": {"3"}, "connect_timeout": {fmt.Sprint(connectTimeout.Seconds())},
	}
	if given.Get("ssl") == "true" {
		settings.Set("sslmode", "verify-full")
	}
	renamed := map[string]string{"currentSchema": "search_path", "ApplicationName": "application_name", "connectTimeout": "connect_timeout"}
	for parameter := range given {
		switch parameter {
		case "user", "password", "ssl":
		case "socketTimeout":
			if p.silence, err = time.ParseDuration(given.Get(parameter) + "s"); err != nil {
				o.RejectSecret(key, "a URL whose socketTimeout is a number of seconds")
			}
		case "sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword", "options", "currentSchema", "ApplicationName", "connectTimeout":
			settings.Set(cmp.Or(renamed[parameter], parameter), given.Get(parameter))
		default:
			o.RejectSecret(key, "a URL without other parameters than user, password, currentSchema, ApplicationName, "+
				"connectTimeout, socketTimeout, options, ssl, sslmode, sslrootcert, sslcert, sslkey and sslpassword")
		}
	}
	address.RawQuery = strings.ReplaceAll(settings.Encode(), "+", "%20")
	return p
}

func (p *postgres) String() string { return "PostgreSQL at " + p.address.Host + p.address.Path }

func (p *postgres) connect(ctx context.Context, writable bool) (conn, error) {
	address := *p.address
	if password, _ := address.User.Password(); p.user != "" {
		address.User = url.UserPassword(p.user, password)
	}
	settings, err := pgconn.ParseConfig(address.String())
	if err != nil {
		// The error itself repeats the address.
		return nil, fmt.Errorf("its URL cannot be used: %w", cmp.Or(errors.Unwrap(err), errors.New("a parameter has a wrong value")))
	}
	settings.Password = cmp.Or(p.password, settings.Password)
	settings.DialFunc = p.dial
	if !writable {
		settings.RuntimeParams["default_transaction_read_only"] = "on"
	}
	pg, err := pgconn.ConnectConfig(ctx, settings)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, classify(refusal)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		err = failure // the whole error tells of each attempt, with and without TLS
	}
	if err != nil {
		return nil, classify(err)
	}
	return postgresConn{pg, p}, nil
}

// dial sets keep-alives, by which a host that has vanished is noticed.
func (p *postgres) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 4}}
	c, err := dialer.DialContext(ctx, network, address)
	if err == nil && p.silence > 0 {
		c = impatient{c, p.silence}
	}
	return c, err
}

// impatient closes a connection on which a read or a write takes too long. It
// leaves deadlines alone, since they serve to cancel.
type impatient struct {
	net.Conn
	limit time.Duration
}

func (c impatient) Read(p []byte) (int, error)  { return c.watch(c.Conn.Read, p) }
func (c impatient) Write(p []byte) (int, error) { return c.watch(c.Conn.Write, p) }

func (c impatient) watch(transfer func([]byte) (int, error), p []byte) (int, error) {
	timer := time.AfterFunc(c.limit, func() { _ = c.Close() })
	n, err := transfer(p)
	if !timer.Stop() {
		err = fmt.Errorf("the server was silent for %s", c.limit)
	}
	return n, err
}

// classify marks the faults that are of the connection, not of a statement.
func classify(err error) error {
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case !isRefusal || strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "57P"):
		return fmt.Errorf("%w: %w", errLost, err)
	case refusal.Detail != "":
		return fmt.Errorf("%s: %s", refusal.Message, refusal.Detail)
	default:
		return errors.New(refusal.Message)
	}
}

type postgresConn struct {
	pg *pgconn.PgConn
	db *postgres
}

func (c postgresConn) query(ctx context.Context, sql string, args []any, row func([][]byte) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := c.pg.ExecParams(ctx, sql, postgresTexts(args), nil, nil, nil)
	for result.NextRow() {
		if err := row(result.Values()); err != nil {
			cancel() // or Close would read the rest
			_, _ = result.Close()
			return err
		}
	}
	_, err := result.Close()
	return classify(err)
}

func (c postgresConn) apply(ctx context.Context, statements []statement) error {
	var work pgconn.Batch
	work.ExecParams("BEGIN", nil, nil, nil, nil)
	for i, s := range statements {
		name := fmt.Sprint("write", i)
		err := c.pg.Deallocate(ctx, name)
		if err == nil {
			_, err = c.pg.Prepare(ctx, name, s.sql, nil)
		}
		if err != nil {
			return classify(err)
		}
		for _, args := range s.runs {
			work.ExecPrepared(name, postgresTexts(args), nil, nil)
		}
	}
	if err := c.pg.ExecBatch(ctx, &work).Close(); err != nil {
		return classify(err)
	}
	failure := c.pg.Exec(ctx, "COMMIT").Close()
	if err := classify(failure); !errors.Is(err, errLost) {
		return err
	}
	return fmt.Errorf("%w: %w", errUnsure, failure)
}

func (c postgresConn) describe(ctx context.Context, table string) ([]column, error) {
	rows, err := queryAll(ctx, c, `
		SELECT a.attname,
		       CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END,
		       a.attnotnull, array_position(k.conkey, a.attnum)
		FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
		LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
		WHERE a.attrelid = to_regclass($1) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`, c.db.quoteTable(table))
	columns := make([]column, len(rows))
	for i, row := range rows {
		place, _ := strconv.Atoi(row[3])
		columns[i] = column{
			name: row[0], typeName: row[1], natural: postgresType(row[1]).WithNullable(row[2] != "t"), keyPlace: place,
			sortsByBytes: c.pg.ParameterStatus("server_encoding") == "UTF8",
		}
	}
	return columns, err
}

// close gives a statement that was interrupted a moment to be cancelled on the server.
func (c postgresConn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_ = c.pg.Close(ctx)
	select {
	case <-c.pg.CleanupDone():
	case <-ctx.Done():
		_ = c.pg.Conn().Close()
	}
}

func postgresTexts(args []any) [][]byte {
	texts := make([][]byte, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case nil:
		case []byte:
			texts[i] = hex.AppendEncode([]byte(`\x`), arg)
		default:
			texts[i] = appendText([]byte{}, arg)
		}
	}
	return texts
}
