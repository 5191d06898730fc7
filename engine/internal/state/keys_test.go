package state

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// keyMaker makes the n-th values of a key's columns.
type keyMaker struct {
	types  []types.Type
	values func(random *rand.Rand, n int) []any
}

func someText(random *rand.Rand) string {
	return strings.Repeat("\x00", random.IntN(2)) + "abcdefghijklmnopq"[:random.IntN(18)] + "\x00xy"[:random.IntN(4)]
}

var keyMakers = map[string]keyMaker{
	"rising":  {[]types.Type{types.BigInt}, func(r *rand.Rand, n int) []any { return []any{int64(n - r.IntN(50))} }},
	"falling": {[]types.Type{types.BigInt}, func(r *rand.Rand, n int) []any { return []any{int64(r.IntN(50) - 3*n)} }},
	"jumping": {[]types.Type{types.BigInt}, func(r *rand.Rand, n int) []any { return []any{int64(n/3000)<<40 + r.Int64N(900)} }},
	"extreme": {[]types.Type{types.BigInt}, func(r *rand.Rand, n int) []any {
		return []any{[]int64{math.MaxInt64, math.MinInt64, 0}[r.IntN(1+min(n/500, 2))] ^ r.Int64N(20)}
	}},
	"sparse": {[]types.Type{types.BigInt}, func(r *rand.Rand, _ int) []any { return []any{r.Int64N(150_000) << 32} }},
	"text":   {[]types.Type{types.String}, func(r *rand.Rand, _ int) []any { return []any{someText(r)} }},
	"texts":  {[]types.Type{types.String, types.String}, func(r *rand.Rand, _ int) []any { return []any{someText(r), someText(r)} }},
	"mixed": {[]types.Type{types.Double, types.Boolean, types.Decimal(38, 0), types.Int}, func(r *rand.Rand, _ int) []any {
		return []any{[]float64{0.5, math.NaN(), -math.NaN()}[r.IntN(3)], r.IntN(2) == 0, decimal.Value{Hi: -r.Int64N(3), Lo: r.Uint64N(3)}, r.Int64N(40)}
	}},
}

func (m keyMaker) batch(random *rand.Rand, first, size int) []*batch.Vector {
	values, hasNulls := make([][]any, len(m.types)), random.IntN(3) == 0
	for n := range size {
		for c, value := range m.values(random, first+n) {
			if hasNulls && random.IntN(10) == 0 {
				value = nil
			}
			values[c] = append(values[c], value)
		}
	}
	columns := make([]*batch.Vector, len(m.types))
	for c, t := range m.types {
		columns[c] = batch.Of(t, values[c]...)
	}
	return columns
}

func spell(columns []*batch.Vector, i int32) string {
	var key []byte
	for _, v := range columns {
		key = append(text.Append(key, v, int(i), time.UTC), '|')
	}
	return string(key)
}

// pick returns rows of dictionaries, as columns that tell so.
func pick(random *rand.Rand, dictionaries []*batch.Vector, size int) (columns []*batch.Vector) {
	for _, dictionary := range dictionaries {
		codes, v := make([]int32, size), batch.NewVector(dictionary.Type)
		for i := range codes {
			codes[i] = random.Int32N(int32(dictionary.Len()))
		}
		v.Reset(size)
		v.Place(dictionary, codes, batch.All(size))
		columns = append(columns, v)
	}
	return columns
}

func TestBatchesOfKeysAgreeWithAMap(t *testing.T) {
	for name, maker := range keyMakers {
		for _, removes := range []bool{false, true} {
			random := rand.New(rand.NewPCG(7, 8))
			keys, model, dictionaries := NewKeys(maker.types), map[string]int32{}, maker.batch(random, 0, 30)
			for n := 0; n < 50_000; {
				size := 1 + random.IntN(600)
				columns := maker.batch(random, n, size)
				if n += size; random.IntN(4) == 0 && maker.types[0].IsText() {
					columns = pick(random, dictionaries, size)
				} else if random.IntN(20) == 0 {
					dictionaries = columns
				}
				rows := slices.DeleteFunc(slices.Clone(batch.All(size)), func(int32) bool { return random.IntN(5) == 0 })
				found := keys.Find(columns, rows)
				for _, i := range rows {
					if id, known := model[spell(columns, i)]; known && found[i] != id || !known && found[i] != None {
						t.Fatalf("%s: found %q under %d, want %d (known: %t)", name, spell(columns, i), found[i], id, known)
					}
				}
				checkInsert(t, keys, model, columns, rows, removes)
				for key, id := range model {
					if removes && id%3 != 0 && len(model) > 700 {
						keys.Remove(id)
						delete(model, key)
					}
				}
			}
		}
	}
}

func checkInsert(t *testing.T, keys *Keys, model map[string]int32, columns []*batch.Vector, rows []int32, reusesIDs bool) {
	t.Helper()
	found := keys.Insert(columns, rows)
	var ids []int32
	for _, i := range rows {
		key := spell(columns, i)
		if id, known := model[key]; known && found[i] != id || !known && !reusesIDs && int(found[i]) != len(model) {
			t.Fatalf("%q got the id %d, among %d keys (known: %t)", key, found[i], len(model), known)
		}
		model[key], ids = found[i], append(ids, found[i])
	}
	var read []*batch.Vector
	for _, v := range columns {
		read = append(read, batch.NewVector(v.Type))
	}
	keys.Read(ids, read)
	for k, i := range rows {
		if spell(read, int32(k)) != spell(columns, i) || keys.Len() != len(model) {
			t.Fatalf("%q came back as %q, among %d keys (want %d)", spell(columns, i), spell(read, int32(k)), keys.Len(), len(model))
		}
	}
}

func TestTimelineAgreesWithASortedSlice(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 30 {
		var line Timeline
		var model []Entry
		spread, ties := []int64{5, 300, 1 << 40}[random.IntN(3)], 1+random.Int64N(2)
		for now := range int64(30) {
			for range []int{3, 600}[random.IntN(2)] {
				e := Entry{At: now*spread/4 + random.Int64N(spread), Tie: random.Int64N(ties), ID: random.Int32()}
				line.Add(e.At, e.Tie, e.ID)
				model = append(model, e)
			}
			slices.SortStableFunc(model, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Tie, b.Tie)) })
			for ; len(model) > 0 && model[0].At <= now*spread/4; model = model[1:] {
				if !line.Due(model[0].At) || line.Due(model[0].At-1) || line.First().ID != model[0].ID || line.Take().ID != model[0].ID {
					t.Fatalf("%v is not the first", model[0])
				}
			}
			if !slices.EqualFunc(line.Sorted(), model, func(a, b Entry) bool { return a.ID == b.ID }) {
				t.Fatal("the entries that are left differ")
			}
		}
	}
}

func TestShortlistsAgreeWithSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	short, sorted := NewShortlists(cmp.Compare[int32]), NewSorted(cmp.Compare[int32])
	for range 10_000 {
		set, id, n := random.Int32N(20), 1+random.Int32N(24), int64(1)
		if sorted.Rank(set, id) > sorted.Rank(set, id-1) {
			n = -1
		}
		short.Add(set, id, n)
		if sorted.Add(set, id, n); short.Len(set) != sorted.Len(set) || n > 0 && short.Rank(set, id) != sorted.Rank(set, id) {
			t.Fatalf("set %d has another length, or %d another rank", set, id)
		}
		for rank := range sorted.Len(set) {
			if short.At(set, rank) != sorted.At(set, rank) {
				t.Fatalf("rank %d of set %d holds %d, want %d", rank, set, short.At(set, rank), sorted.At(set, rank))
			}
		}
	}
}
