package repl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// go-prompt, left to itself, wakes every 10 ms to look for keys.
func TestIdlePromptDoesNotPoll(t *testing.T) {
	u := atPrompt(t)
	u.await("a quarter of a second's sleep", func(*emulator) bool {
		before := wakeUps(u.process.Process.Pid)
		time.Sleep(250 * time.Millisecond)
		return before > 0 && wakeUps(u.process.Process.Pid) == before
	})
}

func wakeUps(pid int) (total int) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))) {
		_, count, _ := strings.Cut(string(must(os.ReadFile(file))), "\nvoluntary_ctxt_switches:")
		var n int
		must(fmt.Sscan(count, &n))
		total += n
	}
	return total
}
