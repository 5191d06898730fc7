package bitmap

import "golang.org/x/sys/cpu"

func find(text []byte, sought [4]byte, masks []Masks) {
	if len(masks) == 0 || !cpu.X86.HasAVX2 {
		findPortable(text, sought, masks)
		return
	}
	findAVX2(&text[0], &sought, &masks[0], len(masks))
}

//go:noescape
func findAVX2(text *byte, sought *[4]byte, masks *Masks, n int)
