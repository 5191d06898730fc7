package diag

import (
	"errors"
	"io/fs"
	"testing"
)

func TestErrorNamesItsPlace(t *testing.T) {
	source := &Source{Name: "cell 4", Text: "SELECT 1,\r\n  'é', prise FROM bids\r\n"}
	span := source.Whole().Slice(19, 24)
	err := Errorf(span, UnknownName, "no column %q", span.Text()).Suggest("prise", []string{"id", "price"})
	if got, want := err.Error(), `cell 4:2:8: no column "prise"; did you mean "price"?`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if before, within, after := span.Excerpt(); before != "  'é', " || within != "prise" || after != " FROM bids" {
		t.Errorf("excerpt is %q %q %q", before, within, after)
	}
}

func TestAtKeepsAnEarlierPlaceAndTheCause(t *testing.T) {
	inner := (&Source{Name: "data.csv", Text: "x", LinesBefore: 6}).Whole()
	outer := (&Source{Name: "cell 1", Text: "y"}).Whole()
	err := At(outer, Invalid, At(inner, IO, fs.ErrNotExist))
	if got, want := err.Error(), "data.csv:7:1: file does not exist"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		t.Error("the cause is lost")
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"price", "auction", "id"}
	for name, want := range map[string]string{"pirce": "price", "AUCTION": "auction", "di": "id", "x": "", "seller": ""} {
		if got, _ := Nearest(name, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
