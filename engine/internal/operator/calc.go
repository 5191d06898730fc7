package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// The operators of this file take every change kind, keep it and each row's
// watermark, and remember nothing.

type pass struct {
	defaults
	env *Env
}

func (p *pass) Push(_ int, b *batch.Batch) error { return p.env.Emit(b) }

type sink struct {
	defaults
	env *Env
}

func (s *sink) Push(_ int, b *batch.Batch) error {
	if err := s.env.Writer.Write(b); err != nil {
		return err
	}
	s.env.Ledger.Out.Add(int64(b.Len()))
	return nil
}

type filter struct {
	defaults
	env       *Env
	predicate *expr.Predicate
	out       batch.Batch
}

func newFilter(op *plan.Filter, env *Env) *filter {
	return &filter{env: env, predicate: expr.NewPredicate(op.Condition, env.Clock)}
}

func (f *filter) Push(_ int, b *batch.Batch) error {
	kept, err := f.predicate.Select(b, b.Rows())
	if err != nil {
		return err
	}
	f.env.dropAllBut(account.Filtered, b, kept)
	return f.env.emitRows(&f.out, b, kept)
}

type project struct {
	defaults
	env     *Env
	values  []expr.Evaluator
	columns []*batch.Vector
	out     batch.Batch
}

func newProject(op *plan.Project, env *Env) *project {
	return &project{env: env, values: expr.CompileAll(op.Exprs, env.Clock), columns: make([]*batch.Vector, len(op.Exprs))}
}

func (p *project) Push(_ int, b *batch.Batch) (err error) {
	for c, value := range p.values {
		if p.columns[c], err = value.Eval(b, b.Rows()); err != nil {
			return err
		}
	}
	p.out = *b
	p.out.Columns = p.columns
	return p.env.Emit(&p.out)
}
