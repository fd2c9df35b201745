//go:build !windows

package tty

// CmdFolder returns "", since only Windows has cmd.
func CmdFolder(int) string { return "" }
