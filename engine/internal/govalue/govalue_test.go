package govalue

import (
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type node struct {
	Name   string
	weight float32
	next   *node
	Extra  any
	cache  int `state:"-"`
}

func roundTrip[T any](t *testing.T, types *Types, value T) {
	t.Helper()
	data, err := types.Append(nil, reflect.TypeFor[T](), value)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := types.Read(string(data), reflect.TypeFor[T]()); err != nil || !reflect.DeepEqual(got, any(value)) {
		t.Errorf("%#v came back as %#v, %v", value, got, err)
	}
	for n := range data {
		if _, err := types.Read(string(data[:n]), reflect.TypeFor[T]()); err == nil {
			t.Errorf("%#v was read from %d of its %d bytes", value, n, len(data))
		}
	}
}

func TestValuesComeBackAsTheyWere(t *testing.T) {
	types := NewTypes(reflect.TypeFor[node]())
	roundTrip(t, types, node{"a", 0.1, &node{Extra: []any{1, "x", nil, map[string]int8{"k": -1}, node{}}}, uint64(math.MaxUint64), 0})
	roundTrip(t, types, [][]byte{nil, {}, {0, 255}})
	roundTrip(t, types, map[[2]bool]complex128{{true, false}: 1 + 2i})
	roundTrip(t, types, []time.Time{{}, time.Unix(1, 2).UTC(), time.Unix(1e9, 0), time.Unix(5, 0).In(time.FixedZone("odd", 123))})
	roundTrip(t, types, netip.MustParseAddr("::1"))
	roundTrip(t, types, big.NewInt(math.MinInt64))
	roundTrip(t, types, new(any))
}

func TestStructsMayChangeOneWayAtATime(t *testing.T) {
	types := NewTypes()
	type before struct{ A, B int }
	data, _ := types.Append(nil, reflect.TypeFor[before](), before{1, 300})
	for want, now := range map[string]any{
		"":                       struct{ C, B, A int }{0, 300, 1},
		" ":                      struct{ B int16 }{300},
		"lost its field B":       struct{ A, C int }{},
		"B: 300 does not fit":    struct{ A, B int8 }{},
		"A: what was saved does": struct{ A string }{},
	} {
		got, err := types.Read(string(data), reflect.TypeOf(now))
		if fits := strings.TrimSpace(want) == ""; fits && (err != nil || got != now) || !fits && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("as %T: got %v, %v; want %q", now, got, err, want)
		}
	}
	if got := JSON(string(data)); got != `{"A":1,"B":300}` {
		t.Error(got)
	}
}

func TestAnUnknownTypeWaitsOnlyWhereItMay(t *testing.T) {
	type secret struct{ N int }
	type holder struct {
		Value any `state:"lazy"`
	}
	data, _ := NewTypes().Append(nil, reflect.TypeFor[holder](), holder{secret{7}})
	read, _ := NewTypes().Read(string(data), reflect.TypeFor[holder]())
	if again, _ := NewTypes().Append(nil, reflect.TypeFor[holder](), read); string(again) != string(data) {
		t.Error("it changed by being saved again unread")
	}
	if got, err := read.(holder).Value.(Opaque).As(reflect.TypeFor[secret]()); got != (secret{7}) {
		t.Errorf("got %v, %v", got, err)
	}
	loop := &node{}
	loop.next = loop
	for want, value := range map[string]any{"could not find": node{Extra: secret{}}, "contains itself": loop, "chan int cannot be saved": make(chan int)} {
		if _, err := NewTypes().Append(nil, reflect.TypeOf(value), value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
