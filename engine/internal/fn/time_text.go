package fn

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const standardPattern = "yyyy-MM-dd HH:mm:ss"

func timeTextFunctions() []*Scalar {
	return []*Scalar{
		function("DATE_FORMAT(timestamp, pattern)", "Writes a timestamp, or its text, by a Java pattern such as 'yyyy-MM-dd HH:mm'.",
			Example{"DATE_FORMAT(TIMESTAMP '2024-02-29 13:45:30', 'EEE d MMM, HH:mm')", "Thu 29 Feb, 13:45"},
			takes(oneOf(aDated, aText), aText).gives(types.String).with(bindDateFormat)),
		function("FROM_UNIXTIME(seconds [, pattern])", "Writes seconds since 1970 as a time in the session's zone.",
			Example{"FROM_UNIXTIME(1720000000, 'yyyy-MM')", "2024-07"},
			takes(anInt, optional(aText)).gives(types.String).with(bindFromUnixTime)),
		function("UNIX_TIMESTAMP([text [, pattern]])",
			"Gives the seconds since 1970 of now, or of a time in the session's zone. Text that does not match gives the smallest BIGINT.",
			Example{"UNIX_TIMESTAMP('1970-01-02 +0000', 'yyyy-MM-dd Z')", "86400"},
			takes(optional(aText), optional(aText)).gives(types.BigInt).with(bindUnixTimestamp)),
		function("TO_DATE(text [, pattern])", "Reads a date, or gives NULL.", Example{"TO_DATE('20240229', 'yyyyMMdd')", "2024-02-29"},
			takes(aText, optional(aText)).givesOrNull(types.Date).with(bindToDate)),
		function("TO_TIMESTAMP(text [, pattern])", "Reads a timestamp by a pattern or else in the standard form, or gives NULL.",
			Example{"TO_TIMESTAMP('01/03/2024 08:09', 'dd/MM/yyyy HH:mm')", "2024-03-01 08:09:00.000"},
			takes(aText, optional(aText)).givesOrNull(types.Timestamp(3)).with(bindToTimestamp)),
		function("TO_TIMESTAMP_LTZ(number [, 0 | 3]) or TO_TIMESTAMP_LTZ(text [, pattern [, zone]])",
			"Gives the instant that lies some seconds (0) or milliseconds (3, the default) after 1970, or that a text names in a zone (UTC by default).",
			Example{"TO_TIMESTAMP_LTZ(60, 0) = TO_TIMESTAMP_LTZ('1970-01-01 00:01:00')", "TRUE"}, bindToInstant),
		function("CONVERT_TZ(text, from, to)", "Converts the text of a timestamp from one time zone to another, or gives NULL.",
			Example{"CONVERT_TZ('2024-07-15 03:00:00', 'UTC', 'Europe/Paris')", "2024-07-15 05:00:00"},
			takes(aText, aText, aText).givesOrNull(types.String).with(bindConvertZone)),
	}
}

var aDated = param{what: "a date, timestamp", accepts: isDated, as: types.Timestamp(3)}

func patternIn(dialect datetime.Dialect) func(string) (*datetime.Pattern, error) {
	return func(source string) (*datetime.Pattern, error) {
		p, err := datetime.Compile(source, dialect)
		if err != nil {
			return nil, failure("in the pattern %s, %w", quote(source), err).
				Hintf("write it like 'yyyy-MM-dd HH:mm:ss.SSS', with other letters between doubled quotes")
		}
		return p, nil
	}
}

func bindDateFormat(c *Call, b *Binding) error {
	if b.Params[0].IsText() {
		b.Result = types.String
		standard, _ := datetime.Compile(standardPattern, datetime.Legacy)
		return bindPrepared(c, b, 1, "", patternIn(datetime.Legacy), func(r *row, p *datetime.Pattern) {
			if when, ok := standard.Instant(r.text(0), time.UTC); ok {
				r.build(p.Append(r.buf, when))
			} else {
				r.setNull()
			}
		})
	}
	line := timeline{t: b.Params[0]}
	zone, compile := cmp.Or(c.Zone, time.UTC), patternIn(datetime.Modern)
	if line.t.Kind != types.KindTimestampLTZ {
		zone, compile = time.UTC, zonelessPattern
	}
	return bindPrepared(c, b, 1, "", compile, func(r *row, p *datetime.Pattern) {
		r.build(p.Append(r.buf, line.wall(r.int(0)).In(zone)))
	})
}

func zonelessPattern(source string) (*datetime.Pattern, error) {
	p, err := patternIn(datetime.Modern)(source)
	if err == nil && p.HasZone() {
		return nil, failure("the pattern %s shows a time zone, which this value lacks", quote(source)).Hintf("CAST it to TIMESTAMP_LTZ")
	}
	return p, err
}

func bindFromUnixTime(c *Call, b *Binding) error {
	zone := cmp.Or(c.Zone, time.UTC)
	return bindPrepared(c, b, 1, standardPattern, patternIn(datetime.Legacy), func(r *row, p *datetime.Pattern) {
		r.build(p.Append(r.buf, time.UnixMilli(r.int(0)*datetime.MillisPerSecond).In(zone)))
	})
}

func bindUnixTimestamp(c *Call, b *Binding) error {
	if len(b.Params) == 0 {
		b.Volatile, b.NewKernel = true, eachRow(func(r *row) { r.setInt(r.Clock.Now().Unix()) })
		return nil
	}
	return bindPrepared(c, b, 1, standardPattern, patternIn(datetime.Legacy), func(r *row, p *datetime.Pattern) {
		if when, ok := p.Instant(r.text(0), c.Zone); ok {
			r.setInt(when.UnixMilli() / datetime.MillisPerSecond)
		} else {
			r.setInt(math.MinInt64)
		}
	})
}

