package local

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
)

// pieceVersion is that of the format in which Flink stores a guest's state. It is
// described in docs/operations.md, and every later release must read it.
const pieceVersion = 1

// pieceBytes is the size at which a key group's rows go on in another piece.
const pieceBytes = 256 << 10

// piece is a line of JSON, and then the rows that the parts of its steps point into.
type piece struct {
	Version int               `json:"version"`
	Steps   []checkpoint.Step `json:"steps"`
	agreed
	rows []byte
}

// agreed is what all subtasks of a task know alike. Only their common piece has it.
type agreed struct {
	Identity string `json:"identity,omitempty"`
	// Splits names all that a source has been given. One that no subtask has saved is finished.
	Splits      []string `json:"splits,omitempty"`
	EndedInputs []string `json:"endedInputs,omitempty"`
}

func (g *guest) send(kind byte, prefix []byte, p piece) error {
	p.Version = pieceVersion
	line, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return g.Conn.Write(kind, prefix, append(line, '\n'), p.rows)
}

// addRows adds a block to a part of the piece's last step.
func (p *piece) addRows(table state.Table, block []byte, rows int) {
	step := &p.Steps[len(p.Steps)-1]
	if n := len(step.Parts); n == 0 || step.Parts[n-1].Table != table.Name {
		step.Parts = append(step.Parts, checkpoint.Part{Table: table.Name, Columns: checkpoint.ColumnsOf(table.Columns), Offset: int64(len(p.rows))})
	}
	p.rows = append(binary.LittleEndian.AppendUint64(p.rows, uint64(len(block))), block...)
	part := &step.Parts[len(step.Parts)-1]
	part.Rows, part.Bytes = part.Rows+int64(rows), int64(len(p.rows))-part.Offset
}

// checkpoint sends the rows that wait, and then all state.
func (g *guest) checkpoint(number int64) error {
	if err := g.flush(); err != nil {
		return err
	}
	prepared, err := g.prepareSinks(number)
	if err != nil {
		return err
	}
	own, common := piece{}, piece{agreed: agreed{Identity: g.job.options.Recovery.Identity, Splits: g.knownSplits}}
	for _, input := range g.inputs {
		if input.open == 0 {
			common.EndedInputs = append(common.EndedInputs, input.name)
		}
	}
	for _, s := range g.stages {
		if s.id == "" {
			continue
		}
		own.Steps, common.Steps = append(own.Steps, s.heading()), append(common.Steps, s.heading())
		own.Steps[len(own.Steps)-1].Prepared = prepared[s]
		if err := g.saveTables(s, &own, &common); err != nil {
			return diag.At(s.step.Node.Span, diag.Data, fmt.Errorf("the state of %s cannot be saved: %w", s.step.Name(), err))
		}
	}
	if g.scanner != nil {
		if own.Steps[0].Splits, err = g.scanner.positions(); err != nil {
			return err
		}
	}
	if err := g.send(worker.OwnPiece, nil, own); err != nil {
		return err
	}
	return g.send(worker.CommonPiece, nil, common)
}

func (s *stage) heading() checkpoint.Step {
	step := checkpoint.Step{ID: s.id, Place: s.place, Watermark: s.watermark, Windows: s.step.Node.Windows()}
	if s.ended {
		step.Watermark = batch.NoWatermark // a restored subtask may be given more to do
	}
	if s.owner.scanner != nil && s.owner.scanner.stage == s {
		step.Skipping = skipping(s.step)
	}
	return step
}

func (g *guest) saveTables(s *stage, own, common *piece) (err error) {
	codec := checkpoint.NewCodec(s.goTypes())
	for i := 0; i < len(s.state) && !s.ended && err == nil; i++ {
		table, into := s.state[i], own
		if table.Replicated {
			into = common
		} else if len(table.Keys) > 0 {
			err = g.saveByKeyGroup(s, table, codec)
			continue
		}
		err = table.Dump(func(b *batch.Batch) error {
			block, err := codec.Encode(b.Columns, b.Rows())
			if err == nil && b.Len() > 0 {
				into.addRows(table, block, b.Len())
			}
			return err
		})
	}
	return err
}

func (g *guest) saveByKeyGroup(s *stage, table state.Table, codec *checkpoint.Codec) error {
	groups := g.job.task.KeyGroups
	pieces, partitioner := make([]piece, groups), state.Partitioner{Groups: groups}
	sendBeyond := func(size int) error {
		for group, p := range pieces {
			if len(p.rows) > size {
				if err := g.send(worker.KeyedPiece, worker.AppendInts(nil, group), p); err != nil {
					return err
				}
				pieces[group] = piece{}
			}
		}
		return nil
	}
	err := table.Dump(func(b *batch.Batch) error {
		for group, rows := range partitioner.Split(b.Pick(table.Keys, nil), b.Rows(), groups) {
			if len(rows) == 0 {
				continue
			}
			if group*g.Parallelism/groups != g.index {
				return diag.Bug("it holds a key of another subtask")
			}
			block, err := codec.Encode(b.Columns, rows)
			if err != nil {
				return err
			}
			if pieces[group].Steps == nil {
				pieces[group].Steps = []checkpoint.Step{s.heading()}
			}
			pieces[group].addRows(table, block, len(rows))
		}
		return sendBeyond(pieceBytes)
	})
	if err != nil {
		return err
	}
	return sendBeyond(0)
}
