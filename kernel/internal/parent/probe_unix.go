//go:build unix

package parent

import (
	"errors"
	"os"
	"syscall"
)

// probe returns a test of whether a process is alive.
func probe(pid int) func() bool {
	if os.Getppid() == pid { // a signal would still reach a parent that nobody has reaped
		return func() bool { return os.Getppid() == pid }
	}
	return func() bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
}
