package worker

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/parcel"
)

// failureMark starts the line of Java's stack trace that is meant for runnel.
const failureMark = "\trunnel: "

type failure struct {
	At            parcel.Place
	Code          diag.Code
	Message, Hint string
}

// Fail tells Java of the worker's failure. If it is lasting, Flink does not start the job again.
func (c *Conn) Fail(err error, lasting bool, places *parcel.Places) {
	f := failure{Code: diag.IO, Message: err.Error()}
	if known, ok := errors.AsType[*diag.Error](err); ok {
		if f = (failure{Code: known.Code, Message: known.Message, Hint: known.Hint}); places != nil {
			f.At = places.Of(known.Span)
		}
		if f.At.Source == 0 && known.Span.Known() { // a line of a data file
			f.Message = known.Span.String() + ": " + f.Message
		}
	}
	line, _ := json.Marshal(f) // its fields all can be
	flag := []byte{0}
	if lasting {
		flag[0] = 1
	}
	_ = c.Write(Failed, flag, []byte(err.Error()+"\n"+failureMark), line) // Java notices a broken pipe too
}

// Explain returns the error of the worker whose failure a stack trace tells of, or nil.
func Explain(trace string, places *parcel.Places) error {
	at := strings.LastIndex(trace, failureMark)
	var f failure
	if at < 0 || json.NewDecoder(strings.NewReader(trace[at+len(failureMark):])).Decode(&f) != nil {
		return nil
	}
	return &diag.Error{Span: places.Span(f.At), Code: f.Code, Message: f.Message, Hint: f.Hint}
}
