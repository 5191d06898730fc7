package packed

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
)

func TestWhatWasWrittenComesBackUnlessItIsCut(t *testing.T) {
	data := binary.AppendVarint(binary.AppendUvarint([]byte{7}, math.MaxUint64), math.MinInt64)
	data = append(binary.LittleEndian.AppendUint64(data, math.Float64bits(-0.1)), "\x02ab"...)
	for length := range len(data) + 1 {
		r := Reader[string]{Data: string(data[:length])}
		b, u, i, f, text := r.Byte(), r.Uint(), r.Int(), r.Float(), r.Text()
		whole := b == 7 && u == math.MaxUint64 && i == math.MinInt64 && f == -0.1 && text == "ab"
		if whole != (length == len(data)) || r.Damaged == whole || r.Data != "" {
			t.Errorf("%d bytes give %v %v %v %v %q, and leave %+v", length, b, u, i, f, text, r)
		}
	}
	r := Reader[[]byte]{Data: []byte(strings.Repeat("\xff", 9) + "\x02")}
	if n := r.Uint(); n != 0 || !r.Damaged {
		t.Errorf("a number of 65 bits gives %d", n)
	}
}
