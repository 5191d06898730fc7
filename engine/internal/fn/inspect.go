package fn

import (
	"strings"
	"unicode"

	"github.com/runnel/runnel/engine/internal/types"
)

func inspectionFunctions() []*Scalar {
	return []*Scalar{
		function("IS_DIGIT(text)", "Tells whether text is one or more digits. It is FALSE for NULL.",
			Example{"IS_DIGIT('007')", "TRUE"}, bindShape(madeOf(unicode.IsDigit), true)),
		function("IS_ALPHA(text)", "Tells whether text is one or more letters. It is FALSE for NULL.",
			Example{"IS_ALPHA('a1')", "FALSE"}, bindShape(madeOf(unicode.IsLetter), false)),
		function("IS_DECIMAL(text)", "Tells whether text is a number. It is FALSE for NULL.",
			Example{"IS_DECIMAL('-1.5')", "TRUE"}, bindShape(func(s string) bool { _, ok := parseFloat(s, 64); return ok }, true)),
		function("TYPEOF(x)", "Gives the type of x as text.", Example{"TYPEOF(1.5)", "DECIMAL(2, 1) NOT NULL"},
			takes(anything, optional(aBoolean)).givesOrNull(types.String).seeingNulls().with(func(_ *Call, b *Binding) error {
				name := fullTypeName(b.Params[0])
				b.NewKernel = eachRow(func(r *row) { r.setText(name) })
				return nil
			})),
	}
}

func madeOf(accepts func(rune) bool) func(string) bool {
	return func(s string) bool { return s != "" && strings.TrimLeftFunc(s, accepts) == "" }
}

// bindShape tests the characters of a text. Integers and floats pass if
// numbersPass is set, and as in Flink no other type does.
func bindShape(test func(string) bool, numbersPass bool) binder {
	return takes(anything).gives(types.Boolean).seeingNulls().with(func(c *Call, b *Binding) error {
		t := b.Params[0]
		passes := numbersPass && (t.IsInteger() || t.IsApproximate() && c.Name == "IS_DECIMAL")
		b.NewKernel = eachRow(func(r *row) { r.setBool(!r.isNull(0) && (passes || t.IsText() && test(r.text(0)))) })
		return nil
	})
}

// fullTypeName spells a type with its nullability, and that of its parts.
func fullTypeName(t types.Type) string {
	if t.NotNull {
		return t.Summary() + " NOT NULL"
	}
	return t.Summary()
}
