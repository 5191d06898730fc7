package fn

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
)

func TestASieveLosesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func(n int) string {
		letters := make([]byte, n)
		for i := range letters {
			letters[i] = "abcd\x00\xff"[random.IntN(6)]
		}
		return string(letters)
	}
	var looked, passed int
	for range 300 {
		literal, values := text(1+random.IntN([]int{3, 8, 100}[random.IntN(3)])), make([]string, random.IntN(1500))
		for i := range values {
			if values[i] = text(random.IntN([]int{1, 9, 9, 9, 70, 300}[random.IntN(6)])); random.IntN(20) == 0 {
				at := random.IntN(len(values[i]) + 1)
				values[i] = values[i][:at] + literal + values[i][at:]
			}
		}
		rows := slices.DeleteFunc(slices.Clone(batch.All(len(values))), func(int32) bool { return random.IntN(4) == 0 })
		got := newSieve(literal).sift(values, rows)
		looked, passed = looked+len(rows), passed+len(got)
		lacks := func(i int32) bool { return !strings.Contains(values[i], literal) }
		if got, want := slices.DeleteFunc(got, lacks), slices.DeleteFunc(rows, lacks); !slices.Equal(got, want) {
			t.Fatalf("%q is in the rows %v, but those that passed have it in %v", literal, want, got)
		}
	}
	if 2*passed > looked {
		t.Errorf("%d of %d rows passed", passed, looked)
	}
}
