package table

import (
	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/syntax"
)

// Info describes a table or a view.
type Info struct {
	Name string
	// Kind is "view", or a table's connector.
	Kind string
	// Columns is empty for a view that can no longer be read.
	Columns []engine.Column
}

// Tables lists the tables and views of the current database, by name.
func (e *Environment) Tables() []Info {
	var all []Info
	names, _ := e.catalog.Names(e.catalog.Current()) // SHOW TABLES tells why an external catalog fails
	for _, name := range names {
		info := Info{Name: name, Kind: "view"}
		if table, _, err := e.described(&syntax.Describe{Name: &syntax.Name{Parts: []syntax.Ident{{Name: name}}}}); err == nil {
			if table.Name != "" {
				info.Kind = table.Connector()
			}
			for _, column := range table.Columns {
				info.Columns = append(info.Columns, engine.Column{Name: column.Name, Type: column.Type.String(), Numeric: column.Type.IsNumeric()})
			}
		}
		all = append(all, info)
	}
	return all
}

// Topic is an entry of the reference.
type Topic struct {
	// Kind is "function", "connector", "option" or "setting".
	Kind string
	Name string
	// Usage shows how a function is written, or what values a setting takes.
	Usage string
	Doc   string
	// Example is an expression that calls a function, and Result its value,
	// unless that changes from call to call.
	Example, Result string
	// Default is that of an option or a setting, and Connector an option's.
	Default, Connector string
}

// Topics describes every function, connector, connector option and setting.
func (e *Environment) Topics() []Topic {
	var all []Topic
	for _, f := range e.binder().Functions() {
		all = append(all, Topic{Kind: "function", Name: f.Name, Usage: f.Usage, Doc: f.Doc, Example: f.Example.SQL, Result: f.Example.Want})
	}
	for _, factory := range catalog.Connectors() {
		all = append(all, Topic{Kind: "connector", Name: factory.Name, Doc: factory.Doc})
		for _, option := range factory.Options {
			all = append(all, Topic{Kind: "option", Name: option.Key, Doc: option.Doc, Default: option.Default, Connector: factory.Name})
		}
	}
	for _, key := range config.Keys() {
		all = append(all, Topic{Kind: "setting", Name: key.Name, Usage: key.Takes, Doc: key.Doc, Default: key.Default})
	}
	return all
}
