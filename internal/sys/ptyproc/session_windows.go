package ptyproc

// SessionOf returns 0, since Windows has no such sessions.
func SessionOf(int) int { return 0 }

// EndSession has nothing to end.
func EndSession(int) bool { return true }
