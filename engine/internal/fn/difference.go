package fn

import (
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// DatetimeMinus is the parser's name for (a - b) DAY. Its third value is a NULL
// of the interval type that is wanted.
const DatetimeMinus = "DATETIME MINUS"

func differenceOperator() *Scalar {
	anInterval := param{what: "an interval", accepts: types.Type.IsInterval, as: types.IntervalMillis}
	return operator(DatetimeMinus, "(later - earlier) unit", "Gives the time between two dates or timestamps as an interval.",
		Example{"(DATE '2024-03-03' - DATE '2024-01-01') MONTH", "+0-02"},
		takes(aMoment, aMoment, anInterval).seeingNulls().with(bindDifference))
}

func bindDifference(c *Call, b *Binding) error {
	x, y := b.Params[0], b.Params[1]
	if x.Kind != y.Kind && (!isDated(x) || !isDated(y) || x.Kind == types.KindTimestampLTZ || y.Kind == types.KindTimestampLTZ) {
		return diag.Errorf(c.Span, diag.Type, "cannot subtract %s from %s", y, x).Hintf("CAST them to one type")
	}
	b.Result = b.Params[2].WithNullable(!x.NotNull || !y.NotNull)
	later, earlier, inMonths := timeline{t: x}, timeline{t: y}, b.Result.Kind == types.KindIntervalMonths
	b.NewKernel = eachRow(func(r *row) {
		if r.isNull(0) || r.isNull(1) {
			r.setNull()
			return
		}
		end, start := later.wall(r.int(0)).UnixMilli(), earlier.wall(r.int(1)).UnixMilli()
		if r.setInt(end - start); inMonths {
			r.setInt(monthsBetween(start, end))
		}
	})
	return nil
}
