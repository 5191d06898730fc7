package gocell

import (
	"context"
	"go/scanner"
	"go/token"
	"reflect"
	"strings"

	"github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Interpreter holds the names that cells have declared.
type Interpreter struct {
	options Options
	yaegi   *interp.Interpreter
}

// New returns an interpreter. It loads nothing until the first cell.
func New(options Options) *Interpreter { return &Interpreter{options: options} }

func (in *Interpreter) start() *interp.Interpreter {
	if in.yaegi == nil {
		in.yaegi = interp.New(interp.Options{Stdin: in.options.Stdin, Stdout: in.options.Stdout, Stderr: in.options.Stderr})
		_ = in.yaegi.Use(stdlib.Symbols)
		in.yaegi.ImportUsed()
		for _, v := range in.options.Variables {
			_ = in.Define(v.Name, v.Value)
		}
	}
	return in.yaegi
}

// Run runs a cell.
func (in *Interpreter) Run(ctx context.Context, cell diag.Span) (Result, error) {
	var result Result
	for _, statement := range split(cell.Text()) {
		if strings.HasPrefix(statement, "import") {
			continue
		}
		v, err := in.start().EvalWithContext(ctx, statement)
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		if err != nil {
			return Result{}, diag.At(cell, diag.Invalid, err)
		}
		result = Result{}
		first, _, _ := strings.Cut(statement, " ")
		quiet := token.IsKeyword(first) || strings.Contains(statement, "=") || strings.HasPrefix(first, "fmt.Print")
		if !quiet && v.IsValid() && v.CanInterface() {
			result.Values = []Value{{v.Interface(), gotype.Name(v.Type())}}
		}
	}
	return result, nil
}

func split(code string) (statements []string) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, 0)
	for start, depth := 0, 0; ; {
		pos, tok, literal := s.Scan()
		switch tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		if tok == token.EOF || depth == 0 && literal == "\n" {
			if text := strings.TrimSpace(code[start:file.Offset(pos)]); text != "" {
				statements = append(statements, text)
			}
			start = file.Offset(pos)
		}
		if tok == token.EOF {
			return statements
		}
	}
}

// Variable returns the value of a variable.
func (in *Interpreter) Variable(name string) (any, bool) {
	v, ok := in.start().Globals()[name]
	if !ok {
		return nil, false
	}
	return v.Interface(), true
}

// Variables lists the session's variables.
func (in *Interpreter) Variables() (bindings []Binding) {
	for name, v := range in.start().Globals() {
		bindings = append(bindings, Binding{name, gotype.Name(v.Type()), v.Interface()})
	}
	return bindings
}

// Define declares a variable.
func (in *Interpreter) Define(name string, value any) error {
	pkg := "defined_" + name
	if err := in.start().Use(interp.Exports{pkg + "/" + pkg: {"V": reflect.ValueOf(value)}}); err != nil {
		return err
	}
	_, _ = in.yaegi.Eval(`import "` + pkg + `"`)
	_, err := in.yaegi.Eval(name + " := " + pkg + ".V")
	return err
}

// Complete lists the names that could replace code[start:cursor].
func (in *Interpreter) Complete(_ string, cursor int) (start int, completions []Completion) {
	return cursor, nil
}

// Describe returns the declaration of the name at the cursor.
func (in *Interpreter) Describe(string, int) (string, bool) { return "", false }
