package jdbc

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/userpath"
)

// sqliteFile is the absolute path of a database.
type sqliteFile string

func readSQLite(o *connector.Options, key, path string) database {
	absolute, err := filepath.Abs(userpath.Expand(strings.TrimPrefix(path, "file:")))
	if err != nil || path == "" || path == ":memory:" || strings.Contains(path, "?") {
		o.RejectSecret(key, "jdbc:sqlite: and the path of a file, without parameters")
		return nil
	}
	return sqliteFile(absolute)
}

func (f sqliteFile) String() string { return "the SQLite file " + string(f) }

func (sqliteFile) quoteTable(name string) string    { return quote(name) }
func (sqliteFile) placeholder(int) string           { return "?" }
func (sqliteFile) bytes(cell []byte) ([]byte, bool) { return cell, true }

// A column may hold values of any type.
func (sqliteFile) selected(c column) string {
	if c.declared.IsText() {
		return "CAST(" + quote(c.name) + " AS TEXT)"
	}
	return quote(c.name)
}

func (f sqliteFile) operand(c column, op string) (text, cast string, ok bool) {
	name, isEquality := quote(c.name), op == "=" || op == "IN"
	switch {
	case c.declared.IsText() && isEquality && c.natural.IsText() && hasTextAffinity(c.typeName):
		return name, "", true // in any collation, the same bytes are equal
	case c.declared.IsText():
		return f.selected(c) + " COLLATE BINARY", "", isEquality || c.sortsByBytes
	case c.declared.IsInteger() && c.natural.IsInteger():
		return name, "", true
	case c.declared.IsInteger():
		return "CAST(" + name + " AS INTEGER)", "", true
	default: // other values can be spelled in several ways
		return "", "", false
	}
}

func hasTextAffinity(typeName string) bool {
	return !strings.Contains(typeName, "INT") && (strings.Contains(typeName, "CHAR") || strings.Contains(typeName, "CLOB") || strings.Contains(typeName, "TEXT"))
}

// sqliteType follows SQLite's rules of affinity, and the usual meaning of some names.
func sqliteType(typeName string) types.Type {
	bare, numbers := typeParameters(typeName)
	exact, isExact := decimalType(numbers)
	switch has := func(part string) bool { return strings.Contains(bare, part) }; {
	case has("INT"):
		return types.BigInt
	case has("BLOB") && !hasTextAffinity(bare):
		return types.Bytes
	case (bare == "DECIMAL" || bare == "NUMERIC") && isExact:
		return exact
	case has("REAL") || has("FLOAT") || has("DOUBLE") || bare == "DECIMAL" || bare == "NUMERIC":
		return types.Double
	case bare == "BOOLEAN" || bare == "BOOL":
		return types.Boolean
	case bare == "DATE":
		return types.Date
	case bare == "DATETIME" || bare == "TIMESTAMP":
		return types.Timestamp(6)
	default:
		return types.String
	}
}

func (c *sqliteConn) describe(ctx context.Context, table string) ([]column, error) {
	rows, err := queryAll(ctx, c, `
		SELECT name, upper(type), "notnull", pk, (SELECT encoding FROM pragma_encoding)
		FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid`, table)
	columns := make([]column, len(rows))
	for i, row := range rows {
		place, _ := strconv.Atoi(row[3])
		columns[i] = column{
			name: row[0], typeName: row[1], natural: sqliteType(row[1]).WithNullable(row[2] == "0"), keyPlace: place, sortsByBytes: row[4] == "UTF-8",
		}
	}
	return columns, err
}
