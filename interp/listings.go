package interp

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp/internal/gocell"
)

func (s *Session) showListing(headings []string, rows [][]string, ifEmpty string) {
	if len(rows) == 0 {
		s.show(render.Note(ifEmpty))
	} else {
		s.show(render.Listing(headings, rows))
	}
}

func (s *Session) hasTable(name string) bool {
	return slices.ContainsFunc(s.tenv.Tables(), func(t table.Info) bool { return t.Name == name })
}

func (s *Session) listTables(context.Context, call) error {
	var rows [][]string
	for _, t := range s.tenv.Tables() {
		columns := make([]string, len(t.Columns))
		for i, column := range t.Columns {
			columns[i] = column.Name + " " + column.Type
		}
		rows = append(rows, []string{t.Name, t.Kind, strings.Join(columns, ", ")})
	}
	s.showListing([]string{"name", "kind", "columns"}, rows, "no tables yet; CREATE TABLE declares one, and FROM 'path' needs none")
	return nil
}

func (s *Session) listVariables(ctx context.Context, _ call) error {
	listed := make(chan [][]string, 1)
	err := gocell.Guard(ctx, func() error {
		var rows [][]string
		for _, v := range s.golang.Variables() {
			rows = append(rows, []string{v.Name, v.Type, summaryOf(v.Name, v.Value)})
		}
		listed <- rows
		return nil
	})
	if err == nil {
		s.showListing([]string{"name", "type", "value"}, <-listed, "no variables")
	}
	return err
}

// summaryOf returns the start of a variable's value, unless its type says all.
func summaryOf(name string, value any) string {
	if isEngineValue(value) || reflect.ValueOf(value).Kind() == reflect.Func {
		return ""
	}
	assignment := name + " = " // the name may mark it as a secret
	start, _ := cutAfter(valueText(value), longestValue)
	return oneLine(strings.TrimPrefix(render.Redact(assignment+start), assignment), 60)
}

func (s *Session) showHistory(context.Context, call) error {
	var text strings.Builder
	for i, cell := range s.history {
		indented := strings.ReplaceAll(strings.TrimSpace(render.Redact(cell)), "\n", "\n      ")
		fmt.Fprintf(&text, "%4d  %s\n", i+1, indented)
	}
	s.show(render.Value(text.String()))
	return nil
}
