package lesson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

func TestParse(t *testing.T) {
	datadriven.RunTest(t, "testdata/parse", func(t *testing.T, d *datadriven.TestData) string {
		l, err := Parse("a.md", d.Input)
		if err != nil {
			return err.Error()
		}
		if windows, _ := Parse("a.md", "\ufeff"+strings.ReplaceAll(d.Input, "\n", "\r\n")); !reflect.DeepEqual(l, windows) {
			t.Error("the lesson differs when it is saved on Windows")
		}
		var text strings.Builder
		for _, part := range l.Parts {
			encoded, _ := json.Marshal(part)
			fmt.Fprintf(&text, "%T %s\n", part, encoded)
		}
		return text.String()
	})
}

func builtinLessons(t *testing.T) []*Lesson {
	lessons, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return lessons
}

func TestBuiltinCodeFitsANarrowTerminal(t *testing.T) {
	const room = 80 - len("runnel> ") - 1
	for _, l := range builtinLessons(t) {
		var code []string
		for _, part := range l.Parts {
			switch part := part.(type) {
			case Example:
				code = append(code, part.Text)
			case *Exercise:
				code = append(code, part.Starter.Text, part.Solution.Text)
			}
		}
		for line := range strings.SplitSeq(strings.ReplaceAll(strings.Join(code, "\n"), "\t", "    "), "\n") {
			if len(line) > room {
				t.Errorf("%s: too long: %s", l.Name, line)
			}
		}
	}
}

func TestANotebookHoldsItsExerciseButHidesTheSolution(t *testing.T) {
	for _, l := range builtinLessons(t) {
		var file bytes.Buffer
		var notebook struct{ Cells []struct{ Source []string } }
		if err := l.WriteNotebook(&file); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(file.Bytes(), &notebook); err != nil {
			t.Fatal(err)
		}
		var wanted, got *Exercise
		for _, part := range l.Parts {
			if e, ok := part.(*Exercise); ok {
				wanted = e
			}
		}
		for _, cell := range notebook.Cells {
			source := strings.Join(cell.Source, "")
			if word, ok := strings.CutPrefix(source, "%exercise "); ok {
				got, _ = Unpack(word)
			}
			if strings.Contains(source, wanted.Solution.Text) {
				t.Errorf("%s shows its solution", l.Name)
			}
		}
		if !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s: got %+v, want %+v", l.Name, got, wanted)
		}
	}
}

func TestADamagedExerciseIsRefused(t *testing.T) {
	whole := (&Exercise{Solution: Code{Text: "SELECT 1;"}}).Pack()
	far := (&Exercise{Solution: Code{Text: "SELECT 1;", Line: 1 << 30}}).Pack()
	for _, word := range []string{"", packMark, whole[:len(whole)-4], whole[len(packMark):], (&Exercise{}).Pack(), far} {
		if _, ok := Unpack(word); ok {
			t.Errorf("%q was taken", word)
		}
	}
}
