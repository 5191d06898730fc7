package gocell

import (
	"go/ast"
	"go/types"
	"regexp"

	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// printedPlans tells of a statement that prints a stream, a data set or a table
// itself, which shows addresses where its author expects records.
func printedPlans(cell *check.Cell) []string {
	for _, statement := range cell.Statements {
		bare, ok := statement.(*ast.ExprStmt)
		if !ok {
			continue
		}
		call, ok := bare.X.(*ast.CallExpr)
		if !ok || !isPrint(types.ExprString(call.Fun)) {
			continue
		}
		for _, argument := range call.Args {
			if t := cell.Info.TypeOf(argument); t != nil && isPlan(check.TypeString(t)) {
				return []string{"that is a plan, which holds no records; to see them, end the cell with it, or print what its Collect returns"}
			}
		}
	}
	return nil
}

func isPrint(function string) bool {
	return function == "fmt.Println" || function == "fmt.Print" || function == "println" || function == "print"
}

func isPlan(typeName string) bool {
	return regexp.MustCompile(`^\*(stream\.\w*Stream|dataset\.DataSet|table\.Table)$`).MatchString(typeName)
}
