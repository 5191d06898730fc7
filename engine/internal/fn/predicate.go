package fn

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

func predicates() []*Scalar {
	return []*Scalar{
		operator("NOT", "NOT condition", "Turns TRUE into FALSE and FALSE into TRUE. NULL stays NULL.",
			Example{"NOT 1 > 2", "TRUE"}, takes(aBoolean).gives(types.Boolean).byKernel(loop(negate))),
		operator("IS NULL", "x IS NULL", "Tells whether x is NULL.", Example{"NULLIF(1, 1) IS NULL", "TRUE"}, bindNullTest(true)),
		operator("IS NOT NULL", "x IS NOT NULL", "Tells whether x has a value.", Example{"1 IS NOT NULL", "TRUE"}, bindNullTest(false)),
		operator("IS TRUE", "condition IS TRUE", "Is TRUE for TRUE, and FALSE for FALSE and NULL.",
			Example{"(1 > NULL) IS TRUE", "FALSE"}, bindTruthTest(true, true)),
		operator("IS NOT TRUE", "condition IS NOT TRUE", "Is FALSE for TRUE, and TRUE for FALSE and NULL.",
			Example{"(1 > NULL) IS NOT TRUE", "TRUE"}, bindTruthTest(true, false)),
		operator("IS FALSE", "condition IS FALSE", "Is TRUE for FALSE, and FALSE for TRUE and NULL.",
			Example{"(1 > 2) IS FALSE", "TRUE"}, bindTruthTest(false, true)),
		operator("IS NOT FALSE", "condition IS NOT FALSE", "Is FALSE for FALSE, and TRUE for TRUE and NULL.",
			Example{"(1 > NULL) IS NOT FALSE", "TRUE"}, bindTruthTest(false, false)),
	}
}

func negate(in *Input, out *batch.Vector) {
	x, z := in.Args[0].Bools, out.Bools
	for _, i := range in.Rows {
		z[i] = !x[i]
	}
}

func bindNullTest(want bool) binder {
	return takes(anything).gives(types.Boolean).seeingNulls().byKernel(loop(func(in *Input, out *batch.Vector) {
		x, z := in.Args[0], out.Bools
		for _, i := range in.Rows {
			z[i] = x.IsNull(int(i)) == want
		}
	}))
}

// bindTruthTest gives want where the argument is truth, and the opposite elsewhere.
func bindTruthTest(truth, want bool) binder {
	return takes(aBoolean).gives(types.Boolean).seeingNulls().byKernel(loop(func(in *Input, out *batch.Vector) {
		x, z := in.Args[0], out.Bools
		for _, i := range in.Rows {
			z[i] = (x.Bools[i] == truth && !x.IsNull(int(i))) == want
		}
	}))
}
