// Package wire reads and writes the signed messages of the Jupyter protocol.
package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"
)

// Version is that of the protocol.
const Version = "5.4"

const delimiter = "<IDS|MSG>"

// Object is the content of a message to send. It holds only what JSON can.
type Object = map[string]any

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Message is a message that was received.
type Message struct {
	// Route is the frames before the message proper, which a reply repeats.
	Route             [][]byte
	Header, Parent    Header
	Metadata, Content json.RawMessage

	rawHeader []byte // goes back as it came, with any fields that are unknown here
}

// The reasons to drop a message.
var (
	errMalformed = errors.New("it is not a Jupyter message")
	errSignature = errors.New("its signature is wrong")
	errReplayed  = errors.New("it was received before")
)

// signaturesKept is the least number of messages that cannot be replayed.
const signaturesKept = 1 << 15

// Codec signs and checks messages. It is safe for concurrent use.
type Codec struct {
	key     []byte
	session string

	mu            sync.Mutex
	recent, older map[string]bool // signatures
}

// NewCodec returns a codec. An empty key turns signatures off.
func NewCodec(key string) *Codec {
	return &Codec{key: []byte(key), session: rand.Text(), recent: map[string]bool{}}
}

// Encode returns the frames of a new message, and its ID. The parent may be nil.
func (c *Codec) Encode(route [][]byte, kind string, parent *Message, metadata, content Object) (frames [][]byte, id string) {
	header := Header{
		ID: rand.Text(), Type: kind, Session: c.session, Username: "runnel", Version: Version,
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
	}
	parentHeader := []byte("{}")
	if parent != nil {
		parentHeader = parent.rawHeader
	}
	parts := [][]byte{marshal(header), parentHeader, marshal(metadata), marshal(content)}
	return slices.Concat(route, [][]byte{[]byte(delimiter), c.sign(parts)}, parts), header.ID
}

func marshal(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil || text.String() == "null\n" {
		return []byte("{}")
	}
	return bytes.TrimSpace(text.Bytes())
}

func (c *Codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// Decode checks a message's signature, and only then parses it.
func (c *Codec) Decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+6 {
		return nil, errMalformed
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if len(c.key) > 0 && !hmac.Equal(signature, c.sign(parts)) {
		return nil, errSignature
	}
	if len(c.key) > 0 && !c.isNew(string(signature)) {
		return nil, errReplayed
	}
	m := &Message{Route: frames[:at], rawHeader: parts[0], Metadata: parts[2], Content: parts[3]}
	if json.Unmarshal(parts[0], &m.Header) != nil || json.Unmarshal(parts[1], &m.Parent) != nil || m.Header.Type == "" {
		return nil, errMalformed
	}
	return m, nil
}

func (c *Codec) isNew(signature string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent[signature] || c.older[signature] {
		return false
	}
	if len(c.recent) == signaturesKept {
		c.older, c.recent = c.recent, map[string]bool{}
	}
	c.recent[signature] = true
	return true
}
