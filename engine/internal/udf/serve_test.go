package udf

import (
	"errors"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/types"
)

func TestStoredAccumulators(t *testing.T) {
	// This is version 1, of two rows that add up to 21. It must stay readable.
	const stored = "\x01" + "\x00\x00\x00\x00\x00\x00\x00\x02" + "\x03\x2a"
	total := gofn.Aggregator{Add: func(sum, n int) int { return sum + n }}
	s, err := newServer(Function{Name: "total", Go: total, Params: []types.Type{types.BigInt}, Result: types.BigInt}, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	added, err := s.answer(add, appendNumber(append(appendText(nil, stored), 1), 100))
	if err == nil {
		_, err = s.answer(result, appendText(nil, string(added)))
	}
	if err != nil || s.out.Ints[0] != 121 {
		t.Errorf("got %v, %v", s.out.Ints, err)
	}
	if _, err := s.answer(result, appendText(nil, "\x02")); !errors.Is(err, checkpoint.ErrNewer) {
		t.Errorf("a later version gives %v", err)
	}
}
