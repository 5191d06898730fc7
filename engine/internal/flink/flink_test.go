package flink

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

func TestRootCause(t *testing.T) {
	const frames = "\n\tat a.B.c(B.java:1)\n\t... 3 more\n"
	for trace, want := range map[string]string{
		"Not found: /x": "Not found: /x",
		"Internal server error.\n<Exception on server side:\norg.a.Outer: Failed." + frames + "Caused by: org.a.ValidationException: Unsupported options:\n\nsize\n" +
			frames + "\nEnd of exception on server side>": "Unsupported options: size",
		"org.a.Outer: java.util.concurrent.ExecutionException: java.io.IOException: full" + frames:                                  "full",
		"org.a.Outer: x" + frames + "\tSuppressed: org.a.Other: y\n\tCaused by: org.a.Hidden: z" + frames:                           "x",
		"org.apache.flink.runtime.JobException: no restart" + frames + "Caused by: java.lang.NullPointerException" + frames:         "NullPointerException",
		"org.a.Csv: Cannot read field n." + frames + "Caused by: java.lang.NumberFormatException: For input string: \"x\"" + frames: `NumberFormatException: For input string: "x" (Cannot read field n)`,
		"org.a.ParseException: Encountered \"x\".\nWas expecting one of:\n    \"A\" ..." + frames:                                   `Encountered "x"`,
		"": "it gave no reason",
	} {
		if got := (Exception{Trace: trace}).Error(); got != want {
			t.Errorf("%q\n got %q\nwant %q", trace, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	pair := types.Row(types.Field{Name: "b", Type: types.Double}, types.Field{Name: "a", Type: types.Timestamp(3)})
	const misfit = "misfit"
	for _, c := range []struct {
		t         types.Type
		raw, want string
	}{
		{types.Decimal(5, 2), `1E+2`, "100.00"},
		{types.Decimal(38, 18), `12345678901234567890.123456789012345678`, "12345678901234567890.123456789012345678"},
		{types.BigInt, `9007199254740993`, "9007199254740993"},
		{types.Float, `1.1`, "1.1"},
		{types.Double, `"-Infinity"`, "-Infinity"},
		{types.String, `"null"`, "null"},
		{types.String, `null`, "NULL"},
		{types.Time(3), `"1970-01-01T10:11:12.345"`, "10:11:12.345"},
		{types.TimestampLTZ(9), `"1969-12-31T23:59:59.000000001Z"`, "1969-12-31 23:59:59.000000001"},
		{pair, `{"b": "NaN", "a": null}`, "(NaN, NULL)"},
		{types.Map(types.Int, types.String), `[{"key": 2, "value": "x"}, {"key": null, "value": "y"}]`, "{2=x, NULL=y}"},
		{types.Multiset(types.String), `{"z": 2, "a": 1}`, "{z=2, a=1}"},
		{types.Array(types.Map(types.Int, pair)), `"[{}, NULL, {1=(1.0E-5, 2020-01-01 00:00:00.12)}]"`, "[{}, NULL, {1=(1.0E-5, 2020-01-01 00:00:00.120)}]"},
		{types.Int, `1.5`, misfit},
		{types.String, `[1]`, misfit},
		{pair, `{"b": 1}`, misfit},
		{types.Multiset(types.Int), `"{1="`, misfit},
	} {
		got := misfit
		if b, err := Decode([]types.Field{{Name: "c", Type: c.t}}, []Change{{"INSERT", []json.RawMessage{[]byte(c.raw)}}}); err == nil {
			got = string(text.Append(nil, b.Columns[0], 0, time.UTC))
		}
		if got != c.want {
			t.Errorf("%s as %s: got %s, want %s", c.raw, c.t, got, c.want)
		}
	}
}

func TestTableFoldsChanges(t *testing.T) {
	var table Table
	apply := func(kind string, values ...string) (err error) {
		for _, value := range values {
			err = errors.Join(err, table.Apply([]Change{{kind, []json.RawMessage{[]byte(value)}}}))
		}
		return err
	}
	if err := errors.Join(apply("INSERT", "1", "2", "2", "3"), apply("UPDATE_BEFORE", "1", "2", "3"), apply("UPDATE_AFTER", "4", "5"), apply("DELETE", "4")); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%s", table.Rows()); got != "[{INSERT [2]} {INSERT [5]}]" {
		t.Errorf("got %s", got)
	}
	if apply("DELETE", "1") == nil {
		t.Error("a row was taken back twice")
	}
}

func TestJarHoldsClassesAndStatements(t *testing.T) {
	jar, err := Statements{Setup: []string{"CREATE"}, Main: "INSERT"}.Program(map[string][]byte{"own": []byte("x")}).Jar(true)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	if err != nil {
		t.Fatal(err)
	}
	for name, start := range map[string]string{"statements/0.sql": "CREATE", "statements/1.sql": "INSERT", "own": "x", "runnel/Statements.class": "\xca\xfe\xba\xbe"} {
		if content, err := fs.ReadFile(archive, name); !strings.HasPrefix(string(content), start) {
			t.Errorf("%s: got %.20q, %v", name, content, err)
		}
	}
}
