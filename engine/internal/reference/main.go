// Command reference prints the manual's tables of what the engine defines, for
// test/manual, which cannot import the engine's own packages.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/format/message"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/internal/testkit/reference"
)

func main() {
	tables := reference.Tables{}
	addFunctions(tables)
	addSettings(tables)
	for _, factory := range catalog.Connectors() {
		addConnector(tables, factory)
	}
	for _, rule := range opt.Rules {
		tables.Add("rules", "rule | does", reference.Code(rule.Name), reference.Text(rule.Doc))
	}
	if err := json.NewEncoder(os.Stdout).Encode(tables); err != nil {
		log.Fatal(err)
	}
}

func addFunctions(tables reference.Tables) {
	add := func(kind, usage, doc string, example fn.Example) {
		tables.Add(kind, "written | meaning | after `SELECT` | gives",
			reference.Code(usage), reference.Text(doc), reference.Code(example.SQL), reference.Code(example.Want))
	}
	named := bind.New(catalog.New(), config.Settings{}, nil).Functions()
	for _, f := range named {
		_, isAggregate := agg.Lookup(f.Name)
		switch scalar, isScalar := fn.Lookup(f.Name); {
		case isAggregate:
			add("aggregate functions", f.Usage, f.Doc, f.Example)
		case strings.Contains(f.Example.SQL, " OVER ") || strings.Contains(f.Example.SQL, "GROUP BY"):
			add("analytic functions", f.Usage, f.Doc, f.Example)
		case isScalar && scalar.Name != f.Name:
			add("scalar functions", f.Name, "Is another name of "+scalar.Name+".", fn.Example{})
		default:
			add("scalar functions", f.Usage, f.Doc, f.Example)
		}
	}
	for _, f := range fn.All() {
		if !slices.ContainsFunc(named, func(n bind.Function) bool { return n.Name == f.Name }) {
			add("operators", f.Usage, f.Doc, f.Example)
		}
	}
}

func addSettings(tables reference.Tables) {
	for _, key := range config.Keys() {
		byDefault := reference.Code(key.Default)
		if key.Name == config.ParallelismKey || key.Name == "taskmanager.cpu.cores" {
			byDefault = "the cores"
		}
		tables.Add("settings", "key | default | meaning", reference.Code(key.Name), byDefault, reference.Text(key.Doc+" It takes "+key.Takes+"."))
	}
}

// addConnector gives each format a table of its own, since connectors share them.
func addConnector(tables reference.Tables, factory connector.Factory) {
	tables.Add("connectors", "connector | does", reference.Code(factory.Name), reference.Text(factory.Doc))
	family := strings.TrimPrefix(factory.Name, "upsert-")
	formats := slices.Concat(filesystem.Formats(), message.Names())
	for _, option := range factory.Options {
		owner, _, _ := strings.Cut(option.Key, ".")
		if !slices.Contains(formats, owner) {
			owner = family
		}
		tables.Add("options of "+owner, "option | default | meaning", reference.Code(option.Key), reference.Code(option.Default), reference.Text(option.Doc))
	}
	for _, field := range factory.Metadata {
		access := "reads"
		if slices.Contains(factory.Writable, field.Name) {
			access = "reads, writes"
		}
		tables.Add("metadata of "+family, "key | type | a table", reference.Code(field.Name), reference.Code(field.Type.String()), access)
	}
}
