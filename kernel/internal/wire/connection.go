package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
)

// Connection is the file in which Jupyter tells a kernel where to listen.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	CurveSecretKey  string `json:"curve_secretkey"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	content, err := os.ReadFile(path)
	if err != nil {
		return c, fmt.Errorf("cannot read the connection file: %w", err)
	}
	if err = json.Unmarshal(content, &c); err == nil {
		err = c.check()
	}
	if err != nil {
		return c, fmt.Errorf("cannot use the connection file %s: %w", path, err)
	}
	return c, nil
}

func (c Connection) check() error {
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf(`"transport" must be "tcp" or "ipc", not %q`, c.Transport)
	case c.IP == "": // which would mean every interface
		return errors.New(`it has no "ip"`)
	case min(c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort) <= 0:
		return errors.New("it must name five ports")
	case c.Key != "" && c.SignatureScheme != "hmac-sha256":
		return fmt.Errorf(`"signature_scheme" must be "hmac-sha256", not %q`, c.SignatureScheme)
	case c.CurveSecretKey != "":
		return errors.New("CURVE encryption is not supported; use the ipc transport to keep other users out")
	default:
		return nil
	}
}

// Listen opens one of the ports.
func (c Connection) Listen(port int) (net.Listener, error) {
	if c.Transport == "ipc" {
		return listenOnPath(c.IP + "-" + strconv.Itoa(port))
	}
	host := c.IP
	if host == "*" {
		host = ""
	}
	return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}

// listenOnPath replaces a socket file that a killed kernel has left behind.
func listenOnPath(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == os.ModeSocket {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return net.Listen("unix", path)
}
