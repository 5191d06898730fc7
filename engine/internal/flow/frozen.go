package flow

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
)

// Frozen is a query or a job with the settings of one moment, so that it can be
// exported when they have changed.
type Frozen struct {
	settings *config.Config
	// queries is nil if they cannot be written as SQL; err then says why.
	queries []opt.Query
	err     error
	// reads and writes hold the starts of paths, and the names of connectors to servers.
	reads, writes []string
}

func (e *Env) freeze(queries []opt.Query) *Frozen {
	f := &Frozen{settings: config.New(), queries: queries}
	for key, value := range e.Config.Chosen() {
		f.err = cmp.Or(f.err, f.settings.Set(key, value))
	}
	for _, q := range queries {
		plan.Walk(f.addPlaces, q.Root)
	}
	if !flinksql.IsRelational(queries...) { // and their records need not be kept
		_, f.err = f.Script()
		f.queries = nil
	}
	return f
}

func (f *Frozen) addPlaces(n *plan.Node) {
	switch op := n.Op.(type) {
	case *plan.Sink:
		if target := op.Sink.Traits().Target; target != "" {
			f.writes = append(f.writes, pathStart(target))
		}
		f.writes = append(f.writes, serverOf(op.Declared)...)
	case *plan.Lookup:
		f.reads = append(f.reads, serverOf(op.Scan.Declared)...)
	case *plan.Scan:
		path, isFiles := filesystem.PathOf(op.Source)
		if files, ok := op.Source.(source.Files); ok {
			path, isFiles = files.Path, true
		}
		switch f.reads = append(f.reads, serverOf(op.Declared)...); {
		case isFiles:
			f.reads = append(f.reads, pathStart(path))
		case op.Traits.Bytes > 0 || op.Traits.Unbounded && op.Declared == nil:
			f.reads = append(f.reads, "") // it could be any place
		}
	}
}

// pathStart returns what all paths within a file, a folder or a glob start with.
func pathStart(path string) string {
	path, _ = filesystem.Absolute(path) // without one, any path might
	if at := strings.IndexAny(path, "*?["); at >= 0 {
		return path[:at]
	}
	return path + string(filepath.Separator)
}

func serverOf(declared any) []string {
	if table, ok := declared.(*catalog.Table); ok {
		if name := strings.TrimPrefix(table.Connector(), "upsert-"); name == "kafka" || name == "jdbc" {
			return []string{name}
		}
	}
	return nil
}

// MayRead implements host.Frozen.
func (f *Frozen) MayRead(earlier host.Frozen) bool {
	return slices.ContainsFunc(earlier.(*Frozen).writes, func(written string) bool {
		return slices.ContainsFunc(f.reads, func(read string) bool { return strings.HasPrefix(written, read) || strings.HasPrefix(read, written) })
	})
}

// Script translates it.
func (f *Frozen) Script() (*flinksql.Script, error) {
	if f.err != nil {
		return nil, f.err
	}
	return flinksql.Generate(f.settings, f.queries...)
}

// exporter implements host.Exporter.
type exporter struct{ env *Env }

func (x exporter) Settings() (values, params map[string]string) {
	return x.env.Config.Chosen(), x.env.Config.Params()
}

func (x exporter) Pending() (host.Frozen, []*host.Cell) {
	x.env.mu.Lock()
	defer x.env.mu.Unlock()
	queries, cells, err := jobOf(x.env.pending)
	if err != nil || queries == nil {
		return nil, nil
	}
	return x.env.freeze(queries), cells
}

func (exporter) FlinkSQL(work ...host.Frozen) (text string, notes []string, _ error) {
	var scripts []*flinksql.Script
	for _, frozen := range work {
		script, err := frozen.(*Frozen).Script()
		if err != nil {
			return "", nil, err
		}
		if len(script.Functions) > 0 {
			f := script.Functions[0]
			return "", nil, diag.Errorf(f.Span, diag.Unsupported, "%s is a Go function, which a script of SQL cannot hold", f.Name).
				Hintf("export a .go file, or run the job with %%connect")
		}
		scripts, notes = append(scripts, script), append(notes, script.Notes...)
	}
	return flinksql.Text(scripts...), slices.Compact(slices.Sorted(slices.Values(notes))), nil
}
