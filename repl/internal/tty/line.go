package tty

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/runnel/runnel/internal/render"
)

// ReadLine reads a line with only the editing of a terminal's line mode. The
// line ends in a newline, unless Ctrl-D ended it; on an empty line that is io.EOF.
func (t *Terminal) ReadLine(ctx context.Context) (string, error) {
	var line strings.Builder
	for {
		key, err := t.nextKey(ctx)
		if err != nil {
			return "", err
		}
		switch key.Name {
		case "text", "paste":
			line.WriteString(key.Text)
			t.echo(key.Text)
		case "tab":
			line.WriteByte('\t')
			t.echo("\t")
		case "enter":
			line.WriteByte('\n')
			t.echo("\n")
		case "backspace":
			t.shorten(&line, DropLast(line.String()))
		case "ctrl-u":
			t.shorten(&line, "")
		case "ctrl-d":
			if line.Len() == 0 {
				return "", io.EOF
			}
			return line.String(), nil
		}
		if strings.HasSuffix(line.String(), "\n") {
			return line.String(), nil
		}
	}
}

func (t *Terminal) nextKey(ctx context.Context) (Key, error) {
	for {
		select {
		case <-ctx.Done():
		case <-t.Keyboard.Ready():
		}
		if key, ok := t.takeUnlessEnded(ctx); ok {
			return key, nil
		}
		if err := ctx.Err(); err != nil {
			return Key{}, err
		}
	}
}

func (t *Terminal) takeUnlessEnded(ctx context.Context) (Key, bool) {
	t.fullScreen.Lock()
	defer t.fullScreen.Unlock()
	if ctx.Err() != nil {
		return Key{}, false
	}
	return t.Keyboard.Take()
}

func (t *Terminal) echo(text string) {
	if !t.Dumb {
		fmt.Fprint(render.SafeWriter(t.Screen), text)
	} else if text == "\n" {
		t.echoed()
	}
}

func (t *Terminal) shorten(line *strings.Builder, kept string) {
	if !t.Dumb {
		fmt.Fprint(t.Screen, strings.Repeat("\b \b", Width(render.Safe(line.String()[len(kept):]))))
	}
	line.Reset()
	line.WriteString(kept)
}
