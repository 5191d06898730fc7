package bitmap

import "golang.org/x/sys/cpu"

func find(text []byte, sought [4]byte, masks []Masks) (ascii bool) {
	if len(masks) == 0 || !cpu.X86.HasAVX2 {
		return findPortable(text, sought, masks)
	}
	return findAVX2(&text[0], &sought, &masks[0], len(masks)) == 0
}

func list(masks []Masks, base uint32, out []uint32) (n, seconds int) {
	if len(masks) == 0 || !cpu.X86.HasBMI1 || !cpu.X86.HasPOPCNT {
		return listPortable(masks, base, out)
	}
	return listBMI(&masks[0], len(masks), &out[0], base)
}

// findAVX2 returns a set bit if any byte is beyond ASCII.
//
//go:noescape
func findAVX2(text *byte, sought *[4]byte, masks *Masks, n int) (high uint32)

//go:noescape
func listBMI(masks *Masks, count int, out *uint32, base uint32) (n, seconds int)
