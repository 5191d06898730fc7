package tty

import (
	"slices"
	"testing"
)

func TestKeysAreTheSameHoweverReadsDivideThem(t *testing.T) {
	input := []byte("a語\r\n\x1b[A\x1b[1;5C\x1bb\x1b[99z\x1b[200~x\r\ny\x03\x1b[201~\x1bOP\x03\x1b")
	want := []Key{
		{"text", "a"}, {"text", "語"}, {Name: "enter"}, {Name: "up"}, {Name: "ctrl-right"}, {Name: "alt-b"},
		{"paste", "x\ny\x03"}, {Name: "f1"}, {Name: "ctrl-c"}, {Name: "esc"},
	}
	for size := 1; size <= len(input); size++ {
		var d decoder
		var got []Key
		for chunk := range slices.Chunk(input, size) {
			got = append(got, d.feed(chunk)...)
		}
		if got = append(got, d.flush()...); !slices.Equal(got, want) {
			t.Errorf("in reads of %d bytes: got %q, want %q", size, got, want)
		}
	}
}

func TestAPasteWithoutItsEndIsKept(t *testing.T) {
	var d decoder
	got := append(d.feed([]byte(pasteStart+"text")), d.flush()...)
	if want := []Key{{"paste", "text"}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
