package decimal

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// ParseJavaFloat reads what Java's Double.parseDouble does.
func ParseJavaFloat(s string, bits int) (float64, bool) {
	switch s {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), true
	case "Infinity", "+Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	if n := len(s) - 1; n > 0 && (s[n]|0x20 == 'd' || s[n]|0x20 == 'f') {
		s = s[:n]
	}
	if s == "" || s[len(s)-1] > '9' || strings.IndexByte(s, '_') >= 0 {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, bits)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}
