//go:build !amd64

package bitmap

func find(text []byte, sought [4]byte, masks []Masks) { findPortable(text, sought, masks) }
