package parcel

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/internal/diag"
)

func copyOf(t *testing.T, value any) any {
	t.Helper()
	w, r := NewWriter(nil), NewReader(nil)
	w.Write(value)
	message, err := w.Message()
	if err != nil {
		t.Fatal(err)
	}
	for cut := range message {
		if r.Reset(message[:cut]); r.Read() != nil && r.Err() == nil {
			t.Fatalf("the first %d bytes of %v were read as a value", cut, value)
		}
	}
	r.Reset(message)
	copied := r.Read()
	if r.Err() != nil {
		t.Fatal(r.Err())
	}
	return copied
}

func localOfAnotherFunction() any {
	type local struct{ text string }
	return local{"other"}
}

func TestValuesArriveEqual(t *testing.T) {
	type local struct {
		n     int8
		bytes [2]byte
		any   any
	}
	made := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "Made", Type: reflect.TypeFor[local]()}})).Elem().Interface()
	for _, value := range []any{
		nil, true, -3, uint64(1 << 63), 1.5, 2i, "née", []byte{}, []int(nil), make([]struct{}, 300), time.Second,
		local{-1, [2]byte{1, 2}, &local{any: map[string][]any{"k": {1, nil}}}}, localOfAnotherFunction(), made,
		time.Unix(5, 6), time.Time{}, reflect.TypeFor[map[local]func(...int) error](), struct{ a, B int }{1, 2},
	} {
		if copied := copyOf(t, value); !reflect.DeepEqual(copied, value) {
			t.Errorf("%#v arrived as %#v", value, copied)
		}
	}
}

func TestCompiledFunctionsTravelByTheirPlace(t *testing.T) {
	for _, fn := range []func(string) string{strings.ToUpper, func(s string) string { return s + s }} {
		// What has arrived can travel on.
		if copied := copyOf(t, copyOf(t, fn)).(func(string) string); copied("a") != fn("a") {
			t.Errorf("got %s, want %s", copied("a"), fn("a"))
		}
		value := reflect.ValueOf(&fn).Elem()
		elsewhere := codeOf(*wordOf(value))
		elsewhere.offset += 4096
		if word, err := elsewhere.find(); err != nil || *(*uintptr)(word) != value.Pointer() {
			t.Errorf("%s was not found by its name: %v", elsewhere.name, err)
		}
	}
}

func TestACompiledClosureIsRefusedAtItsLine(t *testing.T) {
	name := t.Name()
	err := NewPacker(nil).Add(diag.Span{}, func() string { return name })
	if err == nil || !strings.Contains(err.Error(), "parcel_test.go:") || !strings.Contains(err.Error(), "job parameters") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheTextOfSpansTravels(t *testing.T) {
	script := &diag.Source{Name: "job", Text: "SET 'password' = 'hunter2';\nwords.Map(f)"}
	span, p := script.Whole().Slice(34, 40), NewPacker(nil)
	if err := p.Add(span, span); err != nil {
		t.Fatal(err)
	}
	sealed, places, err := p.Seal()
	if err != nil || bytes.Contains(sealed, []byte("hunter2")) {
		t.Fatalf("got %q, %v", sealed, err)
	}
	opened, err := Open(sealed, nil)
	if err != nil {
		t.Fatal(err)
	}
	if there := opened.Values[0].(diag.Span); there.Text() != "Map(f)" || there.String() != "job:2:7" || places.Span(opened.Places.Of(there)) != span {
		t.Errorf("got %s at %s", there.Text(), there)
	}
}

func TestAPointerIntoAnotherValueIsRefused(t *testing.T) {
	type user struct{ name, city string }
	users, apart := []user{{name: "a"}, {name: "b"}}, &user{}
	for _, c := range []struct {
		a, b    any
		refused bool
	}{
		{users, map[*user]int{&users[0]: 1}, true}, {&users[1], users, true}, {apart, &apart.city, true},
		{users, users[1:], false}, {&users[0], &users[1], false}, {apart, []*user{apart, apart}, false},
	} {
		w := NewPacker(nil).writer
		w.variable(Variable{Name: "a", Value: reflect.ValueOf(&c.a).Elem()})
		w.variable(Variable{Name: "b", Value: reflect.ValueOf(&c.b).Elem()})
		if w.refuseOverlaps(); (w.err != nil) != c.refused {
			t.Errorf("%T and %T gave %v", c.a, c.b, w.err)
		}
	}
}

func TestTheSendersZoneBecomesLocal(t *testing.T) {
	own := time.Local
	defer func() { time.Local = own }()
	time.Local = time.FixedZone("east", 5*3600)
	sealed, _, err := NewPacker(nil).Seal()
	if err != nil {
		t.Fatal(err)
	}
	time.Local = time.FixedZone("west", -3600)
	if _, err := Open(sealed, nil); err != nil || time.Unix(0, 0).Hour() != 5 {
		t.Errorf("the epoch is at %v: %v", time.Unix(0, 0), err)
	}
}
