// Login stands in for /usr/bin/login, the first process of each iTerm2 pane. It leads the pane's session, and
// waits for the shell, which starts in its process group. Its arguments are the shell's path, and then its argv.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

func main() {
	// Keys that send signals reach us while our group is in front. Caught signals, unlike ignored ones, are not inherited.
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	shell := &exec.Cmd{Path: os.Args[1], Args: os.Args[2:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if err := shell.Start(); err != nil {
		fmt.Fprintln(os.Stderr, "login:", err)
		os.Exit(1)
	}
	go func() {
		for received := range signals {
			if received == syscall.SIGHUP {
				_ = shell.Process.Signal(received) // it may have exited
			}
		}
	}()
	_ = shell.Wait() // login does not pass the status on
}
