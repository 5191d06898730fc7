package diag

import "strings"

// Nearest returns the candidate that name most likely misspells. Letter case
// is ignored, and about one slip in three characters is forgiven.
func Nearest(name string, candidates []string) (string, bool) {
	typed := []rune(strings.ToLower(name))
	best, bestDistance := "", (len(typed)+1)/3+1
	for _, candidate := range candidates {
		if d := distance(typed, []rune(strings.ToLower(candidate))); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

// wholeOrPart returns the one candidate that starts or ends with name, as "delimiter"
// does with "delim", or that name adds a word to, as "read_csv_auto" does to "read_csv".
func wholeOrPart(name string, candidates []string) (found string, ok bool) {
	const shortest = 4 // anything shorter is part of too much
	name = strings.ToLower(name)
	for _, candidate := range candidates {
		known := strings.ToLower(candidate)
		related := strings.HasPrefix(known, name) || strings.HasSuffix(known, name) || strings.HasPrefix(name, known+"_")
		if !related || min(len(name), len(known)) < shortest || candidate == found {
			continue
		}
		if found != "" {
			return "", false
		}
		found = candidate
	}
	return found, found != ""
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		edits[i][0] = i
	}
	for j := range edits[0] {
		edits[0][j] = j
	}
	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			replace := edits[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			edits[i][j] = min(replace, edits[i-1][j]+1, edits[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				edits[i][j] = min(edits[i][j], edits[i-2][j-2]+1)
			}
		}
	}
	return edits[len(a)][len(b)]
}
