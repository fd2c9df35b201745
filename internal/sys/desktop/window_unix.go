//go:build unix

package desktop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"termbridge/internal/shell"
)

func (w Window) open() (<-chan error, error) {
	words, err := terminalCommand(runtime.GOOS, w.Env, exec.LookPath)
	if err != nil {
		return nil, err
	}
	script := filepath.Join(w.Dir, "window.command") // Terminal.app runs a file of this type
	if err := os.WriteFile(script, []byte(w.script()), 0o700); err != nil {
		return nil, err
	}
	cmd := exec.Command(words[0], append(words[1:], script)...)
	cmd.Env, cmd.Dir = w.Env, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // the window outlives the server
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return watch(cmd), nil
}

func (w Window) script() string {
	lines := []string{"#!/bin/sh"}
	for _, name := range w.Needs {
		lines = append(lines, "export "+name+"="+shell.Quote(shell.POSIX, Get(w.Env, name)))
	}
	command := "exec"
	for _, arg := range w.Args {
		command += " " + shell.Quote(shell.POSIX, arg)
	}
	return strings.Join(append(lines, command), "\n") + "\n"
}

// watch reaps a terminal, and reports it if it fails.
func watch(cmd *exec.Cmd) <-chan error {
	failed := make(chan error, 1)
	go func() {
		if err := cmd.Wait(); err != nil {
			failed <- fmt.Errorf("%s ended with %w", cmd.Args[0], err)
		}
	}()
	return failed
}
