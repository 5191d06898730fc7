package gofn

import (
	"reflect"
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
)

// Order is a list of keys by which records are sorted.
type Order []OrderKey

// OrderKey is one field, or function, of an Order.
type OrderKey struct {
	*Extractor
	Descending bool
}

// Then returns o with a further key, which decides among records that tie.
func (o Order) Then(step string, record reflect.Type, selector any, descending bool) (Order, error) {
	key, err := NewKey(step, record, []any{selector})
	return append(slices.Clip(o), OrderKey{key, descending}), err
}

// Funcs lists the user's functions.
func (o Order) Funcs() (funcs []*Func) {
	for _, key := range o {
		funcs = append(funcs, FuncsOf(key.Extractor)...)
	}
	return funcs
}

// Sorter sorts for one subtask. It computes each record's keys only once.
type Sorter struct {
	order  Order
	writes []func(record any, out []*batch.Vector, i int) error
	// sorted holds the keys of the last Sort, which put them in the order of ranks.
	sorted, probe [][]*batch.Vector
	ranks         []int32
}

// NewSorter returns a sorter.
func (o Order) NewSorter(ctx *task.Context) *Sorter {
	s := &Sorter{order: o}
	for _, key := range o {
		columns := types.TypesOf(key.Columns)
		s.writes = append(s.writes, key.Open(ctx))
		s.sorted, s.probe = append(s.sorted, batch.NewVectors(columns)), append(s.probe, batch.NewVectors(columns))
	}
	return s
}

// Sort returns records in order. Those that tie keep the order that they had.
func (s *Sorter) Sort(records []any) ([]any, error) {
	if len(s.order) == 0 {
		return records, nil
	}
	if err := s.extract(s.sorted, records...); err != nil {
		return nil, err
	}
	s.ranks = append(s.ranks[:0], batch.All(len(records))...)
	slices.SortFunc(s.ranks, func(i, j int32) int {
		if order := s.compare(s.sorted, i, s.sorted, j); order != 0 {
			return order
		}
		return int(i - j)
	})
	sorted := make([]any, len(records))
	for k, i := range s.ranks {
		sorted[k] = records[i]
	}
	return sorted, nil
}

// Rank returns how many records of the last Sort come before this one.
func (s *Sorter) Rank(record any) (int, error) {
	if err := s.extract(s.probe, record); err != nil {
		return 0, err
	}
	return sort.Search(len(s.ranks), func(k int) bool { return s.compare(s.sorted, s.ranks[k], s.probe, 0) >= 0 }), nil
}

func (s *Sorter) extract(keys [][]*batch.Vector, records ...any) error {
	for k, columns := range keys {
		for _, column := range columns {
			column.Reset(len(records))
		}
		for i, record := range records {
			if err := s.writes[k](record, columns, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sorter) compare(a [][]*batch.Vector, i int32, b [][]*batch.Vector, j int32) int {
	for k, key := range s.order {
		switch order := batch.CompareRows(a[k], int(i), b[k], int(j)); {
		case order == 0:
		case key.Descending:
			return -order
		default:
			return order
		}
	}
	return 0
}
