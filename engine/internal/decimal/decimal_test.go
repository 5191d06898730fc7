package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

const trials = 10000

// randomValue favours the digits 0, 4, 5 and 9, which make ties and carries.
func randomValue(r *rand.Rand) (Value, int) {
	digits := make([]byte, 1+r.IntN(maxDigits))
	for i := range digits {
		digits[i] = "01234567890045999"[r.IntN(17)]
	}
	n, _ := new(big.Int).SetString(string(digits), 10)
	if r.IntN(2) == 0 {
		n.Neg(n)
	}
	v, _ := FromBig(n)
	return v, r.IntN(1 + []int{4, maxDigits}[r.IntN(2)])
}

func exact(v Value, scale int) *big.Rat { return new(big.Rat).SetFrac(v.Big(), bigPowerOfTen(scale)) }

// rounded returns the unscaled value of x at a scale. FloatString rounds half up.
func rounded(x *big.Rat, scale int) *big.Int {
	n, _ := new(big.Int).SetString(strings.Replace(x.FloatString(scale), ".", "", 1), 10)
	return n
}

func truncated(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), x.Denom())) }

func significant38(x *big.Rat) *big.Rat {
	const deep = 120
	digits := len(strings.TrimPrefix(rounded(x, deep).String(), "-"))
	unit := new(big.Rat).SetFrac(bigPowerOfTen(max(digits-maxDigits, 0)), bigPowerOfTen(deep))
	units := new(big.Rat).SetInt(rounded(new(big.Rat).Quo(x, unit), 0))
	return units.Mul(units, unit)
}

func TestArithmeticAgreesWithBigNumbers(t *testing.T) {
	operations := []struct {
		name    string
		compute func(Value, int, Value, int, int) (Value, bool)
		want    func(x, y *big.Rat) *big.Rat
	}{
		{"Sum", Sum, new(big.Rat).Add},
		{"Mul", Mul, new(big.Rat).Mul},
		{"Div", Div, func(x, y *big.Rat) *big.Rat { return significant38(new(big.Rat).Quo(x, y)) }},
		{"Mod", Mod, func(x, y *big.Rat) *big.Rat {
			return new(big.Rat).Sub(x, new(big.Rat).Mul(y, truncated(new(big.Rat).Quo(x, y))))
		}},
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range trials {
		a, aScale := randomValue(r)
		b, bScale := randomValue(r)
		x, y, scale := exact(a, aScale), exact(b, bScale), r.IntN(maxDigits+1)
		if got := CompareScaled(a, aScale, b, bScale); got != x.Cmp(y) || a.Less(b) != (a.Big().Cmp(b.Big()) < 0) {
			t.Fatalf("%v and %v are misordered", x, y)
		}
		for _, op := range operations {
			if b.Sign() == 0 {
				continue
			}
			want := rounded(op.want(x, y), scale)
			got, ok := op.compute(a, aScale, b, bScale, scale)
			if ok != (want.BitLen() < 128) || ok && got.Big().Cmp(want) != 0 {
				t.Fatalf("%s(%v, %v) at scale %d = %v, %v; want %v", op.name, x, y, scale, got.Big(), ok, want)
			}
		}
	}
}

func TestProductAndSub(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range trials {
		a, b := int64(r.Uint64())>>r.IntN(64), int64(r.Uint64())>>r.IntN(64)
		want := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
		if got := Product(a, b); got.Big().Cmp(want) != 0 {
			t.Fatalf("Product(%d, %d) = %v", a, b, got.Big())
		}
		if got, ok := Sub(Product(a, b), FromInt64(a)); !ok || got.Big().Cmp(want.Sub(want, big.NewInt(a))) != 0 {
			t.Fatalf("%d * %d - %[1]d = %[3]v", a, b, got.Big())
		}
	}
}

func TestTextAgreesWithBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range trials {
		v, scale := randomValue(r)
		x, written := exact(v, scale), string(v.Append(nil, scale))
		if want := x.FloatString(scale); written != want {
			t.Fatalf("Append = %s, want %s", written, want)
		}
		if want, _ := x.Float64(); v.Float64(scale) != want {
			t.Fatalf("Float64 of %s = %v", written, v.Float64(scale))
		}
		written += "e" + strconv.Itoa(r.IntN(41)-20)
		x.SetString(written)
		precision := 1 + r.IntN(maxDigits)
		to := r.IntN(precision + 1)
		want := rounded(x, to)
		got, ok := Parse(written, precision, to)
		if ok != (want.CmpAbs(bigPowerOfTen(precision)) < 0) || ok && got.Big().Cmp(want) != 0 {
			t.Fatalf("Parse(%s, %d, %d) = %v, %v; want %v", written, precision, to, got.Big(), ok, want)
		}
	}
}

func TestRoundings(t *testing.T) {
	for mode, want := range map[Rounding][4]int64{HalfUp: {3, -3, 2, -2}, Down: {2, -2, 2, -2}, Floor: {2, -3, 2, -2}, Ceiling: {3, -2, 3, -2}} {
		for k, n := range []int64{250, -250, 201, -200} {
			if got, _ := Round(FromInt64(n), 2, 0, mode); got != FromInt64(want[k]) {
				t.Errorf("rounding %d of %d = %v, want %d", mode, n, got.Big(), want[k])
			}
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for _, s := range []string{"", "-", ".", "e5", "1e", "1.2.3", " 1", "1_0", "NaN", "--1"} {
		if _, ok := Parse(s, 10, 2); ok || IsNumber(s) {
			t.Errorf("%q is read as a number", s)
		}
	}
	if _, ok := Div(FromInt64(1), 0, Value{}, 0, 0); ok {
		t.Error("division by zero has a result")
	}
	if _, ok := Add(Value{math.MaxInt64, math.MaxUint64}, FromInt64(1)); ok {
		t.Error("an overflow goes unnoticed")
	}
}
