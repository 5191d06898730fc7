package batch

import "unsafe"

const (
	firstArenaBlock = 256
	maxArenaBlock   = 32 << 10
)

// Arena makes many strings with few allocations. It never writes a byte twice,
// so they are ordinary strings that live as long as someone holds them.
// The zero Arena is ready to use.
type Arena struct {
	block []byte // its length is the part given out
}

// Copy returns the text of b. The caller may reuse b.
func (a *Arena) Copy(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	if len(b) > cap(a.block)-len(a.block) {
		if len(b) > maxArenaBlock/4 {
			return string(b)
		}
		a.block = make([]byte, 0, min(max(2*cap(a.block), firstArenaBlock, len(b)), maxArenaBlock))
	}
	start := len(a.block)
	a.block = append(a.block, b...)
	return unsafe.String(&a.block[start], len(b))
}
