package tty

import (
	"slices"
	"sync"
)

// Keyboard is the one queue of keys that the prompt, the viewer and cells take
// turns to read, so that none is lost when one hands over to another.
type Keyboard struct {
	mu   sync.Mutex
	keys []Key
	// ready is closed while there are keys.
	ready     chan struct{}
	interrupt func()
}

func newKeyboard() *Keyboard { return &Keyboard{ready: make(chan struct{})} }

// Ready returns a channel that is closed once there is a key to take.
func (k *Keyboard) Ready() <-chan struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.ready
}

// Pending reports whether there is a key to take.
func (k *Keyboard) Pending() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.keys) > 0
}

// Take returns the next key, if there is one.
func (k *Keyboard) Take() (key Key, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.keys) == 0 {
		return Key{}, false
	}
	key = k.keys[0]
	k.drop(1)
	return key, true
}

// OnInterrupt makes Ctrl-C call interrupt, and discard what was typed ahead of
// it. With nil, Ctrl-C is a key like any other.
func (k *Keyboard) OnInterrupt(interrupt func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.interrupt = interrupt
	k.deliverInterrupt(0)
}

func (k *Keyboard) push(key Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.keys = append(k.keys, key); len(k.keys) == 1 {
		close(k.ready)
	}
	k.deliverInterrupt(len(k.keys) - 1)
}

func (k *Keyboard) deliverInterrupt(from int) {
	if k.interrupt == nil {
		return
	}
	if at := slices.Index(k.keys[from:], Key{Name: "ctrl-c"}); at >= 0 {
		k.drop(from + at + 1)
		k.interrupt()
	}
}

func (k *Keyboard) drop(n int) {
	if k.keys = k.keys[n:]; len(k.keys) == 0 {
		k.keys, k.ready = nil, make(chan struct{})
	}
}
