//go:build unix

package ptyproc

import (
	"path/filepath"
	"runtime"
)

func loginShell() string {
	switch path := recordedShell(); filepath.Base(path) {
	case ".", "nologin", "false": // no record, or a service account's
	default:
		return path
	}
	if runtime.GOOS == "darwin" {
		return "/bin/zsh"
	}
	return "/bin/sh"
}
