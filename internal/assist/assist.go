// Package assist holds what SQL and Go share in completing and highlighting.
package assist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/internal/userpath"
)

// Completion is text that could be typed at the cursor.
type Completion struct {
	Text string
	// Kind is what it names, such as "column", "table", "function" or "file".
	Kind string
	// Detail is a type, a signature or a short description.
	Detail string
}

// Matching returns the candidates that start with prefix in any letter case,
// each once. An opening backtick is ignored on both.
func Matching(prefix string, candidates []Completion) []Completion {
	plain := func(text string) string { return strings.ToLower(strings.TrimPrefix(text, "`")) }
	var kept []Completion
	seen := map[string]bool{}
	for _, c := range candidates {
		if strings.HasPrefix(plain(c.Text), plain(prefix)) && !seen[c.Text] {
			kept, seen[c.Text] = append(kept, c), true
		}
	}
	return kept
}

// maxPaths keeps a huge folder from stalling the prompt.
const maxPaths = 5000

// Paths lists the files and folders whose path starts with prefix. Hidden ones
// are listed only if prefix asks for them.
func Paths(prefix string) []Completion {
	folder, start := filepath.Split(prefix)
	dir, err := os.Open(filepath.Join(userpath.Expand(folder), "."))
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(maxPaths) // what was read before an error still helps
	var paths []Completion
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !strings.HasPrefix(name, start) || start == "" && name[0] == '.':
		case entry.IsDir():
			paths = append(paths, Completion{Text: folder + name + "/", Kind: "folder"})
		default:
			paths = append(paths, Completion{Text: folder + name, Kind: "file"})
		}
	}
	slices.SortFunc(paths, func(a, b Completion) int { return strings.Compare(a.Text, b.Text) })
	return paths
}

// SQLKeywords lists the keywords that are worth completing and highlighting.
var SQLKeywords = sync.OnceValue(func() []string {
	return strings.Fields(`ALL AND AS ASC BEGIN BETWEEN BY CASE CAST CREATE CROSS DESC DESCRIBE DESCRIPTOR DISTINCT DROP
		ELSE END ENFORCED ESCAPE EXCEPT EXECUTE EXISTS EXPLAIN FALSE FETCH FILTER FOR FROM FULL FUNCTIONS GROUP HAVING IF IN
		INNER INSERT INTERSECT INTERVAL INTO IS JOIN KEY LATERAL LEFT LIKE LIMIT NATURAL NOT NULL NULLS OFFSET ON OR ORDER
		OUTER OVER OVERWRITE PARTITION PRIMARY REPLACE RESET RIGHT SELECT SET SHOW STATEMENT TABLE TABLES TEMPORARY THEN TRUE
		TRY_CAST UNION UNNEST USING VALUES VIEW VIEWS WATERMARK WHEN WHERE WITH`)
})

// SQLTypes lists the names of types, and the units of intervals.
var SQLTypes = sync.OnceValue(func() []string {
	return strings.Fields(`ARRAY BIGINT BINARY BOOLEAN BYTES CHAR DATE DAY DECIMAL DOUBLE FLOAT HOUR INT INTEGER MAP MINUTE
		MONTH MULTISET ROW SECOND SMALLINT STRING TIME TIMESTAMP TIMESTAMP_LTZ TINYINT VARBINARY VARCHAR YEAR`)
})
