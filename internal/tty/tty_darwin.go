package tty

import "golang.org/x/sys/unix"

const getTermios = unix.TIOCGETA

func foreground(path string, _ int) Front { return Front{Job: psJob(path)} }

func inherited(pid int, entry string) bool { return psInherited("-E", pid, entry) }

func ancestry() []Ancestor { return psAncestry() }
