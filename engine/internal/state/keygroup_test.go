package state

import (
	"slices"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// groupsOf returns which of n subtasks owns each row.
func groupsOf(n int, keys ...*batch.Vector) []int {
	owners := make([]int, keys[0].Len())
	for owner, rows := range new(Partitioner).Split(keys, batch.All(len(owners)), n) {
		for _, i := range rows {
			owners[i] = owner
		}
	}
	return owners
}

// Savepoints on Flink hold state by these groups, so they must never change.
func TestKeyGroupsStayAsTheyWereStored(t *testing.T) {
	ints, texts := batch.Of(types.BigInt, int64(0), int64(-7), int64(1)<<40, nil), batch.Of(types.String, "", "née", "a longer key than sixteen bytes", nil)
	for _, c := range []struct {
		keys []*batch.Vector
		want []int
	}{
		{[]*batch.Vector{ints}, []int{82, 87, 117, 82}},
		{[]*batch.Vector{texts}, []int{11, 62, 125, 82}},
		{[]*batch.Vector{batch.Of(types.Double, 0.5, -1e9, 3.0, nil), batch.Of(types.Boolean, true, false, nil, true)}, []int{122, 75, 74, 100}},
		{[]*batch.Vector{texts, ints}, []int{79, 33, 103, 28}},
	} {
		if got := groupsOf(KeyGroups, c.keys...); !slices.Equal(got, c.want) {
			t.Errorf("the groups are %v, and were %v", got, c.want)
		}
		for n := 1; n <= 3; n++ {
			if got := groupsOf(n, c.keys...); !slices.EqualFunc(got, c.want, func(owner, group int) bool { return owner == group*n/KeyGroups }) {
				t.Errorf("the groups %v go to %v of %d subtasks", c.want, got, n)
			}
		}
	}
}
