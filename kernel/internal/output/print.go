package output

import (
	"io"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/runnel/runnel/kernel/internal/wire"
)

// Jupyter's server drops output beyond 1,000 messages a second, so printed text
// is gathered for a moment before it is sent.
const (
	gatherTime = 50 * time.Millisecond
	// maxGathered makes a writer wait, so that it cannot outrun the front ends.
	maxGathered = 256 << 10
	// maxRuns bounds the messages of code that keeps switching between standard
	// output and standard error. Beyond it, only each one's own order is kept.
	maxRuns = 16
)

// printedText is text that has not been sent yet.
type printedText struct {
	runs    []run
	size    int
	timer   *time.Timer // set while there are runs
	drained sync.Cond
}

// run is text for one stream.
type run struct {
	stream string
	text   []byte
}

func (p *printedText) append(stream string, text []byte) {
	p.size += len(text)
	for i, r := range slices.Backward(p.runs) {
		if r.stream == stream && (i == len(p.runs)-1 || len(p.runs) >= maxRuns) {
			p.runs[i].text = append(r.text, text...) //nolint:gocritic // r is a copy of that run
			return
		}
	}
	p.runs = append(p.runs, run{stream, slices.Clone(text)})
}

// Flush sends the text that has been printed so far.
func (a *Area) Flush() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.flush()
}

func (a *Area) flush() {
	p := &a.printed
	if p.timer == nil {
		return
	}
	for _, r := range p.runs {
		a.publish(a.request, "stream", wire.Object{"name": r.stream, "text": string(r.text)})
		a.outputs++
	}
	p.timer.Stop()
	p.runs, p.size, p.timer = nil, 0, nil
	p.drained.Broadcast()
}

// Stream returns a writer to "stdout" or "stderr".
func (a *Area) Stream(name string) io.Writer { return &stream{area: a, name: name} }

type stream struct {
	area *Area
	name string

	// turn keeps a long write whole while it waits for room.
	turn sync.Mutex
	// partial is the start of a character whose other bytes are yet to come.
	partial []byte
}

func (s *stream) Write(p []byte) (int, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	for chunk := range slices.Chunk(p, maxGathered) {
		text := append(s.partial, chunk...) //nolint:gocritic // partial is replaced next
		whole := wholeCharacters(text)
		if s.partial = slices.Clone(text[whole:]); whole > 0 {
			s.area.print(s.name, text[:whole])
		}
	}
	return len(p), nil
}

// wholeCharacters returns the length of text without a last character that is
// cut short, which JSON could not carry.
func wholeCharacters(text []byte) int {
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax, 0); start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			return start
		}
	}
	return len(text)
}

func (a *Area) print(stream string, text []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.printed.size >= maxGathered {
		a.printed.drained.Wait()
	}
	if a.result != nil {
		return
	}
	if a.printed.append(stream, text); a.printed.timer == nil {
		a.printed.timer = time.AfterFunc(gatherTime, a.Flush)
	}
}
