package fn

import (
	"math"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// bindTimeArithmetic binds an operator of which some operand is not a number.
func bindTimeArithmetic(op byte, c *Call, b *Binding) error {
	x, y := b.Params[0], b.Params[1]
	adds, sign := op == '+' || op == '-', int64(1)
	if op == '-' {
		sign = -1
	}
	switch {
	case adds && x.IsInterval() && y.Kind == x.Kind:
		b.Result, b.NewKernel = x, integerArithmetic(op, 0)
	case adds && canShift(x, y):
		bindShift(b, 0, 1, intervalUnit(y, sign))
	case op == '+' && canShift(y, x):
		bindShift(b, 1, 0, intervalUnit(x, sign))
	case (op == '*' || op == '/') && x.IsInterval() && y.IsNumeric():
		bindScaledInterval(op, b, 0, 1)
	case op == '*' && x.IsNumeric() && y.IsInterval():
		bindScaledInterval(op, b, 1, 0)
	default:
		return inapplicable(c, x, y)
	}
	return nil
}

func inapplicable(c *Call, x, y types.Type) error {
	err := diag.Errorf(c.Span, diag.Type, "cannot apply %s to %s and %s", c.Name, x, y)
	switch {
	case c.Name == "+" && x.IsText() && y.IsText():
		return err.Hintf("join texts with ||")
	case x.IsText() || y.IsText():
		return err.Hintf("CAST the text to the type that it holds")
	case c.Name == "-" && isMoment(x) && isMoment(y):
		return err.Hintf("use TIMESTAMPDIFF(unit, earlier, later)")
	case (c.Name == "+" || c.Name == "-") && isMoment(x) && y.IsNumeric():
		return err.Hintf("give the number a unit, as in x %s INTERVAL '1' DAY", c.Name)
	}
	return err.Hintf("%s needs numbers", c.Name)
}

func canShift(moment, interval types.Type) bool {
	return isDated(moment) && interval.IsInterval() || moment.Kind == types.KindTime && interval.Kind == types.KindIntervalMillis
}

func intervalUnit(t types.Type, sign int64) unit {
	if t.Kind == types.KindIntervalMonths {
		return unit{months: sign}
	}
	return unit{nanos: sign * nanosPerMilli}
}

// bindShift moves the argument at moment by as many steps as that at count says.
// Like Flink, it moves a TIMESTAMP_LTZ along the calendar of UTC.
func bindShift(b *Binding, moment, count int, step unit) {
	t := b.Params[moment]
	b.Result = t
	switch {
	case t.Kind == types.KindDate && step.months != 0:
		b.NewKernel = eachRow(func(r *row) { r.setInt(datetime.AddMonths(r.int(moment), r.int(count)*step.months)) })
	case t.Kind == types.KindDate:
		b.NewKernel = eachRow(func(r *row) { r.setInt(r.int(moment) + r.int(count)*step.count()/datetime.MillisPerDay) })
	case t.Kind == types.KindTime:
		b.NewKernel = eachRow(func(r *row) {
			r.setInt(datetime.FloorMod(r.int(moment)+r.int(count)%nanosPerDay*step.count(), datetime.MillisPerDay))
		})
	case t.TicksPerSecond() == 1e3 && step.months == 0 && step.nanos%nanosPerMilli == 0:
		b.NewKernel = shiftMillis(moment, count, step.count())
	default:
		// Digits that the type does not show are kept, as they are on the path above.
		line := timeline{t: types.Timestamp(max(t.Precision+2, 3) / 3 * 3)}
		b.MayFail = line.isShort() || step.months != 0 || step.nanos > 1e9
		b.NewKernel = eachRow(func(r *row) { line.set(r, shift(line.wall(r.int(moment)), r.int(count), step)) })
	}
}

// shiftMillis is the common case, on which watermarks and interval joins rest.
func shiftMillis(moment, count int, step int64) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, n, z := in.Args[moment].Ints, in.Args[count].Ints, out.Ints
		for _, i := range in.Rows {
			z[i] = x[i] + n[i]*step
		}
	})
}

func shift(wall time.Time, count int64, step unit) time.Time {
	seconds, nanos := wall.Unix(), int64(wall.Nanosecond())
	switch {
	case step.months != 0:
		days := datetime.FloorDiv(seconds, datetime.SecondsPerDay)
		seconds += (datetime.AddMonths(days, count*step.months) - days) * datetime.SecondsPerDay
	case step.nanos%1e9 == 0:
		seconds += count * (step.nanos / 1e9)
	default:
		perSecond := 1e9 / step.nanos
		seconds, nanos = seconds+count/perSecond, nanos+count%perSecond*step.nanos
	}
	return time.Unix(seconds, nanos).UTC()
}

func bindScaledInterval(op byte, b *Binding, interval, factor int) {
	b.Result = b.Params[interval]
	if op == '*' && b.Params[factor].IsInteger() {
		b.NewKernel = integerArithmetic(op, 0)
		return
	}
	b.Params[factor], b.MayFail = types.Double, op == '/'
	b.NewKernel = eachRow(func(r *row) {
		switch size, by := float64(r.int(interval)), r.float(factor); {
		case op == '*':
			r.setInt(saturate(math.Round(size*by), math.MaxInt64))
		case by == 0:
			r.err = divisionByZero([]byte("an interval"))
		default:
			r.setInt(saturate(size/by, math.MaxInt64))
		}
	})
}

