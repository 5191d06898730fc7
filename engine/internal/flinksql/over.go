package flinksql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

func (q *query) over(n *plan.Node, op *plan.Over) *block {
	q.checkOver(op)
	b := q.block(n.Inputs[0])
	given := b.columns
	b = q.beforeOver(b, op.Partitioning)
	columns := withLiterals(b.columns, given)
	for _, call := range op.Calls {
		b.columns = append(slices.Clip(b.columns), written(call.Binding.Result, func() string { return q.overCall(call, op.Partitioning, columns) }))
	}
	return b
}

const useBatch = "over files, SET '" + config.ModeKey + "' = 'batch'"

// checkOver refuses what Flink has no operator for, or gets wrong.
func (q *query) checkOver(op *plan.Over) {
	var frames []string
	for _, call := range op.Calls {
		if call.Function == plan.Aggregated {
			frames = slices.Compact(append(frames, call.Frame.String()))
		}
		switch isBounded := call.Function == plan.Aggregated && !call.Frame.Start.Unbounded; {
		case !q.streaming && call.Distinct && !call.Binding.AlwaysDistinct:
			q.refuse(call.Span, "in batch mode, Flink has no DISTINCT with OVER", "join the rows with a GROUP BY")
		case !q.streaming:
		case call.Function == plan.SparseRank || call.Function == plan.DenseRank:
			q.refuse(call.Span, "on a stream, Flink 2.2 gets "+call.Name+" wrong for rows that tie", "use ROW_NUMBER, or "+useBatch)
		case len(frames) > 1:
			q.refuse(call.Span, "on a stream, Flink needs one frame for all calls with OVER", "give them the same, or "+useBatch)
		case op.Pace == plan.AtOnce && (isBounded || op.Order[0].Descending):
			q.refuse(call.Span, "on a stream, Flink has OVER by anything but time only ascending, and from the first row", "order by time, or "+useBatch)
		}
	}
}

// beforeOver returns b such that an OVER can be added to it.
func (q *query) beforeOver(b *block, p plan.Partitioning) *block {
	isSimple := func(e *expr.Expr) bool { return operations(e) <= longestRepeat && !e.Volatile() }
	b = q.wrapUnless(b.isOpen() && all(b.columns, isSimple) && (!q.streaming || all(b.pick(p.Columns()), isColumn)), b)
	b.hasOver = true
	return b
}

func (q *query) overCall(call plan.OverCall, p plan.Partitioning, columns []*expr.Expr) string {
	if call.Function == plan.Aggregated {
		return q.aggregateCall(call.Call, columns, q.window(p, columns, "", q.frame(call, p, columns)))
	}
	var args []string
	for _, c := range call.Args {
		args = append(args, q.bare(columns[c], disjunction))
	}
	fallback := "PROCTIME()"
	switch call.Function {
	case plan.Lag, plan.Lead:
		args = q.neighbourArgs(call, columns[call.Args[0]], columns[call.Args[1]], columns[call.Args[2]])
	case plan.SparseRank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
		if fallback = ""; (&block{columns: columns}).orderKeys(p.Order) == nil {
			q.refuse(call.Span, "Flink cannot compute "+call.Name+" in an order that is constant", "order by a column")
		}
	}
	return call.Name + "(" + strings.Join(args, ", ") + ")" + q.window(p, columns, fallback, "")
}

func (q *query) neighbourArgs(call plan.OverCall, value, distance, otherwise *expr.Expr) []string {
	args := []string{q.sql(value), q.bare(distance, disjunction), q.sql(otherwise)}
	switch {
	case isNull(otherwise) && call.Distance == 1:
		return args[:1]
	case isNull(otherwise):
		return args[:2]
	case isLiteral(otherwise) && !value.Type.NotNull:
		// With a default that cannot be NULL, Flink makes a filler of each NULL that it finds.
		args[2] = "CASE WHEN TRUE THEN " + args[2] + " END"
	}
	return args
}

// window writes an OVER clause. Without keys to order by, the order is fallback.
func (q *query) window(p plan.Partitioning, columns []*expr.Expr, fallback, frame string) string {
	var parts, order []string
	b := &block{columns: columns}
	if keys := slices.DeleteFunc(distinctValues(b.pick(p.Partition)), isLiteral); len(keys) > 0 {
		parts = append(parts, "PARTITION BY "+strings.Join(q.list(keys), ", "))
	}
	for _, key := range b.orderKeys(p.Order) {
		order = append(order, q.sql(key.value)+direction(key.SortKey))
	}
	if keys := cmp.Or(strings.Join(order, ", "), fallback); keys != "" {
		parts = append(parts, "ORDER BY "+keys)
	}
	return " OVER (" + strings.Join(parts, " ") + frame + ")"
}

