package dataset

import "github.com/runnel/runnel/engine/internal/flow"

// Join is two data sets that wait for their keys: call Where, and then EqualTo.
type Join struct{ pair flow.Pair }

func (d *DataSet) pairWith(step string, other Set, outer [2]bool) flow.Pair {
	return flow.Pair{Step: step, Inputs: [2]flow.Flow{flow.Of(d), flow.Of(other)}, Outer: outer}
}

// Join pairs the records that have one key. The one that seems smaller is held in
// memory, and sent to every subtask if that costs less than a shuffle.
func (d *DataSet) Join(other Set) *Join { return &Join{d.pairWith("Join", other, [2]bool{})} }

// JoinWithTiny is like Join, but other is held and broadcast whatever the estimates.
func (d *DataSet) JoinWithTiny(other Set) *Join {
	j := d.Join(other)
	j.pair.Tiny[1] = true
	return j
}

// JoinWithHuge is like Join, but d is held and broadcast whatever the estimates.
func (d *DataSet) JoinWithHuge(other Set) *Join {
	j := d.Join(other)
	j.pair.Tiny[0] = true
	return j
}

// LeftOuterJoin is like Join, but keeps each record of d. Those of other are given
// as pointers, which are nil where it has none.
func (d *DataSet) LeftOuterJoin(other Set) *Join {
	return &Join{d.pairWith("LeftOuterJoin", other, [2]bool{true, false})}
}

// RightOuterJoin is like LeftOuterJoin, but keeps each record of other.
func (d *DataSet) RightOuterJoin(other Set) *Join {
	return &Join{d.pairWith("RightOuterJoin", other, [2]bool{false, true})}
}

// FullOuterJoin keeps each record of both, and gives both as pointers.
func (d *DataSet) FullOuterJoin(other Set) *Join {
	return &Join{d.pairWith("FullOuterJoin", other, [2]bool{true, true})}
}

// CoGroup pairs the groups that have one key. They are given as slices, of which
// one may be empty.
func (d *DataSet) CoGroup(other Set) *Join {
	pair := d.pairWith("CoGroup", other, [2]bool{})
	pair.Groups = true
	return &Join{pair}
}

// Cross pairs each record with each of other. Every subtask holds the smaller one in memory.
func (d *DataSet) Cross(other Set) *Joined {
	pair := d.pairWith("Cross", other, [2]bool{})
	pair.Crosses = true
	return joined(pair)
}

// Err returns the first mistake that was made on the way.
func (j *Join) Err() error { return j.pair.Err() }

// Where gives the first data set's key, as for GroupBy.
func (j *Join) Where(key ...any) *Join { return &Join{j.pair.KeyBy(0, key)} }

// EqualTo gives the second data set's key, which must have the same types.
func (j *Join) EqualTo(key ...any) *Joined { return joined(j.pair.KeyBy(1, key)) }

// Joined is a data set of pairs: structs with the fields First and Second, or
// with those that have been projected.
type Joined struct {
	DataSet
	pair flow.Pair
}

func joined(pair flow.Pair) *Joined { return &Joined{*setOf(pair.Tuples()), pair} }

// With makes the records by a func(A, B) U or a func(a A, b B, emit func(U)) instead.
func (j *Joined) With(f any) *DataSet { return setOf(j.pair.With(f)) }

// ProjectFirst adds fields of the first record to the result, by name or position;
// with none, the whole record. They keep their names, numbered if taken.
func (j *Joined) ProjectFirst(fields ...any) *Joined { return joined(j.pair.Project(0, fields)) }

// ProjectSecond is like ProjectFirst, for the second record.
func (j *Joined) ProjectSecond(fields ...any) *Joined { return joined(j.pair.Project(1, fields)) }
