package flow

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
)

// Frozen is a query or a job with the settings of one moment, so that it can be
// written as Flink SQL when they have changed.
type Frozen struct {
	settings *config.Config
	queries  []opt.Query
	err      error
}

func (e *Env) freeze(queries []opt.Query, err error) *Frozen {
	f := &Frozen{settings: config.New(), queries: queries, err: err}
	for key, value := range e.Config.Chosen() {
		f.err = cmp.Or(f.err, f.settings.Set(key, value))
	}
	return f
}

// Freeze returns the query that gives the flow's rows.
func (f Flow) Freeze() *Frozen {
	q, err := f.Settle()
	return f.Env.freeze([]opt.Query{q}, err)
}

// Script translates it.
func (f *Frozen) Script() (*flinksql.Script, error) {
	if f.err != nil {
		return nil, f.err
	}
	return flinksql.Generate(f.settings, f.queries...)
}

// exporter implements host.Exporter.
type exporter struct{}

func (exporter) Freeze(dataflow any) host.Frozen {
	return Of(dataflow.(Holder)).Freeze()
}

func (exporter) FlinkSQL(work ...host.Frozen) (text string, notes []string, _ error) {
	var scripts []*flinksql.Script
	for _, frozen := range work {
		script, err := frozen.(*Frozen).Script()
		if err != nil {
			return "", nil, err
		}
		for _, f := range script.Functions {
			return "", nil, diag.Errorf(f.Span, diag.Unsupported, "%s is a Go function, which a script of SQL cannot hold", f.Name).
				Hintf("export a .go file, or run the job with %%connect")
		}
		scripts, notes = append(scripts, script), append(notes, script.Notes...)
	}
	return flinksql.Text(scripts...), slices.Compact(slices.Sorted(slices.Values(notes))), nil
}

// IsRelational implements host.Frozen.
func (f *Frozen) IsRelational() bool { return f.err != nil || flinksql.IsRelational(f.queries...) }
