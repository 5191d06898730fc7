package printf

import (
	"errors"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

func TestAppend(t *testing.T) {
	number := func(n int64) *batch.Vector { return batch.Of(types.Int, n) }
	double := func(f float64) *batch.Vector { return batch.Of(types.Double, f) }
	const mismatch = "a mismatch"
	for _, c := range []struct {
		format string
		value  *batch.Vector
		want   string
	}{
		{"%,d%%", number(1234567), "1,234,567%"},
		{"%(d %<x %1$05d", number(-1), "(1) ffffffff -0001"},
		{"%.1f", double(0.25), "0.3"},
		{"%.2f", double(1.005), "1.01"},
		{"%.3e", double(99995), "1.000e+05"},
		{"%g", double(1), "1.00000"},
		{"%-5.2S|", batch.Of(types.String, "éab"), "ÉA   |"},
		{"%d", batch.Of(types.Int, nil), "null"},
		{"%d", double(1), mismatch},
		{"%d %d", number(1), mismatch},
	} {
		format, err := Compile(c.format)
		if err != nil {
			t.Fatalf("%s: %v", c.format, err)
		}
		got, ok := format.Append(nil, []Value{{Type: &c.value.Type, Vector: c.value}}, nil)
		if !ok {
			got = []byte(mismatch)
		}
		if string(got) != c.want {
			t.Errorf("%s gives %s, want %s", c.format, got, c.want)
		}
	}
}

func TestMistakesAreToldFromGaps(t *testing.T) {
	for source, isGap := range map[string]bool{"%": false, "%y": false, "%.2d": false, "%-s": false, "%<s": false, "%tY": true} {
		if _, err := Compile(source); err == nil || errors.Is(err, errors.ErrUnsupported) != isGap {
			t.Errorf("%s gives the error %v", source, err)
		}
	}
}
