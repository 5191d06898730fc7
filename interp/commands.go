package interp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/internal/userpath"
	"github.com/runnel/runnel/interp/internal/gocell"
)

// commandSpec is one % command. One entry feeds running, help and completion.
type commandSpec struct {
	name string
	// arguments shows what follows the name; it is empty if nothing may.
	arguments    string
	doc, example string
	// takesCode is set if the command ends in a query or a Go expression, which
	// one of options may precede.
	takesCode bool
	options   []string
	// takesNumber is set if a word that starts with a digit is an option too.
	takesNumber bool
	// run is nil for a %% line, which the splitter reads.
	run func(*Session, context.Context, call) error
}

func (c commandSpec) usage() string { return strings.TrimSpace(c.name + " " + c.arguments) }

func commands() []commandSpec {
	return []commandSpec{
		{name: "%help", arguments: "[TOPIC]", run: (*Session).help, example: "%help SUBSTRING",
			doc: "Explains a command, a SQL word, a connector, a setting or a Go name. TOPIC? does the same."},
		{name: "%tables", run: (*Session).listTables, example: "%tables", doc: "Lists the tables and views, with their columns."},
		{name: "%vars", run: (*Session).listVariables, example: "%vars", doc: "Lists the Go variables."},
		{name: "%history", run: (*Session).showHistory, example: "%history", doc: "Shows the cells of this session."},
		{name: "%load", arguments: "FILE", run: (*Session).load, example: "%load setup.sql", doc: "Runs a script in this session."},
		{name: "%reset", run: (*Session).reset, example: "%reset", doc: "Stops all jobs but those that write on a cluster, and forgets all variables, tables and settings."},
		{name: "%explain", arguments: "[STAGE] [why] [analyze] [json|dot] X", takesCode: true, options: explainWords,
			run: (*Session).explain, example: "%explain SELECT 1",
			doc: "Draws the plan of X, a statement, a Go expression or a sink. STAGE is api, logical, optimized, physical, job or all. " +
				"With why it tells of rules and costs; with analyze it runs X."},
		{name: "%why", arguments: "[LENGTH] X", takesCode: true, takesNumber: true, run: (*Session).why, example: "%why SELECT * FROM 'bids.csv' WHERE price < 0",
			doc: "Accounts for every row of X: which were filtered, late, malformed or unmatched, and which still wait. It watches endless rows for 5s, or LENGTH."},
		{name: "%step", arguments: "[STEPS] X", takesCode: true, takesNumber: true, options: stepVerbs, run: (*Session).step, example: "%step 3 SELECT price FROM 'bids.csv'",
			doc: "Walks through X one record at a time. Go on with %step next [N], back [N], until CONDITION, row VALUES or watermark TIME."},
		{name: "%timeline", arguments: "[LENGTH] X", takesCode: true, takesNumber: true, run: (*Session).timeline,
			example: `%timeline env.FromElements(3, 1, 7).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: 0})`,
			doc:     "Draws the event times of X's first rows against their arrival, with the watermark, the windows and the late rows."},
		{name: "%plot", arguments: "line|bar|scatter|hist X", takesCode: true, options: []string{"line", "bar", "scatter", "hist"},
			run: (*Session).plot, example: "%plot bar VALUES ('tea', 3), ('jam', 5)",
			doc: "Charts X, live if X is endless. Its first column is x; each numeric column after it is a series."},
		{name: "%ddl", arguments: "'PATH'", run: (*Session).showDDL, example: "%ddl 'bids.csv'",
			doc: "Prints a CREATE TABLE for a file, folder, glob or read_csv(...), with a watermark that fits its disorder."},
		{name: "%save", arguments: "[overwrite] [spreadsheet] FILE X", takesCode: true, run: (*Session).save, example: "%save one.parquet SELECT 1 AS n",
			doc: "Saves all rows of X as .csv, .jsonl, .parquet or .md. With spreadsheet, text that looks like a formula gets an apostrophe."},
		{name: "%export", arguments: "[all] [overwrite] FILE", options: exportWords, run: (*Session).export, example: "%export session.runnel",
			doc: "Writes the last job or query, with what it needs, as .sql for Flink or as a .go program; with all, every one. " +
				"As .ipynb or .runnel it writes the session."},
		{name: "%record", arguments: "TABLE LENGTH FILE", run: (*Session).record, example: "%record bids 30s bids.jsonl",
			doc: "Captures a live table with its partitions and arrival times, for the connector 'replay'."},
		{name: "%check", arguments: "[X]", takesCode: true, run: (*Session).check, example: "%check SELECT lot FROM bids",
			doc: "In a lesson, runs X or else the last result shown, and says how it differs from the exercise's solution."},
		{name: "%hint", run: (*Session).hint, example: "%hint", doc: "Gives the exercise's next hint."},
		{name: "%solution", run: (*Session).showSolution, example: "%solution", doc: "Shows the exercise's solution."},
		{name: "%exercise", arguments: "[reset]", run: (*Session).showExercise, example: "%exercise",
			doc: "Shows the exercise again. With reset, it first starts afresh with just the lesson's data."},
		{name: "%connect", arguments: "[URL|local]", run: (*Session).connect, example: "%connect local",
			doc: "Sends jobs to the Flink JobManager or SQL gateway at URL, or runs them here again. Alone, it tells where they run."},
		{name: "%jobs", run: (*Session).listJobs, example: "%jobs", doc: "Lists the session's jobs, and the others that run on its cluster."},
		{name: "%ui", arguments: "[PORT|stop]", run: (*Session).serveDashboard, example: "%ui",
			doc: "Starts the web dashboard of the jobs, with metrics for Prometheus, and prints its address. With stop, it ends."},
		{name: "%watch", arguments: "ID", run: (*Session).watchJob, example: "%watch 1", doc: "Follows a background job, or any job of the cluster by Flink's id; leaving does not stop it."},
		{name: "%cancel", arguments: "ID", run: (*Session).cancelJob, example: "%cancel 1", doc: "Stops a job."},
		{name: "%savepoint", arguments: "[stop] ID [FOLDER]", options: []string{"stop"}, run: (*Session).savepoint, example: "%savepoint 1",
			doc: "Saves the state of a running job, so that it can be started from there. With stop, the job then ends."},
		{name: "%%sql", arguments: "[NAME]", example: "%%sql top\nSELECT 1 AS n;",
			doc: "Takes what follows for SQL. NAME becomes a Go variable and a view of the query."},
		{name: "%%go", example: "%%go\nvalues := []int{1, 2}", doc: "Takes what follows for Go, up to the next line that starts with %."},
		{name: "%%bg", example: "%%bg\nSELECT 1;", doc: "Runs the next query, INSERT or Execute in the background."},
	}
}

