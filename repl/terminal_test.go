//go:build unix

package repl_test

import (
	"syscall"
	"testing"
)

// Importing bubbletea would ask for the terminal's colours, and swallow what is
// typed while it waits. The emulator fails any test in which it is asked.
func TestTerminalThatAnswersNothing(t *testing.T) {
	t.Parallel()
	u := setup{typedAhead: `os.Getenv("TERM")` + "\n"}.start(t)
	u.see(`^"xterm-256color"$`)
	u.neverSaw("\x1b]")
	u.neverSaw("\x1b[6n")
}

// go-prompt panics if it cannot open /dev/tty.
func TestWithoutAControllingTerminal(t *testing.T) {
	t.Parallel()
	u := setup{detached: true}.start(t)
	u.awaitPrompt()
	u.run("6 * 7", `^42$`)
}

func TestRedirectedOutputIsRefused(t *testing.T) {
	t.Parallel()
	u := setup{command: []string{"sh", "-c", `"$0" > out`, runnel}}.start(t)
	u.see(`use 'runnel run'`)
	u.awaitExit(2)
}

func TestNoColor(t *testing.T) {
	t.Parallel()
	u := setup{env: []string{"NO_COLOR=1"}}.start(t)
	u.awaitPrompt()
	u.run("SELECT nothing;", `\^\^\^`)
	u.press(ticks(100), "SELECT * FROM ticks;", enter)
	u.see(`^ live .*watermark`)
	u.run("q", `^stopped`)
	u.look(func(screen *emulator) {
		if screen.colored {
			t.Error("there were colours")
		}
	})
}

func TestDumbTerminal(t *testing.T) {
	t.Parallel()
	u := setup{env: []string{"TERM=dumb"}}.start(t)
	u.awaitPrompt()
	u.press("SELECT 6 * 7", enter)
	u.see(`^   \.\.\.>\z`)
	u.run("AS n;", `│  42 │`)
	u.press(ticks(10), "SELECT k FROM ticks;", enter)
	u.see(`^│ +[123] │$`)
	u.press(ctrlC)
	u.see(`rows? · streaming.*\n` + emptyPrompt)
	u.press(ctrlD)
	u.awaitExit(0)
	u.neverSaw("\x1b")
}

func TestTerminalIsRestoredAtEveryExit(t *testing.T) {
	keys := func(keys string) func(*user) { return func(u *user) { u.press(keys) } }
	signal := func(s syscall.Signal) func(*user) { return func(u *user) { check(u.process.Process.Signal(s)) } }
	for _, c := range []struct {
		name     string
		inViewer bool
		end      func(*user)
		status   int
	}{
		{"Ctrl-D", false, keys(ctrlD), 0},
		{"exit", false, keys("exit\r"), 0},
		{"exit inside a cell", false, keys("SELECT 1; exit\r"), 0},
		{"quit after the viewer", true, keys("qquit;\r"), 0},
		{"Ctrl-backslash", true, keys("\x1c"), 131},
		{"SIGTERM", false, signal(syscall.SIGTERM), 143},
		{"SIGTERM in the viewer", true, signal(syscall.SIGTERM), 143},
		{"SIGHUP", true, signal(syscall.SIGHUP), 129},
		{"crash", true, signal(syscall.SIGABRT), 2},
		{"SIGKILL", true, signal(syscall.SIGKILL), -1},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := atPrompt(t)
			if c.inViewer {
				u.press(ticks(100), "SELECT * FROM ticks;", enter)
				u.see(`^ live `)
			}
			c.end(u)
			u.awaitExit(c.status)
			u.awaitRestored()
		})
	}
}

func TestTerminalIsRestoredAfterAWrongFlag(t *testing.T) {
	t.Parallel()
	u := setup{command: []string{runnel, "--set", "oops"}}.start(t)
	u.see(`key=value`)
	u.awaitExit(2)
	u.awaitRestored()
}

func TestSuspendHandsTheTerminalToTheShell(t *testing.T) {
	t.Parallel()
	u := setup{command: []string{"sh", "-mc", `"$0"; echo in the shell; read line; fg`, runnel}}.start(t)
	u.awaitPrompt()
	u.press("6 * ")
	u.see(`6 \*\z`)
	u.press(ctrlZ)
	u.see(`in the shell`)
	u.awaitRestored()
	u.press(enter)
	u.see(`^runnel> 6 \*\z`)
	u.run("7", `^42$`)
	u.press(ctrlD)
	u.awaitExit(0)
}
