package field

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

func show(v *batch.Vector, outcome Outcome) string {
	if outcome != Stored {
		return "refused"
	}
	return string(text.Append(nil, v, 0, time.UTC))
}

func parse(p *Parser, s string) string {
	v := batch.NewVector(p.Type)
	v.Reset(1)
	return show(v, p.Parse([]byte(s), v, 0))
}

// TestShortcutsAgree damages plain values, and holds the word-at-a-time readers
// to the general ones.
func TestShortcutsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var parsers []*Parser
	for _, columnType := range []types.Type{types.TinyInt, types.Int, types.BigInt, types.Timestamp(0), types.Timestamp(2), types.Timestamp(3), types.Timestamp(9), types.TimestampLTZ(6)} {
		for _, rules := range []Rules{FlinkCSV, FlinkJSONISO, Guessed} {
			parsers = append(parsers, NewParser(Column{Type: columnType, Spelling: Spelling{Rules: rules}}))
		}
	}
	for range 6000 {
		when := time.Unix(random.Int64N(2e10)-1e10, random.Int64N(1e9)).UTC()
		value := []byte([]string{
			strconv.FormatInt(int64(random.Uint64())>>random.IntN(64), 10),
			when.Format("2006-01-02 15:04:05.000000000")[:19+random.IntN(11)],
			when.Format("2006-01-02T15:04:05.000000000")[:19+random.IntN(11)] + "Z"[:random.IntN(2)],
		}[random.IntN(3)])
		if damage := "0123456789/:;- .\xb0\xff"; random.IntN(2) == 0 {
			value[random.IntN(len(value))] = damage[random.IntN(len(damage))]
		}
		for _, p := range parsers {
			v, want := batch.NewVector(p.Type), parse(p, string(value))
			v.Reset(1)
			if got := show(v, p.ParseKnown(value, false, v, 0)); got != want {
				t.Fatalf("ParseKnown read %q as the %s %s, and Parse as %s", value, p.Type, got, want)
			}
			v.Reset(1)
			_, outcome := p.Fill(slices.Grow(value, format.Slack), false, []Cell{{0, uint32(len(value))}}, v, 0)
			if got := show(v, outcome); got != want {
				t.Fatalf("Fill read %q as the %s %s, and Parse as %s", value, p.Type, got, want)
			}
		}
	}
}

func TestPlainDoubleIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		s := strconv.FormatFloat(random.NormFloat64()*1e4, 'f', random.IntN(9), 64)
		want, _ := strconv.ParseFloat(s, 64)
		if got, ok := plainDouble(s); !ok || got != want {
			t.Fatalf("plainDouble(%q) = %v, %v", s, got, ok)
		}
	}
}

// TestGuess gives a column's values, its type, and the values as they are read.
// After a ! come values from beyond the sample.
func TestGuess(t *testing.T) {
	for _, c := range [][3]string{
		{"1|-2| 3 |+4|!|007|1.5|2.0|1.000|1,000|9223372036854775808", "BIGINT", "1|-2|3|4|refused|refused|2|refused|refused|refused"},
		{"1|007", "STRING", "1|007"},
		{"+4915112345678", "STRING", "+4915112345678"},
		{"12345678901234567890", "STRING", "12345678901234567890"},
		{"1|2.5|1e3|NaN|!|9007199254740993|1e999|1,5|01.5", "DOUBLE", "1.0|2.5|1000.0|NaN|refused|refused|refused|refused"},
		{"0.10000000000000001|6704.974958506101", "DOUBLE", "0.1|6704.974958506101"},
		{"0.5|12345678901234567.89|!|0.125", "DECIMAL(38, 2)", "0.50|12345678901234567.89|refused"},
		{"1,234.5|1,000,000|−3", "DOUBLE", "1234.5|1000000.0|-3.0"},
		{"1.234,5|2,25|1.000|!|1.5", "DOUBLE", "1234.5|2.25|1000.0|refused"},
		{"1 234|1\u00a0000\u00a0000", "BIGINT", "1234|1000000"},
		{"1,234|5,678", "STRING", "1,234|5,678"},
		{"1.234|5.678", "DOUBLE", "1.234|5.678"},
		{"(12.5)|3|4-", "DOUBLE", "-12.5|3.0|-4.0"},
		{"(1)|(2)", "STRING", "(1)|(2)"},
		{"1|N/A||null", "BIGINT", "1|NULL|NULL|NULL"},
		{"NA|EU", "STRING", "NA|EU"},
		{"Nan|Inf", "STRING", "Nan|Inf"},
		{"true|FALSE|!|yes", "BOOLEAN", "TRUE|FALSE|refused"},
		{"2024-01-31|2024/2/1|3 Mar 2024|March 4, 2024|!|01/02/2024|2024-02-30|2024-01-31 10:00", "DATE", "2024-01-31|2024-02-01|2024-03-03|2024-03-04|refused|refused|refused"},
		{"01/02/2024|13/02/2024|!|02/13/2024", "DATE", "2024-02-01|2024-02-13|refused"},
		{"01/02/2024 12:05 AM|2/13/2024 1:30:15 PM", "TIMESTAMP(3)", "2024-01-02 00:05:00.000|2024-02-13 13:30:15.000"},
		{"01/02/2024|03/04/2024", "STRING", "01/02/2024|03/04/2024"},
		{"01/01/2024", "STRING", "01/01/2024"},
		{"2001/01/01 00:47|2001-01-02|!|2001-01-01 00:00:00.0001|2001-01-01T00:00:00Z", "TIMESTAMP(3)", "2001-01-01 00:47:00.000|2001-01-02 00:00:00.000|refused|refused"},
		{"2024-01-31T10:00:00.1234+05:30|2024-01-31 10:00:00 UTC", "TIMESTAMP_LTZ(6)", "2024-01-31 04:30:00.123400|2024-01-31 10:00:00.000000"},
		{"2024-01-31T10:00:00Z|2024-01-31T10:00:00", "STRING", "2024-01-31T10:00:00Z|2024-01-31T10:00:00"},
		{"9:05|23:59:59|!|10:00:00.5", "TIME(0)", "09:05:00|23:59:59|refused"},
		{"3:1|2:0", "STRING", "3:1|2:0"},
		{"1.2.3|10.0.0.1", "STRING", "1.2.3|10.0.0.1"},
	} {
		sample, later, _ := strings.Cut(c[0], "|!")
		g := NewGuess(&Preferences{})
		for value := range strings.SplitSeq(sample, "|") {
			g.Add(value)
		}
		column, _ := g.Column("c", "c", Habits{})
		var read []string
		for value := range strings.SplitSeq(sample+later, "|") {
			read = append(read, parse(NewParser(column), value))
		}
		if got := [3]string{c[0], column.Type.String(), strings.Join(read, "|")}; got != c {
			t.Errorf("\n got %q\nwant %q", got, c)
		}
	}
}
