//go:build unix

package e2e

import (
	"runtime"
	"testing"
)

// asOnAMac is start, for a test whose outcome may depend on how little macOS shows of a job. iTerm2 always has that view.
func (r *rig) asOnAMac() *rig {
	r.t.Helper()
	r.mac = true
	r.home.MoveRoot(macRoot)
	return r.start()
}

// asOnLinux is start, for a test of what only Linux shows.
func (r *rig) asOnLinux() *rig {
	r.t.Helper()
	if runtime.GOOS != "linux" {
		r.t.Skip("only Linux can tell that a program is reading the terminal")
	}
	r.mac = false
	return r.start()
}

// bothOnLinux is both, for a test of what only Linux shows.
func bothOnLinux(t *testing.T, test func(*testing.T, *rig)) {
	each(t, bash, func(t *testing.T, r *rig) { test(t, r.asOnLinux()) })
}
