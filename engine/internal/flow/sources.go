package flow

import (
	"io"
	"math"
	"net"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// from returns a flow of the records of the source that build gives.
func (e *Env) from(name string, build func(site diag.Span) (connector.Source, reflect.Type, error)) Flow {
	f := Flow{Env: e}.Then(func() (plan.Op, error) {
		built, record, err := build(e.Host.Site())
		if err != nil {
			return nil, err
		}
		scan := plan.NewScan(name, built, []types.Field{plan.RecordField(record)})
		if files, ok := built.(source.Files); ok {
			scan.Notes = files.Notes
		}
		scan.Tuning = &plan.Tuning{}
		return scan, nil
	})
	if f.Err != nil || e.Batch || f.Node.Timed() || e.Config.Settings().Time != config.IngestionTime {
		return f
	}
	stamped := f.Then(func() (plan.Op, error) { return &plan.Stamp{Timestamps: &gofn.Timestamps{Step: name}}, nil })
	stamped.Tuned = f.Tuned
	return stamped
}

// FromElements returns a flow of values, which must have one type.
func (e *Env) FromElements(elements []any) (next Flow) {
	elements = slices.Clone(elements)
	defer next.madeBy((*Env).FromElements, e, elements)
	return e.from("FromElements", func(diag.Span) (connector.Source, reflect.Type, error) {
		if len(elements) == 0 || elements[0] == nil {
			return nil, nil, mistake("pass at least one value, or a typed slice to FromCollection", "FromElements needs a first element to tell the records' type")
		}
		record := reflect.TypeOf(elements[0])
		if at := slices.IndexFunc(elements, func(element any) bool { return reflect.TypeOf(element) != record }); at >= 0 {
			return nil, nil, mistake("give them all one type", "element %d is %s, but the first is %s", at+1, gofn.Describe(elements[at]), gofn.Describe(elements[0]))
		}
		return listed(elements, false), record, nil
	})
}

// elementsOf returns those that a slice or array has now.
func elementsOf(list reflect.Value) []any {
	records := make([]any, list.Len())
	for i := range records {
		records[i] = list.Index(i).Interface()
	}
	return records
}

func listed(records []any, parallel bool) source.Indexed {
	return source.Indexed{Count: int64(len(records)), At: func(i int64) any { return records[i] }, Parallel: parallel}
}

func (e *Env) fromList(name string, records []any, record reflect.Type, parallel bool) (next Flow) {
	defer next.madeBy((*Env).fromList, e, name, records, record, parallel)
	return e.from(name, func(diag.Span) (connector.Source, reflect.Type, error) { return listed(records, parallel), record, nil })
}

// FromCollection returns a flow of the values of a slice, an iterator or a channel.
func (e *Env) FromCollection(collection any) (next Flow) {
	v := reflect.ValueOf(collection)
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Array {
		return e.fromList("FromCollection", elementsOf(v), v.Type().Elem(), false)
	}
	defer next.madeBy((*Env).FromCollection, e, collection)
	return e.from("FromCollection", func(site diag.Span) (connector.Source, reflect.Type, error) {
		switch {
		case v.Kind() == reflect.Func && !v.IsNil() && v.Type().CanSeq():
			return source.Iterator{Site: site, Seq: v}, v.Type().In(0).In(0), nil
		case v.Kind() == reflect.Chan && e.Batch:
			return nil, nil, mistake("read it with a stream environment", "a data set must end, and a channel need not")
		case v.Kind() == reflect.Chan && !v.IsNil() && v.Type().ChanDir()&reflect.RecvDir != 0:
			return e.readOnce(v.UnsafePointer(), false, func() *source.Once { return source.Channel(site, v) }), v.Type().Elem(), nil
		default:
			return nil, nil, mistake("for a map, pass maps.Keys or maps.Values of it", "FromCollection needs a slice, an iter.Seq or a channel, but got %s", gofn.Describe(collection))
		}
	})
}

// readOnce returns the same source for the same channel or server, so that a cell
// which runs again still gets what its preview took.
func (e *Env) readOnce(identity any, renewEnded bool, open func() *source.Once) *source.Once {
	e.mu.Lock()
	defer e.mu.Unlock()
	if known := e.once[identity]; known == nil || renewEnded && known.Ended() {
		e.once[identity] = open()
	}
	return e.once[identity]
}

// FromParallelCollection returns a flow of a slice, of which each subtask reads a part.
func (e *Env) FromParallelCollection(slice any) Flow {
	if v := reflect.ValueOf(slice); v.Kind() == reflect.Slice || v.Kind() == reflect.Array {
		return e.fromList("FromParallelCollection", elementsOf(v), v.Type().Elem(), true)
	}
	return Flow{Env: e}.Then(func() (plan.Op, error) {
		return nil, mistake("use FromCollection for an iterator or a channel", "FromParallelCollection needs a slice, but got %s", gofn.Describe(slice))
	})
}

// FromSequence returns a flow of the numbers from first to last.
func (e *Env) FromSequence(first, last int) (next Flow) {
	defer next.madeBy((*Env).FromSequence, e, first, last)
	return e.from("FromSequence", func(diag.Span) (connector.Source, reflect.Type, error) {
		if first > last {
			return nil, nil, mistake("give the smaller number first", "FromSequence cannot count from %d to %d", first, last)
		}
		count := int64(min(uint64(last)-uint64(first), math.MaxInt64-1)) + 1 // more could never be read
		return source.Indexed{Count: count, At: func(i int64) any { return first + int(i) }, Parallel: true}, reflect.TypeFor[int](), nil
	})
}

// SocketTextStream returns a flow of the text that a server sends.
func (e *Env) SocketTextStream(host string, port int, socket source.Socket) (next Flow) {
	defer next.madeBy((*Env).SocketTextStream, e, host, port, socket)
	socket.Address = net.JoinHostPort(host, strconv.Itoa(port))
	return e.from(socket.Address, func(site diag.Span) (connector.Source, reflect.Type, error) {
		switch {
		case port < 1 || port > math.MaxUint16:
			return nil, nil, mistake("ports run from 1 to 65535", "there is no port %d", port)
		case socket.Delimiter == "":
			return nil, nil, mistake("leave it out to read lines", "the delimiter is empty")
		case socket.Retries < -1:
			return nil, nil, mistake("-1 tries for ever", "the number of retries cannot be %d", socket.Retries)
		}
		return e.readOnce(socket, true, func() *source.Once { return socket.Open(e.Host.Context, site) }), reflect.TypeFor[string](), nil
	})
}

// UserSource mirrors stream.Source.
type UserSource struct {
	Splits, Read any
	Unbounded    bool
	Watermarks   gofn.Strategy
}

// FromSource returns a flow of the records that a user's functions emit.
func (e *Env) FromSource(step string, given UserSource) (next Flow) {
	defer next.madeBy((*Env).FromSource, e, step, given)
	return e.from(step, func(site diag.Span) (_ connector.Source, _ reflect.Type, err error) {
		f, reading := source.Function{Site: site, Unbounded: given.Unbounded}, gofn.Shape{Gives: gofn.Emitted}
		if given.Splits != nil {
			if f.List, err = (gofn.Shape{Gives: gofn.Returned}).Check("Splits", given.Splits); err != nil {
				return nil, nil, err
			}
			if f.List.Out.Kind() != reflect.Slice {
				return nil, nil, mistake("return a slice with a value for each split", "Splits needs a func() []S, but got %s", gofn.Describe(given.Splits))
			}
			reading.Params = []reflect.Type{f.List.Out.Elem()}
		}
		if f.Read, err = reading.Check(step, given.Read); err != nil {
			return nil, nil, err
		}
		if !reflect.ValueOf(given.Watermarks).IsZero() {
			f.Timestamps, err = given.Watermarks.Check(step, f.Read.Out)
		}
		return f, f.Read.Out, err
	})
}

// Files is a file, folder or glob that has yet to be given a format.
type Files struct {
	Env  *Env
	Path string
	// Watched is set if it is looked at again after each Interval, for ever.
	Watched  bool
	Interval time.Duration
	// listing is set if the job runs in several processes.
	listing *source.Listing
}

func (f Files) read(format func(site diag.Span) (source.Format, error)) Flow {
	return f.Env.from(syntax.QuoteString(f.Path), func(site diag.Span) (connector.Source, reflect.Type, error) {
		if f.Watched && f.Interval < time.Millisecond {
			return nil, nil, mistake("give the interval a unit, as in time.Second", "a folder cannot be looked at every %v", f.Interval)
		}
		chosen, err := format(site)
		return source.Files{Path: f.Path, Site: site, Format: chosen, Watch: f.Interval, Listing: f.listing}, chosen.Record, err
	})
}

// Text returns a flow of the lines.
func (f Files) Text() (next Flow) {
	defer next.madeBy(Files.Text, f)
	return f.read(func(site diag.Span) (source.Format, error) { return source.Lines(site), nil })
}

// CSV returns a flow of records of the type of example.
func (f Files) CSV(example any, options source.CSVOptions) (next Flow) {
	defer next.madeBy(Files.CSV, f, example, options)
	return f.read(func(site diag.Span) (source.Format, error) {
		if example == nil {
			return source.Format{}, errNoExample("ReadCSV")
		}
		return source.CSV(f.Path, site, reflect.TypeOf(example), f.Env.Config.Settings().Zone, options)
	})
}

// JSON returns a flow of records of the type of example.
func (f Files) JSON(example any) (next Flow) {
	defer next.madeBy(Files.JSON, f, example)
	return f.read(func(site diag.Span) (source.Format, error) {
		if example == nil {
			return source.Format{}, errNoExample("ReadJSON")
		}
		return source.JSON(site, reflect.TypeOf(example))
	})
}

// Parquet returns a flow of records of the type of example.
func (f Files) Parquet(example any) (next Flow) {
	defer next.madeBy(Files.Parquet, f, example)
	return f.read(func(site diag.Span) (source.Format, error) {
		if example == nil {
			return source.Format{}, errNoExample("ReadParquet")
		}
		return source.Parquet(f.Path, site, reflect.TypeOf(example), f.Env.Config.Settings().Zone)
	})
}

func errNoExample(step string) error {
	return mistake("pass a value such as Bid{}", "%s needs an example of its records, to tell their type", step)
}

// Parsed returns a flow of what a func(io.Reader, emit func(T)) finds in each file.
func (f Files) Parsed(parse any) (next Flow) {
	defer next.madeBy(Files.Parsed, f, parse)
	return f.read(func(site diag.Span) (source.Format, error) {
		checked, err := gofn.Shape{Params: []reflect.Type{reflect.TypeFor[io.Reader]()}, Gives: gofn.Emitted}.Check("ReadFile", parse)
		if err != nil {
			return source.Format{}, err
		}
		return source.Parsed(site, checked), nil
	})
}
