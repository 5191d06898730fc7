package syntax

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// printTree writes a tree on one line, without places and zero fields.
func printTree(node any) string {
	switch n := node.(type) {
	case Ident:
		if n.Quoted {
			return QuoteName(n.Name)
		}
		return n.Name
	case *Name:
		return printEach(reflect.ValueOf(n.Parts), ".")
	case *Literal:
		formats := []string{"NULL%s", "%s", "%s", "%sm", "%sd", "%q", "x%q", "date%q", "time%q", "timestamp%q", "ltz%q"}
		return fmt.Sprintf(formats[n.Kind], n.Text)
	case *Symbol:
		return "#" + n.Name
	case *Call:
		parts := []string{n.Name, printEach(reflect.ValueOf(n.Args), " ")}
		rest := *n
		rest.Name, rest.Func, rest.Args = "", nil, nil
		return "(" + joinFilled(append(parts, printFields(reflect.ValueOf(rest)))) + ")"
	case SelectItem:
		if n.Alias.Name == "" {
			return printTree(n.Expr)
		}
		return printTree(n.Expr) + " as " + printTree(n.Alias)
	case *TableRef:
		if n.Hints == nil {
			return printTree(n.Name)
		}
	}
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Struct:
		return v.Type().Name() + "{" + printFields(v) + "}"
	case reflect.Slice:
		return "[" + printEach(v, ", ") + "]"
	}
	return fmt.Sprint(node)
}

func printEach(list reflect.Value, separator string) string {
	var items []string
	for i := range list.Len() {
		items = append(items, printTree(list.Index(i).Interface()))
	}
	return strings.Join(items, separator)
}

func printFields(v reflect.Value) string {
	var fields []string
	for field, value := range v.Fields() {
		switch content := value.Interface(); content.(type) {
		case Place, diag.Span:
		default:
			if content == true {
				fields = append(fields, field.Name)
			} else if !value.IsZero() && content != -1 {
				fields = append(fields, field.Name+":"+printTree(content))
			}
		}
	}
	return strings.Join(fields, " ")
}

func joinFilled(parts []string) string {
	var filled []string
	for _, part := range parts {
		if part != "" {
			filled = append(filled, part)
		}
	}
	return strings.Join(filled, " ")
}