func findCommand(name string) (commandSpec, bool) {
	all := commands()
	if at := slices.IndexFunc(all, func(c commandSpec) bool { return c.name == strings.TrimSuffix(name, ";") }); at >= 0 {
		return all[at], true
	}
	return commandSpec{}, false
}

// splitOptions returns a command's option, if it has one, and the offset in its
// text of what follows.
func (c commandSpec) splitOptions(text string) (option string, start int) {
	rest := strings.TrimLeft(text[len(c.name):], " \t\r\n")
	for option == "" || c.name == "%explain" || c.name == "%export" { // which take several
		word, after := firstWord(rest)
		if c.takesNumber && rest != "" && unicode.IsDigit(rune(rest[0])) {
			word = strings.Fields(rest)[0]
			after = rest[len(word):]
		} else if !slices.Contains(c.options, word) || after != "" && strings.TrimLeft(after, " \t\r\n") == after {
			break
		}
		option, rest = strings.TrimSpace(option+" "+word), strings.TrimLeft(after, " \t\r\n")
	}
	if c.name == "%save" {
		_, rest = cutTarget(rest)
	}
	return option, len(text) - len(rest)
}

// call is one use of a command.
type call struct {
	spec     commandSpec
	whole    diag.Span
	option   string
	argument diag.Span
}

