package fn

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// form describes the calls that a function accepts. Its last method in a chain
// adds the computation and returns the function's Bind.
type form struct {
	params []param
	base   Binding
}

func takes(params ...param) form { return form{params: params} }

// gives sets a result that is NULL only if an argument is, and never if the
// kernel sees NULLs.
func (f form) gives(t types.Type) form {
	f.base.Result = t.Required()
	return f
}

// givesOrNull sets a result that the kernel may make NULL.
func (f form) givesOrNull(t types.Type) form {
	f.base.Result = t.Optional()
	return f
}

func (f form) seeingNulls() form {
	f.base.SeesNulls = true
	return f
}

func (f form) failing() form {
	f.base.MayFail = true
	return f
}

func (f form) volatile() form {
	f.base.Volatile = true
	return f
}

// with lets finish complete a binding whose Params have been matched.
func (f form) with(finish func(c *Call, b *Binding) error) binder {
	return func(c *Call) (Binding, error) {
		b := f.base
		var err error
		if b.Params, err = c.match(f.params); err != nil {
			return Binding{}, err
		}
		if err := finish(c, &b); err != nil {
			return Binding{}, err
		}
		if !b.SeesNulls && c.anyNullable() {
			b.Result = b.Result.Optional()
		}
		return b, nil
	}
}

func (c *Call) anyNullable() bool {
	return slices.ContainsFunc(c.values(), func(arg Arg) bool { return !arg.Type.NotNull })
}

// by computes each row with one function that all goroutines share.
func (f form) by(compute func(*row)) binder { return f.byKernel(eachRow(compute)) }

func (f form) byKernel(newKernel func() Kernel) binder {
	return f.with(func(_ *Call, b *Binding) error {
		b.NewKernel = newKernel
		return nil
	})
}

// loop makes a kernel of a function that has no state and cannot fail.
func loop(compute func(in *Input, out *batch.Vector)) func() Kernel {
	return shared(func(in *Input, out *batch.Vector) error {
		compute(in, out)
		return nil
	})
}

// shared lets all goroutines use one kernel, which must have no state.
func shared(kernel Kernel) func() Kernel { return func() Kernel { return kernel } }
