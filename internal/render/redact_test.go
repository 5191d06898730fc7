package render

import (
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/diag"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		`WITH ('password' = 'it''s', 'user' = 'ann')`:             `WITH ('password' = '***', 'user' = 'ann')`,
		`'properties.sasl.jaas.config'='x pass="y";'`:             `'properties.sasl.jaas.config'='***'`,
		`'sasl.jaas.config' = 'x password="y" z'`:                 `'sasl.jaas.config' = '***'`,
		`'url' = 'jdbc:postgresql://ann:p@ss@db/shop'`:            `'url' = 'jdbc:postgresql://ann:***@db/shop'`,
		`'db/shop?user=ann&password=hunter2&ssl=true'`:            `'db/shop?user=ann&password=***&ssl=true'`,
		`env.Config().Set("s3.secret-key", "a\"b")`:               `env.Config().Set("s3.secret-key", "***")`,
		`dbPassword := "x"; token := "the"`:                       `dbPassword := "***"; token := "the"`,
		"secretary := \"Bob\"; secretKey := `x`":                  "secretary := \"Bob\"; secretKey := `***`",
		`'properties.ssl.keystore.key' = 'x'`:                     `'properties.ssl.keystore.key' = '***'`,
		`SET 'runnel.cluster.properties' = 'a:1,s3.secret-key:x'`: `SET 'runnel.cluster.properties' = '***'`,
		`Set("pipeline.global-job-parameters", "db.password:x")`:  `Set("pipeline.global-job-parameters", "***")`,
		`SET 'pipeline.global-job-parameters' = 'region:eu'`:      `SET 'pipeline.global-job-parameters' = 'region:eu'`,
		`SELECT token FROM words WHERE token = 'the'`:             `SELECT token FROM words WHERE token = 'the'`,
	} {
		if got := Redact(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAProblemShowsNoSecret(t *testing.T) {
	for _, c := range []struct{ text, place, want string }{
		{`('password' = 'hunter2', 'x' = 1)`, `'x'`, "  ('password' = '***', 'x' = 1)\n                       ^^^\n"},
		{`('password' = 'hunter2')`, `'hunter2'`, "  ('password' = '***')\n                ^^^^^\n"},
		{"('password' =\n'hunter2' oops)", `oops`, "  '***' oops)\n        ^^^^\n"},
		{`('x' = 1, 'password' = 'hunter2`, `'x'`, "  ('x' = 1, 'password' = '***\n   ^^^\n"},
	} {
		at := strings.Index(c.text, c.place)
		span := (&diag.Source{Text: c.text}).Whole().Slice(at, at+len(c.place))
		got := Problem{Err: diag.Errorf(span, diag.IO, "cannot reach db://ann:hunter2@host")}.Text(Style{})
		if !strings.HasSuffix(got, "cannot reach db://ann:***@host\n"+c.want) {
			t.Errorf("got\n%swant\n%s", got, c.want)
		}
	}
}

func TestAPlanShowsNoSecret(t *testing.T) {
	plan := Plan("WITH (\n  'url' = 'jdbc:x://ann:hunter2@host'\n)")
	html, _ := HTML(plan)
	for _, shown := range []string{plan.Text(Style{}), html} {
		if !strings.Contains(shown, "ann:***@host") {
			t.Error(shown)
		}
	}
}
