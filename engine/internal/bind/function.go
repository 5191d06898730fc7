package bind

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/internal/diag"
)

func (b Binder) tableFunction(call *syntax.Call) (scope, error) {
	switch call.Name {
	case "READ_STATE":
		return b.readState(call)
	case "TUMBLE", "HOP", "CUMULATE", "SESSION":
		return b.windows(call)
	case "READ_KAFKA":
		return b.readKafka(call)
	case "READ_CSV", "READ_JSON", "READ_PARQUET", "READ_XLSX":
		return b.readFile(call, strings.ToLower(strings.TrimPrefix(call.Name, "READ_")))
	case "ML_PREDICT", "VECTOR_SEARCH":
		return scope{}, diag.Errorf(call.NameSpan, diag.Unsupported, "%s is not supported", call.Name)
	default:
		if err := b.misusedFunction(call); err != nil {
			return scope{}, err
		}
		known := []string{"TUMBLE", "HOP", "CUMULATE", "SESSION", "read_csv", "read_json", "read_kafka", "read_parquet", "read_state", "read_xlsx"}
		for _, function := range b.catalog.Functions() {
			if function.Table != nil {
				known = append(known, function.Name)
			}
		}
		err := diag.Errorf(call.NameSpan, diag.UnknownName, "no table function %s", call.NameSpan.Text()).
			Hintf("there are %s", strings.Join(known, ", ")).Suggest(call.Name, known)
		err.Hint = cmp.Or(foreignCallHint(call), err.Hint)
		return scope{}, err
	}
}

func argName(call *syntax.Call, i int) syntax.Ident {
	if call.ArgNames == nil {
		return syntax.Ident{}
	}
	return call.ArgNames[i]
}

// constantArgs reads one argument without a name, and those with one that follow it.
func (b Binder) constantArgs(call *syntax.Call) (values []connector.Option, _ error) {
	for i, arg := range call.Args {
		name := argName(call, i)
		if equals, ok := arg.(*syntax.Call); ok && i > 0 && name.Name == "" && equals.Name == "=" {
			return nil, diag.Errorf(equals.NameSpan, diag.Invalid, "an option is named with =>").
				Hintf("write %s => %s", equals.Args[0].Span().Text(), equals.Args[1].Span().Text())
		}
		if (name.Name == "") != (i == 0) {
			break
		}
		value, err := b.in("FROM", scope{}).expr(arg)
		if err != nil {
			return nil, err
		}
		if value.Op != expr.OpLiteral || value.Value.IsNull(0) {
			return nil, diag.Errorf(arg.Span(), diag.Invalid, "this must be a constant, and not NULL")
		}
		spelled := string(text.Append(nil, value.Value, 0, b.build.Zone))
		values = append(values, connector.Option{Key: strings.ToLower(name.Name), Value: spelled, KeySpan: name.Span(), ValueSpan: arg.Span()})
	}
	return values, nil
}

func (b Binder) readFile(call *syntax.Call, format string) (scope, error) {
	values, err := b.constantArgs(call)
	if err != nil {
		return scope{}, err
	}
	if len(values) == 0 || len(values) < len(call.Args) {
		return scope{}, diag.Errorf(call.Span(), diag.Invalid, "read_%s takes a path, and then named options", format).
			Hintf("write read_%s('path', option => value)", format)
	}
	return b.file(values[0].ValueSpan, values[0].Value, format, values[1:])
}

// file reads a file whose columns are inferred, and its format too if that is empty.
func (b Binder) file(span diag.Span, path, format string, options []connector.Option) (scope, error) {
	inferred, err := filesystem.Infer(cmp.Or(b.Context, context.Background()), connector.Table{Name: path, Span: span, Options: options, Zone: b.build.Zone}, format)
	if err != nil {
		return scope{}, diag.At(span, diag.IO, err)
	}
	scan := plan.NewScan(syntax.QuoteString(path), inferred.Source, inferred.Columns)
	scan.Notes, scan.Origin = inferred.Notes, b.inferredOrigin(scan, format, options)
	return scopeOf(plan.New(span, scan), ""), nil
}

// argsByName sorts a call's arguments into its parameters, of which an
// OFFSET is optional.
func argsByName(call *syntax.Call, params []string, usage string) (map[string]syntax.Expr, error) {
	args := map[string]syntax.Expr{}
	for i, arg := range call.Args {
		name := strings.ToUpper(argName(call, i).Name)
		if name == "" && i < len(params) {
			name = params[i]
		}
		if !slices.Contains(params, name) || args[name] != nil {
			return nil, diag.Errorf(arg.Span(), diag.Invalid, "%s has no use for this argument", call.Name).Hintf("write %s", usage)
		}
		args[name] = arg
	}
	for _, param := range params {
		if args[param] == nil && param != "OFFSET" {
			return nil, diag.Errorf(call.Span(), diag.Invalid, "%s lacks its argument %s", call.Name, param).Hintf("write %s", usage)
		}
	}
	return args, nil
}
