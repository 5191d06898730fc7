package flinksql

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/internal/diag"
)

const (
	zoneKey = "table.local-time-zone"
	// With 0 as its value, each row moves the watermark, as it does here.
	watermarkIntervalKey = "pipeline.auto-watermark-interval"
	// finalSortKey lets a stream that ends be sorted by any column.
	finalSortKey = "__table.exec.sort.non-temporal.enabled__"
)

// settle adds the settings that the user chose to those that the statement needs.
func (g *generator) settle(settings *config.Config) {
	maps.Copy(g.Settings, settings.ForRuntime())
	for key, value := range settings.Chosen() {
		switch value = strings.TrimSpace(value); {
		case value == "" || strings.EqualFold(value, "automatic"):
		case strings.HasPrefix(key, "table.") || key == "pipeline.global-job-parameters":
			g.Settings[key] = value
		case key != config.CheckpointFolderKey && key != "execution.checkpointing.savepoint-dir":
		case strings.Contains(value, "://"):
			g.Settings[key] = value
		default:
			g.Settings[key] = g.localPath(diag.Span{}, value)
		}
	}
	if g.Settings[config.ModeKey] = string(config.Batch); g.streaming {
		g.Settings[config.ModeKey] = string(config.Streaming)
	}
	if name := zoneName(g.zone); name != "" {
		g.Settings[zoneKey] = name
	} else {
		delete(g.Settings, zoneKey)
		g.note("this machine's time zone has no known name, so Flink uses its own; SET '%s' to choose one", zoneKey)
	}
}

// localPath returns the URI of a path of this machine, and records it.
func (g *generator) localPath(at diag.Span, path string) string {
	path, err := filesystem.Absolute(path)
	if g.fail(diag.At(at, diag.IO, err)); !slices.Contains(g.Paths, path) {
		g.Paths = append(g.Paths, path)
	}
	return flink.URI(path)
}

// zoneName returns a name of a zone that Flink knows, or nothing.
func zoneName(zone *time.Location) string {
	now := time.Now().In(zone)
	start, end := now.ZoneBounds()
	_, offset := now.Zone()
	switch isFixed := start.IsZero() && end.IsZero(); {
	case isFixed && offset == 0:
		return "UTC"
	case isFixed:
		return now.Format("GMT-07:00")
	case zone != time.Local:
		return zone.String()
	}
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = filepath.EvalSymlinks("/etc/localtime")
	}
	if _, below, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = below
	}
	if name = strings.TrimPrefix(name, ":"); name == "" {
		return ""
	}
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}
