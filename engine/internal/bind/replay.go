package bind

import (
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/replay"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// withRecordedSchema gives a replay that is declared without a schema the one of
// the table that was recorded.
func withRecordedSchema(statement *syntax.CreateTable) (*syntax.CreateTable, error) {
	isBare := statement.Columns == nil && statement.Watermark == nil && statement.PrimaryKey == nil && statement.Like == nil && statement.Query == nil
	if !isBare || catalog.MergeOptions(nil, statement.Options)["connector"] != replay.Name {
		return statement, nil
	}
	t := connector.Table{Name: statement.Name.Last().Name, Span: statement.Name.Span()}
	for _, o := range statement.Options {
		t.Options = append(t.Options, connector.Option{Key: o.Key, Value: o.Value, KeySpan: o.KeySpan, ValueSpan: o.ValueSpan})
	}
	header, err := replay.ReadHeader(t)
	if err != nil {
		return nil, err
	}
	source := &diag.Source{Name: "the recorded schema", Text: "CREATE TABLE recorded (" + header.Schema + ")"}
	recorded, err := syntax.Parse(source.Whole())
	if err != nil {
		return nil, err
	}
	completed := *statement
	completed.Schema = recorded.(*syntax.CreateTable).Schema
	return &completed, nil
}
