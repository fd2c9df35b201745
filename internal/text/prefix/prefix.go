// Package prefix finds where a later read of a terminal starts within an earlier one.
package prefix

import "slices"

// Runs returns, for each position in text, how many of its items from there match
// the start of pattern. It is the Z algorithm, which stays linear on the output of yes.
func Runs[T comparable](pattern, text []T) []int {
	all := slices.Concat(pattern, text)
	z := make([]int, len(all))
	for i, left, right := 1, 0, 0; i < len(all); i++ {
		if i < right {
			z[i] = min(right-i, z[i-left])
		}
		for i+z[i] < len(all) && all[z[i]] == all[i+z[i]] {
			z[i]++
		}
		if i+z[i] > right {
			left, right = i, i+z[i]
		}
	}
	runs := z[len(pattern):]
	for i := range runs {
		runs[i] = min(runs[i], len(pattern))
	}
	return runs
}
