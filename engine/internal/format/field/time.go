package field

import (
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
)

const (
	nanosPerMilli  = int64(time.Millisecond)
	nanosPerSecond = int64(time.Second)
)

func (p *Parser) date(s string) (int64, bool) {
	if days, ok := plainDate(s); ok && p.Dates.pattern == "" {
		return days, true
	}
	switch {
	case p.Rules == FlinkCSV:
		return javaSQLDate(s)
	case p.strict():
		return 0, false
	}
	m, ok := readMoment(s, p.Dates)
	return m.days, ok && (p.Rules == Chosen || m.nanos == 0 && !m.zoned)
}

// javaSQLDate reads what java.sql.Date does: 2024-2-30 is the first of March.
func javaSQLDate(s string) (int64, bool) {
	r := dateReader{rest: s}
	year, month, day := r.number(4, 4), r.after("-").number(1, 2), r.after("-").number(1, 2)
	if r.failed || r.rest != "" || month < 1 || month > 12 || day < 1 || day > 31 {
		return 0, false
	}
	return datetime.Days(year, month, day), true
}

func (p *Parser) time(s string) (int64, bool) {
	if p.strict() {
		nanos, ok := javaClock(s, p.Rules == FlinkCSV)
		// Flink's formats drop the fraction, whatever the column's precision.
		return nanos / nanosPerSecond * 1000, ok && nanos < datetime.SecondsPerDay*nanosPerSecond
	}
	nanos, rest, ok := cutClock(s)
	spare := nanos % powersOfTen[9-min(p.Type.Precision, 3)]
	return (nanos - spare) / nanosPerMilli, ok && rest == "" && (spare == 0 || p.Rules == Chosen)
}

// javaClock reads a time of day as java.time does, up to 24:00:00.
func javaClock(s string, secondsOptional bool) (nanos int64, ok bool) {
	r := dateReader{rest: s}
	hour, minute, second := r.number(2, 2), r.after(":").number(2, 2), 0
	if r.rest != "" || !secondsOptional {
		second = r.after(":").number(2, 2)
	}
	if r.rest != "" {
		digits := len(r.after(".").rest)
		nanos = int64(r.number(0, 9)) * powersOfTen[max(9-digits, 0)]
	}
	nanos += int64(hour*3600+minute*60+second) * nanosPerSecond
	return nanos, !r.failed && r.rest == "" && minute < 60 && second < 60 && nanos <= datetime.SecondsPerDay*nanosPerSecond
}

func (p *Parser) timestamp(s string) (int64, bool) {
	if p.strict() {
		return p.flinkTimestamp(s)
	}
	m, ok := readMoment(s, p.Dates)
	instant := p.Type.Kind == types.KindTimestampLTZ
	if !ok || p.Rules == Guessed && (m.zoned != instant || m.nanos%powersOfTen[9-p.Type.Precision] != 0) {
		return 0, false
	}
	when := time.Unix(m.days*datetime.SecondsPerDay, m.nanos).UTC()
	switch {
	case instant && m.zoned:
		when = when.Add(-time.Duration(m.offset) * time.Second)
	case instant:
		when = datetime.InZone(when, p.Zone)
	}
	return datetime.FromTime(p.Type, when)
}

func (p *Parser) flinkTimestamp(s string) (int64, bool) {
	if p.Rules == FlinkCSV {
		s = trim(s)
	}
	ok := true
	if p.Type.Kind == types.KindTimestampLTZ {
		s, ok = strings.CutSuffix(s, "Z")
	}
	if !ok || len(s) < 11 || s[10] != p.Rules.dateTimeSeparator() {
		return 0, false
	}
	year, month, day, dateOK := plainCivil(s[:10])
	nanos, clockOK := javaClock(s[11:], p.Rules == FlinkJSONISO)
	if !dateOK || !clockOK || month < 1 || month > 12 || day < 1 || day > 31 {
		return 0, false
	}
	days := datetime.Days(year, month, min(day, datetime.DaysIn(year, month)))
	return datetime.FromTime(p.Type, time.Unix(days*datetime.SecondsPerDay, nanos))
}
