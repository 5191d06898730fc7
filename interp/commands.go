package interp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// commandSpec is one % command. One entry feeds running, help and completion.
type commandSpec struct {
	name string
	// arguments shows what follows the name, and is how that is read: see parameter.
	arguments string
	// otherForms are like arguments. Each starts with the options that choose it.
	otherForms []string
	// purpose is the heading under which help lists the command.
	purpose      string
	doc, example string
	// run is nil for a %% line, which the splitter reads.
	run func(*Session, context.Context, call) error
}

func (c commandSpec) usage() string { return strings.TrimSpace(c.name + " " + c.arguments) }

// usages returns the usage of each form.
func (c commandSpec) usages() []string {
	all := []string{c.usage()}
	for _, form := range c.otherForms {
		all = append(all, c.name+" "+form)
	}
	return all
}

func (c commandSpec) takesCode() bool { return strings.Contains(c.arguments, "X") }

func commands() []commandSpec {
	const (
		session = "the session"
		results = "results"
		inside  = "inside a query"
		jobs    = "jobs"
		lessons = "lessons"
		cells   = "what follows"
	)
	return []commandSpec{
		{name: "%help", arguments: "[TOPIC]", purpose: session, run: (*Session).help, example: "%help SUBSTRING",
			doc: "Explains a command, a SQL word, a connector, a setting or a Go name. TOPIC? does the same."},
		{name: "%tables", purpose: session, run: (*Session).listTables, example: "%tables", doc: "Lists the tables and views, with their columns."},
		{name: "%vars", purpose: session, run: (*Session).listVariables, example: "%vars", doc: "Lists the Go variables."},
		{name: "%history", purpose: session, run: (*Session).showHistory, example: "%history", doc: "Shows the cells of this session."},
		{name: "%load", arguments: "FILE", purpose: session, run: (*Session).load, example: "%load setup.sql", doc: "Runs a script in this session."},
		{name: "%export", arguments: "[all] [overwrite] FILE", purpose: session, run: (*Session).export, example: "%export session.runnel",
			doc: "Writes the last job or query, with what it needs, as .sql for Flink or as a .go program. With all, it writes every one. " +
				"As .ipynb or .runnel it writes the session."},
		{name: "%reset", purpose: session, run: (*Session).reset, example: "%reset",
			doc: "Stops all jobs but those that write on a cluster, and forgets all variables, tables and settings."},

		{name: "%plot", arguments: "line|bar|scatter|hist X", purpose: results, run: (*Session).plot, example: "%plot bar VALUES ('tea', 3), ('jam', 5)",
			doc: "Charts X, live if X is endless. Its first column is x, and each numeric column after it a series; " +
				"a text column between the two splits the series. A hist counts the values of the first numeric column."},
		{name: "%save", arguments: "[overwrite] [spreadsheet] FILE X", purpose: results, run: (*Session).save, example: "%save one.parquet SELECT 1 AS n",
			doc: "Saves all rows of X as .csv, .jsonl, .parquet or .md. With spreadsheet, text that looks like a formula gets an apostrophe."},
		{name: "%ddl", arguments: "'PATH'", purpose: results, run: (*Session).showDDL, example: "%ddl 'bids.csv'",
			doc: "Prints a CREATE TABLE for a file, folder, glob or read_csv(...), with a watermark that fits its disorder."},
		{name: "%record", arguments: "TABLE LENGTH FILE", purpose: results, run: (*Session).record, example: "%record bids 30s bids.jsonl",
			doc: "Captures a live table with its partitions and arrival times, for the connector 'replay'."},

		{name: "%explain", arguments: "[api|logical|optimized|physical|job|all] [why] [analyze] [json|dot] X", purpose: inside,
			run: (*Session).explain, example: "%explain SELECT 1",
			doc: "Draws the plan of X, which may also be an INSERT or a sink. The stage is physical unless you name another. " +
				"With why it tells of rules and costs; with analyze it runs X."},
		{name: "%why", arguments: "[LENGTH] X", purpose: inside, run: (*Session).why, example: "%why SELECT * FROM 'bids.csv' WHERE price < 0",
			doc: "Accounts for every row of X: which were filtered, late, malformed or unmatched, and which still wait. It watches endless rows for 5s, or LENGTH."},
		{name: "%step", arguments: "[STEPS] X", otherForms: []string{"next|back [STEPS]", "until CONDITION", "row VALUES", "watermark TIME"},
			purpose: inside, run: (*Session).step, example: "%step 3 SELECT price FROM 'bids.csv'",
			doc: "Walks through X one record at a time. The other forms go on with the last walk, or feed it a row or a watermark."},
		{name: "%timeline", arguments: "[LENGTH] X", purpose: inside, run: (*Session).timeline,
			example: `%timeline env.FromElements(3, 1, 7).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: 0})`,
			doc:     "Draws the event times of X's first rows against their arrival, with the watermark, the windows and the late rows."},

		{name: "%jobs", purpose: jobs, run: (*Session).listJobs, example: "%jobs", doc: "Lists the session's jobs, and the others that run on its cluster."},
		{name: "%watch", arguments: "ID", purpose: jobs, run: (*Session).watchJob, example: "%watch 1",
			doc: "Follows a background job, or any job of the cluster by Flink's id; leaving does not stop it."},
		{name: "%cancel", arguments: "ID", purpose: jobs, run: (*Session).cancelJob, example: "%cancel 1", doc: "Stops a job."},
		{name: "%savepoint", arguments: "[stop] ID [FOLDER]", purpose: jobs, run: (*Session).savepoint, example: "%savepoint 1",
			doc: "Saves the state of a running job, so that it can be started from there. With stop, the job then ends."},
		{name: "%ui", arguments: "[PORT|stop]", purpose: jobs, run: (*Session).serveDashboard, example: "%ui",
			doc: "Starts the web dashboard of the jobs, with metrics for Prometheus, and prints its address. With stop, it ends."},
		{name: "%connect", arguments: "[URL|local]", purpose: jobs, run: (*Session).connect, example: "%connect local",
			doc: "Sends jobs to the Flink JobManager or SQL gateway at URL, or runs them here again. Alone, it tells where they run."},

		{name: "%check", arguments: "[X]", purpose: lessons, run: (*Session).check, example: "%check SELECT lot FROM bids",
			doc: "In a lesson, runs X or else the last result shown, and says how it differs from the exercise's solution."},
		{name: "%hint", purpose: lessons, run: (*Session).hint, example: "%hint", doc: "Gives the exercise's next hint."},
		{name: "%solution", purpose: lessons, run: (*Session).showSolution, example: "%solution", doc: "Shows the exercise's solution."},
		{name: "%exercise", arguments: "[EXERCISE|reset]", purpose: lessons, run: (*Session).showExercise, example: "%exercise",
			doc: "Shows the exercise again. With reset, it first starts afresh with just the lesson's data. " +
				"EXERCISE is the packed text with which a lesson's notebook sets one."},

		{name: "%%sql", arguments: "[NAME]", purpose: cells, example: "%%sql top\nSELECT 1 AS n;",
			doc: "Takes what follows for SQL. NAME becomes a Go variable and a view of the query."},
		{name: "%%go", purpose: cells, example: "%%go\nvalues := []int{1, 2}", doc: "Takes what follows for Go, up to the next line that starts with %."},
		{name: "%%bg", purpose: cells, example: "%%bg\nSELECT 1;", doc: "Runs the next query, INSERT or Execute in the background."},
	}
}

