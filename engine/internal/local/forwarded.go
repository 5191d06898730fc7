package local

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/internal/diag"
)

// placeCheck makes sure that records lie where a shuffle would have put them. A
// wrong declaration of forwarded fields would otherwise split groups silently.
type placeCheck struct {
	consumer
	into        *stage
	columns     []int
	partitioner state.Partitioner
	keys        []*batch.Vector
}

// checked returns c, behind a placeCheck if its edge needs one.
func checked(c consumer, edge physical.Edge, into *stage) consumer {
	if !edge.Reused || edge.Keys == nil {
		return c
	}
	return &placeCheck{consumer: c, into: into, columns: edge.Keys, partitioner: state.Partitioner{Groups: into.env.Task.Job.KeyGroups}}
}

func (c *placeCheck) push(b *batch.Batch) error {
	c.keys = b.Pick(c.columns, c.keys)
	for subtask, rows := range c.partitioner.Split(c.keys, b.Rows(), c.into.step.Parallelism) {
		if subtask != c.into.owner.index && len(rows) > 0 {
			return diag.Errorf(c.into.step.Node.Span, diag.Data, "an earlier step has changed the key of %s, which it was to pass on", gofn.Show(b.Columns[0].Records[rows[0]])).
				Hintf("take that field out of WithForwardedFields")
		}
	}
	return c.consumer.push(b)
}
