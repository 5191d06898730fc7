//go:build unix

package repl_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// runnel is the real program, since the order in which its packages start matters.
var runnel string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "runnel")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	runnel = filepath.Join(folder, "runnel")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", runnel, "..").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

const (
	ctrlA, ctrlC, ctrlD, ctrlO, ctrlR, ctrlZ = "\x01", "\x03", "\x04", "\x0f", "\x12", "\x1a"
	up, down, right, left                    = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	enter, escape, backspace                 = "\r", "\x1b", "\x7f"

	// patience is reached only by a test that fails.
	patience = time.Minute
)

// user sits at a pty. No test waits for a fixed time: each waits for what it
// expects to see.
type user struct {
	t       testing.TB
	home    string
	pty     *os.File
	process *exec.Cmd
	// modes are those that the terminal had at first.
	modes   *term.State
	exited  chan struct{}
	changed chan struct{}

	mu     sync.Mutex
	screen *emulator
	raw    []byte
}

// setup is how to start; its zero value is runnel on an xterm in a new folder.
type setup struct {
	home         string
	command, env []string
	// typedAhead is on the terminal before the program starts.
	typedAhead string
	// detached leaves the program without a controlling terminal.
	detached bool
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (s setup) start(t testing.TB) *user {
	if s.home == "" {
		s.home = t.TempDir()
	}
	if s.command == nil {
		s.command = []string{runnel}
	}
	controller, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	u := &user{
		t: t, home: s.home, pty: controller, screen: newEmulator(80, 24), process: exec.Command(s.command[0], s.command[1:]...),
		modes: must(term.GetState(int(controller.Fd()))), exited: make(chan struct{}), changed: make(chan struct{}, 1),
	}
	u.resize(80, 24)
	u.press(s.typedAhead)
	u.process.Dir, u.process.Stdin, u.process.Stdout, u.process.Stderr = s.home, terminal, terminal, terminal
	u.process.Env = append([]string{"TERM=xterm-256color", "HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "GORACE=halt_on_error=1"}, s.env...)
	u.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: !s.detached}
	check(u.process.Start())
	go u.watch()
	go func() {
		_ = u.process.Wait()
		close(u.exited)
	}()
	t.Cleanup(func() {
		u.kill()
		terminal.Close()
		controller.Close()
		u.look(func(screen *emulator) {
			if len(screen.unknown) > 0 {
				t.Errorf("the terminal got queries or control characters: %q", screen.unknown)
			}
		})
	})
	return u
}

// atPrompt starts runnel for a test that may run beside others.
func atPrompt(t *testing.T) *user {
	t.Parallel()
	u := setup{}.start(t)
	u.awaitPrompt()
	return u
}

func (u *user) kill() {
	_ = u.process.Process.Kill() // it may have ended
	<-u.exited
}

func (u *user) watch() {
	buffer := make([]byte, 64<<10)
	for {
		n, err := u.pty.Read(buffer)
		if err != nil {
			return
		}
		u.look(func(screen *emulator) {
			screen.feed(buffer[:n])
			u.raw = append(u.raw, buffer[:n]...)
		})
		select {
		case u.changed <- struct{}{}:
		default:
		}
	}
}

func (u *user) look(at func(*emulator)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	at(u.screen)
}

func (u *user) text() (text string) {
	u.look(func(screen *emulator) { text = screen.text() })
	return text
}

func (u *user) press(keys ...string) { must(u.pty.WriteString(strings.Join(keys, ""))) }

func (u *user) paste(text string) { u.press("\x1b[200~", text, "\x1b[201~") }

func (u *user) resize(width, height int) {
	u.look(func(screen *emulator) { screen.resize(width, height) })
	check(pty.Setsize(u.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

func (u *user) await(what string, holds func(*emulator) bool) {
	u.t.Helper()
	for deadline := time.After(patience); ; {
		var done bool
		if u.look(func(screen *emulator) { done = holds(screen) }); done {
			return
		}
		select {
		case <-u.changed:
		case <-time.After(50 * time.Millisecond): // the terminal's modes change in silence
		case <-deadline:
			u.t.Fatalf("waited in vain for %s; the screen:\n%s", what, u.text())
		}
	}
}

// see waits for a regular expression, in which ^ and $ match at each line, and
// returns its groups.
func (u *user) see(pattern string) (groups []string) {
	u.t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	u.await(pattern, func(screen *emulator) bool {
		groups = wanted.FindStringSubmatch(screen.text())
		return groups != nil
	})
	return groups
}

func (u *user) neverSaw(text string) {
	u.t.Helper()
	u.look(func(screen *emulator) {
		if strings.Contains(string(u.raw), text) {
			u.t.Errorf("%q was shown; the screen:\n%s", text, screen.text())
		}
	})
}

const emptyPrompt = `^runnel>\z`

func (u *user) awaitPrompt() {
	u.t.Helper()
	u.see(emptyPrompt)
}

// run enters a cell, and waits for a pattern and the next prompt.
func (u *user) run(cell, pattern string) {
	u.t.Helper()
	u.press(cell, enter)
	u.see(pattern + `(?s:.*)` + emptyPrompt)
}

func (u *user) awaitExit(status int) {
	u.t.Helper()
	select {
	case <-u.exited:
	case <-time.After(patience):
		u.t.Fatalf("the program did not end; the screen:\n%s", u.text())
	}
	if got := u.process.ProcessState.ExitCode(); got != status {
		u.t.Errorf("exit status %d, want %d; the screen:\n%s", got, status, u.text())
	}
}

func (u *user) awaitRestored() {
	u.t.Helper()
	u.await("the terminal to be as it was", func(screen *emulator) bool {
		return reflect.DeepEqual(u.modes, must(term.GetState(int(u.pty.Fd())))) &&
			screen.behind == nil && !screen.pasteMarks && !screen.cursorHidden
	})
}

func (u *user) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(u.home, name))))
}

func (u *user) write(name, content string) {
	check(os.WriteFile(filepath.Join(u.home, name), []byte(content), 0o600))
}

// ticks declares an endless table of that name.
func ticks(perSecond int) string {
	return fmt.Sprintf("CREATE TABLE ticks (k INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen', "+
		"'rows-per-second' = '%d', 'fields.k.min' = '1', 'fields.k.max' = '3'); ", perSecond)
}
