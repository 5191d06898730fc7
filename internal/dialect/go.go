package dialect

import (
	"regexp"

	"github.com/runnel/runnel/internal/diag"
)

// habit is a mistake that comes from elsewhere, and what to do instead.
type habit struct {
	// message and line are patterns, of which an empty one matches all. The line has ‸
	// before the place of the mistake.
	message, line string
	// advice may use the groups of line.
	advice string
}

// method matches the message about methods that one of the engine's types lacks,
// however their names are spelt.
func method(types, names string) string {
	return `\(type \*(?:` + types + `) has no field or method (?i:` + names + `)\)`
}

func undefined(names string) string { return `^undefined: (?:` + names + `)$` }

const (
	anyStream    = `stream\.\w*Stream`
	anyRecords   = anyStream + `|dataset\.\w+`
	anyDataflow  = anyRecords + `|table\.Table`
	notGo        = `^(expected|illegal|missing|import path|undefined|no command)`
	funcLiteral  = "write a function as func(x T) U { return ... }, with the types of its records for T and U"
	sqlAggregate = "SQL has it: register the records with tenv.RegisterDataStream or tenv.RegisterDataSet, and query them"
)

// habits are tried in their order.
var habits = []habit{
	// Other prompts.
	{notGo, `^‸?(\\q|[:.%]‸?(q|quit|exit)|(exit|quit)\(\))\s*;?$`, "to leave, type exit or press Ctrl-D"},
	{notGo, `^‸(\\[?h]|\.help|help\()`, "write %help, or %help NAME"},
	{notGo, `^‸(\\d[tv]?\+?|\.tables|\.schema)\s*;?$`, "%tables lists the tables"},
	{notGo, `^‸(?:\\d\+?|\.schema) +(\w+)`, "write DESCRIBE $1;"},
	{notGo, `^‸(?:\\i|\.read|%run|%source) +(\S+)`, "write %load $1"},
	{notGo, `^‸(\\timing|\.timer|%%?time(it)?)\b`, "the footer of each result tells its time"},
	{notGo, `^‸%whos?\b`, "%vars lists the Go variables"},
	{notGo, `^‸%matplotlib\b`, "%plot draws a chart; see %help plot"},
	{notGo, `^‸%sql\b`, "SQL needs no command; just type it"},
	{notGo, `^‸?[!%]?‸?(ls|pwd|cd)( [^=:]*)?$`, `this is no shell; Tab completes a path in quotes, and Go has filepath.Glob("*"), os.Getwd and os.Chdir`},
	{`must be called`, `^‸clear$`, "Ctrl-L clears the window"},

	// Java, Scala and Python.
	{notGo, `\bfunc\(‸\w+(, *\w+)*\)`, "each parameter needs a type, as in func(x int) int"},
	{notGo, `-‸>|‸=>|\blambda\b.*‸|^(def|fun|function) ‸`, funcLiteral},
	{`^too many return values .* want \(\)`, "", "name the type of the result before the brace, as in func(x int) int {"},
	{`^illegal rune literal`, "", `text goes in double quotes in Go, and in single ones in SQL`},
	{`^illegal character U\+0023`, "", "start a comment with // or --"},
	{`found 'map'`, `\.‸map\(`, "methods start with a capital: Map"},
	{notGo, `^‸\.[A-Za-z]+\(`, "a chain goes on only if the line before ends in the dot"},
	{notGo, `\b(pandas|pyflink|pd\.|np\.)|^‸df\b`, "this prompt takes SQL and Go, not Python; to read a file, write SELECT * FROM 'file.csv';"},
	{notGo, `^‸?(?:final +)?\w+(?:<.*>)? +‸?(\w+) *= `, "declare a variable as $1 := value"},
	{`^undefined`, `^‸(\w+) *= `, "declare it first, as $1 := value"},
	{undefined(`System`), "", "write fmt.Println(...)"},
	{undefined(`True|False|None|null`), "", "Go has true, false and nil"},
	{`^undefined`, `\.(?:KeyBy|GroupBy|Sum|Min|Max|MinBy|MaxBy)\(‸(\w+)[,)]`, `the name of a field goes in quotes: "$1"`},
	{`^undefined`, `\.(?:Filter|Map|FlatMap)\(‸\w+ *[-+*/<>=!]`, funcLiteral},
	{`variable of type \*(` + anyDataflow + `)\)`, `\b(len\(|range )‸`, "it is a plan, and holds no records; its Collect computes them"},
	{`^not enough arguments in call to .*\.Execute(Async)? `, "", `give the job a name, as in Execute("my job")`},

	// Flink's own names.
	{undefined(`(Stream)?(Execution|Table)Environment|(?i:(stream|table|s|st|t|bt)_?env)`), "", "the session has made them: env for streams, benv for data sets, and tenv for tables"},
	{undefined(`(stream\.)?(Tumbl(e|ing)|Tumbling\w+Windows)`), "", "write stream.Tumbling(5 * time.Second)"},
	{undefined(`(stream\.)?(Hop|Slid(e|ing)|Sliding\w+Windows)`), "", "write stream.Sliding(size, slide)"},
	{undefined(`(stream\.)?(Session|\w+SessionWindows)`), "", "write stream.Session(gap)"},
	{undefined(`WatermarkStrategy`), "", `write stream.WatermarkStrategy{Timestamp: "Field", Delay: 5 * time.Second}`},
	{undefined(`Time|Duration`), "", "write a length of time as 5 * time.Second"},
	{undefined(`Tuple\d+|Row|Types`), "", "declare a struct for the records, as in type Count struct{ Word string; N int }"},
	{method(`(stream|dataset)\.Environment`, `from_?data`), "", "write FromElements, or FromCollection for a slice"},
	{method(`(stream|dataset)\.Environment`, `read_?csv_?file`), "", "write ReadCSV"},
	{method(`table\.Environment`, `from(_?path)?`), "", "write Scan"},
	{method(`table\.Environment`, `create_?temporary_?view`), "", "write RegisterTable, RegisterDataStream or RegisterDataSet"},
	{method(`table\.Environment`, `create_?temporary_?(system_?)?function`), "", "write RegisterFunction"},
	{method(`table\.Environment`, `to_?data_?stream`), "", "write ToAppendStream, or ToChangelogStream for a table that updates"},
	{method(`table\.Environment`, `to_?retract_?stream`), "", "write ToChangelogStream"},
	{method(`table\.Table`, `filter`), "", "write Where"},
	{method(`table\.Table`, `execute_?insert`), "", "write InsertInto, and then env.Execute"},
	{method(anyDataflow, `execute_?and_?collect|to_?pandas|to_?list`), "", "write Collect"},
	{method(anyDataflow, `show|head|take|execute|print`), "", "to see its first rows, end the cell with it; an environment's Execute runs the sinks"},
	{method(anyStream, `sink_?to`), "", "write AddSink, WriteAsCSV or Print"},
	{method(anyStream, `get_?side_?output`), "", "write SideOutput"},
	{method(anyStream, `time_?window`), "", "write Window(stream.Tumbling(5 * time.Second)), after KeyBy"},
	{method(anyStream, `count_?window`), "", "write Window(stream.Count(n)), after KeyBy"},
	{method(anyStream, `group_?by`), "", "a stream has KeyBy for that"},
	{method(`dataset\.\w+`, `key_?by`), "", "a data set has GroupBy for that"},
	{method(`stream\.DataStream`, `window`), "", "call KeyBy first, or use WindowAll"},
	{method(`stream\.DataStream`, `reduce|sum|(min|max)(_?by)?|interval_?join`), "", "only a keyed stream has it; call KeyBy first"},
	{method(`stream\.WindowedStream`, `apply`), "", "write Process"},
	{method(anyRecords, `count|avg|mean|sort|order_?by`), "", sqlAggregate},
	{method(anyRecords, `returns`), "", "leave it out: the function's signature gives the type"},
}

// Go advises on a mistake in a Go cell or a command, if it shows a habit from another
// language, another prompt or Flink's Java and Python APIs.
func Go(mistake *diag.Error) (advice string, ok bool) {
	before, within, after := mistake.Span.Excerpt()
	line := regexp.MustCompile(`^\s+`).ReplaceAllString(before, "") + "‸" + within + after
	for _, h := range habits {
		if !regexp.MustCompile(h.message).MatchString(mistake.Message) {
			continue
		}
		pattern := regexp.MustCompile(h.line)
		if match := pattern.FindStringSubmatchIndex(line); match != nil {
			return string(pattern.ExpandString(nil, h.advice, line, match)), true
		}
	}
	return "", false
}
