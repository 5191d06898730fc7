package fn

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

func TestReciprocalDividesExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		divisor := max(r.Int64()>>r.IntN(63), 2)
		if r.IntN(4) == 0 {
			divisor = 2 << r.IntN(62)
		}
		n := int64(r.Uint64()) >> r.IntN(64)
		for _, n := range []int64{n, n - n%divisor, n - n%divisor - 1, math.MinInt64, math.MaxInt64} {
			if got := newReciprocal(divisor).divide(n); got != n/divisor {
				t.Fatalf("%d / %d = %d", n, divisor, got)
			}
		}
	}
}

func TestFloatsRoundByTheirText(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		x, digits := float64(r.Int64()>>r.IntN(63))/math.Pow10(r.IntN(12)), r.IntN(10)
		exact, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
		want, _ := strconv.ParseFloat(exact.FloatString(digits), 64)
		if got := roundFloat(x, digits, decimal.HalfUp); got != want {
			t.Fatalf("ROUND(%v, %d) = %v, want %v", x, digits, got, want)
		}
	}
}

func TestWholePowersAreNearest(t *testing.T) {
	for exponent := -30; exponent <= 30; exponent++ {
		if got, want := power(10, float64(exponent)), math.Pow10(exponent); math.Abs(got/want-1) > 3e-16 || exponent < 23 && exponent > -23 && got != want {
			t.Errorf("POWER(10, %d) = %v", exponent, got)
		}
	}
	if got := power(1.1, 10); got != 2.5937424601000023 {
		t.Errorf("POWER(1.1, 10) = %v", got)
	}
}

func TestLikeAgreesWithRegularExpressions(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	random := func(alphabet string) string {
		letters, chars := []rune(alphabet), make([]rune, r.IntN(7))
		for i := range chars {
			chars[i] = letters[r.IntN(len(letters))]
		}
		return string(chars)
	}
	for range 3000 {
		pattern := random("aabé%%_")
		compiled, _ := compileLike(pattern, noEscape, true)
		re := regexp.MustCompile("^" + strings.NewReplacer("%", "(?s:.*)", "_", ".").Replace(pattern) + "$")
		for range 10 {
			if s := random("aaabé\n"); compiled.matches(s) != re.MatchString(s) {
				t.Fatalf("%q LIKE %q is %v", s, pattern, compiled.matches(s))
			}
		}
	}
}

func TestCaseChangesAgreeWithPackageStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		chars := make([]rune, r.IntN(20))
		for i := range chars {
			chars[i] = []rune("@AMZ[`amz{0 \x7fé")[r.IntN(14)]
		}
		s := string(chars)
		column := batch.Of(types.String, s)
		for name, want := range map[string]string{"UPPER": strings.ToUpper(s), "LOWER": strings.ToLower(s)} {
			b, _ := bindTo(name, column)
			if out, _ := run(b, []*batch.Vector{column}, 1, batch.All(1)); out.Strings[0] != want {
				t.Fatalf("%s(%q) = %q", name, s, out.Strings[0])
			}
		}
	}
}

