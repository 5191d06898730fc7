package interp

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
)

// dataflowOf evaluates the X of a command.
func (s *Session) dataflowOf(ctx context.Context, code diag.Span) (engine.Dataflow, error) {
	if looksLikeSQL(code.Text()) {
		s.announce(code)
		t := s.tenv.SQLQuery(code.Text())
		return t, t.Err()
	}
	if from, ok := s.tableIn(code.Text()); ok {
		return s.allRowsOf(from, code)
	}
	result, err := s.golang.Run(ctx, code)
	if err != nil {
		return nil, s.withAdvice(err)
	}
	if len(result.Values) == 1 {
		if x, ok := result.Values[0].Value.(engine.Dataflow); ok {
			return x, x.Err()
		}
	}
	return nil, diag.Errorf(code, diag.Type, "this is not a stream, a data set or a table").Hintf("give one of those, or a query")
}

// tableIn returns an X as FROM would take it, if it is a path, a function such as
// read_csv, or the name of a table. A Go variable comes first.
func (s *Session) tableIn(x string) (from string, ok bool) {
	first, rest := firstWord(x)
	switch _, isVariable := s.golang.Variable(first); {
	case isVariable:
		return "", false
	case s.hasTable(x):
		return "`" + x + "`", true
	case x[0] == '\'' || x[0] == '`' || strings.HasPrefix(strings.ToLower(first), "read_") && strings.HasPrefix(rest, "("):
		return x, true
	default:
		return x, regexp.MustCompile("^\\w+(\\.(\\w+|`[^`]+`))*$").MatchString(x) && s.tenv.SQLQuery("TABLE "+x).Err() == nil
	}
}

func (s *Session) isName(word string) bool {
	_, isVariable := s.golang.Variable(word)
	return isVariable || s.hasTable(word)
}

const selectAll = "SELECT * FROM "

// allRowsOf queries a table that the user has named at a place, without writing a query.
func (s *Session) allRowsOf(from string, at diag.Span) (*table.Table, error) {
	t := s.tenv.SQLQuery(selectAll + from)
	return t, movedFrom(selectAll+from, at, t.Err())
}

// movedFrom places an error at what the user wrote, if it lies in a text of runnel's own.
func movedFrom(text string, to diag.Span, err error) error {
	if mistake, ok := errors.AsType[*diag.Error](err); ok && mistake.Span.Known() && mistake.Span.Source.Text == text {
		mistake.Span = to
	}
	return err
}
