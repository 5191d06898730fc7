package fn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func dec(s string, t types.Type) decimal.Value {
	v, _ := decimal.Parse(s, t.Precision, t.Scale)
	return v
}

// samples returns a column of awkward values for each kind of type.
func samples() []*batch.Vector {
	ints := func(t types.Type, values ...int64) *batch.Vector {
		v := batch.NewVector(t)
		v.Reset(len(values))
		copy(v.Ints, values)
		return v
	}
	short, wide := types.Decimal(5, 2), types.Decimal(38, 10)
	return []*batch.Vector{
		batch.Of(types.Null, nil),
		batch.Of(types.Boolean, true, false),
		ints(types.TinyInt, 0, 1, -128, 127),
		ints(types.Int, 0, 1, 2, 3, -1, 256, math.MinInt32, math.MaxInt32),
		ints(types.BigInt, 0, 2, -3, math.MinInt64, math.MaxInt64),
		batch.Of(short, dec("0", short), dec("999.99", short), dec("-0.05", short)),
		batch.Of(wide, dec("0", wide), dec("1e-10", wide), dec("-9999999999999999999999999999.9999999999", wide)),
		batch.Of(types.Float, 0.0, 1.5, float64(math.MaxFloat32)),
		batch.Of(types.Double, 0.0, -2.5, 5e-324, 1e308, math.NaN(), math.Inf(1)),
		batch.Of(types.String, "", " ", "a", "1", "é😀", "%_", `\`, "(", "%s%5.1f", "$.a", `{"a": [1]}`, "UTC", "UTF-16",
			"2024-02-29 13:45:30", "yyyy[-MM] z", "http://u@[::1]:80/?a#b", "HOST"),
		batch.Of(types.Bytes, "", "\xff\xfe\x00"),
		ints(types.Date, 0, -719528, 2932896),
		ints(types.Time(0), 0, 86399000),
		ints(types.Timestamp(3), 0, -1, 253402300799999),
		ints(types.Timestamp(9), 0, -1, 9e18),
		ints(types.TimestampLTZ(6), 0, 1730615400000000),
		ints(types.IntervalMonths, 0, -14),
		ints(types.IntervalMillis, 0, 90000001),
		batch.Of(types.Array(types.Int), []any{}, []any{int64(1), nil, int64(1)}),
		batch.Of(types.Array(types.String), []any{"a"}, []any{nil, ""}),
		batch.Of(types.Map(types.String, types.Int), []any{}, []any{"a", nil, nil, int64(1)}),
		batch.Of(types.Variant, "null", `{"a":[1]}`),
		batch.Of(types.Structured("C", types.Field{Name: "a", Type: types.Int}), []any{nil}, []any{int64(1)}),
		batch.Of(periodOf(types.Date, types.IntervalMillis), []any{int64(0), nil}, []any{int64(1), int64(-1)}),
	}
}

// keywords returns the ways to put keywords among a function's values, for which "" stands.
func keywords(name string) (layouts [][]string) {
	var choices []string
	layout := func(choice string) []string { return []string{choice} }
	switch name {
	case "EXTRACT", "TIMESTAMPADD", "TIMESTAMPDIFF":
		choices = []string{"CENTURY", "MONTH", "WEEK", "DAY", "HOUR", "MILLISECOND", "NANOSECOND", "EPOCH"}
	case "FLOOR", "CEIL":
		choices, layout = []string{"", "DECADE", "WEEK", "MINUTE", "MICROSECOND"}, func(unit string) []string { return []string{"", unit} }
	default:
		choices = []string{""}
	}
	for _, choice := range choices {
		layouts = append(layouts, layout(choice))
	}
	return layouts
}

// run computes a binding as the evaluator does, at the given rows.
func run(b Binding, args []*batch.Vector, size int, rows []int32) (*batch.Vector, error) {
	in, out := &Input{Clock: clock.System{}}, batch.NewVector(b.Result)
	out.Reset(size)
	for k, arg := range args {
		if !CastIsFree(arg.Type, b.Params[k]) {
			cast, err := Cast(arg.Type, b.Params[k], false, time.UTC)
			if err != nil {
				panic(fmt.Sprintf("a binding asks for a cast that fails: %v", err))
			}
			if arg, err = run(cast, args[k:k+1], size, rows); err != nil {
				return nil, errInCast
			}
		}
		if in.Args = append(in.Args, arg); !b.SeesNulls {
			out.AddNulls(arg)
		}
	}
	in.Rows = out.WithoutNulls(rows, new([]int32))
	return out, b.NewKernel()(in, out)
}

var errInCast = errors.New("an implicit cast failed")

// checkPromises runs a binding over random rows. It must fail only if it may, give
// NULL only if its type allows, and give a row alone what it gives it in a batch.
func checkPromises(t *testing.T, r *rand.Rand, call string, b Binding, columns []*batch.Vector) {
	t.Helper()
	defer func() {
		if problem := recover(); problem != nil {
			t.Errorf("%s panics: %v", call, problem)
		}
	}()
	const size = 12
	args := make([]*batch.Vector, len(columns))
	for k, column := range columns {
		args[k] = batch.NewVector(column.Type)
		for range size {
			if !column.Type.NotNull && r.IntN(6) == 0 {
				args[k].AppendNulls(1)
			} else {
				args[k].Append(column, []int32{r.Int32N(int32(column.Len()))})
			}
		}
	}
	var rows []int32
	var alone []string
	for i := range int32(size) {
		out, err := run(b, args, size, []int32{i})
		switch {
		case err != nil && !b.MayFail && !errors.Is(err, errInCast):
			t.Errorf("%s fails although it may not: %v", call, err)
			return
		case err != nil:
		case b.Result.NotNull && out.IsNull(int(i)):
			t.Errorf("%s is NULL although its type is not", call)
			return
		default:
			rows, alone = append(rows, i), append(alone, string(text.Append(nil, out, int(i), nil)))
		}
	}
	out, _ := run(b, args, size, rows)
	for k, i := range rows {
		if got := string(text.Append(nil, out, int(i), nil)); got != alone[k] && !b.Volatile {
			t.Errorf("%s gives %q in a batch, but %q alone", call, got, alone[k])
			return
		}
	}
}

func withNullability(r *rand.Rand, column *batch.Vector) *batch.Vector {
	typed := *column
	typed.Type = column.Type.WithNullable(r.IntN(2) == 0)
	return &typed
}

func TestFunctionsKeepTheirPromises(t *testing.T) {
	r, all := rand.New(rand.NewPCG(1, 2)), samples()
	zone, _ := datetime.LoadZone("America/New_York")
	for _, s := range All() {
		if s.Usage == "" || s.Doc == "" || s.Example.SQL == "" {
			t.Errorf("%s lacks documentation", s.Name)
		}
		accepted := 0
		for attempt := 0; attempt < 3000 && accepted < 150 || attempt < 1e6 && accepted == 0; attempt++ {
			call, columns := randomCall(r, s.Name, all)
			call.Zone = zone
			if b, err := s.Bind(call); err == nil {
				accepted++
				checkPromises(t, r, describe(call), b, columns)
			} else if known, ok := errors.AsType[*diag.Error](err); !ok || known.Hint == "" {
				t.Fatalf("%s is refused with no next step: %v", describe(call), err)
			}
		}
		if accepted == 0 {
			t.Errorf("%s accepts none of the calls", s.Name)
		}
	}
}

func randomCall(r *rand.Rand, name string, all []*batch.Vector) (call *Call, columns []*batch.Vector) {
	call = &Call{Name: name}
	layouts := keywords(name)
	layout := layouts[r.IntN(len(layouts))]
	for k := range r.IntN(5) {
		if k < len(layout) && layout[k] != "" {
			call.Args = append(call.Args, Arg{Symbol: layout[k]})
			continue
		}
		const integers, texts = 3, 9 // most functions take these
		column := withNullability(r, all[[]int{r.IntN(len(all)), r.IntN(len(all)), integers, texts}[r.IntN(4)]])
		arg := Arg{Type: column.Type}
		if r.IntN(4) == 0 {
			arg.Constant = batch.NewVector(column.Type.Required())
			arg.Constant.Append(column, []int32{r.Int32N(int32(column.Len()))})
			arg.Type, column = arg.Constant.Type, arg.Constant
		}
		call.Args, columns = append(call.Args, arg), append(columns, column)
	}
	return call, columns
}

func describe(c *Call) string {
	var args []string
	for _, arg := range c.Args {
		args = append(args, cmp.Or(arg.Symbol, fullTypeName(arg.Type)))
	}
	return c.Name + "(" + strings.Join(args, ", ") + ")"
}

func TestCastsKeepTheirPromises(t *testing.T) {
	r, all := rand.New(rand.NewPCG(3, 4)), samples()
	for _, from := range all {
		for _, to := range all {
			for _, try := range []bool{false, true} {
				column := withNullability(r, from)
				if b, err := Cast(column.Type, to.Type, try, time.UTC); err == nil {
					checkPromises(t, r, fmt.Sprintf("a cast of %s to %s", from.Type, to.Type), b, []*batch.Vector{column})
				}
			}
		}
	}
}
