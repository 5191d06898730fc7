package bitmap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// TestKernels holds the machine's kernels and the portable ones to a plain loop.
func TestKernels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		alphabet := []byte(",\n\x00\"a-\x01\xac\xff")[:1+random.IntN(9)]
		text := make([]byte, random.IntN(5*Width))
		sought := [4]byte{',', '\n', 0, '"'}
		want, wantASCII := make([]Masks, (len(text)+Width-1)/Width), true
		var wantOffsets []uint32
		wantSeconds := 0
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
			wantASCII = wantASCII && text[i] < 0x80
			k := slices.Index(sought[:], text[i])
			if k >= 0 {
				want[i/Width][k] |= 1 << (i % Width)
			}
			if k == 0 || k == 1 {
				wantOffsets, wantSeconds = append(wantOffsets, uint32(5+i)), wantSeconds+k
			}
		}

		if got, ascii := Find(text, sought, nil); !slices.Equal(got, want) || ascii != wantASCII {
			t.Fatalf("Find(%q) = %x, %v; want %x, %v", text, got, ascii, want, wantASCII)
		}
		portable := make([]Masks, len(text)/Width)
		if ascii := findPortable(text, sought, portable); !slices.Equal(portable, want[:len(portable)]) || len(text)%Width == 0 && ascii != wantASCII {
			t.Fatalf("findPortable(%q) = %x, %v; want %x, %v", text, portable, ascii, want, wantASCII)
		}
		if got, seconds := AppendOffsets([]uint32{9}, want, 5); !slices.Equal(got[1:], wantOffsets) || seconds != wantSeconds {
			t.Fatalf("AppendOffsets(%q) = %v, %d; want %v, %d", text, got, seconds, wantOffsets, wantSeconds)
		}
		out := make([]uint32, len(text))
		if n, seconds := listPortable(want, 5, out); !slices.Equal(out[:n], wantOffsets) || seconds != wantSeconds {
			t.Fatalf("listPortable(%q) = %v, %d; want %v, %d", text, out[:n], seconds, wantOffsets, wantSeconds)
		}
	}
}
