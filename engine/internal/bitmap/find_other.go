//go:build !amd64

package bitmap

func find(text []byte, sought [4]byte, masks []Masks) (ascii bool) {
	return findPortable(text, sought, masks)
}

func list(masks []Masks, base uint32, out []uint32) (n, seconds int) {
	return listPortable(masks, base, out)
}
