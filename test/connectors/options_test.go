package connectors

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/internal/testkit/parts"
)

func TestOptionsOfWrittenFiles(t *testing.T) {
	for _, c := range []struct{ schema, options, row, folder, want string }{
		{"(v ARRAY<INT>)", "'format' = 'csv', 'csv.array-element-delimiter' = '|'", "ARRAY[1, 2]", "", "1|2"},
		{"(v DECIMAL(5, 2))", "'format' = 'csv'", "100.00", "", "1E+2"},
		{"(v DECIMAL(5, 2))", "'format' = 'csv', 'csv.write-bigdecimal-in-scientific-notation' = 'false'", "100.00", "", "100.00"},
		{"(v MAP<STRING, INT>)", "'format' = 'json', 'json.map-null-key.mode' = 'LITERAL', 'json.map-null-key.literal' = 'none'", "MAP[CAST(NULL AS STRING), 1]", "", `{"v":{"none":1}}`},
		{"(v INT, p STRING) PARTITIONED BY (p)", "'format' = 'csv', 'partition.default-name' = 'none'", "1, CAST(NULL AS STRING)", "p=none", "1"},
	} {
		path := t.TempDir()
		newSession(t, "CREATE TABLE t "+c.schema+" WITH ('connector' = 'filesystem', 'path' = '"+path+"', "+c.options+")", "INSERT INTO t SELECT "+c.row)
		if got := strings.Join(parts.Lines(t, filepath.Join(path, c.folder)), ""); got != c.want+"\n" {
			t.Errorf("%s: got %q, want %q", c.options, got, c.want)
		}
	}
}

func TestParquetBlockSize(t *testing.T) {
	for size, several := range map[string]bool{"1000": true, "1000000": false} {
		folder := t.TempDir()
		newSession(t, "SET 'parallelism.default' = '1'", "SET 'runnel.batch-size' = '100'",
			"CREATE TABLE random (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000')",
			"CREATE TABLE t WITH ('connector' = 'filesystem', 'path' = '"+folder+"', 'format' = 'parquet', 'parquet.block.size' = '"+size+"') AS SELECT * FROM random")
		paths, _ := filepath.Glob(filepath.Join(folder, "part-*"))
		content, err := os.ReadFile(paths[0])
		must(t, err)
		var footer format.FileMetaData
		end := len(content) - 8 // its length and a magic number follow
		must(t, thrift.Unmarshal(new(thrift.CompactProtocol), content[end-int(binary.LittleEndian.Uint32(content[end:])):end], &footer))
		if len(footer.RowGroups) > 1 != several {
			t.Errorf("with %s bytes, there are %d row groups", size, len(footer.RowGroups))
		}
	}
}

func TestGeneratedTimesLieWithinMaxPast(t *testing.T) {
	s := newSession(t, "CREATE TABLE t (ts TIMESTAMP(3)) WITH ('connector' = 'datagen', 'number-of-rows' = '500', 'fields.ts.max-past' = '10 d')")
	s.expect("SELECT TIMESTAMPDIFF(DAY, MIN(ts), MAX(ts)) FROM t", "[9]")
}

func TestPrintingToStandardError(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "errors"))
	must(t, err)
	defer func(original *os.File) { os.Stderr = original; file.Close() }(os.Stderr)
	os.Stderr = file
	newSession(t, "CREATE TABLE t WITH ('connector' = 'print', 'standard-error' = 'true') AS SELECT 1 AS n")
	if printed, _ := os.ReadFile(file.Name()); string(printed) != "+I[1]\n" {
		t.Errorf("got %q", printed)
	}
}

// The disks of macOS and Windows take a and A for one name, and Windows drops a last dot or blank.
func TestPartitionsKeepTheirValuesOnAnyDisk(t *testing.T) {
	s := newSession(t, "CREATE TABLE t (n INT, p STRING) PARTITIONED BY (p) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"+t.TempDir()+"')",
		"INSERT INTO t VALUES (1, 'a'), (2, 'a.'), (3, 'a '), (4, '<|>')")
	want := "[1, a] [2, a.] [3, a ] [4, <|>]"
	if _, err := s.try("INSERT INTO t VALUES (5, 'A')"); err == nil {
		want += " [5, A]"
	} else {
		expectError(t, err, "whose letter case differs")
	}
	s.expect("SELECT * FROM t", want)
}
