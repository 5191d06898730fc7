package fn

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"

	"github.com/runnel/runnel/engine/internal/types"
)

func randomFunctions() []*Scalar {
	return []*Scalar{
		function("RAND([seed])", "Gives a random number from 0 up to 1. A seed gives the sequence that Flink gives.",
			Example{SQL: "RAND()"}, takes(optional(anInt)).gives(types.Double).volatile().with(bindRandom(0, randomFloat))),
		function("RAND_INTEGER([seed,] bound)", "Gives a random integer from 0 up to, but excluding, a bound.",
			Example{SQL: "RAND_INTEGER(6)"}, takes(anInt, optional(anInt)).gives(types.Int).volatile().failing().with(bindRandom(1, randomInt))),
		function("UUID()", "Gives a random UUID of version 4.", Example{SQL: "UUID()"}, takes().gives(types.Char(36)).volatile().by(uuid)),
	}
}

// javaRandom is the state of the generator that java.util.Random specifies.
type javaRandom int64

const (
	randomMultiplier = 0x5DEECE66D
	randomBits       = 48
)

func newJavaRandom(seed int64) javaRandom { return javaRandom(seed ^ randomMultiplier) }

func (g *javaRandom) next(count int) int64 {
	*g = (*g*randomMultiplier + 11) & (1<<randomBits - 1)
	return int64(*g) >> (randomBits - count)
}

// bindRandom binds a function that has some arguments, and perhaps a seed before them.
func bindRandom(others int, draw func(*row, *javaRandom)) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		seed, seedVaries := rand.Int64, false
		if args := c.values(); len(args) > others {
			fixed, isConstant := args[0].constantInt()
			seed, seedVaries = func() int64 { return fixed }, !isConstant
		}
		b.NewKernel = eachRowWith(func() func(*row) {
			g := newJavaRandom(seed())
			return func(r *row) {
				if seedVaries {
					g = newJavaRandom(r.int(0))
				}
				draw(r, &g)
			}
		})
		return nil
	}
}

func randomFloat(r *row, g *javaRandom) { r.setFloat(float64(g.next(26)<<27+g.next(27)) / (1 << 53)) }

func randomInt(r *row, g *javaRandom) {
	bound := r.int(len(r.Args) - 1)
	if bound < 1 || bound > math.MaxInt32 {
		r.err = failure("RAND_INTEGER cannot have a bound of %d", bound).Hintf("give it a positive INT")
		return
	}
	n := g.next(31)
	if bound&(bound-1) == 0 {
		r.setInt(n * bound >> 31)
		return
	}
	for n-n%bound+bound-1 > math.MaxInt32 { // the last, partial run would favour small results
		n = g.next(31)
	}
	r.setInt(n % bound)
}

func uuid(r *row) {
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:8], rand.Uint64())
	binary.BigEndian.PutUint64(raw[8:], rand.Uint64())
	raw[6], raw[8] = raw[6]&0x0f|0x40, raw[8]&0x3f|0x80
	buf := hex.AppendEncode(r.buf, raw[:4])
	for _, part := range [...][]byte{raw[4:6], raw[6:8], raw[8:10], raw[10:]} {
		buf = hex.AppendEncode(append(buf, '-'), part)
	}
	r.build(buf)
}
