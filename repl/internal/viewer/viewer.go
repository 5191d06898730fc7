// Package viewer holds the full screens: a query's rows, while it runs or after, and the stepper.
package viewer

import (
	"context"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
	"github.com/runnel/runnel/repl/internal/unasked"
)

func init() { unasked.Restore() }

// refreshInterval is how often the rows are sampled. The cost of drawing
// depends on this and on the rows that are held, never on the query's pace.
const refreshInterval = 100 * time.Millisecond

// Run shows a query's rows until the user leaves, ctx ends, or the query fails.
// It does not stop the query.
func Run(ctx context.Context, terminal *tty.Terminal, live *render.Live) error {
	return show(ctx, terminal, newModel(live, terminal.Painter))
}

// screen is what a program shows.
type screen interface {
	resize(width, height int)
	press(tty.Key)
	// catchUp does what is due, and says when to call it again, if at all.
	catchUp() (again time.Duration, ok bool)
	draw() string
	isClosed() bool
}

func show(ctx context.Context, terminal *tty.Terminal, model screen) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &program{ctx: ctx, terminal: terminal, model: model}
	p.model.resize(terminal.Size())
	return terminal.FullScreen(func(output io.Writer) error {
		_, err := tea.NewProgram(p, tea.WithOutput(output), tea.WithAltScreen(),
			tea.WithInput(nil), tea.WithoutSignalHandler()).Run()
		return err
	})
}

// program connects the model to bubbletea. It takes keys from the terminal's
// queue itself, so that those typed after the last one stay there for the prompt.
type program struct {
	ctx      context.Context
	terminal *tty.Terminal
	model    screen
}

type (
	keysReady  struct{}
	resized    struct{}
	refreshDue struct{}
)

func (p *program) Init() tea.Cmd {
	return tea.Batch(p.windowSize, p.await, refreshAfter(refreshInterval))
}

// windowSize also makes bubbletea draw every line anew.
func (p *program) windowSize() tea.Msg {
	width, height := p.terminal.Size()
	return tea.WindowSizeMsg{Width: width, Height: height}
}

func (p *program) await() tea.Msg {
	select {
	case <-p.terminal.Keyboard.Ready():
		return keysReady{}
	case <-p.terminal.Resized():
		return resized{}
	case <-p.ctx.Done():
		return tea.Quit()
	}
}

func refreshAfter(wait time.Duration) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return refreshDue{} })
}

func (p *program) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch message.(type) {
	case tea.WindowSizeMsg:
		p.model.resize(p.terminal.Size())
	case resized:
		next = tea.Batch(p.windowSize, p.await)
	case keysReady:
		p.applyKeys()
		next = p.await
	case refreshDue:
		if again, ok := p.model.catchUp(); ok {
			next = refreshAfter(again)
		}
	}
	if p.model.isClosed() {
		return p, tea.Quit
	}
	return p, next
}

func (p *program) applyKeys() {
	for !p.model.isClosed() && p.ctx.Err() == nil {
		key, ok := p.terminal.Keyboard.Take()
		if !ok {
			return
		}
		p.model.press(key)
	}
}

func (p *program) View() string { return p.model.draw() }
