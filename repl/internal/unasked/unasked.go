// Package unasked keeps bubbletea from asking the terminal for its colours while
// the program starts. A terminal that never answers would stall every command
// for five seconds, and lose what was typed meanwhile.
//
// The package imports only syscall, so Go initialises it before os, and hence
// before bubbletea, which does not ask a dumb terminal.
package unasked

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") } // fails only for a malformed name

// Restore puts TERM back. The package that imports bubbletea calls it from init.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
