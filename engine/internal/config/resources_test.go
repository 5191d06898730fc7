package config

import (
	"fmt"
	"testing"
)

func TestResourcesSurviveBeingWrittenAsAValue(t *testing.T) {
	c := New()
	want := map[string]Resources{"a": {CPUCores: 0.25}, "b c": {HeapBytes: 3 << 20}, "d": {CPUCores: 2, HeapBytes: 1000}, "e": {}}
	for name, r := range want {
		if err := c.SetGroup(name, r); err != nil {
			t.Fatal(err)
		}
	}
	if got := c.Settings().Groups; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v", got)
	}
	for _, bad := range []string{"a", "a: much", "a: -1 cores", "a: 1 pb", "a: 99999999999 tb"} {
		if c.Set(groupsKey, bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
