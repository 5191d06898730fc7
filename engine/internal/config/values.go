package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

func parseInt(value string, least, most int, into *int) bool {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	*into = n
	return err == nil && least <= n && n <= most
}

func parseBool(value string, into *bool) bool {
	*into = strings.EqualFold(value, "true")
	return *into || strings.EqualFold(value, "false")
}

// parsePairs reads a map as Flink writes it.
func parsePairs(value string) (map[string]string, bool) {
	pairs := map[string]string{}
	for pair := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
		name, text, ok := strings.Cut(pair, ":")
		if pairs[strings.TrimSpace(name)] = strings.TrimSpace(text); !ok {
			return nil, false
		}
	}
	return pairs, true
}

// ParseDuration reads a duration as Flink writes it: a whole number and a
// unit, which is milliseconds if it is left out.
func ParseDuration(value string) (time.Duration, bool) {
	value = strings.TrimSpace(value)
	label := strings.TrimLeft(value, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(value, label), 10, 64)
	var unit time.Duration
	switch strings.ToLower(strings.TrimSpace(label)) {
	case "ns", "nano", "nanos", "nanosecond", "nanoseconds":
		unit = time.Nanosecond
	case "µs", "micro", "micros", "microsecond", "microseconds":
		unit = time.Microsecond
	case "", "ms", "milli", "millis", "millisecond", "milliseconds":
		unit = time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		unit = time.Second
	case "m", "min", "minute", "minutes":
		unit = time.Minute
	case "h", "hour", "hours":
		unit = time.Hour
	case "d", "day", "days":
		unit = 24 * time.Hour
	default:
		return 0, false
	}
	return time.Duration(n) * unit, err == nil && n <= math.MaxInt64/int64(unit)
}

func parseNames(value string, known []string, into *[]string) bool {
	*into = strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	return !slices.ContainsFunc(*into, func(name string) bool { return !slices.Contains(known, name) })
}

var byteUnits = []string{"b", "kb", "mb", "gb", "tb"}

// parseBytes reads a size as Flink writes it: a whole number and a unit, in
// steps of 1,024.
func parseBytes(value string) (int64, bool) {
	value = strings.ToLower(strings.TrimSpace(value))
	label := strings.TrimLeft(value, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(value, label), 10, 64)
	label = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(label), "ytes"), "b") + "b"
	power := slices.Index(byteUnits, label)
	if err != nil || power < 0 || n > math.MaxInt64>>(10*power) {
		return 0, false
	}
	return n << (10 * power), true
}

// FormatBytes writes a size exactly, for parseBytes and for people.
func FormatBytes(n int64) string {
	power := 0
	for ; n != 0 && n%1024 == 0 && power < len(byteUnits)-1; n /= 1024 {
		power++
	}
	return fmt.Sprint(n, " ", byteUnits[power])
}
