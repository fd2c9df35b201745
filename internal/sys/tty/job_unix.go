//go:build linux || darwin

package tty

import "slices"

// leaderFirst orders a job: the leader of the group, and then the others by pid. It leaves out a login that only
// waits for its child. That is the first process of a Mac's terminal, and what its shell execs is in its group.
func leaderFirst(job []Process, group int) []Process {
	rank := func(p Process) int {
		if p.PID == group {
			return 0
		}
		return p.PID
	}
	slices.SortFunc(job, func(a, b Process) int { return rank(a) - rank(b) })
	if len(job) < 2 || job[0].Name() != "login" {
		return job
	}
	return job[1:]
}
