package bind

import (
	"github.com/runnel/runnel/engine/internal/plan"
)

// metadataLast arranges a table's written columns as its sink takes them.
func (b Binder) metadataLast(w Write, rows *plan.Node) (*plan.Node, error) {
	offered := w.Table.WrittenMetadata()
	if offered == nil {
		return rows, nil
	}
	var physical, metadata []selectItem
	for c, name := range rows.Names() {
		if w.Table.Columns[w.Table.Index(name)].IsPhysical() {
			physical = append(physical, selectItem{name: name, value: rows.Ref(c)})
			continue
		}
		value, err := b.build.Cast(rows.Ref(c).At(w.Span), offered[len(metadata)].Type)
		if err != nil {
			return nil, err
		}
		metadata = append(metadata, selectItem{name: name, value: value})
	}
	return project(w.Span, rows, append(physical, metadata...)), nil
}
