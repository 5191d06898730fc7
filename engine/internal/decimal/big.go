package decimal

import (
	"encoding/binary"
	"math/big"
)

// Big returns v as a new big.Int.
func (v Value) Big() *big.Int {
	n := big.NewInt(v.Hi)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(v.Lo))
}

// FromBig returns n, or false if it takes more than 128 bits.
func FromBig(n *big.Int) (Value, bool) {
	if n.BitLen() > 127 {
		return Value{}, false
	}
	var raw [16]byte
	n.FillBytes(raw[:])
	return magnitude{binary.BigEndian.Uint64(raw[:8]), binary.BigEndian.Uint64(raw[8:])}.signed(n.Sign() < 0)
}

func bigPowerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// rescaleBig moves n to another scale in place, rounding half up.
func rescaleBig(n *big.Int, from, to int) *big.Int {
	if from <= to {
		return n.Mul(n, bigPowerOfTen(to-from))
	}
	unit := bigPowerOfTen(from - to)
	half := new(big.Int).Rsh(unit, 1)
	if n.Sign() < 0 {
		half.Neg(half)
	}
	return n.Quo(n.Add(n, half), unit)
}

// divideBig returns a * 10^shift / b. Like Flink, it rounds the quotient to 38
// significant digits before it rounds it to a whole number.
func divideBig(a, b *big.Int, shift int) (Value, bool) {
	const guard = 2*maxDigits + 2 // leaves any quotient but zero more than 38 digits
	quotient := rescaleBig(a, 0, guard)
	quotient.Quo(quotient, b)
	spare := max(len(new(big.Int).Abs(quotient).String())-maxDigits, 0)
	return FromBig(rescaleBig(rescaleBig(quotient, spare, 0), guard-spare, shift))
}
