package csv

import (
	"math"
	"reflect"
	"testing"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

// TestSheetNumbers mixes real numbers, which are bare, with texts that have decimal commas.
func TestSheetNumbers(t *testing.T) {
	const header, rows = "a,b,c,d\n", `12,"1.234,5",1.125,1.125` + "\n" + `"1.500","0,25","25.000",2` + "\n"
	sample := format.Sample{
		Head: &format.Block{Data: []byte(header + rows), First: true, Last: true},
		Rows: math.MaxInt,
		Each: func(_ format.Framing, visit func(*format.Block) bool) error {
			visit(&format.Block{Data: []byte(rows), Last: true})
			return nil
		},
	}
	f, notes, err := Infer(sample, connector.ReadOptions(connector.Table{}), &field.Preferences{Typed: true})
	if err != nil || notes != nil {
		t.Fatal(notes, err)
	}
	want := formattest.Result{Rows: [][]string{{"12", "1234.5", "1.125", "1.125"}, {"1500", "0.25", "25000.0", "2.0"}}}
	if got := formattest.Read(t, f, types.TypesOf(field.Fields(f.Columns())), header+rows); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
