package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/internal/diag"
)

// userStep is what the operators that call users' code share.
type userStep struct {
	env  *Env
	site diag.Span
	name string
	// halt is an error from later steps. It is theirs, and passes unchanged.
	halt error
}

// guard calls run. If that fails or panics, the error names the step, and the
// input that describe says was at hand.
func (u *userStep) guard(describe func() string, run func() error) (err error) {
	defer func() {
		switch value := recover(); {
		case u.halt != nil:
			err = u.halt
		case value != nil:
			err = gofn.Panic(u.site, u.name, describe(), value)
		case err != nil && u.env.Context.Err() == nil:
			err = gofn.Failure(u.site, u.name, describe(), err)
		}
	}()
	return run()
}

// each calls f with the records of b.
func (u *userStep) each(b *batch.Batch, f func(i int32, record any) error) error {
	var record any
	return u.guard(func() string { return gofn.Show(record) }, func() error {
		for _, i := range b.Rows() {
			// A function may take long, so a cancel cannot wait for the batch's end.
			if err := u.env.Context.Err(); err != nil {
				return err
			}
			record = b.Columns[0].Records[i]
			if err := f(i, record); err != nil {
				return err
			}
		}
		return nil
	})
}

// withColumns gives out the rows of b, keeping out's own columns.
func withColumns(out, b *batch.Batch) *batch.Batch {
	columns := out.Columns
	*out = *b
	out.Columns = columns
	return out
}
