package repl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl/internal/editor"
	"github.com/runnel/runnel/repl/internal/history"
	"github.com/runnel/runnel/repl/internal/tty"
)

const greeting = "Type Flink SQL or Go. Tab completes, %help explains, Ctrl-D leaves."

// Prompt says how to run an interactive session.
type Prompt struct {
	Streams
	// Configure applies the user's settings.
	Configure func(*engine.Config) error
	// Init is the path of a script to run first, or empty.
	Init string
}

// Interactive reports whether input is a terminal, so that a person types it.
func (s Streams) Interactive() bool {
	_, ok := tty.Is(s.Stdin)
	return ok
}

// Run reads and runs cells until the user leaves, and returns the exit status.
// Input and output must be a terminal.
func (p Prompt) Run() int { return p.converse((*conversation).loop) }

// converse opens the terminal and a session for as long as talk takes.
func (p Prompt) converse(talk func(*conversation)) int {
	in, typed := tty.Is(p.Stdin)
	out, seen := tty.Is(p.Stdout)
	if !typed || !seen {
		fmt.Fprint(p.Stderr, "runnel: the prompt needs a terminal for its input and output\n"+
			"To send results to a file or a pipe, use 'runnel run'.\n")
		return WrongUsage
	}
	terminal, err := tty.Open(in, out)
	if err != nil {
		fmt.Fprint(p.Stderr, render.Problem{Err: err}.Text(render.Style{}))
		return Failed
	}
	defer terminal.Close()

	c := &conversation{display: &promptDisplay{terminal: terminal}, input: newCellInput(terminal)}
	printed := render.SafeWriter(terminal)
	c.session, err = interp.New(interp.Options{
		Display: c.display, Stdin: c.input, Stdout: printed, Stderr: printed, Printed: printed, Configure: p.Configure,
		Init: p.Init, ShortValues: true,
	})
	if err != nil {
		c.display.Show(render.Problem{Err: err})
		return WrongUsage
	}
	defer c.session.Close()
	talk(c)
	return terminal.ExitStatus()
}

// conversation is a session and the terminal that it talks to.
type conversation struct {
	session *interp.Session
	display *promptDisplay
	input   *cellInput
	cells   *editor.Editor
	past    *history.History
	// left is set once the user has left, or a cell has said "exit".
	left bool
}

func (c *conversation) loop() {
	c.display.Show(render.Note(greeting))
	c.interruptibly(func(ctx context.Context) error {
		c.input.openUntil(ctx)
		return c.session.Init(ctx)
	})
	c.openEditor(c.openHistory())
	for !c.left {
		c.respond(c.cells.Read())
	}
}

func (c *conversation) openEditor(past *history.History) {
	c.past = past
	c.cells = editor.New(c.display.terminal, c.session, past, func() { c.interruptibly(c.display.browse) })
}

// respond runs what the editor has read.
func (c *conversation) respond(text string, err error) {
	if c.left = err != nil || interp.IsExit(text); !c.left && strings.TrimSpace(text) != "" {
		c.warn(c.past.Add(text))
		c.interruptibly(func(ctx context.Context) error { return c.run(ctx, text) })
	}
}

func (c *conversation) openHistory() *history.History {
	path, err := history.DefaultPath()
	c.warn(err)
	past, err := history.Open(path, render.Redact)
	c.warn(err)
	return past
}

func (c *conversation) warn(err error) {
	if err != nil {
		c.display.Show(render.Problem{Err: err, Warning: true})
	}
}

// run runs a cell up to its first error.
func (c *conversation) run(ctx context.Context, text string) error {
	c.display.reopen = nil // the cell may change what the query reads
	c.input.openUntil(ctx)
	for err := range c.session.Run(ctx, interp.Cell{Text: text}) {
		if c.left = errors.Is(err, interp.ErrExit); err != nil && !c.left {
			return err
		}
	}
	return nil
}

// interruptibly calls work with a context that Ctrl-C ends, and shows its error.
func (c *conversation) interruptibly(work func(context.Context) error) {
	terminal := c.display.terminal
	ctx, interrupt := context.WithCancel(terminal.Context())
	defer interrupt()
	terminal.Keyboard.OnInterrupt(interrupt)
	err := work(ctx)
	if terminal.Keyboard.OnInterrupt(nil); err != nil {
		c.display.Show(render.Problem{Err: err})
	}
}
