package gocell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/parcel"
)

// Each file is one session. "send" runs a cell that ends in a func() any, sends
// that to a new interpreter, and shows which cells went along and what it returns
// there, which must be what it returns here.
func TestTravel(t *testing.T) {
	datadriven.Walk(t, "testdata/travel", func(t *testing.T, path string) {
		s := newSession(Options{Variables: []Variable{{"given", 7}}})
		defer s.Close()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "cell" {
				return s.transcript(t, d.Input)
			}
			result, err := s.run(t.Context(), d.Input)
			if err != nil {
				t.Fatal(err)
			}
			return s.send(t, result.Values[0].Value.(func() any))
		})
	})
}

func (s *session) send(t *testing.T, fn func() any) string {
	cells := s.Cells()
	packer := parcel.NewPacker(cells)
	if err := packer.Add(diag.Span{}, fn); err != nil {
		_, within, _ := err.(*diag.Error).Span.Excerpt()                             //nolint:errorlint // it must not be wrapped
		return fmt.Sprintf("refused at `%s`: %s", within, err.(*diag.Error).Message) //nolint:errorlint // the same
	}
	sealed, _, err := packer.Seal()
	if err != nil {
		t.Fatal(err)
	}
	worker := newSession(Options{})
	defer worker.Close()
	opened, err := parcel.Open(sealed, worker.Cells())
	if err != nil {
		t.Fatal(err)
	}
	if ran := worker.printed(); ran != "" {
		t.Errorf("the worker ran a statement, which printed %q", ran)
	}
	there, here := fmt.Sprint(opened.Values[0].(func() any)())+worker.printed(), fmt.Sprint(fn())+s.printed()
	if there != here {
		t.Errorf("it gives %s there, and %s here", there, here)
	}
	var numbers []string
	for _, cell := range cells.Needed() {
		numbers = append(numbers, fmt.Sprint(cell.Number))
	}
	return fmt.Sprintf("cells %s: %s", strings.Join(numbers, " "), strings.TrimSpace(there))
}
