package interp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp/internal/export"
)

func (s *Session) export(_ context.Context, c call) error {
	given, path := c.text("FILE"), c.path("FILE")
	content, summary, err := s.exported(strings.ToLower(filepath.Ext(path)), c.has("all"))
	if err != nil {
		return diag.At(c.operands["FILE"], diag.Invalid, err)
	}
	switch err := export.Write(path, content, c.has("overwrite")); {
	case errors.Is(err, export.ErrForeign) || errors.Is(err, export.ErrChanged):
		return diag.Errorf(c.operands["FILE"], diag.IO, "%s %v", given, err).Hintf("choose another name, or write %%export overwrite FILE")
	case err != nil:
		return diag.At(c.operands["FILE"], diag.IO, err)
	}
	s.show(render.Note("exported " + summary[0] + " to " + given))
	for _, note := range summary[1:] {
		s.show(render.Note(note))
	}
	return nil
}

const secretsNote = "what looks like a secret was left out: fill in each *** before it runs"

// exported returns the content of a file, and then what it holds and any notes on it.
func (s *Session) exported(extension string, all bool) (content string, summary []string, err error) {
	switch extension {
	case ".sql", ".go":
		return s.exportedJob(extension == ".sql", all)
	case ".runnel", ".ipynb":
		if all {
			return "", nil, diag.Errorf(diag.Span{}, diag.Invalid, "a %s file always holds the whole session", extension).Hintf("remove the word all")
		}
	default:
		return "", nil, diag.Errorf(diag.Span{}, diag.Invalid, "the name does not say what to export").Hintf("end it in .sql, .go, .ipynb or .runnel")
	}
	cells := s.exportedCells()
	if cells == nil {
		return "", nil, diag.Errorf(diag.Span{}, diag.Invalid, "there is nothing to export").Hintf("run a cell first")
	}
	summary = []string{render.Count(int64(len(cells)), "cell")}
	for i, cell := range cells {
		if cells[i] = render.Redact(cell); cells[i] != cell && len(summary) == 1 {
			summary = append(summary, secretsNote)
		}
	}
	if summary = append(summary, s.voidSinkNotes()...); extension == ".runnel" {
		return export.Script(cells), summary, nil
	}
	content, err = export.Notebook(cells)
	return content, summary, err
}

// voidSinkNotes tells of the sinks that were dropped because their notebook cell ran
// again. In an export each run is a cell of its own, and other cells may need both.
func (s *Session) voidSinkNotes() (notes []string) {
	for _, e := range s.journal {
		wasExecuted := func(later *entry) bool { return slices.Contains(later.Executed, e.Run) }
		if e.Run.AddedSink.Load() && e.Run.Superseded.Load() && !slices.ContainsFunc(s.journal, wasExecuted) {
			notes = append(notes, e.cell.Name+" added a sink that was dropped when its cell ran again; remove that from the export, or Execute writes to it too")
		}
	}
	return notes
}

// unexported lists the commands that mean nothing when a session runs again. What
// %load has run is exported in its place.
var unexported = []string{"%export", "%load", "%reset", "%help", "%history", "%check", "%hint", "%solution", "%exercise"}

// exportedCells returns the statements that have run, as the cells that they were in.
func (s *Session) exportedCells() (cells []string) {
	var last *diag.Source
	for _, e := range s.journal {
		text := e.text
		switch code := e.span.Text(); {
		case e.ofInit, e.language == command && (code[0] != '%' || slices.Contains(unexported, strings.TrimSuffix(strings.Fields(code)[0], ";"))):
			continue
		case e.language == sqlCode && !looksLikeSQL(code) && !strings.Contains(text, "%%sql"):
			text = strings.TrimSuffix(text, code) + "\n%%sql\n" + code
		}
		if e.language == sqlCode && e.open {
			text = strings.TrimRight(text, " \t\r\n")
			if strings.Contains(text[strings.LastIndexByte(text, '\n')+1:], "--") {
				text += "\n"
			}
			text += ";"
		}
		if e.cell != last {
			cells, last = append(cells, ""), e.cell
		}
		if before := cells[len(cells)-1]; before != "" && !strings.HasSuffix(before, "\n") && !strings.HasPrefix(text, "\n") {
			text = "\n" + text
		}
		cells[len(cells)-1] += text
	}
	if setup := setupCell(s.setup); setup != "" && cells != nil {
		cells = slices.Insert(cells, 0, setup)
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(export.WithoutMark(cell))
	}
	return cells
}

