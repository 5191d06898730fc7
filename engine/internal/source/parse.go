package source

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Parsed is the format of a user's func(io.Reader, emit func(T)). The function
// gets a file's bytes as they are.
func Parsed(site diag.Span, parse *gofn.Func) Format {
	return pushedFormat(parse.Step, site, parse.Out, func(name string, o *outlet) error {
		file, err := filesystem.OpenBytes(o.ctx, name, site)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = parse.NewCallerTo(o.task, o.emit).Call(file)
		return err
	})
}

func pushedFormat(step string, site diag.Span, record reflect.Type, read func(name string, o *outlet) error) Format {
	return Format{Record: record, split: func(name string, scan connector.Scan) (connector.Split, error) {
		info := task.Info{Job: scan.Job, Step: step, Parallelism: 1}
		return pushed{name: name, site: site, info: info, run: func(o *outlet) error { return read(name, o) }}, nil
	}}
}

// JSON is the format of values that encoding/json decodes: one after another, or
// in one array.
func JSON(site diag.Span, record reflect.Type) (Format, error) {
	if record.Kind() == reflect.Struct && !reflect.PointerTo(record).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		for field := range record.Fields() {
			if !field.IsExported() && !field.Anonymous {
				return Format{}, diag.Errorf(site, diag.Type, "ReadJSON cannot fill the field %s of %s", gotype.FieldName(field), gotype.Name(record)).
					Hintf("start its name with a capital letter")
			}
		}
	}
	return pushedFormat("ReadJSON", site, record, func(name string, o *outlet) error { return readJSON(o.ctx, name, site, record, o.emit) }), nil
}

func readJSON(ctx context.Context, name string, site diag.Span, record reflect.Type, emit func(any)) error {
	text, err := openJSON(ctx, name, site)
	if err != nil {
		return err
	}
	defer text.Close()
	bounded := &boundedReader{in: text}
	decoder, value := json.NewDecoder(bounded), reflect.New(record)
	start, _ := text.Peek(512) // a fault comes again when it is read
	inArray := bytes.HasPrefix(bytes.TrimSpace(start), []byte("[")) && record.Kind() != reflect.Slice && record.Kind() != reflect.Array
	if inArray {
		_, err = decoder.Token()
	}
	offset := int64(0)
	for err == nil && decoder.More() {
		value.Elem().SetZero()
		offset, bounded.read = decoder.InputOffset(), 0
		if err = decoder.Decode(value.Interface()); err == nil {
			emit(value.Elem().Interface())
		}
	}
	if err == nil {
		offset, err = decoder.InputOffset(), checkJSONEnd(decoder, inArray)
	}
	if err == nil {
		return nil
	}
	return diag.Errorf(site, diag.Data, "cannot read the record at line %d of %s: %w", lineAt(ctx, name, site, offset), name, err)
}

func checkJSONEnd(decoder *json.Decoder, inArray bool) error {
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return errors.New("the array is not closed")
		}
	}
	_, err := decoder.Token()
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); err == nil || isSyntax {
		return errors.New("there is more after the last record")
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// boundedReader fails once more than a record's limit is read, until its count is reset.
type boundedReader struct {
	in   io.Reader
	read int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.read > format.MaxRecordBytes {
		return 0, fmt.Errorf("it is longer than the limit of %d MB", format.MaxRecordBytes>>20)
	}
	n, err := r.in.Read(p)
	r.read += n
	return n, err
}

type jsonText struct {
	*bufio.Reader
	io.Closer
}

func openJSON(ctx context.Context, name string, site diag.Span) (jsonText, error) {
	file, err := filesystem.OpenText(ctx, name, site)
	if err != nil {
		return jsonText{}, err
	}
	text := jsonText{bufio.NewReaderSize(file, readBytes), file}
	if first, _, err := text.ReadRune(); err == nil && first != '\uFEFF' {
		return text, text.UnreadRune()
	}
	return text, nil
}

// lineAt returns the line of the first value from an offset on.
func lineAt(ctx context.Context, name string, site diag.Span, offset int64) int {
	line := 1
	text, err := openJSON(ctx, name, site)
	if err != nil {
		return line
	}
	defer text.Close()
	for ; ; offset-- {
		c, err := text.ReadByte()
		if err != nil || offset <= 0 && c > ' ' && c != ',' {
			return line
		}
		if c == '\n' {
			line++
		}
	}
}