func bindToDate(c *Call, b *Binding) error {
	if len(b.Params) == 1 {
		b.NewKernel = eachRow(func(r *row) { r.setIntOrNull(datetime.ParseDate(r.text(0))) })
		return nil
	}
	return bindPrepared(c, b, 1, "", patternIn(datetime.Legacy), func(r *row, p *datetime.Pattern) {
		when, ok := p.Instant(r.text(0), time.UTC)
		r.setIntOrNull(datetime.FloorDiv(when.Unix(), datetime.SecondsPerDay), ok)
	})
}

// readWall reads s by a pattern, or failing that in the standard form.
func readWall(p *datetime.Pattern, s string) (time.Time, bool) {
	if wall, ok := p.Wall(s); ok {
		return wall, true
	}
	wall, rest, ok := datetime.CutTimestamp(strings.TrimSpace(s))
	return wall, ok && rest == "" && !strings.Contains(s, "T") && strings.Count(s, ":") != 1
}

func bindToTimestamp(c *Call, b *Binding) error {
	if len(b.Params) == 1 {
		b.NewKernel = eachRow(func(r *row) {
			wall, ok := datetime.ParseTimestamp(r.text(0))
			r.setIntOrNull(wall.UnixMilli(), ok)
		})
		return nil
	}
	return bindPrepared(c, b, 1, "", patternIn(datetime.Modern), func(r *row, p *datetime.Pattern) {
		wall, ok := readWall(p, r.text(0))
		r.setIntOrNull(wall.UnixMilli(), ok)
	})
}

func bindToInstant(c *Call) (Binding, error) {
	if len(c.Args) > 0 && c.Args[0].Type.IsText() {
		return takes(aText, optional(aText), optional(aText)).givesOrNull(types.TimestampLTZ(3)).with(bindTextToInstant)(c)
	}
	return takes(aNumber, optional(anInt)).givesOrNull(types.TimestampLTZ(3)).with(bindEpochToInstant)(c)
}

func bindTextToInstant(c *Call, b *Binding) error {
	patternSeed, patternErr := prepare(c, b, 1, patternIn(datetime.Modern))
	zoneSeed, zoneErr := prepare(c, b, 2, loadZone)
	b.NewKernel = eachRowWith(func() func(*row) {
		patterns, zones := patternSeed, zoneSeed
		return func(r *row) {
			p, ok := patterns.get(r, r.textOr(1, standardPattern))
			if !ok {
				return
			}
			if zone, ok := zones.get(r, r.textOr(2, "UTC")); ok {
				wall, ok := readWall(p, r.text(0))
				r.setIntOrNull(datetime.InZone(wall, zone).UnixMilli(), ok)
			}
		}
	})
	return cmp.Or(patternErr, zoneErr)
}

func bindEpochToInstant(c *Call, b *Binding) error {
	const first, last = -62167219200000, 253402300799999 // the years 0 to 9999
	if args := c.values(); len(args) > 1 {
		digits, isConstant := args[1].constantInt()
		if b.MayFail = !isConstant; isConstant && digits != 0 && digits != 3 {
			return diag.At(args[1].Span, diag.Invalid, badEpochUnit(digits))
		}
	}
	t := b.Params[0]
	b.NewKernel = eachRow(func(r *row) {
		digits := r.intOr(1, 3)
		if digits != 0 && digits != 3 {
			r.err = badEpochUnit(digits)
			return
		}
		var millis int64
		switch perUnit := 1000 - 333*digits; t.Storage() {
		case types.StoreInt:
			millis = min(max(r.int(0), 2*first), 2*last) * perUnit
		case types.StoreFloat:
			millis = saturate(r.float(0)*float64(perUnit), math.MaxInt64)
		default:
			whole, _ := decimal.Rescale(r.dec(0), t.Scale, 0)
			millis = saturate(whole.Float64(0)*float64(perUnit), math.MaxInt64)
		}
		r.setIntOrNull(millis, first <= millis && millis <= last)
	})
	return nil
}

func badEpochUnit(digits int64) error {
	return failure("TO_TIMESTAMP_LTZ has no precision %d", digits).Hintf("use 0 for seconds or 3 for milliseconds")
}

func loadZone(name string) (*time.Location, error) {
	zone, ok := datetime.LoadZone(name)
	if !ok {
		return nil, failure("there is no time zone %s", quote(name)).Hintf("write it like 'Europe/Paris', 'UTC' or 'GMT-08:00'")
	}
	return zone, nil
}

func bindConvertZone(c *Call, b *Binding) error {
	standard, _ := datetime.Compile(standardPattern, datetime.Legacy)
	fromSeed, fromErr := prepare(c, b, 1, loadZone)
	toSeed, toErr := prepare(c, b, 2, loadZone)
	b.NewKernel = eachRowWith(func() func(*row) {
		fromZones, toZones := fromSeed, toSeed
		return func(r *row) {
			from, ok := fromZones.get(r, r.text(1))
			if !ok {
				return
			}
			to, ok := toZones.get(r, r.text(2))
			if when, matches := standard.Instant(r.text(0), from); ok && matches {
				r.build(standard.Append(r.buf, when.In(to)))
			} else {
				r.setNull()
			}
		}
	})
	return cmp.Or(fromErr, toErr)
}
