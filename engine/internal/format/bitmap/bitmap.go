// Package bitmap finds the bytes that give a text its structure, 64 at a time.
package bitmap

import (
	"encoding/binary"
	"slices"
)

// Width is the number of bytes that one Masks describes.
const Width = 64

// Masks has a word for each of four bytes sought. Bit i of a word is set if the
// byte is at offset i.
type Masks [4]uint64

// Find returns a Masks for every Width bytes of text, in a list built on scratch.
func Find(text []byte, sought [4]byte, scratch []Masks) []Masks {
	whole, rest := len(text)/Width, len(text)%Width
	masks := slices.Grow(scratch[:0], whole+1)[:whole+1]
	find(text, sought, masks[:whole])
	if rest == 0 {
		return masks[:whole]
	}
	var tail [Width]byte
	copy(tail[:], text[whole*Width:])
	find(tail[:], sought, masks[whole:])
	for k := range sought {
		masks[whole][k] &= 1<<rest - 1
	}
	return masks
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

func findPortable(text []byte, sought [4]byte, masks []Masks) {
	const ones = 0x0101010101010101
	a, b, c, d := ones*uint64(sought[0]), ones*uint64(sought[1]), ones*uint64(sought[2]), ones*uint64(sought[3])
	for i := range masks {
		var inA, inB, inC, inD uint64
		part := text[i*Width : (i+1)*Width]
		for at := 0; at < Width; at += 8 {
			word := binary.LittleEndian.Uint64(part[at:])
			inA |= zeroBytes(word^a) << at
			inB |= zeroBytes(word^b) << at
			inC |= zeroBytes(word^c) << at
			inD |= zeroBytes(word^d) << at
		}
		masks[i] = Masks{inA, inB, inC, inD}
	}
}

// zeroBytes returns a bit for each byte of word that is zero.
func zeroBytes(word uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	tops := ^((word&low + low) | word | low)
	return tops * 0x0002040810204081 >> 56
}
