package gofn

import (
	"errors"
	"reflect"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Strategy mirrors stream.WatermarkStrategy.
type Strategy struct {
	Timestamp any
	Delay     time.Duration
	Watermark any
	Idleness  time.Duration
}

// Timestamps is a checked Strategy.
type Timestamps struct {
	Step            string
	Delay, Idleness time.Duration
	// Time is nil for ingestion time. Mark is nil if Delay gives the watermark.
	Time, Mark *Extractor
}

// Check returns the timestamps of records.
func (s Strategy) Check(step string, record reflect.Type) (_ *Timestamps, err error) {
	t := &Timestamps{Step: step, Delay: s.Delay, Idleness: s.Idleness}
	switch {
	case s.Timestamp == nil:
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "the watermark strategy has no Timestamp").
			Hintf("set it to a field's name, or to a func(%s) time.Time", gotype.Name(record))
	case s.Delay < 0 || s.Idleness < 0:
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "a watermark strategy's Delay and Idleness cannot be negative")
	case s.Delay != 0 && s.Watermark != nil:
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "the watermark strategy has both Delay and Watermark").Hintf("leave out one of them")
	}
	if t.Time, err = instantOf("Timestamp", record, s.Timestamp); err == nil && s.Watermark != nil {
		t.Mark, err = instantOf("Watermark", record, s.Watermark)
	}
	return t, err
}

func instantOf(role string, record reflect.Type, selector any) (*Extractor, error) {
	e, err := NewKey(role, record, []any{selector})
	if err != nil {
		return nil, err
	}
	if t := e.GoTypes[0]; t != timeType && (t == durationType || t.Kind() != reflect.Int && t.Kind() != reflect.Int64) {
		return nil, diag.Errorf(diag.Span{}, diag.Type, "%s gives %s, which is no time", role, gotype.Name(t)).
			Hintf("give a time.Time, or milliseconds since 1970 as an int or int64")
	}
	e.Columns[0].Type = types.BigInt
	e.mappings[0].write = func(from reflect.Value, to *batch.Vector, i int) error {
		switch {
		case from.CanInt():
			to.Ints[i] = from.Int()
		case timeIn(from).IsZero():
			to.Ints[i] = batch.NoTime
		default:
			to.Ints[i] = timeIn(from).UnixMilli()
		}
		return nil
	}
	return e, nil
}

// Funcs lists the user's functions.
func (t *Timestamps) Funcs() []*Func { return FuncsOf(t.Time, t.Mark) }

// FuncsOf lists the functions that extractors call. A nil extractor has none.
func FuncsOf(extractors ...*Extractor) (funcs []*Func) {
	for _, e := range extractors {
		if e != nil && e.Func != nil {
			funcs = append(funcs, e.Func)
		}
	}
	return funcs
}

// farthestTime bounds timestamps, so that adding a duration to one cannot overflow.
const farthestTime = 1 << 62

// Open returns a function, for one subtask, that gives a record's timestamp
// and the watermark that the record vouches for.
func (t *Timestamps) Open(ctx *task.Context) func(record any) (timestamp, watermark int64, err error) {
	if t.Time == nil {
		return func(any) (int64, int64, error) {
			now := ctx.Now()
			return now, now - 1, nil
		}
	}
	timeOf, markOf := t.Time.openMillis(ctx), t.Mark.openMillis(ctx)
	return func(record any) (int64, int64, error) {
		timestamp, err := timeOf(record)
		switch {
		case err != nil:
			return 0, 0, err
		case timestamp == batch.NoTime:
			return 0, 0, errors.New("its timestamp is the zero time")
		case timestamp < -farthestTime || timestamp > farthestTime:
			return 0, 0, errors.New("its timestamp is out of range; it counts milliseconds since 1970")
		case markOf == nil:
			// Another record may yet come with the same timestamp.
			return timestamp, timestamp - t.Delay.Milliseconds() - 1, nil
		}
		watermark, err := markOf(record)
		if watermark < -farthestTime {
			watermark = batch.NoWatermark
		}
		return timestamp, min(watermark, farthestTime), err
	}
}

func (e *Extractor) openMillis(ctx *task.Context) func(record any) (int64, error) {
	if e == nil {
		return nil
	}
	write, out := e.Open(ctx), []*batch.Vector{batch.Of(types.BigInt, int64(0))}
	return func(record any) (int64, error) {
		err := write(record, out, 0)
		return out[0].Ints[0], err
	}
}
