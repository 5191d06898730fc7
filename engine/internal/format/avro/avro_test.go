package avro

import (
	"bytes"
	"cmp"
	"math/big"
	"strings"
	"testing"
	"time"

	library "github.com/twmb/avro"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

const testSchema = `{"type": "record", "name": "Sale", "namespace": "shop", "fields": [
	{"name": "id", "type": "long"},
	{"name": "note", "type": ["string", "null"]},
	{"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}},
	{"name": "other", "type": ["null", "Size"]},
	{"name": "price", "type": {"type": "fixed", "name": "Money", "size": 4, "logicalType": "decimal", "precision": 8, "scale": 2}},
	{"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
	{"name": "tags", "type": {"type": "map", "values": {"type": "array", "items": "float"}}},
	{"name": "who", "type": {"type": "record", "name": "Who", "fields": [{"name": "ok", "type": "boolean"}]}}]}`

func sample(t testing.TB) (*Schema, []types.Field, []byte) {
	message, err := library.MustParse(testSchema).Encode(map[string]any{
		"id": int64(-300), "note": nil, "size": "L", "other": "S", "price": big.NewRat(-129, 100), "at": time.UnixMicro(1_000_001),
		"tags": map[string]any{"a": []any{float32(0.5), float32(2)}}, "who": map[string]any{"ok": true},
	})
	s, parseErr := Parse(testSchema)
	if err = cmp.Or(err, parseErr); err != nil {
		t.Fatal(err)
	}
	columns, err := s.Columns()
	if err != nil {
		t.Fatal(err)
	}
	return s, columns, message
}

func read(s *Schema, columns []types.Field, message []byte) (*batch.Batch, string) {
	b := batch.New(types.TypesOf(columns))
	b.Reset(1)
	reader, err := s.NewReader(columns)
	if err == nil {
		err = reader.Read(message, b.Columns, 0)
	}
	if err != nil {
		return nil, err.Error()
	}
	var values []string
	for _, v := range b.Columns {
		values = append(values, string(text.Append(nil, v, 0, time.UTC)))
	}
	return b, strings.Join(values, "|")
}

func TestAgreesWithTheLibrary(t *testing.T) {
	s, columns, message := sample(t)
	b, got := read(s, columns, message)
	if want := "-300|NULL|L|S|-1.29|1970-01-01 00:00:01.000001|{a=[0.5, 2.0]}|(TRUE)"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	write, err := s.NewWriter(columns)
	if err != nil {
		t.Fatal(err)
	}
	if written, err := write(nil, b.Columns, 0); !bytes.Equal(written, message) {
		t.Errorf("wrote %x, %v; want %x", written, err, message)
	}
}

func TestColumnsAreFoundByName(t *testing.T) {
	s, _, message := sample(t)
	for _, c := range []struct {
		name string
		t    types.Type
		want string
	}{
		{"at", types.Timestamp(3), "1970-01-01 00:00:01.000"},
		{"price", types.Decimal(5, 3), "-1.290"},
		{"added", types.Int, "NULL"},
		{"added", types.Int.Required(), "added is NOT NULL, but the schema has no such field"},
		{"note", types.String.Required(), "note is null, but declared NOT NULL"},
		{"id", types.TinyInt, "id is -300, which TINYINT cannot hold"},
		{"id", types.String, "id is STRING, but in Avro it is long"},
	} {
		if _, got := read(s, []types.Field{{Name: c.name, Type: c.t}}, message); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestRecursionIsBounded(t *testing.T) {
	s, err := Parse(`{"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}, {"name": "none", "type": {"type": "array", "items": "null"}}]}`)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Columns(); err == nil {
		t.Error("a record that contains itself has columns")
	}
	for message, want := range map[string]string{
		"\x02\x00\x00\x00": "", strings.Repeat("\x02", 1000): "it is nested more than 500 deep", "\x00\xfe\xff\xff\xff\x7f": "it claims more elements than it could hold",
	} {
		if _, got := read(s, nil, []byte(message)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// What is read must be read the same after it is written.
func FuzzRead(f *testing.F) {
	s, columns, message := sample(f)
	for n := range len(message) + 1 {
		f.Add(message[:n])
	}
	write, _ := s.NewWriter(columns)
	f.Fuzz(func(t *testing.T, message []byte) {
		if b, first := read(s, columns, message); b != nil {
			written, _ := write(nil, b.Columns, 0)
			if _, second := read(s, columns, written); first != second {
				t.Errorf("%s became %s", first, second)
			}
		}
	})
}
