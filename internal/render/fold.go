package render

import (
	"container/list"
	"strconv"

	"github.com/runnel/runnel/engine"
)

// foldedTable applies changes to the rows that it has room for. An update keeps
// its row's place.
type foldedTable struct {
	capacity int
	rows     list.List // of *foldedRow
	byText   map[string][]*list.Element
	total    int64 // rows, including those that there was no room for

	text    []byte
	applied int // changes since the rows were last detached
}

type foldedRow struct {
	row      engine.Row
	text     string
	detached bool
}

// detachEvery bounds the memory that kept rows share with rows long gone.
const detachEvery = 1 << 17

func (t *foldedTable) apply(changes []engine.Row) {
	var vacant *list.Element // left by the change before
	for _, row := range changes {
		if vacant != nil && row.Kind().Retracts() {
			t.rows.Remove(vacant)
		}
		if row.Kind().Retracts() {
			vacant, t.total = t.take(t.spell(row)), t.total-1
			continue
		}
		t.put(row, vacant)
		vacant, t.total = nil, t.total+1
	}
	if vacant != nil {
		t.rows.Remove(vacant)
	}
	if t.applied += len(changes); t.applied >= detachEvery {
		t.detach()
	}
}

func (t *foldedTable) kept() []engine.Row {
	rows := make([]engine.Row, 0, t.rows.Len())
	for e := t.rows.Front(); e != nil; e = e.Next() {
		rows = append(rows, e.Value.(*foldedRow).row)
	}
	return rows
}

func (t *foldedTable) spell(row engine.Row) []byte {
	t.text = t.text[:0]
	for i := range row.Len() {
		// The length keeps values apart that would run together; NULL has none.
		if start := len(t.text); !row.IsNull(i) {
			t.text = row.AppendText(t.text, i)
			t.text = strconv.AppendInt(append(t.text, 0), int64(len(t.text)-start), 10)
		}
		t.text = append(t.text, 0)
	}
	return t.text
}

// take forgets the oldest row with a text, and returns its place, or nil.
func (t *foldedTable) take(text []byte) *list.Element {
	equal := t.byText[string(text)]
	if len(equal) == 0 {
		return nil
	}
	if key := equal[0].Value.(*foldedRow).text; len(equal) == 1 {
		delete(t.byText, key)
	} else {
		t.byText[key] = equal[1:]
	}
	return equal[0]
}

func (t *foldedTable) put(row engine.Row, place *list.Element) {
	if place == nil && t.rows.Len() == t.capacity {
		place = t.take([]byte(t.rows.Front().Value.(*foldedRow).text))
		t.rows.MoveToBack(place)
	}
	if place == nil {
		place = t.rows.PushBack(&foldedRow{})
	}
	text := string(t.spell(row))
	*place.Value.(*foldedRow) = foldedRow{row: row, text: text}
	t.byText[text] = append(t.byText[text], place)
}

func (t *foldedTable) detach() {
	t.applied = 0
	for e := t.rows.Front(); e != nil; e = e.Next() {
		if kept := e.Value.(*foldedRow); !kept.detached {
			kept.row, kept.detached = kept.row.Clone(), true
		}
	}
}