func TestLiterals(t *testing.T) {
	show := func(v *batch.Vector, err error) string {
		if err != nil {
			return err.Error()
		}
		return string(text.Append(nil, v, 0, nil)) + " " + v.Type.String()
	}
	for _, c := range []struct{ got, want string }{
		{show(NumberLiteral("-2147483648")), "-2147483648 INT"},
		{show(NumberLiteral("2147483648")), "2147483648 BIGINT"},
		{show(NumberLiteral("-0.050")), "-0.050 DECIMAL(4, 3)"},
		{show(NumberLiteral(".5")), "0.5 DECIMAL(1, 1)"},
		{show(NumberLiteral("1e999")), "1e999 is out of the range of DOUBLE"},
		{show(TemporalLiteral(types.KindTimestamp, "2024-01-01 00:00:00.10")), "2024-01-01 00:00:00.10 TIMESTAMP(2)"},
		{show(TemporalLiteral(types.KindDate, "2023-02-29")), `"2023-02-29" is not a date; write DATE '2024-02-29'`},
		{show(IntervalLiteral("-1 02:03:04.5", "DAY", "SECOND")), "-1 02:03:04.500 " + types.IntervalMillis.String()},
		{show(IntervalLiteral("5", "QUARTER", "")), "+1-03 " + types.IntervalMonths.String()},
		{show(IntervalLiteral("1:60", "HOUR", "MINUTE")), `"1:60" does not fit the units of this interval; write it like '1:02'`},
		{show(IntervalLiteral("1.5", "HOUR", "")), `"1.5" does not fit the units of this interval; write it like '1'`},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

// bindTo binds a function to columns. One that is NOT NULL counts as a constant.
func bindTo(name string, columns ...*batch.Vector) (Binding, error) {
	call := &Call{Name: name, Zone: time.UTC}
	for _, column := range columns {
		arg := Arg{Type: column.Type}
		if column.Type.NotNull {
			arg.Constant = column
		}
		call.Args = append(call.Args, arg)
	}
	s, _ := Lookup(name)
	return s.Bind(call)
}

func TestErrorsNameTheCauseAndTheNextStep(t *testing.T) {
	words, one, zero := batch.Of(types.String, "a\x1b"), batch.Of(types.Int, int64(1)), batch.Of(types.Int, int64(0))
	stamp := batch.Of(types.Timestamp(3), int64(0))
	for _, c := range []struct {
		name string
		args []*batch.Vector
		want string
	}{
		{"UPPER", []*batch.Vector{words, words}, "UPPER takes 1 argument, not 2; write UPPER(text)"},
		{"LEFT", []*batch.Vector{one, one}, "LEFT needs text here, but this is INT; write LEFT(text, length)"},
		{"+", []*batch.Vector{words, words}, "cannot apply + to STRING and STRING; join texts with ||"},
		{"-", []*batch.Vector{stamp, stamp}, "cannot apply - to TIMESTAMP(3) and TIMESTAMP(3); use TIMESTAMPDIFF(unit, earlier, later)"},
		{"=", []*batch.Vector{words, one}, "cannot compare STRING with INT; CAST one side to the type of the other"},
		{"/", []*batch.Vector{one, zero}, "division of 1 by zero; divide by NULLIF(x, 0) to get NULL instead"},
		{">", []*batch.Vector{one, words}, errInCast.Error()},
		{"REGEXP", []*batch.Vector{words, batch.Of(types.String, `\X`)},
			`in the pattern "\\X", matching by grapheme is not supported; write that part another way`},
	} {
		b, err := bindTo(c.name, c.args...)
		if err == nil {
			_, err = run(b, c.args, 1, batch.All(1))
		}
		if err == nil || err.Error() != c.want {
			t.Errorf("%s gives the error %v, want %s", c.name, err, c.want)
		}
	}
	cast, _ := Cast(types.String, types.Int, false, time.UTC)
	const want = `cannot cast "a\x1b" to INT; TRY_CAST gives NULL for such a value`
	if _, err := run(cast, []*batch.Vector{words}, 1, batch.All(1)); err == nil || err.Error() != want {
		t.Errorf("CAST gives the error %v, want %s", err, want)
	}
}

func BenchmarkKernels(b *testing.B) {
	column := func(t types.Type, value any) *batch.Vector {
		return batch.Of(t, slices.Repeat([]any{value}, batch.DefaultRows)...)
	}
	number := func(n int64) *batch.Vector { return column(types.BigInt.Required(), n) }
	word := func(s string) *batch.Vector { return column(types.String.Required(), s) }
	price, amount := column(types.BigInt, int64(123456789)), column(types.Decimal(12, 2), decimal.FromInt64(123456))
	link, stamp := column(types.String, "https://www.example.com/abc/def/item.htm?query=1&channel_id=42"), column(types.Timestamp(3), int64(17e11))
	for _, c := range []struct {
		name string
		args []*batch.Vector
	}{
		{"+", []*batch.Vector{price, price}},
		{"MOD", []*batch.Vector{price, number(123)}},
		{"<", []*batch.Vector{price, number(7)}},
		{"*", []*batch.Vector{amount, amount}},
		{"/", []*batch.Vector{amount, amount}},
		{">", []*batch.Vector{amount, amount}},
		{"=", []*batch.Vector{link, word("apple")}},
		{"LIKE", []*batch.Vector{link, word("%item%")}},
		{"UPPER", []*batch.Vector{link}},
		{"SPLIT_INDEX", []*batch.Vector{link, word("/"), number(4)}},
		{"REGEXP_EXTRACT", []*batch.Vector{link, word("channel_id=([0-9]+)"), number(1)}},
		{"HOUR", []*batch.Vector{stamp}},
		{"DATE_FORMAT", []*batch.Vector{stamp, word("yyyy-MM-dd HH:mm")}},
	} {
		b.Run(c.name, func(b *testing.B) {
			binding, _ := bindTo(c.name, c.args...)
			kernel, in, out := binding.NewKernel(), &Input{Args: c.args, Rows: batch.All(batch.DefaultRows)}, batch.NewVector(binding.Result)
			b.ReportAllocs()
			for b.Loop() {
				out.Reset(batch.DefaultRows)
				if err := kernel(in, out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/batch.DefaultRows, "ns/row")
		})
	}
}
