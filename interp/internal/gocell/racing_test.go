// The cell of this file races on purpose.
//go:build !race

package gocell

import (
	"strings"
	"testing"
)

func TestConcurrentMapWritesFailOnlyTheCell(t *testing.T) {
	s := newSession(Options{})
	got := s.transcript(t, `m := map[int]int{}; for range 4 { go func() { for i := 0; ; i++ { m[i%1000]++ } }() }; select {}`)
	if !strings.Contains(got, "concurrent map writes") {
		t.Errorf("got %s", got)
	}
}
