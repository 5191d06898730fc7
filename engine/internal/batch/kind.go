package batch

// Kind is the change that a row makes to a table.
type Kind uint8

// The changes, in Flink's order.
const (
	Insert Kind = iota
	UpdateBefore
	UpdateAfter
	Delete
)

// Retracts reports whether the row takes back an earlier one.
func (k Kind) Retracts() bool { return k&1 == 1 }

// Sign returns 1 for a row that is added and -1 for one that is taken back.
func (k Kind) Sign() int64 { return 1 - 2*int64(k&1) }

func (k Kind) String() string { return [...]string{"+I", "-U", "+U", "-D"}[k] }
