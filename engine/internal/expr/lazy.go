package expr

import "github.com/runnel/runnel/engine/internal/batch"

// connective is AND or OR. One decisive argument (FALSE for AND, TRUE for OR)
// settles a row; failing that, a NULL argument makes it NULL.
type connective struct {
	args     []Evaluator
	decisive bool
	out      *batch.Vector
	open     []int32
}

func (c *connective) Eval(b *batch.Batch, rows []int32) (*batch.Vector, error) {
	c.out.Reset(b.Size)
	for _, i := range rows {
		c.out.Bools[i] = !c.decisive
	}
	for _, arg := range c.args {
		value, err := arg.Eval(b, rows)
		if err != nil {
			return nil, err
		}
		c.open = c.open[:0]
		for _, i := range rows {
			if value.IsNull(int(i)) {
				c.out.SetNull(int(i))
			} else if value.Bools[i] == c.decisive {
				c.out.Bools[i] = c.decisive
				c.out.ClearNull(int(i))
				continue
			}
			c.open = append(c.open, i)
		}
		rows = c.open
	}
	return c.out, nil
}

// choice is CASE. Its arguments are conditions and results in turn, then ELSE.
type choice struct {
	args        []Evaluator
	out         *batch.Vector
	taken, open []int32
}

func (c *choice) Eval(b *batch.Batch, rows []int32) (*batch.Vector, error) {
	c.out.Reset(b.Size)
	branches := c.args
	for ; len(branches) > 1; branches = branches[2:] {
		condition, err := branches[0].Eval(b, rows)
		if err != nil {
			return nil, err
		}
		c.taken, c.open = c.taken[:0], c.open[:0]
		for _, i := range rows {
			if condition.Bools[i] && !condition.IsNull(int(i)) {
				c.taken = append(c.taken, i)
			} else {
				c.open = append(c.open, i)
			}
		}
		if err := c.take(branches[1], b, c.taken); err != nil {
			return nil, err
		}
		rows = c.open
	}
	return c.out, c.take(branches[0], b, rows)
}

func (c *choice) take(result Evaluator, b *batch.Batch, rows []int32) error {
	value, err := result.Eval(b, rows)
	if err == nil {
		c.out.CopyRows(value, rows)
	}
	return err
}

type coalesce struct {
	args []Evaluator
	out  *batch.Vector
	open []int32
}

func (c *coalesce) Eval(b *batch.Batch, rows []int32) (*batch.Vector, error) {
	c.out.Reset(b.Size)
	for _, arg := range c.args {
		value, err := arg.Eval(b, rows)
		if err != nil {
			return nil, err
		}
		c.out.CopyRows(value, rows)
		c.open = c.open[:0]
		for _, i := range rows {
			if value.IsNull(int(i)) {
				c.open = append(c.open, i)
			}
		}
		rows = c.open
	}
	return c.out, nil
}