func (q *query) frame(call plan.OverCall, p plan.Partitioning, columns []*expr.Expr) string {
	f := call.Frame
	if !f.Rows && f.Start.Unbounded && f.End == (plan.Bound{}) {
		return ""
	}
	unit, key := " ROWS", types.BigInt
	if !f.Rows {
		if unit = " RANGE"; len(p.Order) > 0 {
			key = columns[p.Order[0].Column].Type
		}
	}
	start := q.bound(f.Start, key, "PRECEDING")
	if start == "CURRENT ROW" && q.streaming { // where a frame must start with PRECEDING
		start = map[bool]string{false: "0", true: millisInterval(0)}[key.IsTimestamp()] + " PRECEDING"
	}
	return unit + " BETWEEN " + start + " AND " + q.bound(f.End, key, "FOLLOWING")
}

// bound writes an end of a frame, whose offset is stored as the values of key are.
func (q *query) bound(b plan.Bound, key types.Type, unbounded string) string {
	switch {
	case b.Unbounded:
		return "UNBOUNDED " + unbounded
	case b.Offset == nil:
		return "CURRENT ROW"
	}
	distance, isNegative := strings.CutPrefix(q.bare(b.Offset, disjunction), "-")
	side := " FOLLOWING"
	if isNegative {
		side = " PRECEDING"
	}
	switch ticks, _ := strconv.ParseInt(distance, 10, 64); {
	case strings.Trim(distance, "0.E") == "":
		return "CURRENT ROW"
	case key.IsTimestamp():
		distance = millisInterval(ticks / (key.TicksPerSecond() / 1000))
	case key.Kind == types.KindDate:
		distance = millisInterval(ticks * datetime.MillisPerDay)
	}
	return distance + side
}

// rank writes the pattern that Flink takes for a Top-N or a deduplication.
func (q *query) rank(b *block, op *plan.Rank, ofUpdates bool) *block {
	b = q.beforeOver(b, op.Partitioning)
	columns, arrival := b.columns, "PROCTIME()"
	if op.NewestFirst {
		arrival += " DESC"
	}
	number := written(types.BigInt.Required(), func() string { return "ROW_NUMBER()" + q.window(op.Partitioning, columns, arrival, "") })
	b.columns, b.names = append(slices.Clip(columns), number), append(slices.Clip(b.names), "row_num")
	b = q.wrap(b)
	order := (&block{columns: columns}).orderKeys(op.Order)
	switch number = b.columns[len(columns)]; {
	case op.First > op.Last:
		b.where = []*expr.Expr{q.apply("=", number, intLiteral(1)), expr.Bool(false)}
	case op.First > 1 && ofUpdates && q.streaming:
		// If it knows that rows are skipped, Flink takes back some that it has never sent.
		b = q.narrowedUnseen(b, op.Last, ">=", op.First)
	case op.Last == 1 && q.streaming && !ofUpdates && op.Pace == plan.AtOnce && order != nil && (len(order) > 1 || !order[0].Descending):
		// Flink takes such a Top-1 for the first row to arrive, and never takes that back.
		b = q.narrowedUnseen(b, 2, "=", 1)
	case op.First == op.Last:
		b.where = []*expr.Expr{q.apply("=", number, expr.BigInt(op.Last))}
	case op.First > 1:
		b.where = []*expr.Expr{q.apply(">=", number, expr.BigInt(op.First)), q.apply("<=", number, expr.BigInt(op.Last))}
	default:
		b.where = []*expr.Expr{q.apply("<=", number, expr.BigInt(op.Last))}
	}
	return b
}

// narrowedUnseen keeps the first rows of a rank, whose number is b's last column, and
// then tests that number behind an UNNEST, where Flink's optimizer does not see it.
func (q *query) narrowedUnseen(b *block, first int64, operator string, bound int64) *block {
	b.where = []*expr.Expr{q.apply("<=", b.columns[len(b.columns)-1], expr.BigInt(first))}
	b = q.wrap(b)
	number := b.columns[len(b.columns)-1]
	r := &relation{alias: "places", columns: []string{"place"}, listsColumns: true, joiner: "CROSS JOIN"}
	r.source = func() string { return "UNNEST(ARRAY[" + q.sql(number) + "])" }
	b.add(r)
	b.where = []*expr.Expr{q.apply(operator, r.column(0, number.Type), expr.BigInt(bound))}
	return b
}
