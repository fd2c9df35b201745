//go:build linux || darwin

package tty

import "slices"

// leaderFirst orders a job by pid, except that the group's leader, if it lives, comes first.
func leaderFirst(job []Process, group int) {
	rank := func(p Process) int {
		if p.PID == group {
			return 0
		}
		return p.PID
	}
	slices.SortFunc(job, func(a, b Process) int { return rank(a) - rank(b) })
}
