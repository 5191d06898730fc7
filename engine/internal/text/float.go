package text

import (
	"bytes"
	"math"
	"strconv"
)

// AppendFloat writes a float of 32 or 64 bits as Java does: always with a
// fraction, and with an exponent below 0.001 and from ten million up.
func AppendFloat(buf []byte, f float64, bits int) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(buf, "NaN"...)
	case math.IsInf(f, 1):
		return append(buf, "Infinity"...)
	case math.IsInf(f, -1):
		return append(buf, "-Infinity"...)
	case size != 0 && (size < 1e-3 || size >= 1e7):
		return appendScientific(buf, f, bits)
	}
	buf = strconv.AppendFloat(buf, f, 'f', -1, bits)
	if f == math.Trunc(f) {
		buf = append(buf, ".0"...)
	}
	return buf
}

func appendScientific(buf []byte, f float64, bits int) []byte {
	var scratch [32]byte
	written := strconv.AppendFloat(scratch[:0], f, 'E', -1, bits)
	if bytes.IndexByte(written, '.') < 0 {
		written = strconv.AppendFloat(scratch[:0], f, 'E', 1, bits)
	}
	sign := bytes.IndexByte(written, 'E') + 1
	buf = append(buf, written[:sign]...)
	if written[sign] == '-' {
		buf = append(buf, '-')
	}
	return append(buf, bytes.TrimLeft(written[sign+1:], "0")...)
}