func (c call) wrongUsage() error {
	return diag.Errorf(c.whole, diag.Invalid, "%s is written %s", c.spec.name, c.spec.usage()).
		Hintf("for example: %s", strings.ReplaceAll(c.spec.example, "\n", " ⏎ "))
}

func (s *Session) runCommand(ctx context.Context, next statement) error {
	text := strings.TrimRight(next.span.Text(), "; \t\r\n")
	if IsExit(text) {
		return ErrExit
	}
	if start, end, ok := helpShorthand(text); ok {
		return s.help(ctx, call{argument: next.span.Slice(start, end)})
	}
	name := strings.Fields(text)[0]
	spec, ok := findCommand(name)
	if !ok {
		var names []string
		for _, c := range commands() {
			names = append(names, c.name)
		}
		return diag.Errorf(next.span.Slice(0, len(name)), diag.UnknownName, "no command %s", name).
			Hintf("%%help lists the commands").Suggest(name, names)
	}
	option, start := spec.splitOptions(text)
	c := call{spec: spec, whole: next.span.Slice(0, len(text)), option: option, argument: next.span.Slice(start, len(text))}
	given, optional := start < len(text), strings.HasPrefix(spec.arguments, "[") && strings.Count(spec.arguments, " ") == 0 ||
		option == "next" || option == "back"
	switch {
	case spec.run == nil || given != (spec.arguments != "") && !optional:
		return c.wrongUsage()
	case next.background.Known():
		return diag.Errorf(c.whole, diag.Invalid, "a command cannot run in the background").
			Hintf("put %%%%bg right before a query, an INSERT or an Execute")
	default:
		return spec.run(s, ctx, c)
	}
}

// dataflowOf evaluates the X of a command.
func (s *Session) dataflowOf(ctx context.Context, code diag.Span) (engine.Dataflow, error) {
	if looksLikeSQL(code.Text()) {
		s.announce(code)
		t := s.tenv.SQLQuery(code.Text())
		return t, t.Err()
	}
	if _, isVariable := s.golang.Variable(code.Text()); !isVariable && s.hasTable(code.Text()) {
		t := s.tenv.SQLQuery("TABLE `" + code.Text() + "`")
		return t, t.Err()
	}
	if strings.HasPrefix(code.Text(), "'") {
		t := s.tenv.SQLQuery("SELECT * FROM " + code.Text())
		return t, t.Err()
	}
	result, err := s.golang.Run(ctx, code)
	if err != nil {
		return nil, err
	}
	if len(result.Values) == 1 {
		if x, ok := result.Values[0].Value.(engine.Dataflow); ok {
			return x, x.Err()
		}
	}
	return nil, diag.Errorf(code, diag.Type, "this is not a stream, a data set or a table").Hintf("give one of those, or a query")
}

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
	return shorten(strings.TrimPrefix(render.Redact(assignment+start), assignment), 60)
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

// maxLoadDepth stops a script that loads itself.
const maxLoadDepth = 16

func (s *Session) load(ctx context.Context, c call) error {
	path := strings.Trim(c.argument.Text(), `'"`)
	content, err := os.ReadFile(userpath.Expand(path))
	if err != nil {
		return diag.Errorf(c.argument, diag.IO, "cannot load the script: %w", err).Hintf("check the path")
	}
	if s.loading++; s.loading > maxLoadDepth {
		err = diag.Errorf(c.argument, diag.Invalid, "%s loads itself", path).Hintf("remove this line")
	} else {
		for err = range s.Run(ctx, ScriptCell(path, string(content))) {
			if err != nil {
				break
			}
		}
	}
	if s.loading--; errors.Is(err, ErrExit) {
		return nil // it ends only the script
	}
	return err
}

// ScriptCell returns a script as a cell. One whose name ends in .sql is SQL.
func ScriptCell(path, text string) Cell {
	return Cell{Name: path, Text: text, OnlySQL: strings.HasSuffix(strings.ToLower(path), ".sql"), Unrecorded: true}
}

func (s *Session) reset(ctx context.Context, _ call) error {
	s.Close()
	s.jobs.clear()
	if err := s.openWorkspace(); err != nil {
		return err
	}
	s.show(render.Note("the session is as new"))
	return s.Init(ctx)
}
