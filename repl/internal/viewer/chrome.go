package viewer

import (
	"strings"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// chrome is what all screens have: a size, and a last line for help, messages and typing.
type chrome struct {
	painter       tty.Painter
	width, height int

	field   *field
	message message
	closed  bool
}

func (c *chrome) isClosed() bool { return c.closed }

// nameOf returns the name of a key, or the text that it types.
func nameOf(key tty.Key) string {
	if key.Name == "text" {
		return key.Text
	}
	return key.Name
}

// message takes the help line's place until the next key.
type message struct {
	text string
	look tty.Look
}

func (c *chrome) resize(width, height int) { c.width, c.height = width, height }

// field is a line of text that is being typed. Any of its functions may be nil.
type field struct {
	label, text string
	changed     func(text string)
	cancelled   func()
	// entered keeps the field open by returning an error.
	entered func(text string) error
}

func (c *chrome) pressInField(key tty.Key) {
	f := c.field
	switch key.Name {
	case "text", "paste":
		f.text += strings.TrimRight(key.Text, "\n")
	case "backspace":
		f.text = tty.DropLast(f.text)
	case "ctrl-u":
		f.text = ""
	case "esc":
		if c.field = nil; f.cancelled != nil {
			f.cancelled()
		}
		return
	case "enter":
		if c.field = nil; f.entered == nil {
			return
		}
		if err := f.entered(f.text); err != nil {
			c.field, c.message = f, message{err.Error(), tty.Red}
		}
		return
	}
	if f.changed != nil {
		f.changed(f.text)
	}
}

func (c *chrome) messageLine() string {
	return c.painter.Paint(c.message.look, " "+render.Safe(c.message.text))
}

func (c *chrome) fieldLine() string {
	label, text := " "+c.field.label, []rune(render.Safe(c.field.text))
	for text = text[max(len(text)-c.width, 0):]; len(text) > 0 && tty.Width(label+string(text)) >= c.width; {
		text = text[1:]
	}
	return c.painter.Paint(tty.Cyan, label) + string(text) + c.painter.Paint(tty.Reverse, " ")
}

func (c *chrome) helpLine(keys ...string) string {
	for i, key := range keys {
		name, does, _ := strings.Cut(key, " ")
		keys[i] = c.painter.Paint(tty.Cyan, name) + " " + does
	}
	return " " + fitting(keys, "  ", c.width-1)
}

// clip keeps as much of the last lines as the window holds.
func (c *chrome) clip(lines []string) string {
	lines = lines[max(len(lines)-c.height, 0):]
	for i, line := range lines {
		lines[i] = tty.Clip(line, c.width)
	}
	return strings.Join(lines, "\n")
}
