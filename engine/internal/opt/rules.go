package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Rule is a rewrite that leaves the answer as it is.
type Rule struct {
	Name, Doc string
	// rewrite is nil for a rule that acts on a whole job, or on its physical plan.
	rewrite func(*pass, *plan.Node) *plan.Node
	// then names earlier rules for which this one makes new work.
	then []string
}

// The rules that are applied or asked after by name.
const (
	MergeUnions       = "merge-unions"
	ReusePartitioning = "reuse-partitioning"
	CombineRecords    = "combine-records"
	OfferFilters      = "offer-filters"
	shareSubplans     = "share-subplans"
	reorderJoins      = "reorder-joins"
	PruneColumns      = "prune-columns"
	pushFiltersDown   = "push-filters"
)

// Rules lists the rules in the order in which they run.
var Rules = []Rule{
	{Name: "factor-or", Doc: "takes out of an OR what all its branches ask", rewrite: plain(factorOrs)},
	{Name: pushFiltersDown, Doc: "moves conditions toward the sources", rewrite: plain(func(n *plan.Node) *plan.Node { return pushFilters(n, nil) })},
	{Name: "fold-constants", Doc: "computes the conditions that have become constant", rewrite: plain(foldConstants)},
	{Name: "derive-predicates", Doc: "filters the inputs of joins by what their conditions imply", rewrite: plain(derivePredicates), then: []string{pushFiltersDown}},
	{Name: PruneColumns, Doc: "drops the columns that nothing reads", rewrite: (*pass).prune},
	{Name: MergeUnions, Doc: "makes one union of a chain", rewrite: plain(func(n *plan.Node) *plan.Node { return bottomUp(n, FlatUnion) })},
	{Name: reorderJoins, Doc: "orders inner joins by their cost", rewrite: (*pass).reorderJoins},
	{Name: "push-semi-joins", Doc: "tests IN and EXISTS where the rows are fewest", rewrite: (*pass).pushSemiJoins, then: []string{reorderJoins}},
	{Name: "find-join-keys", Doc: "matches rows by key instead of pair by pair", rewrite: plain(findJoinKeys), then: []string{PruneColumns}},
	{Name: "split-distinct", Doc: "groups by the many values of a DISTINCT aggregate first", rewrite: (*pass).splitDistinct},
	{Name: OfferFilters, Doc: "lets a source skip folders, row groups or rows", rewrite: plain(offerFilters)},
	{Name: "offer-limits", Doc: "tells a source how many rows are wanted", rewrite: plain(offerLimits)},
	{Name: shareSubplans, Doc: "computes once what several steps read"},
	{Name: ReusePartitioning, Doc: "leaves out a shuffle of rows that already lie by their key"},
	{Name: CombineRecords, Doc: "reduces the records of a data set before their shuffle"},
}

func plain(rewrite func(*plan.Node) *plan.Node) func(*pass, *plan.Node) *plan.Node {
	return func(_ *pass, n *plan.Node) *plan.Node { return rewrite(n) }
}

// Optimizer rewrites the queries of one job.
type Optimizer struct {
	Settings config.Settings
	Estimator
	// Resumable is set if the job may be restored from a snapshot. What its steps
	// remember, and their names, must then not depend on estimates.
	Resumable bool
	// Traces makes it find out which rules have changed the plan.
	Traces bool

	fired []string
}

// Allows reports whether a rule is switched on.
func (o *Optimizer) Allows(rule string) bool {
	return o.Settings.Optimize && !slices.Contains(o.Settings.Optimizer.DisabledRules, rule)
}

// Note records that a rule has changed the plan.
func (o *Optimizer) Note(rule string) { o.fired = append(o.fired, rule) }

// Fired returns the rules that have changed the plan.
func (o *Optimizer) Fired() []Rule {
	return slices.DeleteFunc(slices.Clone(Rules), func(rule Rule) bool { return !slices.Contains(o.fired, rule.Name) })
}

// Rewrite applies the rules to each query, and then makes one graph of them all.
// It leaves the steps on Go records as they are.
func (o *Optimizer) Rewrite(queries ...Query) []Query {
	queries = slices.Clone(queries)
	roots, keepWatermarks := make([]*plan.Node, len(queries)), false
	for i, q := range queries {
		roots[i], keepWatermarks = q.Root, keepWatermarks || q.Streaming && (q.KeepsTime || observesEventTime(q.Root))
		o.Samples = o.Samples || !q.Streaming && hasChoices(q.Root)
	}
	for i, root := range markOnce(mergeRebound(roots)...) {
		p := &pass{Optimizer: o, streaming: queries[i].Streaming, keepWatermarks: keepWatermarks && queries[i].Streaming}
		for _, rule := range Rules {
			root = p.apply(rule, root)
		}
		queries[i].Root = root
	}
	o.share(queries)
	return queries
}

// hasChoices reports whether estimates could change how a plan runs.
func hasChoices(root *plan.Node) (found bool) {
	plan.WalkUnsettled(func(n *plan.Node) {
		switch op := n.Op.(type) {
		case *plan.Join:
			found = true
		case *plan.Aggregate:
			found = found || len(op.Keys) > 0 || slices.ContainsFunc(op.Calls, isDistinct)
		}
	}, root)
	return found
}

// pass is the rewriting of one query.
type pass struct {
	*Optimizer
	streaming, keepWatermarks bool
}

func (p *pass) apply(rule Rule, root *plan.Node) *plan.Node {
	if rule.rewrite == nil || !p.Allows(rule.Name) {
		return root
	}
	rewritten := rule.rewrite(p, root)
	if p.Traces && !looksAlike(root, rewritten) {
		p.Note(rule.Name)
	}
	for _, earlier := range Rules {
		if slices.Contains(rule.then, earlier.Name) {
			rewritten = p.apply(earlier, rewritten)
		}
	}
	return rewritten
}

func (p *pass) prune(n *plan.Node) *plan.Node {
	return pruner{keepWatermarks: p.keepWatermarks}.exact(n, allColumns(n))
}

func looksAlike(a, b *plan.Node) bool {
	a, b = withoutEcho(a), withoutEcho(b)
	return a == b || a.Op.Name() == b.Op.Name() && a.Op.Detail(a.Inputs) == b.Op.Detail(b.Inputs) &&
		keyCount(a) == keyCount(b) && slices.EqualFunc(a.Inputs, b.Inputs, looksAlike)
}

// withoutEcho skips projections that change nothing, whose going is no news.
func withoutEcho(n *plan.Node) *plan.Node {
	if columns, ok := picks(n); ok && slices.Equal(columns, allColumns(n.Inputs[0])) && slices.Equal(n.Names(), n.Inputs[0].Names()) {
		return withoutEcho(n.Inputs[0])
	}
	return n
}

func keyCount(n *plan.Node) int {
	if join, ok := n.Op.(*plan.Join); ok {
		return len(join.Keys)
	}
	return 0
}

// bottomUp rewrites each step of a table, after its inputs.
func bottomUp(n *plan.Node, rewrite func(*plan.Node) *plan.Node) *plan.Node {
	if n.HasRecords() {
		return n
	}
	return rewrite(mapInputs(n, func(input *plan.Node) *plan.Node { return bottomUp(input, rewrite) }))
}

func mapInputs(n *plan.Node, rewrite func(*plan.Node) *plan.Node) *plan.Node {
	if n.HasRecords() {
		return n
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = rewrite(input)
	}
	return n.With(inputs...)
}
