package state

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

func TestRowsComeBackAsTheyWentIn(t *testing.T) {
	nested := types.Row(types.Field{Name: "tags", Type: types.Map(types.String, types.Array(types.Int))})
	columns := []*batch.Vector{
		batch.Of(types.Boolean, true, nil, false),
		batch.Of(types.BigInt, int64(math.MinInt64), int64(0), nil),
		batch.Of(types.Double, math.NaN(), nil, -1.5),
		batch.Of(types.Decimal(38, 2), nil, decimal.Value{Hi: -3, Lo: 7}, decimal.FromInt64(1)),
		batch.Of(types.String, "", strings.Repeat("é", 200), nil),
		batch.Of(nested, []any{[]any{"a", []any{int64(1), nil}, "b", nil}}, nil, []any{nil}),
	}
	var encoder Encoder
	encoder.Encode(columns, batch.All(3))
	rows := NewRows(false)
	for k := range 3 {
		rows.Add(encoder.Row(k))
	}
	var read []*batch.Vector
	for _, column := range columns {
		read = append(read, batch.NewVector(column.Type))
	}
	rows.Read([]int32{2, None, 0, 1}, read)
	for at, original := range map[int]int{0: 2, 2: 0, 3: 1} {
		if batch.CompareRows(read, at, columns, original) != 0 {
			t.Errorf("row %d changed", original)
		}
	}
	if slices.ContainsFunc(read, func(v *batch.Vector) bool { return !v.IsNull(1) }) {
		t.Error("None did not give NULLs")
	}
}

// The long keys make the store compact itself several times.
func TestKeysAgreeWithAMap(t *testing.T) {
	kinds := map[string]struct {
		sql   types.Type
		value func(int) any
	}{
		"integer": {types.BigInt, func(n int) any { return int64(n) << 20 }},
		"text":    {types.String, func(n int) any { return fmt.Sprint(strings.Repeat("k", 300), n) }},
	}
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			keys, model := NewKeys([]types.Type{kind.sql}), map[any]int32{}
			for range 40_000 {
				var value any
				if n := random.IntN(500); n > 0 {
					value = kind.value(n)
				}
				column := []*batch.Vector{batch.Of(kind.sql, value)}
				id, known := model[value]
				if found := keys.Find(column, batch.All(1))[0]; known && found != id || !known && found != None {
					t.Fatalf("found %v under %d, want %d (known: %t)", value, found, id, known)
				}
				if !known {
					model[value] = keys.Insert(column, batch.All(1))[0]
					continue
				}
				read := batch.NewVectors([]types.Type{kind.sql})
				if keys.Read([]int32{id}, read); batch.CompareRows(read, 0, column, 0) != 0 {
					t.Fatalf("id %d no longer holds %v", id, value)
				}
				keys.Remove(id)
				delete(model, value)
			}
			if keys.Len() != len(model) || keys.Limit() > 500 || keys.Bytes() > 3*maxBlock {
				t.Errorf("%d keys (want %d) take %d ids and %d bytes", keys.Len(), len(model), keys.Limit(), keys.Bytes())
			}
		})
	}
}

func TestSortedAgreesWithASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	sorted, model := NewSorted(cmp.Compare[int]), make([][]int, 3)
	for range 20_000 {
		set, value := random.Int32N(3), random.IntN(100)
		at, found := slices.BinarySearch(model[set], value)
		if random.IntN(2) == 0 {
			sorted.Add(set, value, 1)
			model[set] = slices.Insert(model[set], at, value)
		} else if sorted.Add(set, value, -1); found {
			model[set] = slices.Delete(model[set], at, at+1)
		}
		above, _ := slices.BinarySearch(model[set], value+1)
		if sorted.Len(set) != int64(len(model[set])) || sorted.Rank(set, value) != int64(above) {
			t.Fatalf("length %d and rank %d, want %d and %d", sorted.Len(set), sorted.Rank(set, value), len(model[set]), above)
		}
		if at < len(model[set]) && sorted.At(set, int64(at)) != model[set][at] {
			t.Fatalf("rank %d holds %d, want %d", at, sorted.At(set, int64(at)), model[set][at])
		}
	}
}

func TestSubtasksGetEvenShares(t *testing.T) {
	const rows, subtasks = 6000, 3
	for name, value := range map[string]func(int) any{
		"multiples of 1024": func(n int) any { return int64(n) * 1024 },
		"text":              func(n int) any { return fmt.Sprint("user-", n) },
	} {
		values, sql := make([]any, rows), types.BigInt
		for n := range values {
			values[n] = value(n)
		}
		if name == "text" {
			sql = types.String
		}
		for owner, share := range new(Partitioner).Split([]*batch.Vector{batch.Of(sql, values...)}, batch.All(rows), subtasks) {
			if len(share) < rows/subtasks*9/10 {
				t.Errorf("%s: subtask %d owns only %d rows", name, owner, len(share))
			}
		}
	}
}
