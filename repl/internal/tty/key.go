package tty

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"
)

// Key is a whole key press, or a whole paste.
type Key struct {
	// Name is such as "enter", "ctrl-a", "alt-b" or "up". It is "text" for a
	// character, and "paste" for a paste.
	Name string
	// Text is the character or the paste.
	Text string
}

const (
	escape     = 0x1b
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// decoder cuts a terminal's bytes into keys, however reads divide them.
type decoder struct {
	pending []byte
	// searched is how much of an open paste is known not to hold its end.
	searched    int
	afterReturn bool
}

func (d *decoder) inPaste() bool { return bytes.HasPrefix(d.pending, []byte(pasteStart)) }

// feed returns the keys that input completes.
func (d *decoder) feed(input []byte) (keys []Key) {
	d.pending = append(d.pending, input...)
	for len(d.pending) > 0 {
		key, length := d.next()
		if length == 0 {
			break
		}
		if key.Name != "" && (d.pending[0] != '\n' || !d.afterReturn) {
			keys = append(keys, key)
		}
		d.afterReturn, d.pending = d.pending[0] == '\r', d.pending[length:]
	}
	return keys
}

// flush gives up waiting for the rest of a key or a paste.
func (d *decoder) flush() (keys []Key) {
	if d.inPaste() {
		return d.feed([]byte(pasteEnd))
	}
	if len(d.pending) == 1 && d.pending[0] == escape {
		keys = []Key{{Name: "esc"}}
	}
	d.pending = nil
	return keys
}

// next returns the first pending key and its length, or 0 if it is incomplete.
// A key that means nothing here has no name.
func (d *decoder) next() (Key, int) {
	switch input := d.pending; {
	case d.inPaste():
		return d.paste()
	case input[0] != escape:
		return character(input)
	case len(input) == 1:
		return Key{}, 0
	case input[1] == escape:
		return Key{Name: "esc"}, 1
	case input[1] == '[' || input[1] == 'O':
		return sequence(input)
	default:
		key, length := character(input[1:])
		switch {
		case length == 0:
			return Key{}, 0
		case key.Name == "ctrl-c":
			return Key{Name: "esc"}, 1
		default:
			return Key{Name: "alt-" + cmp.Or(key.Text, key.Name)}, 1 + length
		}
	}
}

func (d *decoder) paste() (Key, int) {
	end := bytes.Index(d.pending[d.searched:], []byte(pasteEnd))
	if end < 0 {
		d.searched = len(d.pending) - len(pasteEnd)
		return Key{}, 0
	}
	end, d.searched = end+d.searched, 0
	text := strings.ReplaceAll(string(d.pending[len(pasteStart):end]), "\r\n", "\n")
	return Key{Name: "paste", Text: strings.ReplaceAll(text, "\r", "\n")}, end + len(pasteEnd)
}

func character(input []byte) (Key, int) {
	switch b := input[0]; {
	case b == '\r' || b == '\n':
		return Key{Name: "enter"}, 1
	case b == '\t':
		return Key{Name: "tab"}, 1
	case b == '\b' || b == 0x7f:
		return Key{Name: "backspace"}, 1
	case b < ' ':
		return Key{Name: "ctrl-" + strings.ToLower(string(rune('@'+b)))}, 1
	case !utf8.FullRune(input):
		return Key{}, 0
	default:
		r, length := utf8.DecodeRune(input)
		return Key{Name: "text", Text: string(r)}, length
	}
}

// sequence decodes ESC [ or ESC O, parameters, and a final byte.
func sequence(input []byte) (Key, int) {
	for at := 2; at < len(input); at++ {
		switch b := input[at]; {
		case b < ' ':
			return Key{}, at
		case b >= '@' && (b != '[' || at > 2): // the Linux console's F1 is ESC [ [ A
			return Key{Name: sequenceName(string(input[2 : at+1]))}, at + 1
		}
	}
	return Key{}, 0
}

func sequenceName(code string) string {
	switch code {
	case "A":
		return "up"
	case "B":
		return "down"
	case "C":
		return "right"
	case "D":
		return "left"
	case "1;5C", "1;3C", "5C", "c":
		return "ctrl-right"
	case "1;5D", "1;3D", "5D", "d":
		return "ctrl-left"
	case "H", "1~", "7~":
		return "home"
	case "F", "4~", "8~":
		return "end"
	case "3~":
		return "delete"
	case "5~":
		return "page-up"
	case "6~":
		return "page-down"
	case "Z":
		return "shift-tab"
	case "P", "11~", "[A":
		return "f1"
	case "13;2u", "27;2;13~":
		return "shift-enter"
	default:
		return ""
	}
}
