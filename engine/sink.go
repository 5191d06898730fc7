package engine

import (
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/source"
)

// Sink is the end of a chain. It does nothing until Execute. Its methods change
// it as those of a stream change a step, and return it.
type Sink flow.Sink

// Err returns the first mistake in the chain. Execute returns it too.
func (s *Sink) Err() error { return (*flow.Sink)(s).Err() }

func (s *Sink) tune(change func(flow.Flow) flow.Flow) *Sink {
	(*flow.Sink)(s).Tune(change)
	return s
}

// Name sets the name that plans and errors show.
func (s *Sink) Name(name string) *Sink {
	return s.tune(func(f flow.Flow) flow.Flow { return f.Name(name) })
}

// UID sets the identity of the sink, which must be unique in its job.
func (s *Sink) UID(uid string) *Sink {
	return s.tune(func(f flow.Flow) flow.Flow { return f.UID(uid) })
}

// SetParallelism sets the number of subtasks that write.
func (s *Sink) SetParallelism(n int) *Sink {
	return s.tune(func(f flow.Flow) flow.Flow { return f.SetParallelism(n) })
}

// DisableChaining gives the sink a task of its own.
func (s *Sink) DisableChaining() *Sink { return s.tune(flow.Flow.DisableChaining) }

// SlotSharingGroup puts the sink into a slot sharing group.
func (s *Sink) SlotSharingGroup(name string) *Sink {
	return s.tune(func(f flow.Flow) flow.Flow { return f.SlotSharingGroup(name) })
}

// CSVOption says something of the files of ReadCSV or WriteAsCSV.
type CSVOption = source.CSVOption

// FieldDelimiter sets what stands between fields. Without it, ReadCSV guesses,
// and WriteAsCSV writes commas.
func FieldDelimiter(delimiter string) CSVOption {
	return source.WithCSV(func(o *source.CSVOptions) { o.FieldDelimiter = delimiter })
}

// LineDelimiter sets what WriteAsCSV ends a record with, in place of "\n".
func LineDelimiter(delimiter string) CSVOption {
	return source.WithCSV(func(o *source.CSVOptions) { o.LineDelimiter = delimiter })
}

// Header tells ReadCSV whether the first line is a header. Without it, that line
// is one if it names a field of the records.
func Header(present bool) CSVOption {
	return source.WithCSV(func(o *source.CSVOptions) { o.Header = &present })
}
