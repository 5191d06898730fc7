package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write the reference of settings")

const (
	referencePath = "../../../docs/configuration.md"
	tableHead     = "| key | default | meaning |\n| --- | --- | --- |\n"
)

func TestTheReferenceListsEveryKey(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), tableHead)
	want += tableHead
	for _, key := range Keys() {
		byDefault := "`" + key.Default + "`"
		switch {
		case key.Name == ParallelismKey || key.Name == "taskmanager.cpu.cores":
			byDefault = "the cores"
		case key.Default == "":
			byDefault = "none"
		}
		want += fmt.Sprintf("| `%s` | %s | %s It takes %s. |\n", key.Name, byDefault, key.Doc, key.Takes)
	}
	if *rewrite {
		err = os.WriteFile(referencePath, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/configuration.md is out of date; run go test ./engine/internal/config -rewrite")
	}
	if err != nil {
		t.Fatal(err)
	}
}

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
		if c.Set(GroupsKey, bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
