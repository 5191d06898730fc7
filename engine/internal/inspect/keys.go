package inspect

import (
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// mostKeys bounds the keys that are remembered of each side of a join.
const mostKeys = 200_000

// joinKeys remembers the keys that have reached a join.
type joinKeys [2]keySet

type keySet struct {
	// order lists the keys as they came.
	order []string
	rows  map[string]int64
	// samples holds a row for each of the first keys.
	samples map[string]string
	// nulls counts the rows that have NULL in a key, and so match nothing.
	nulls int64
	// overflowed is set if keys are missing.
	overflowed bool
}

// keyColumns returns those of one input of a join, or nil if the step is none or has none.
func keyColumns(step *physical.Step, input int) []int {
	switch op := step.Node.Op.(type) {
	case *plan.Join:
		return op.KeyColumns(input)
	case *plan.Process:
		inputs := step.Node.Inputs
		if len(inputs)-len(op.Sets) == 2 && input < 2 && !op.Connects && inputs[0].Key() != nil && inputs[1].Key() != nil {
			return plan.Leading(len(inputs[input].Columns))[1:]
		}
	}
	return nil
}

func (k *keySet) add(s *speller, step *physical.Step, b *batch.Batch, columns []int) {
	const sampledKeys = 1000
	if k.rows == nil {
		k.rows, k.samples = map[string]int64{}, map[string]string{}
	}
	keys := b.Pick(columns, nil)
	for _, i := range b.Rows() {
		if k.overflowed {
			return
		}
		if hasStrictNull(step, keys, i) {
			k.nulls += b.Kind(i).Sign()
			continue
		}
		key := strings.Join(s.cells(keys, i), ", ")
		if _, known := k.rows[key]; !known {
			if k.order = append(k.order, key); len(k.order) <= sampledKeys {
				k.samples[key] = s.row(b, i)
			}
			k.overflowed = len(k.order) == mostKeys
		}
		k.rows[key] += b.Kind(i).Sign()
	}
}

func hasStrictNull(step *physical.Step, keys []*batch.Vector, i int32) bool {
	join, ok := step.Node.Op.(*plan.Join)
	for c := 0; ok && c < len(keys); c++ {
		if keys[c].IsNull(int(i)) && !join.Keys[c].NullMatches {
			return true
		}
	}
	return false
}

func (k *keySet) total() (rows int64) {
	for _, n := range k.rows {
		rows += n
	}
	return rows
}

// lonely returns how many rows of a side have a key that the other lacks, and those keys.
func (k *joinKeys) lonely(side int) (rows int64, keys []string) {
	if k == nil || k[0].overflowed || k[1].overflowed {
		return 0, nil
	}
	for _, key := range k[side].order {
		if n := k[side].rows[key]; n > 0 && k[1-side].rows[key] <= 0 {
			rows, keys = rows+n, append(keys, key)
		}
	}
	return rows, keys
}

// nearMisses are the ways in which keys that mean the same are written differently.
var nearMisses = []struct {
	how, sql, golang string
	plain            func(string) string
}{
	{"letter case", "LOWER", "strings.ToLower", strings.ToLower},
	{"spaces around them", "TRIM", "strings.TrimSpace", strings.TrimSpace},
	{"letter case and spaces", "LOWER(TRIM(…))", "strings.ToLower and strings.TrimSpace", func(key string) string { return strings.ToLower(strings.TrimSpace(key)) }},
	{"leading zeros", "a CAST to a number", "strconv.Atoi", func(key string) string { return strings.TrimLeft(key, "0") }},
}

// finding tells why rows of a join that has emitted so many find no partner, or is empty.
func (k *joinKeys) finding(step *physical.Step, emitted int64) string {
	count, keys := k.lonely(plan.Left)
	for _, miss := range nearMisses {
		right := map[string]string{}
		for _, key := range k[plan.Right].order {
			right[miss.plain(key)] = key
		}
		var near int64
		var example string
		for _, key := range keys {
			if other, ok := right[miss.plain(key)]; ok && other != key {
				if near += k[plan.Left].rows[key]; example == "" {
					example = fmt.Sprintf("%q on the left and %q on the right", key, other)
				}
			}
		}
		if mend := miss.sql; near > 0 {
			if step.Node.HasRecords() {
				mend = miss.golang
			}
			return fmt.Sprintf("%s no partner in %s because the keys differ in %s, such as %s. Use %s on both.",
				counted(near, "row on the left finds", "rows on the left find"), title(step), miss.how, example, mend)
		}
	}
	if nulls := k[plan.Left].nulls + k[plan.Right].nulls; nulls > 0 && emitted == 0 {
		return fmt.Sprintf("%s NULL in a key of %s, and NULL equals nothing. IS NOT DISTINCT FROM matches NULL with NULL.", counted(nulls, "row has", "rows have"), title(step))
	}
	if len(keys) > 0 && len(keys) == len(k[plan.Left].order) && len(k[plan.Right].order) > 0 && emitted == 0 {
		return fmt.Sprintf("No key of %s is on both sides: its %s on the left have keys such as %q, and those on the right such as %q.",
			title(step), rows(count), keys[0], k[plan.Right].order[0])
	}
	return ""
}
