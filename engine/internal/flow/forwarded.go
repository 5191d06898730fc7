package flow

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
)

// WithForwardedFields declares the fields that the last step passes on unchanged.
func (f Flow) WithForwardedFields(fields []string) Flow {
	const method = "WithForwardedFields"
	forwarded := map[string]string{}
	f.Err = f.attempt(func() error {
		process, ok := f.Node.Op.(*plan.Process)
		if !ok || f.Tuned != f.Node || len(f.Node.Inputs)-len(process.Sets) != 1 {
			return mistake("call it right after a step such as Map", "%s applies to a function of one input, and the last step is %s", method, f.Node.Op.Name())
		}
		for _, field := range fields {
			from, to, renames := strings.Cut(field, "->")
			if !renames {
				to = from
			}
			in, err := gofn.FindField(f.Node.Inputs[0].Record(), strings.TrimSpace(from))
			if err != nil {
				return err
			}
			out, err := gofn.FindField(f.Node.Record(), strings.TrimSpace(to))
			if err != nil {
				return err
			}
			if in.Type != out.Type {
				return mistake("leave it out", "%s cannot be forwarded: it is %s in the input and %s in the output", field, in.Type, out.Type)
			}
			forwarded[in.Name] = out.Name
		}
		return nil
	})
	return f.tune(method, func(t *plan.Tuning) { t.Forwarded = forwarded })
}
