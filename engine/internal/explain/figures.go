package explain

import (
	"fmt"
	"math"
	"strconv"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diagram"
)

// rounded writes a number with two or three digits, as an estimate deserves.
func rounded(n float64) string { return scaled(n, 1000, []string{"", "k", "M", "G", "T"}) }

func scaled(n, step float64, units []string) string {
	for i, unit := range units {
		switch {
		case n < 9.95 && i > 0:
			return strconv.FormatFloat(n, 'f', 1, 64) + unit
		case n < 999.5:
			return strconv.FormatFloat(n, 'f', 0, 64) + unit
		case i == len(units)-1:
			return strconv.FormatFloat(n, 'e', 0, 64) + unit
		}
		n /= step
	}
	return ""
}

func rowsWord(n float64) string {
	if math.Round(n) == 1 {
		return " row"
	}
	return " rows"
}

// rows marks with a question mark an estimate that rests on a guess.
func rows(n *plan.Node, estimate opt.Estimate) diagram.Property {
	if n.Unbounded {
		return diagram.Property{Name: "rows", Text: "endless"}
	}
	text := "~" + rounded(estimate.Rows) + rowsWord(estimate.Rows)
	if estimate.Guessed {
		text += "?"
	}
	return diagram.Property{Name: "rows", Text: text, Value: math.Round(estimate.Rows)}
}

func size(name, label string, bytes float64) diagram.Property {
	return diagram.Property{Name: name, Text: label + scaled(bytes, 1024, []string{" B", " KiB", " MiB", " GiB", " TiB"}), Value: math.Round(bytes)}
}

func changes(updating bool) diagram.Property {
	if updating {
		return diagram.Property{Name: "changes", Text: "+I -U +U -D"}
	}
	return diagram.Property{Name: "changes", Text: "+I"}
}

func parallelism(n int) diagram.Property {
	return diagram.Property{Name: "parallelism", Text: fmt.Sprint("×", n), Value: float64(n)}
}
