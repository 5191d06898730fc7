package flow

import (
	"bytes"
	"os"
	"sync"
)

// printed passes what a worker prints on to its TaskManager's output, and keeps
// the first lines for the session.
type printed struct {
	mu    sync.Mutex
	kept  []byte
	limit int
	cut   bool
}

func (p *printed) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if room := p.limit - len(p.kept); !p.cut && len(text) <= room {
		p.kept = append(p.kept, text...)
	} else if !p.cut {
		p.kept, p.cut = append(p.kept, text[:bytes.LastIndexByte(text[:room], '\n')+1]...), true
	}
	return os.Stdout.Write(text)
}

func (p *printed) soFar() (text string, cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.kept), p.cut
}
