package text

import (
	"math"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

func TestAppend(t *testing.T) {
	pair := types.Row(types.Field{Name: "a", Type: types.Boolean}, types.Field{Name: "b", Type: types.Array(types.Bytes)})
	for _, c := range []struct {
		t     types.Type
		value any
		want  string
	}{
		{types.Int, nil, "NULL"},
		{types.Decimal(5, 3), decimal.FromInt64(-50), "-0.050"},
		{types.Double, 9999999.0, "9999999.0"},
		{types.Double, 1e7, "1.0E7"},
		{types.Double, 0.001, "0.001"},
		{types.Double, -0.00012, "-1.2E-4"},
		{types.Double, 5e-324, "4.9E-324"},
		{types.Double, math.Copysign(0, -1), "-0.0"},
		{types.Double, math.Inf(-1), "-Infinity"},
		{types.Float, float64(float32(0.1)), "0.1"},
		{types.Date, int64(-1), "1969-12-31"},
		{types.Time(0), int64(3723456), "01:02:03"},
		{types.Timestamp(4), int64(-100), "1969-12-31 23:59:59.9999"},
		{types.TimestampLTZ(0), int64(0), "1970-01-01 01:00:00"},
		{types.IntervalMonths, int64(-14), "-1-02"},
		{types.IntervalMillis, int64(93784500), "+1 02:03:04.500"},
		{types.Map(types.String, types.Int), []any{"a", int64(1), "b", nil}, "{a=1, b=NULL}"},
		{pair, []any{true, []any{"\x00\xff", nil}}, "(TRUE, [x'00ff', NULL])"},
	} {
		if got := string(Append(nil, batch.Of(c.t, c.value), 0, time.FixedZone("", 3600))); got != c.want {
			t.Errorf("%s %v is written as %s, want %s", c.t, c.value, got, c.want)
		}
	}
}
