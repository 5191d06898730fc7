package closure

import (
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/runnel/runnel/internal/gotype"
)

// replacements returns, by full name, what cells call in the place of functions
// that would use the process's streams, kill it, or ignore an interrupt.
func (m *Machine) replacements() map[string]any {
	c := m.console
	all := map[string]any{
		"fmt.Print":   func(a ...any) (int, error) { return fmt.Fprint(c.stdout, a...) },
		"fmt.Println": func(a ...any) (int, error) { return fmt.Fprintln(c.stdout, a...) },
		"fmt.Printf":  func(format string, a ...any) (int, error) { return fmt.Fprintf(c.stdout, format, a...) },
		"fmt.Scan":    func(a ...any) (int, error) { return fmt.Fscan(c.stdin, a...) },
		"fmt.Scanln":  func(a ...any) (int, error) { return fmt.Fscanln(c.stdin, a...) },
		"fmt.Scanf":   func(format string, a ...any) (int, error) { return fmt.Fscanf(c.stdin, format, a...) },

		"(*os.File).Read":        func(f *os.File, p []byte) (int, error) { return c.file(f).Read(p) },
		"(*os.File).Write":       func(f *os.File, p []byte) (int, error) { return c.file(f).Write(p) },
		"(*os.File).WriteString": func(f *os.File, s string) (int, error) { return c.file(f).WriteString(s) },
		"(*os.File).ReadFrom":    func(f *os.File, r io.Reader) (int64, error) { return c.file(f).ReadFrom(r) },
		"(*os.File).WriteTo":     func(f *os.File, w io.Writer) (int64, error) { return c.file(f).WriteTo(w) },
		"(*os.File).Sync":        func(f *os.File) error { return c.file(f).Sync() },
		"(*os.File).Close":       func(f *os.File) error { return c.file(f).Close() },

		"os.Exit":    exit,
		"time.Sleep": sleep,

		"(*sync.Mutex).Unlock":    func(mu *sync.Mutex) { unlock(mu, mu.Unlock) },
		"(*sync.RWMutex).Unlock":  func(mu *sync.RWMutex) { unlock(mu, mu.Unlock) },
		"(*sync.RWMutex).RUnlock": func(mu *sync.RWMutex) { unlock(mu, mu.RUnlock) },

		"(*log.Logger).Fatal":   func(l *log.Logger, a ...any) { fatal(l, fmt.Sprint(a...)) },
		"(*log.Logger).Fatalln": func(l *log.Logger, a ...any) { fatal(l, fmt.Sprintln(a...)) },
		"(*log.Logger).Fatalf":  func(l *log.Logger, format string, a ...any) { fatal(l, fmt.Sprintf(format, a...)) },
	}
	maps.Copy(all, logReplacements(log.New(c.stderr, "", log.LstdFlags)))
	maps.Copy(all, m.options.Overrides)
	return all
}

func logReplacements(l *log.Logger) map[string]any {
	return map[string]any{
		"log.Default": func() *log.Logger { return l },
		"log.Fatal":   func(a ...any) { fatal(l, fmt.Sprint(a...)) },
		"log.Fatalln": func(a ...any) { fatal(l, fmt.Sprintln(a...)) },
		"log.Fatalf":  func(format string, a ...any) { fatal(l, fmt.Sprintf(format, a...)) },
		"log.Print":   l.Print, "log.Println": l.Println, "log.Printf": l.Printf,
		"log.Panic": l.Panic, "log.Panicln": l.Panicln, "log.Panicf": l.Panicf,
		"log.Flags": l.Flags, "log.SetFlags": l.SetFlags, "log.Prefix": l.Prefix, "log.SetPrefix": l.SetPrefix,
		"log.Output": l.Output, "log.SetOutput": l.SetOutput, "log.Writer": l.Writer,
	}
}

func exit(status int) {
	if status == 0 {
		panic(crash(nil, "", "%w", ErrExit))
	}
	panic(crash(nil, "", "the cell exited with status %d", status))
}

func fatal(l *log.Logger, message string) {
	l.Print(message)
	exit(1)
}

func sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-gotype.CurrentScope().Done():
		runtime.Goexit()
	}
}

// unlock calls release unless nobody holds the lock.
func unlock(mu interface {
	sync.Locker
	TryLock() bool
}, release func()) {
	if mu.TryLock() {
		mu.Unlock()
		panic(crash(nil, "lock it first", "sync: unlock of unlocked mutex"))
	}
	release()
}
