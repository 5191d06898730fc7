package types

import "slices"

// AsDecimal returns the DECIMAL type that an integer type counts as in
// arithmetic. It returns any other type unchanged.
func (t Type) AsDecimal() Type {
	if !t.IsInteger() {
		return t
	}
	digits := [...]int{3, 5, 10, 19}[t.Kind-KindTinyInt]
	return Decimal(digits, 0).WithNullable(!t.NotNull)
}

// Common returns the type that holds the values of both a and b, as the branches
// of a CASE or the inputs of a UNION need.
func Common(a, b Type) (Type, bool) {
	t, ok := common(a, b)
	return t.WithNullable(!a.NotNull || !b.NotNull), ok
}

func common(a, b Type) (Type, bool) {
	narrow, wide := a, b
	if a.Kind > b.Kind {
		narrow, wide = b, a
	}
	switch {
	case narrow.Kind == KindNull:
		return wide, true
	case a.IsNumeric() && b.IsNumeric():
		return commonNumber(narrow, wide), true
	case a.IsText() && b.IsText():
		return commonSized(narrow, wide, KindVarchar), true
	case a.IsBinary() && b.IsBinary():
		return commonSized(narrow, wide, KindVarbinary), true
	case a.IsTimestamp() && b.IsTimestamp():
		return Type{Kind: wide.Kind, Precision: max(a.Precision, b.Precision)}, true
	case a.Kind != b.Kind || a.Go != b.Go || len(a.Fields) != len(b.Fields):
		return Type{}, false
	}
	a.Precision, a.Fields = max(a.Precision, b.Precision), slices.Clone(a.Fields)
	for i, f := range a.Fields {
		var ok bool
		if a.Fields[i].Type, ok = Common(f.Type, b.Fields[i].Type); !ok {
			return Type{}, false
		}
	}
	return a, true
}

func commonNumber(narrow, wide Type) Type {
	switch {
	case wide.Kind == KindDecimal:
		narrow = narrow.AsDecimal()
		whole := max(narrow.Precision-narrow.Scale, wide.Precision-wide.Scale)
		scale := min(max(narrow.Scale, wide.Scale), MaxDecimalPrecision-whole)
		return Decimal(whole+scale, scale)
	case narrow.Kind == KindDecimal:
		return Double
	default:
		return wide
	}
}

// commonSized never pads: fixed lengths that differ give a varying one.
func commonSized(narrow, wide Type, varying Kind) Type {
	if narrow.Precision == wide.Precision {
		return wide
	}
	return Type{Kind: varying, Precision: max(narrow.Precision, wide.Precision)}
}

// Assignable reports whether INSERT puts a value of one type into a column of
// another without a CAST. It ignores nullability, which is checked row by row.
func Assignable(from, to Type) bool {
	switch {
	case from.Kind == KindNull:
		return true
	case from.IsNumeric() && to.IsNumeric():
		return from.Kind <= to.Kind || to.Kind == KindDecimal
	case from.IsText():
		return to.IsText()
	case from.IsBinary():
		return to.IsBinary()
	case from.IsTimestamp():
		return to.IsTimestamp() || to.Kind == KindDate || to.Kind == KindTime
	}
	return from.Kind == to.Kind && from.Go == to.Go &&
		slices.EqualFunc(from.Fields, to.Fields, func(a, b Field) bool { return Assignable(a.Type, b.Type) })
}
