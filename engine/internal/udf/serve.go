package udf

import (
	"errors"
	"io"
	"reflect"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
)

// The kinds of request, as in the Java class GoFunction. Each is answered in kind.
const (
	call    = 'C'
	add     = 'A'
	retract = 'R'
	merge   = 'M'
	result  = 'V'
)

// Serve answers requests until there are no more, or a function fails.
func Serve(conn *worker.Conn, functions []Function, zone *time.Location) error {
	servers := make([]*server, len(functions))
	for {
		kind, body, err := conn.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r := request(body)
		number := r.number()
		if servers[number] == nil {
			servers[number], err = newServer(functions[number], zone)
		}
		if err == nil {
			body, err = servers[number].answer(kind, r)
		}
		if err != nil {
			return diag.At(functions[number].Span, diag.Data, err)
		}
		if err := conn.Write(kind, body); err != nil {
			return err
		}
	}
}

// server calls one function, a row at a time.
type server struct {
	args   []*batch.Vector
	out    *batch.Vector
	kernel fn.Kernel
	// These are of an aggregate function.
	folder      *gofn.Folder
	accumulator reflect.Type
	values      *govalue.Types
}

func newServer(f Function, zone *time.Location) (*server, error) {
	s := &server{args: batch.NewVectors(f.Params), out: batch.NewVector(f.Result)}
	given, isAggregate := f.Go.(gofn.Aggregator)
	if !isAggregate {
		binding, err := f.bind(&fn.Call{Zone: zone})
		if err == nil {
			s.kernel = binding.NewKernel()
		}
		return s, err
	}
	checked, err := given.Check(f.Name)
	if err == nil {
		s.folder, s.accumulator = checked.NewFolder(zone), reflect.TypeOf(given.Add).In(0)
		s.values = govalue.NewTypes(s.accumulator)
	}
	return s, err
}

func (s *server) readArgs(r request) []*batch.Vector {
	for _, arg := range s.args {
		arg.Reset(1)
		r.readValue(arg, 0)
	}
	return s.args
}

func (s *server) answer(kind byte, r request) ([]byte, error) {
	if s.out.Reset(1); kind == call {
		if err := s.kernel(&fn.Input{Args: s.readArgs(r), Rows: batch.All(1), Clock: clock.System{}}, s.out); err != nil {
			return nil, err
		}
		return appendValue(nil, s.out, 0), nil
	}
	g, err := s.readGroup(&r)
	switch {
	case err != nil:
	case kind == result:
		// As locally, a group without rows has NULL if there is no result for it.
		if err := s.folder.Result(g.value, s.out, 0); err != nil && g.rows > 0 {
			return nil, err
		} else if err != nil {
			s.out.SetNull(0)
		}
		return appendValue(nil, s.out, 0), nil
	case kind == merge:
		g, err = s.merge(g, r)
	case kind == add || kind == retract && g.rows > 0:
		var counted bool
		if g.value, counted, err = s.folder.Fold(g.value, s.readArgs(r), 0, kind == retract); counted && kind == add {
			g.rows++
		} else if counted {
			g.rows--
		}
	}
	if err != nil || g.rows == 0 {
		return nil, err
	}
	return s.values.Append(appendNumber([]byte{groupVersion}, g.rows), s.accumulator, g.value)
}

// groupVersion is that of the form in which Flink stores a group: this byte, the
// number of rows in eight, and the value. Every later release must read it.
const groupVersion = 1

// group is an accumulator, and the number of rows in it. Flink keeps no bytes for an empty one.
type group struct {
	value any
	rows  int64
}

func (s *server) readGroup(r *request) (g group, err error) {
	if saved := request(r.take(r.number())); len(saved) > 0 {
		if saved.take(1)[0] > groupVersion {
			return g, checkpoint.Newer("the saved accumulator")
		}
		g.rows = saved.number()
		g.value, err = s.values.Read(string(saved), s.accumulator)
	}
	return g, err
}

func (s *server) merge(earlier group, r request) (group, error) {
	later, err := s.readGroup(&r)
	switch {
	case err != nil || later.rows == 0:
		return earlier, err
	case earlier.rows == 0:
		return later, nil
	}
	merged, err := s.folder.Merge(earlier.value, later.value)
	return group{merged, earlier.rows + later.rows}, err
}
