package editor

import (
	"context"
	"errors"
	"io"
	"strings"
)

// readLines reads a cell from a terminal that does its own line editing.
func (e *Editor) readLines() (string, error) {
	ctx, interrupt := context.WithCancel(e.terminal.Context())
	defer interrupt()
	e.terminal.Keyboard.OnInterrupt(interrupt)
	defer e.terminal.Keyboard.OnInterrupt(nil)
	first, more := e.prompts()
	for text, prompt := "", first; ; prompt = more {
		e.terminal.Print(prompt)
		line, err := e.terminal.ReadLine(ctx)
		switch {
		case e.terminal.Context().Err() != nil || errors.Is(err, io.EOF) && text == "":
			e.terminal.Print("")
			return "", io.EOF
		case errors.Is(err, context.Canceled):
			return "", nil
		}
		if text += strings.TrimSuffix(line, "\n"); isFinished(text) {
			return text, nil
		}
		text += "\n"
	}
}
