package printer

import (
	"reflect"
	"slices"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

// calls keeps each write apart.
type calls []string

func (c *calls) Write(p []byte) (int, error) {
	*c = append(*c, string(p))
	return len(p), nil
}

func expect(t *testing.T, s connector.Sink, b *batch.Batch, want string) {
	t.Helper()
	var got calls
	job, _ := s.Begin(connector.Write{Output: &got})
	w, _ := job.Writer(0)
	if err := w.Write(b); err != nil || !slices.Equal(got, calls{want}) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestPrintsAsFlink(t *testing.T) {
	s, err := newSink(formattest.Table(nil, "print-identifier", "id"))
	if err != nil {
		t.Fatal(err)
	}
	const minute = int64(1704164640000)
	expect(t, s, &batch.Batch{Size: 2, Kinds: []batch.Kind{batch.Insert, batch.UpdateBefore}, Columns: []*batch.Vector{
		batch.Of(types.Boolean, true, nil),
		batch.Of(types.Decimal(12, 9), decimal.FromInt64(10), decimal.FromInt64(-1_500_000_000)),
		batch.Of(types.Timestamp(3), minute+120, minute),
		batch.Of(types.TimestampLTZ(3), minute, nil),
		batch.Of(types.Time(0), int64(60_000), int64(1000)),
		batch.Of(types.Bytes, "\x01\xff", ""),
		batch.Of(types.Row(types.Field{Name: "m", Type: types.Map(types.String, types.Double)}), []any{[]any{"k", 1e10}}, nil),
	}}, "id> +I[true, 1.0E-8, 2024-01-02T03:04:00.120, 2024-01-02T03:04:00Z, 00:01, [1, -1], +I[{k=1.0E10}]]\n"+
		"id> -U[null, -1.500000000, 2024-01-02T03:04, null, 00:00:01, [], null]\n")
}

func TestRecords(t *testing.T) {
	type count struct {
		Word string
		N    int
	}
	v := batch.Of(types.Record(reflect.TypeFor[count]()), count{"a", 1}, count{"b", 2}, count{"c", 3})
	expect(t, Records(), &batch.Batch{Columns: []*batch.Vector{v}, Size: 3, Selection: []int32{0, 2}}, "{a 1}\n{c 3}\n")
}