func findCommand(name string) (commandSpec, bool) {
	all := commands()
	if at := slices.IndexFunc(all, func(c commandSpec) bool { return c.name == strings.TrimSuffix(name, ";") }); at >= 0 {
		return all[at], true
	}
	return commandSpec{}, false
}

func (s *Session) runCommand(ctx context.Context, next statement) error {
	text := strings.TrimRight(next.span.Text(), "; \t\r\n")
	if IsExit(text) {
		return ErrExit
	}
	if start, end, ok := helpShorthand(text); ok {
		return s.help(ctx, call{operands: map[string]diag.Span{"TOPIC": next.span.Slice(start, end)}})
	}
	name := next.span.Slice(0, len(strings.Fields(text)[0]))
	spec, ok := findCommand(name.Text())
	if !ok {
		return s.withAdvice(noCommand(name))
	}
	c, err := spec.readAmong(next.span.Slice(0, len(text)), s.isName)
	switch {
	case spec.run == nil:
		return cmp.Or(err, c.misused(c.whole, "%s needs a line of its own", spec.name))
	case err != nil:
		return err
	case next.background.Known():
		return diag.Errorf(c.whole, diag.Invalid, "a command cannot run in the background").
			Hintf("put %%%%bg right before a query, an INSERT or an Execute")
	default:
		return spec.run(s, ctx, c)
	}
}

func noCommand(name diag.Span) error {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return diag.Errorf(name, diag.UnknownName, "no command %s", name.Text()).Hintf("%%help lists the commands").Suggest(name.Text(), names)
}
