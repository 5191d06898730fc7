package stream

import (
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/source"
)

// FromElements returns a stream of values, which must have one type.
func (e *Environment) FromElements(elements ...any) *DataStream {
	return streamOf(flow.EnvOf(e).FromElements(elements))
}

// FromCollection returns a stream of the elements that a slice has now, of the
// values of an iter.Seq, or of what a channel delivers until it is closed.
//
// The last 100,000 records that previews and Collect have taken from a channel
// are kept, and given again to later ones and to the next Execute.
func (e *Environment) FromCollection(collection any) *DataStream {
	return streamOf(flow.EnvOf(e).FromCollection(collection))
}

// FromParallelCollection returns a stream of a slice, of which each subtask reads a part.
func (e *Environment) FromParallelCollection(slice any) *DataStream {
	return streamOf(flow.EnvOf(e).FromParallelCollection(slice))
}

// FromSequence returns a stream of the ints from first to last, both included.
// Each subtask counts a part of them.
func (e *Environment) FromSequence(first, last int) *DataStream {
	return streamOf(flow.EnvOf(e).FromSequence(first, last))
}

func (e *Environment) files(path string) *Folder {
	return &Folder{flow.Files{Env: flow.EnvOf(e), Path: path}}
}

// ReadTextFile returns a stream of the lines of a file, folder or glob.
func (e *Environment) ReadTextFile(path string) *DataStream { return e.files(path).ReadTextFile() }

// ReadCSV returns a stream of records of the type of example. A field is filled
// from the column of its name, or of its "csv" tag, whatever the letter case;
// without a header, from the column at its position. A field that may be empty
// must be a string or a pointer.
func (e *Environment) ReadCSV(path string, example any, options ...engine.CSVOption) *DataStream {
	return e.files(path).ReadCSV(example, options...)
}

// ReadJSON returns a stream of records of the type of example, as encoding/json
// decodes them from JSON Lines or from an array.
func (e *Environment) ReadJSON(path string, example any) *DataStream {
	return e.files(path).ReadJSON(example)
}

// ReadParquet returns a stream of records of the type of example. A field is filled
// from the column or partition folder of its name, or of its "parquet" tag, whatever
// the letter case. A field that may be NULL must be a pointer, a slice or a map.
func (e *Environment) ReadParquet(path string, example any) *DataStream {
	return e.files(path).ReadParquet(example)
}

// ReadFile returns a stream of what a func(file io.Reader, emit func(T)) finds
// in each file.
func (e *Environment) ReadFile(path string, parse any) *DataStream {
	return e.files(path).ReadFile(parse)
}

// Folder is a folder or glob that is watched. Its methods are the environment's
// of the same names, but their streams never end.
type Folder struct{ files flow.Files }

// WatchFolder looks for new files after each interval. A file is read once, when
// its size has stayed the same from one look to the next.
func (e *Environment) WatchFolder(path string, interval time.Duration) *Folder {
	return &Folder{flow.Files{Env: flow.EnvOf(e), Path: path, Watched: true, Interval: interval}}
}

// ReadTextFile returns a stream of lines.
func (f *Folder) ReadTextFile() *DataStream { return streamOf(f.files.Text()) }

// ReadCSV returns a stream of records of the type of example.
func (f *Folder) ReadCSV(example any, options ...engine.CSVOption) *DataStream {
	return streamOf(f.files.CSV(example, source.CSVOptionsOf(options)))
}

// ReadJSON returns a stream of records of the type of example.
func (f *Folder) ReadJSON(example any) *DataStream { return streamOf(f.files.JSON(example)) }

// ReadParquet returns a stream of records of the type of example.
func (f *Folder) ReadParquet(example any) *DataStream { return streamOf(f.files.Parquet(example)) }

// ReadFile returns a stream of what a func(file io.Reader, emit func(T)) finds.
func (f *Folder) ReadFile(parse any) *DataStream { return streamOf(f.files.Parsed(parse)) }

// SocketOption says how SocketTextStream reads.
type SocketOption struct{ set func(*source.Socket) }

// SocketDelimiter sets what ends a record, in place of a line break.
func SocketDelimiter(delimiter string) SocketOption {
	return SocketOption{func(s *source.Socket) { s.Delimiter = delimiter }}
}

// SocketRetries sets how often to connect again, after half a second, when the server
// cannot be reached or hangs up. With -1 there is no limit.
func SocketRetries(n int) SocketOption { return SocketOption{func(s *source.Socket) { s.Retries = n }} }

// SocketTextStream returns a stream of the lines that a TCP server sends, until
// it hangs up. What previews take is kept, as for a channel in FromCollection.
func (e *Environment) SocketTextStream(host string, port int, options ...SocketOption) *DataStream {
	socket := source.Socket{Delimiter: "\n"}
	for _, option := range options {
		if option.set != nil {
			option.set(&socket)
		}
	}
	return streamOf(flow.EnvOf(e).SocketTextStream(host, port, socket))
}

// AddSource returns a stream of what a func(emit func(T)) emits, until it returns.
// Each job calls it afresh, on a goroutine of its own; after SetParallelism, once
// for each subtask. When the job ends, emit ends the calling goroutine, and
// RuntimeContext.Context ends too.
func (e *Environment) AddSource(run any) *DataStream {
	return streamOf(flow.EnvOf(e).FromSource("AddSource", flow.UserSource{Read: run, Unbounded: true}))
}

// Source is a connector that a user writes.
type Source struct {
	// Splits is a func() []S that lists the parts which can be read apart. They are
	// dealt out to the subtasks. Without it, Read takes no split.
	Splits any
	// Read is a func(split S, emit func(T)). It runs as the function of AddSource does.
	Read any
	// Unbounded says that Read need not return.
	Unbounded bool
	// Watermarks, if set, gives each split a watermark of its own.
	Watermarks WatermarkStrategy
}

// FromSource returns a stream of a source's records.
func (e *Environment) FromSource(s Source) *DataStream {
	given := flow.UserSource{Splits: s.Splits, Read: s.Read, Unbounded: s.Unbounded, Watermarks: gofn.Strategy(s.Watermarks)}
	return streamOf(flow.EnvOf(e).FromSource("FromSource", given))
}

// WatermarkStrategy says what time a record has, and how far it moves event time.
// The watermark advances after every record.
type WatermarkStrategy struct {
	// Timestamp is a field's name or position, or a func(T). It gives a time.Time,
	// or milliseconds since 1970.
	Timestamp any
	// Delay is how far out of order records may be. The watermark is the greatest
	// timestamp so far, less Delay and a millisecond.
	Delay time.Duration
	// Watermark, in place of Delay, is like Timestamp, and gives the watermark that
	// a record vouches for. The zero time.Time vouches for none.
	Watermark any
	// Idleness, if set, is how long an input may be silent before event time goes
	// on without it.
	Idleness time.Duration
}
