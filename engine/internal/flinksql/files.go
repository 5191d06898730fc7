package flinksql

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/types"
)

// headerOption is runnel's own.
const headerOption = "csv.ignore-first-line"

func hasHeader(options map[string]string) bool {
	return strings.EqualFold(options[headerOption], "true")
}

const saveFirst = "save it as plain data first, with %save 'plain.jsonl' and the query, and read that"

// readFiles gives a source the options under which Flink reads its files.
func (g *generator) readFiles(s *source, files filesystem.Description) {
	table := s.scan.Table
	if files.Oddity != "" {
		g.refuse(s.span, "Flink cannot read "+table+", which "+files.Oddity, saveFirst)
		return
	}
	if s.declared != nil && files.Format == "csv" && !slices.Equal(types.NamesOf(s.declared.Physical()), files.Columns) {
		g.refuse(s.span, "Flink finds the columns of "+table+" by their position", "declare all that the file has, in its order: "+nameList(files.Columns))
		return
	}
	if s.declared == nil {
		base := filepath.Base(cmp.Or(files.Root, files.Path))
		stem, _, _ := strings.Cut(strings.TrimLeft(base, "."), ".")
		s.name = simplified(stem)
	}
	variants := []map[string]string{s.options}
	if files.Format != "" {
		variants, s.partitionKeys = files.Declarations, files.PartitionKeys
		s.options = map[string]string{"connector": "filesystem", "format": files.Format}
		maps.Copy(s.options, variants[0])
	}
	s.options["path"] = files.Path
	switch format := strings.ToLower(s.options["format"]); {
	case format == "csv" && (files.Format != "" || hasHeader(s.options)), format == "json" && files.Format != "":
		g.readAsText(s, files, variants)
	default:
		delete(s.options, headerOption)
	}
	if strings.HasSuffix(strings.ToLower(s.options["format"]), "json") && len(files.Files) > 0 {
		g.checkJSONLines(s, files.Path)
	}
	if files.Root != "" {
		if s.partitionKeys != nil {
			g.refuse(s.span, "Flink cannot read partition folders through the wildcards of "+table, "name the folder above them")
		}
		s.options["path"], s.options["source.path.regex-pattern"] = files.Root, globPattern(files.Path)
	}
	if len(files.Files) > 1 && g.streaming {
		g.readInAnyOrder(s)
	}
}

// readInAnyOrder copes with Flink's reading a table's files in no set order, and
// under one watermark.
func (g *generator) readInAnyOrder(s *source) {
	switch {
	case s.scan.Traits.Updating:
		g.refuse(s.span, "Flink reads the files of "+s.scan.Table+" in any order, which would mix up their changes", "put them into one file")
	case s.watermark != nil:
		s.holdsTimeBack = true
		g.note("Flink has one watermark for all files of %s, so it is held back until they are read, and no row of them is late", s.scan.Table)
	}
}

// globPattern returns a regular expression for the paths that a glob matches.
func globPattern(glob string) string {
	const visible = "(?![._])"
	var pattern strings.Builder
	for name := range strings.SplitSeq(strings.TrimPrefix(filepath.ToSlash(glob), "/"), "/") {
		if name == "**" {
			pattern.WriteString("(/" + visible + "[^/]+)*")
			continue
		}
		if pattern.WriteString("/"); strings.IndexAny(name, "*?[") == 0 {
			pattern.WriteString(visible)
		}
		for inClass := false; name != ""; {
			r, size := utf8.DecodeRuneInString(name)
			if r == '\\' && len(name) > 1 {
				_, escaped := utf8.DecodeRuneInString(name[1:])
				pattern.WriteString(regexp.QuoteMeta(name[1 : 1+escaped]))
				name = name[1+escaped:]
				continue
			}
			wildcard := map[rune]string{'*': "[^/]*", '?': "[^/]", '[': "["}[r]
			if inClass {
				wildcard = map[rune]string{'^': "^", '-': "-", ']': "]"}[r]
			}
			pattern.WriteString(cmp.Or(wildcard, regexp.QuoteMeta(name[:size])))
			inClass, name = (inClass || r == '[') && r != ']', name[size:]
		}
	}
	return pattern.String()
}

// longestRecord is the most lines over which a JSON value is followed.
const longestRecord = 200

// checkJSONLines refuses records that span lines or share one. Flink would fail
// on them, or pass over them without a word.
func (g *generator) checkJSONLines(s *source, path string) {
	lines := newRowReader(filesystem.Lines(path, s.span), []int{0}, []types.Type{types.String}, nil)
	defer lines.close()
	var open []string
	for count := 0; count < comparedRows; {
		b, err := lines.take(batch.DefaultRows)
		if err != nil || b.Size == 0 {
			return // a file that cannot be read fails the job
		}
		count += b.Size
		for _, line := range b.Columns[0].Strings[:b.Size] {
			var isOdd bool
			if open, isOdd = followJSON(open, line); isOdd {
				g.refuse(s.span, "Flink needs each JSON record on a line of its own, which those of "+s.scan.Table+" are not", saveFirst)
				return
			}
		}
	}
}

// followJSON takes the next line. Open holds those of a value that has not ended yet.
func followJSON(open []string, line string) (stillOpen []string, isOdd bool) {
	if open == nil && (json.Valid([]byte(line)) || strings.TrimSpace(line) == "") {
		return nil, false
	}
	whole := strings.Join(append(open, line), "\n")
	decoder := json.NewDecoder(strings.NewReader(whole))
	switch err := decoder.Decode(new(json.RawMessage)); {
	case err == nil:
		return nil, open != nil || strings.HasPrefix(strings.TrimSpace(whole[decoder.InputOffset():]), "{")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return append(open, line), len(open) >= longestRecord
	case open != nil: // the line before was merely broken
		return followJSON(nil, line)
	default:
		return nil, false
	}
}
