package types

import "testing"

func TestCommon(t *testing.T) {
	for _, c := range []struct{ a, b, want Type }{
		{Int.Required(), BigInt.Required(), BigInt.Required()},
		{Int.Required(), Null, Int},
		{Int, Decimal(2, 1), Decimal(11, 1)},
		{Decimal(38, 0), Decimal(38, 18), Decimal(38, 0)},
		{BigInt, Float, Float},
		{Decimal(5, 2), Float, Double},
		{Char(2), Char(2), Char(2)},
		{Char(1), Char(3), Varchar(3)},
		{Timestamp(6), TimestampLTZ(3), TimestampLTZ(6)},
		{Map(Char(1), Int), Map(String, Double), Map(String, Double)},
	} {
		for _, pair := range [][2]Type{{c.a, c.b}, {c.b, c.a}} {
			if got, ok := Common(pair[0], pair[1]); !ok || !got.Same(c.want) || got.NotNull != c.want.NotNull {
				t.Errorf("Common(%s, %s) = %s, %v; want %s", pair[0], pair[1], got, ok, c.want)
			}
		}
	}
	for _, pair := range [][2]Type{{Int, String}, {Date, Timestamp(3)}, {Array(Int), Array(Boolean)}, {Array(Int), Multiset(Int)}} {
		if got, ok := Common(pair[0], pair[1]); ok {
			t.Errorf("Common(%s, %s) = %s", pair[0], pair[1], got)
		}
	}
}

func TestAssignable(t *testing.T) {
	for _, c := range []struct {
		from, to Type
		want     bool
	}{
		{Null, Date, true},
		{Int, BigInt, true},
		{BigInt, Int, false},
		{Double, Decimal(5, 2), true},
		{Decimal(5, 2), BigInt, false},
		{Double, Float, false},
		{String, Int, false},
		{Int, String, false},
		{Timestamp(6), TimestampLTZ(3), true},
		{Row(Field{"a", Int}), Row(Field{"b", Double}), true},
		{Array(String), Array(Int), false},
	} {
		if got := Assignable(c.from, c.to); got != c.want {
			t.Errorf("Assignable(%s, %s) = %v", c.from, c.to, got)
		}
	}
}
