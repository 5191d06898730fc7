// Package udf runs the Go functions that a job in Flink SQL calls: it gives the
// classes that Flink takes them for, and answers those classes in a worker.
package udf

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Role is that of the workers which the Java class GoFunction starts.
const Role = "functions"

// Function is what travels of one.
type Function struct {
	Name string
	// Go is a func, or else a gofn.Aggregator.
	Go     any
	Params []types.Type
	Result types.Type
	Span   diag.Span
}

// Aggregator takes the public type that gofn.Aggregator mirrors.
func Aggregator(public any) gofn.Aggregator {
	return reflect.ValueOf(public).Convert(reflect.TypeFor[gofn.Aggregator]()).Interface().(gofn.Aggregator)
}

// Declare adds the function's entries to a jar, and returns the statement that
// makes it known. Its number is its place among those that Serve is given.
func (f Function) Declare(number int, files map[string][]byte) string {
	superclass := "GoScalar"
	if given, isAggregate := f.Go.(gofn.Aggregator); isAggregate && given.Merge != nil {
		superclass = "GoMergingAggregate"
	} else if isAggregate {
		superclass = "GoAggregate"
	}
	class := fmt.Sprint("Function", number)
	words := []string{fmt.Sprint(number)}
	for _, t := range append([]types.Type{f.Result}, f.Params...) {
		words = append(words, nullable(t).String())
	}
	files["functions/"+class] = []byte(strings.Join(words, "\x00"))
	files["runnel/"+class+".class"] = emptySubclass("runnel/"+class, "runnel/"+superclass)
	return fmt.Sprintf("CREATE TEMPORARY SYSTEM FUNCTION `%s` AS 'runnel.%s'", strings.ReplaceAll(f.Name, "`", "``"), class)
}

// bind completes a call of a scalar or a table function.
func (f Function) bind(call *fn.Call) (fn.Binding, error) {
	check := gofn.Scalar
	if gofn.IsTableFunction(f.Go) {
		check = gofn.TableFunction
	}
	checked, err := check(f.Name, f.Go)
	if err != nil {
		return fn.Binding{}, err
	}
	call.Name, call.Span = f.Name, f.Span
	for _, param := range f.Params {
		call.Args = append(call.Args, fn.Arg{Span: f.Span, Type: param})
	}
	return checked.Bind(call)
}

// nullable leaves it to the Go function what to make of a NULL.
func nullable(t types.Type) types.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = nullable(field.Type)
	}
	return t.Optional()
}

// emptySubclass writes the class file of "public class name extends superclass {}".
func emptySubclass(name, superclass string) []byte {
	const tagText, tagClass, tagMethod, tagNameAndType = 1, 7, 10, 12
	file := []byte{0xCA, 0xFE, 0xBA, 0xBE}
	shorts := func(values ...int) {
		for _, value := range values {
			file = binary.BigEndian.AppendUint16(file, uint16(value))
		}
	}
	shorts(0, 55, 10) // the version of Java 11, and one more than there are constants
	for _, text := range []string{name, superclass, "<init>", "()V", "Code"} {
		file = append(file, tagText)
		shorts(len(text))
		file = append(file, text...)
	}
	file = append(file, tagClass, 0, 1, tagClass, 0, 2, tagNameAndType, 0, 3, 0, 4, tagMethod, 0, 7, 0, 8) // constants 6 to 9
	const public, super = 0x01, 0x20
	shorts(public|super, 6, 7, 0, 0, 1)    // no interfaces or fields, and one method
	code := []byte{0x2A, 0xB7, 0, 9, 0xB1} // aload_0; invokespecial #9; return
	shorts(public, 3, 4, 1, 5, 0, 12+len(code), 1, 1, 0, len(code))
	file = append(file, code...)
	shorts(0, 0, 0) // no handlers, and no attributes of the code or the class
	return file
}
