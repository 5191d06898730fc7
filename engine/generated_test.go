package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

// queryMaker writes random queries over the tables l and r of declareRandom.
// Each has two INT columns, k and v, and one answer whatever the order of rows.
type queryMaker struct {
	*rand.Rand
	aliases int
}

func (m *queryMaker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

// from returns a table and its alias. Outer lists the aliases that it may read.
func (m *queryMaker) from(depth int, outer []string) (sql, alias string) {
	query := m.query(depth, outer)
	m.aliases++
	alias = fmt.Sprint("t", m.aliases)
	return "(" + query + ") " + alias, alias
}

func (m *queryMaker) query(depth int, outer []string) string {
	if depth <= 0 {
		return m.source(outer)
	}
	from, t := m.from(depth-1, outer)
	seen := append(slices.Clip(outer), t)
	selecting := func(v, rest string) string {
		return strings.ReplaceAll(fmt.Sprintf("SELECT @.k, CAST(%s AS INT) AS v FROM %s%s", v, from, rest), "@", t)
	}
	switch m.IntN(11) {
	case 0, 1:
		return selecting("@.v", " WHERE "+m.oneOf("", "NOT ", "@.v = 3 OR ")+m.test(depth-1, seen))
	case 2:
		return selecting("CASE "+m.test(depth-1, seen)+" WHEN TRUE THEN 1 WHEN FALSE THEN 0 END", "")
	case 3:
		return selecting(m.scalar(depth-1, seen), "")
	case 4:
		return "(" + selecting("@.v", "") + ") " +
			m.oneOf("UNION", "INTERSECT", "EXCEPT") + m.oneOf(" (", " ALL (") + m.query(depth-1, outer) + ")"
	case 5:
		return selecting(m.aggregate("@"), " GROUP BY @.k")
	case 6:
		return selecting(m.aggregate("@")+" + GROUPING(@.k, @.v)",
			" GROUP BY "+m.oneOf("@.k, ROLLUP (@.v)", "GROUPING SETS ((@.k), (@.v), (@.k, @.v))"))
	case 7:
		other, u := m.from(depth-1, outer)
		return selecting(u+".v", m.oneOf(" ", " LEFT ", " RIGHT ", " FULL ")+"JOIN "+other+" ON @.v = "+u+".k")
	case 8:
		other, u := m.from(depth-1, seen)
		return selecting(u+".v", m.oneOf(" ", " LEFT ")+"JOIN LATERAL "+other+" ON @.v = "+u+".k")
	case 9:
		number := "ROW_NUMBER() OVER (" + m.oneOf("", "PARTITION BY @.k ") + m.order("@") + ")"
		return selecting(m.oneOf("@.v", "@.v + "+number), " QUALIFY "+number+m.oneOf(" = 1", " <= 3", " BETWEEN 2 AND 4"))
	default:
		return selecting(m.over(), "")
	}
}

// source has rows that only arrive, or that keep changing.
func (m *queryMaker) source(outer []string) string {
	sql := fmt.Sprintf(m.oneOf("SELECT k, v FROM %s", "SELECT k, MOD(SUM(v), 7) AS v FROM %s GROUP BY k, MOD(millis, 3)"), m.oneOf("l", "r"))
	if len(outer) == 0 || m.IntN(4) == 0 {
		return sql
	}
	condition := m.oneOf("s.k = @.k", "s.k = @.k", "s.v < @.v", "s.k = @.k AND s.v <> @.v", "s.k IS NOT DISTINCT FROM @.v", "s.v = @.k OR @.v IS NULL")
	return "SELECT * FROM (" + sql + ") s WHERE " + strings.ReplaceAll(condition, "@", m.oneOf(outer...))
}

func (m *queryMaker) order(t string) string {
	return "ORDER BY " + t + ".v" + m.oneOf(" NULLS FIRST", " DESC NULLS LAST", " DESC NULLS FIRST") + ", " + t + ".k NULLS FIRST"
}

func (m *queryMaker) aggregate(t string) string {
	return strings.ReplaceAll(m.oneOf("COUNT(*)", "COUNT(DISTINCT @.v)", "SUM(@.v)", "MIN(@.v)", "MAX(@.v)"), "@", t)
}

func (m *queryMaker) over() string {
	byValue := " OVER (PARTITION BY @.k ORDER BY @.v" + m.oneOf(" NULLS FIRST", " DESC NULLS LAST")
	if m.IntN(3) == 0 {
		return m.oneOf("RANK()", "DENSE_RANK()", "NTILE(3)", "LAG(@.v)", "LEAD(@.v, 2, 9)") + byValue + ")"
	}
	start, end := m.oneOf("UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING"), m.oneOf("1 PRECEDING", "CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING")
	return m.aggregate("@") + byValue + m.oneOf(" ROWS", " RANGE") + " BETWEEN " + start + " AND " + end + ")"
}

func (m *queryMaker) test(depth int, outer []string) string {
	from, t := m.from(depth, outer)
	operand := outer[len(outer)-1]
	switch m.IntN(4) {
	case 0:
		return "(EXISTS (SELECT 1 FROM " + from + "))"
	case 1:
		return "(" + operand + ".v > " + m.scalar(depth, outer) + ")"
	default:
		return fmt.Sprintf("(%s.v %s (SELECT %s.v FROM %s))", operand, m.oneOf("IN", "NOT IN", "< ANY", ">= ANY", "> ALL", "= ALL"), t, from)
	}
}

func (m *queryMaker) scalar(depth int, outer []string) string {
	from, t := m.from(depth, outer)
	if m.IntN(4) == 0 {
		return "(SELECT " + t + ".v FROM " + from + " " + m.order(t) + " LIMIT 1)"
	}
	return "(SELECT " + m.aggregate(t) + " FROM " + from + m.oneOf("", "", " HAVING COUNT(*) <> 1") + ")"
}

func TestStreamsAddUpToTheBatchAnswer(t *testing.T) {
	eachSetup(t, []string{"streaming"}, func(t *testing.T, tenv *table.Environment, random *rand.Rand) {
		_, batch := newEnvironments(t, "execution.runtime-mode", "batch", "parallelism.default", "2")
		_, plain := newEnvironments(t, "execution.runtime-mode", "batch", "runnel.optimizer.enabled", "false")
		seed := random.Uint64()
		for _, env := range []*table.Environment{tenv, batch, plain} {
			same := rand.New(rand.NewPCG(seed, 0))
			declareRandom(t, env, same, "l", 5)
			declareRandom(t, env, same, "r", 3)
		}
		for range 6 {
			sql := (&queryMaker{Rand: random}).query(1+random.IntN(3), nil)
			_, changes, err := conformance.Run(plain, sql)
			if err != nil {
				t.Fatalf("%s\n%v", sql, err)
			}
			want, _ := conformance.Fold(changes)
			expectTable(t, batch, sql, want)
			expectTable(t, tenv, sql, want)
		}
	})
}
