package message

import (
	"bytes"
	"context"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/json"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// textual is a format of files, in which a record is a line.
type textual struct {
	t    connector.Table
	text interface {
		format.Input
		format.Output
	}
	updating bool
	// standsAlone reports whether a message without line ends is sure to make at
	// least one row, or sure to make at most one, whatever lines surround it. It is
	// nil if a message may make any number.
	standsAlone func([]byte) bool
}

func isOneObject(message []byte) bool { return message[0] == '{' && message[len(message)-1] == '}' }

func (f *textual) Updating() bool { return f.updating }

func (f *textual) NewEncoder(context.Context, string) (Encoder, error) {
	if log, ok := f.text.(*json.Changelog); ok && !log.CanWrite() {
		return nil, diag.Errorf(f.t.Span, diag.Invalid, "messages cannot be written with their schema").Hintf("remove 'debezium-json.schema-include'")
	}
	one := batch.Batch{Selection: make([]int32, 1)}
	return func(buf []byte, b *batch.Batch, row int32) ([]byte, error) {
		one.Columns, one.Size, one.Kinds, one.Selection[0] = b.Columns, b.Size, b.Kinds, row
		buf, err := f.text.Append(buf, &one)
		return bytes.TrimSuffix(buf, []byte("\n")), err
	}, nil
}

func (f *textual) NewDecoder(_ context.Context, columns []int) Decoder {
	d := &textDecoder{textual: f, decoder: f.text.NewDecoder(columns), one: batch.New(types.TypesOf(Pick(f.t.Columns, columns)))}
	return func(run Run, rows *Rows, ledger *account.Ledger) error {
		if d.together(run, rows) {
			return nil
		}
		rows.Reset()
		return d.apart(run, rows, ledger)
	}
}

type textDecoder struct {
	*textual
	decoder format.Decoder
	block   format.Block
	one     *batch.Batch
}

// together decodes all messages as the lines of one block, which is several times
// faster. It gives up on anything unusual, since rows must be traced to messages.
func (d *textDecoder) together(run Run, rows *Rows) bool {
	if d.standsAlone == nil || len(run.Data) == 0 {
		return false
	}
	data := d.block.Data[:0]
	for _, message := range run.Data {
		message = bytes.TrimSuffix(message, []byte("\n"))
		if len(message) == 0 || !d.standsAlone(message) {
			return false
		}
		data = append(append(data, message...), '\n')
	}
	if bytes.Count(data, []byte("\n")) != len(run.Data) || bytes.IndexByte(data, '\r') >= 0 {
		return false
	}
	d.start("", data)
	var trial account.Ledger
	more, err := d.decoder.Decode(rows.Batch, len(run.Data)+1, &trial)
	rows.Origins, rows.Done = append(rows.Origins, batch.All(rows.Size)...), len(run.Data)
	return !more && err == nil && rows.Size == len(run.Data) && len(trial.Drops()) == 0
}

func (d *textDecoder) start(name string, data []byte) {
	d.block = format.Block{File: name, Data: slices.Grow(data, format.Slack), First: true, Last: true}
	d.decoder.Start(&d.block)
}

func (d *textDecoder) apart(run Run, rows *Rows, ledger *account.Ledger) error {
	const usualRows = 4
	for i, message := range run.Data {
		if rows.Done = i; passOver(run, i, ledger) {
			continue
		}
		d.start(run.Name(i), append(append(d.block.Data[:0], message...), '\n'))
		for more := true; more; {
			var err error
			if more, err = d.decoder.Decode(d.one, usualRows, ledger); err != nil {
				return err
			}
			rows.Append(d.one, d.one.Rows())
			for range d.one.Len() {
				rows.Origins = append(rows.Origins, int32(i))
			}
		}
	}
	rows.Done = len(run.Data)
	return nil
}
