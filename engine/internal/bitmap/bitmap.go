// Package bitmap finds the bytes that give a text its structure, 64 at a time.
package bitmap

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Width is the number of bytes that one Masks describes.
const Width = 64

// Masks has a word for each of four bytes sought. Bit i of a word is set if the
// byte is at offset i.
type Masks [4]uint64

// Find returns a Masks for every Width bytes of text, in a list built on scratch.
// It also reports whether the text is all ASCII.
func Find(text []byte, sought [4]byte, scratch []Masks) (masks []Masks, ascii bool) {
	whole, rest := len(text)/Width, len(text)%Width
	n := (len(text) + Width - 1) / Width
	masks = slices.Grow(scratch[:0], n)[:n]
	if ascii = find(text, sought, masks[:whole]); rest == 0 {
		return masks, ascii
	}
	var tail [Width]byte
	copy(tail[:], text[whole*Width:])
	ascii = find(tail[:], sought, masks[whole:]) && ascii
	for k := range sought {
		masks[whole][k] &= 1<<rest - 1
	}
	return masks, ascii
}

// AppendOffsets lists where the first two bytes sought were found, counting from
// base. It also returns how often the second was found.
func AppendOffsets(offsets []uint32, masks []Masks, base uint32) (extended []uint32, seconds int) {
	const overrun = 8 // the most that list writes beyond its result
	offsets = slices.Grow(offsets, len(masks)*Width+overrun)
	n, seconds := list(masks, base, offsets[len(offsets):cap(offsets)])
	return offsets[:len(offsets)+n], seconds
}

// Between returns the bits from each odd set bit of quotes up to, but excluding,
// the next set bit: the opening quotes and what they enclose.
func Between(quotes uint64) uint64 {
	quotes ^= quotes << 1
	quotes ^= quotes << 2
	quotes ^= quotes << 4
	quotes ^= quotes << 8
	quotes ^= quotes << 16
	return quotes ^ quotes<<32
}

func findPortable(text []byte, sought [4]byte, masks []Masks) (ascii bool) {
	const ones = 0x0101010101010101
	a, b, c, d := ones*uint64(sought[0]), ones*uint64(sought[1]), ones*uint64(sought[2]), ones*uint64(sought[3])
	var all uint64
	for i := range masks {
		var inA, inB, inC, inD uint64
		part := text[i*Width : (i+1)*Width]
		for at := 0; at < Width; at += 8 {
			word := binary.LittleEndian.Uint64(part[at:])
			all |= word
			inA |= zeroBytes(word^a) << at
			inB |= zeroBytes(word^b) << at
			inC |= zeroBytes(word^c) << at
			inD |= zeroBytes(word^d) << at
		}
		masks[i] = Masks{inA, inB, inC, inD}
	}
	return all&(ones*0x80) == 0
}

func listPortable(masks []Masks, base uint32, out []uint32) (n, seconds int) {
	for i := range masks {
		seconds += bits.OnesCount64(masks[i][1])
		for set := masks[i][0] | masks[i][1]; set != 0; set &= set - 1 {
			out[n] = base + uint32(i*Width+bits.TrailingZeros64(set))
			n++
		}
	}
	return n, seconds
}

// zeroBytes returns a bit for each byte of word that is zero.
func zeroBytes(word uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	tops := ^((word&low + low) | word | low)
	return tops * 0x0002040810204081 >> 56
}