// setupCell does what the flags of the session have done.
func setupCell(setup export.Setup) (cell string) {
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	for _, key := range slices.Sorted(maps.Keys(setup.Settings)) {
		cell += "SET " + quoted(key) + " = " + quoted(setup.Settings[key]) + ";\n"
	}
	for _, name := range slices.Sorted(maps.Keys(setup.Params)) {
		cell += fmt.Sprintf("tenv.Config().SetParam(%q, %q)\n", name, setup.Params[name])
	}
	return cell
}

// currentSetup returns the settings as they are, but for those that hold a secret.
func (s *Session) currentSetup() (setup export.Setup) {
	setup.Settings, setup.Params = s.host.Exporter.Settings()
	maps.DeleteFunc(setup.Settings, func(key, _ string) bool { return strings.HasSuffix(key, ".authorization") })
	return setup
}

func (s *Session) exportedJob(asSQL, all bool) (content string, summary []string, err error) {
	entries := s.withPendingSinks()
	wanted, ran := want(entries, all)
	if wanted == nil {
		return "", nil, diag.Errorf(diag.Span{}, diag.Invalid, "there is no job to export").Hintf("run a query or an INSERT, or add a sink, first")
	}
	summary = []string{"the last result"}
	if len(wanted) > 1 {
		summary = []string{render.Count(int64(len(wanted)), "result")}
	}
	if left := ran - len(wanted); left > 0 {
		summary = append(summary, fmt.Sprintf("left out %s that it does not need; %%export all FILE takes every one", render.Count(int64(left), "earlier result")))
	}
	if slices.ContainsFunc(entries, writesFile) {
		summary = append(summary, "%save and %record are not exported: the files that they wrote must be there when it runs")
	}
	if asSQL {
		var work []host.Frozen
		for _, e := range wanted {
			work = append(work, e.work...)
		}
		script, notes, err := s.host.Exporter.FlinkSQL(work...)
		return "-- " + export.Mark + "\n\n" + script, append(summary, notes...), err
	}
	var statements []export.Statement
	for _, e := range entries {
		if e.language != command {
			statement := e.Statement
			statement.Wanted = slices.Contains(wanted, e)
			statements = append(statements, statement)
		}
	}
	// The program goes to the cluster that the session is connected to.
	setup := export.Setup{Settings: s.currentSetup().Settings, Params: s.setup.Params}
	isOfCluster := func(key, _ string) bool { return strings.HasPrefix(key, "runnel.cluster.") }
	maps.DeleteFunc(setup.Settings, func(key, value string) bool { return !isOfCluster(key, value) })
	for key, value := range s.setup.Settings {
		if !isOfCluster(key, value) {
			setup.Settings[key] = value
		}
	}
	program, err := export.Program(setup, statements)
	if content = render.Redact(program); content != program {
		summary = append(summary, secretsNote)
	}
	return content, summary, err
}

func writesFile(e *entry) bool {
	return e.language == command && (strings.HasPrefix(e.span.Text(), "%save ") || strings.HasPrefix(e.span.Text(), "%record "))
}

// withPendingSinks returns the journal, and then an Execute of each environment that
// was given a sink after the last result.
func (s *Session) withPendingSinks() []*entry {
	entries, since := slices.Clone(s.journal), 0
	for i, e := range entries {
		if e.Ran {
			since = i
		}
	}
	for i, name := range []string{"env", "benv"} {
		job, runs := s.hosts[i].Exporter.Pending()
		if slices.ContainsFunc(s.journal[since:], func(e *entry) bool { return slices.Contains(runs, e.Run) }) {
			entries = append(entries, &entry{Statement: export.Statement{Execute: name, Ran: true, Executed: runs}, work: []host.Frozen{job}})
		}
	}
	return entries
}

// want picks the results to export: the last, the jobs that still run, and the jobs
// that have written what those read. It also counts all results.
func want(entries []*entry, all bool) (wanted []*entry, ran int) {
	for _, e := range slices.Backward(entries) {
		if !e.Ran {
			continue
		}
		isRead := slices.ContainsFunc(wanted, func(later *entry) bool {
			return slices.ContainsFunc(later.work, func(reader host.Frozen) bool { return slices.ContainsFunc(e.work, reader.MayRead) })
		})
		if ran++; all || wanted == nil || isRead || e.Execute != "" || slices.ContainsFunc(e.jobs, func(job *engine.Job) bool { return !hasEnded(job) }) {
			wanted = append(wanted, e)
		}
	}
	slices.Reverse(wanted)
	return wanted, ran
}
