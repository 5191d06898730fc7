//go:build unix

package tty

import (
	"os"
	"os/exec"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// afterCrash waits for the first line of a crash report, or for the program to
// vanish, and undoes raw mode, bracketed paste, the full screen and the hidden cursor.
const afterCrash = `trap '' HUP INT QUIT TERM; read -r line <&3
stty echo icanon isig iexten icrnl ixon; printf '\033[?2004l\033[?1047l\033[?25h'`

// watchForCrash restores the terminal after what no deferred call can catch: a
// panic on another goroutine, a fatal error, or SIGKILL. The runtime copies its
// report to a small shell process. If that cannot be started, the session goes
// on without it.
func watchForCrash(in, out *os.File) (dismiss func()) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return func() {}
	}
	unix.CloseOnExec(pair[0])
	unix.CloseOnExec(pair[1])
	report, listener := os.NewFile(uintptr(pair[0]), "crash report"), os.NewFile(uintptr(pair[1]), "crash listener")
	defer report.Close()
	defer listener.Close()
	// With the least buffer, the dying program waits for the watcher, so the
	// terminal is restored before the user's shell gets it.
	_ = unix.SetsockoptInt(pair[0], unix.SOL_SOCKET, unix.SO_SNDBUF, 1)
	watcher := exec.Command("/bin/sh", "-c", afterCrash)
	watcher.Stdin, watcher.Stdout, watcher.ExtraFiles = in, out, []*os.File{listener}
	if watcher.Start() != nil {
		return func() {}
	}
	dismiss = func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	}
	if debug.SetCrashOutput(report, debug.CrashOptions{}) != nil {
		dismiss() // or it would take the closing of report for the program's end
	}
	return dismiss
}
