//go:build unix

package holder

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/daemon"
)

// conceal has nothing to do: only on Windows can a new process open a window.
func conceal(*exec.Cmd) {}

func detach(cmd *exec.Cmd) error { return daemon.Detach(cmd) }

// leaveTerminal does for this process what detach does for a new one.
func leaveTerminal() error {
	daemon.CloseInherited()
	if _, err := unix.Setsid(); err != nil {
		return fmt.Errorf("leaving the terminal: %w", err)
	}
	return os.Chdir("/")
}

// dropStandardFiles points them at /dev/null, so that the terminal and its pipes can close.
func dropStandardFiles() {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return
	}
	for fd := range 3 {
		_ = unix.Dup2(int(null.Fd()), fd) // a file that stays open is closed with the session
	}
	_ = null.Close()
}

// stopRequests returns the signals that ask the holder to end its session.
func stopRequests() <-chan os.Signal {
	// A signal that our starter ignored would stay ignored in the shell, and Ctrl-C or
	// Ctrl-Z would do nothing there. One that we catch is reset when the shell starts.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGPIPE)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	return stop
}
