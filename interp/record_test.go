package interp

import (
	"strings"
	"testing"
)

func TestRecord(t *testing.T) {
	t.Chdir(t.TempDir())
	session, output := newSession(t)
	for err := range session.Run(t.Context(), Cell{Text: `CREATE VIEW v (n) AS VALUES 20, 22;
%record v 1min 'my rows.jsonl'
CREATE TABLE again WITH ('connector' = 'replay', 'path' = 'my rows.jsonl', 'speed' = 'max');
SELECT SUM(n) FROM again;`}) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if shown := output.take(); !strings.Contains(shown, "recorded 2 rows") || !strings.Contains(shown, "42") {
		t.Error(shown)
	}
}