func shiftFunctions() []*Scalar {
	return []*Scalar{
		function("TIMESTAMPADD(unit, count, time)", "Moves a date, time or timestamp by a number of units, such as HOUR or MONTH.",
			Example{"TIMESTAMPADD(WEEK, 1, DATE '2024-02-25')", "2024-03-03"}, takes(anInt, aMoment).with(bindTimestampAdd)),
		function("TIMESTAMPDIFF(unit, from, to)", "Counts the whole units between two times. It is negative if from is the later.",
			Example{"TIMESTAMPDIFF(DAY, DATE '2024-02-01', DATE '2024-03-01')", "29"},
			takes(aMoment, aMoment).gives(types.Int).with(bindTimestampDiff)),
		operator("OVERLAPS", "(start, end) OVERLAPS (start, end)",
			"Tells whether two periods share a moment. Each includes its ends, and an end may be given as an interval.",
			Example{"(DATE '2024-01-01', INTERVAL '9' DAY) OVERLAPS (DATE '2024-01-10', DATE '2024-02-01')", "TRUE"},
			takes(aPeriod, aPeriod).givesOrNull(types.Boolean).with(bindOverlaps)),
	}
}

func bindTimestampAdd(c *Call, b *Binding) error {
	step, err := c.unitAt(0)
	if err != nil {
		return err
	}
	t := &b.Params[1]
	switch {
	case t.Kind == types.KindTime && step.isWholeDays():
		return diag.Errorf(c.Args[0].Span, diag.Type, "a TIME has no %s", c.symbol(0))
	case t.Kind == types.KindTime && step.count() == 0:
		return diag.Errorf(c.Args[0].Span, diag.Type, "a TIME has no unit below MILLISECOND")
	case t.Kind == types.KindDate && !step.isWholeDays():
		*t = types.Timestamp(6).WithNullable(!t.NotNull)
	}
	if t.IsTimestamp() {
		for fine := step.nanos; fine%1e9 != 0 && fine < int64(math.Pow10(9-t.Precision)); {
			t.Precision++
		}
	}
	bindShift(b, 1, 0, step)
	return nil
}

func bindTimestampDiff(c *Call, b *Binding) error {
	u, err := c.unitAt(0)
	if err != nil {
		return err
	}
	x, y := b.Params[0], b.Params[1]
	if x.Kind != y.Kind && (!isDated(x) || !isDated(y) || x.Kind == types.KindTimestampLTZ || y.Kind == types.KindTimestampLTZ) {
		return diag.Errorf(c.Span, diag.Type, "TIMESTAMPDIFF cannot mix %s and %s", x, y).Hintf("CAST them to one type")
	}
	from, to := timeline{t: x}, timeline{t: y}
	if u.count() == 0 {
		b.Result = types.BigInt.Required()
		b.NewKernel = eachRow(func(r *row) { r.setInt(int64(to.wall(r.int(1)).Sub(from.wall(r.int(0)))) / u.nanos) })
		return nil
	}
	b.NewKernel = eachRow(func(r *row) {
		start, end := from.wall(r.int(0)).UnixMilli(), to.wall(r.int(1)).UnixMilli()
		elapsed := end - start
		if u.months > 0 {
			elapsed = monthsBetween(start, end)
		}
		r.setInt(int64(int32(elapsed / u.count())))
	})
	return nil
}

// monthsBetween counts the months from one time in milliseconds to another. When
// end is the earlier, a part of a day counts as Flink counts it: as a month more.
func monthsBetween(start, end int64) int64 {
	const day = datetime.MillisPerDay
	first, last := datetime.FloorDiv(start, day), datetime.FloorDiv(end, day)
	early, late := min(first, last), max(first, last)
	months := (late - early) / 31
	for datetime.AddMonths(early, months+1) <= late {
		months++
	}
	if last < first {
		months = -months
	}
	if datetime.AddMonths(first, months) == last && datetime.FloorMod(end, day) < datetime.FloorMod(start, day) {
		months--
	}
	return months
}

var aPeriod = param{what: "a start and an end or interval, in parentheses", as: periodOf(types.Date, types.Date), accepts: func(t types.Type) bool {
	if t.Kind != types.KindRow || len(t.Fields) != 2 {
		return false
	}
	start, end := t.Fields[0].Type, t.Fields[1].Type
	return isMoment(start) && isMoment(end) || canShift(start, end)
}}

func periodOf(start, end types.Type) types.Type {
	return types.Row(types.Field{Name: "start", Type: start}, types.Field{Name: "end", Type: end})
}

func bindOverlaps(c *Call, b *Binding) error {
	var moments []Arg
	for k, period := range b.Params {
		for _, f := range period.Fields {
			if isMoment(f.Type) {
				moments = append(moments, Arg{Span: c.values()[k].Span, Type: f.Type})
			}
		}
	}
	common, err := c.unify(moments, Comparable)
	var steps [2]unit // zero for a period that has an end
	for k, period := range b.Params {
		end := common
		if t := period.Fields[1].Type; t.IsInterval() {
			end, steps[k] = t, intervalUnit(t, 1)
		}
		b.Params[k] = periodOf(common, end)
	}
	line := timeline{t: common}
	b.NewKernel = eachRow(func(r *row) {
		var starts, ends [2]time.Time
		for k, period := range r.Args {
			start, end := period.Children[0], period.Children[1]
			if start.IsNull(r.i) || end.IsNull(r.i) {
				r.setNull()
				return
			}
			starts[k], ends[k] = line.wall(start.Ints[r.i]), line.wall(end.Ints[r.i])
			if steps[k] != (unit{}) {
				ends[k] = shift(starts[k], end.Ints[r.i], steps[k])
			}
			if ends[k].Before(starts[k]) {
				starts[k], ends[k] = ends[k], starts[k]
			}
		}
		r.setBool(!ends[0].Before(starts[1]) && !ends[1].Before(starts[0]))
	})
	return err
}
