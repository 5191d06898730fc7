package types

// StoredAlike reports whether the stored values of two scalar types can be
// compared as they are, or for decimals, given their scales.
func StoredAlike(a, b Type) bool {
	switch {
	case a.IsInteger() && b.IsInteger(), a.IsText() && b.IsText(), a.IsBinary() && b.IsBinary():
		return true
	case a.IsTimestamp():
		return a.Kind == b.Kind && a.TicksPerSecond() == b.TicksPerSecond()
	default:
		return a.Kind == b.Kind && len(a.Fields) == 0
	}
}
