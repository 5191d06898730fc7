// Package packed reads the varints, floats and counted text of runnel's binary formats.
package packed

import "math"

// Reader takes values from the front of Data. Once it is Damaged, all of them are zero,
// so that a caller reads on and checks once.
type Reader[T string | []byte] struct {
	Data    T
	Damaged bool
}

// Fail gives up on what is left.
func (r *Reader[T]) Fail() { r.Data, r.Damaged = r.Data[:0], true }

// Take returns the next n bytes, which it does not copy.
func (r *Reader[T]) Take(n int) T {
	if n < 0 || n > len(r.Data) {
		r.Fail()
		return r.Data
	}
	taken := r.Data[:n]
	r.Data = r.Data[n:]
	return taken
}

// Byte reads one.
func (r *Reader[T]) Byte() byte {
	if taken := r.Take(1); len(taken) == 1 {
		return taken[0]
	}
	return 0
}

// Uint reads what binary.AppendUvarint wrote.
func (r *Reader[T]) Uint() (n uint64) {
	const longest = 10
	for i := range min(len(r.Data), longest) {
		b := r.Data[i]
		if n |= uint64(b&0x7f) << (7 * i); b < 0x80 && (i < longest-1 || b <= 1) {
			r.Data = r.Data[i+1:]
			return n
		}
	}
	r.Fail()
	return 0
}

// Int reads what binary.AppendVarint wrote.
func (r *Reader[T]) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Float reads eight bytes, the least first.
func (r *Reader[T]) Float() float64 {
	b := r.Take(8)
	if len(b) < 8 {
		return 0
	}
	return math.Float64frombits(uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56)
}

// Count reads a number of things that each take at least a byte.
func (r *Reader[T]) Count() int {
	n := r.Uint()
	if n > uint64(len(r.Data)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Text reads a count, and so many bytes.
func (r *Reader[T]) Text() T { return r.Take(r.Count()) }
