//go:build !linux && !darwin && !windows

package tty

func foreground(string, int) Front { return Front{} }

func ancestry(int) []Ancestor { return nil }
